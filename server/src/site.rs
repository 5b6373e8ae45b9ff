//! What every feature shares, and the address that links are built on.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};

use crate::db::{Db, sql};
use crate::files::Files;
use crate::limits::Limits;
use crate::secrets::Vault;

#[derive(Clone)]
pub struct Site {
    pub db: Db,
    pub limits: Arc<Limits>,
    pub vault: Arc<Vault>,
    pub files: Files,
    /// With no slash at its end.
    pub public_url: Option<Arc<str>>,
}

impl Site {
    /// The base of links that are made with no request at hand.
    pub async fn address(&self) -> crate::problem::Result<String> {
        Ok(match &self.public_url {
            Some(url) => url.to_string(),
            None => sql!("SELECT COALESCE(address, '') FROM workspace").one(&self.db).await?,
        })
    }
}

/// Lets a feature's state serve the extractors that need the [`Site`].
macro_rules! state_with_site {
    ($state:ty, |$this:ident| $site:expr) => {
        impl axum::extract::FromRef<$state> for $crate::site::Site {
            fn from_ref($this: &$state) -> Self {
                $site.clone()
            }
        }
    };
}
pub(crate) use state_with_site;

/// The public URL, else the address by which this caller came. Links built on it go to that caller alone.
pub struct BaseUrl(pub String);

impl<S: Send + Sync> FromRequestParts<S> for BaseUrl
where
    Site: FromRef<S>,
{
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        Ok(Self::of(&Site::from_ref(state), &parts.headers))
    }
}

impl BaseUrl {
    pub fn of(site: &Site, headers: &HeaderMap) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        // A proxy may rewrite the host, but it leaves the browser's origin and referrer alone.
        let seen_by_browser = || {
            let page = url::Url::parse(header(header::ORIGIN).or(header(header::REFERER))?).ok()?;
            page.scheme().starts_with("http").then(|| page.origin().ascii_serialization())
        };
        let by_host = || format!("http://{}", header(header::HOST).unwrap_or("localhost"));
        Self(site.public_url.as_deref().map(str::to_owned).or_else(seen_by_browser).unwrap_or_else(by_host))
    }
}
