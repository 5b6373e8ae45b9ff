use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, USER_AGENT};
use reqwest::{RequestBuilder, StatusCode};
use url::Url;

use crate::Error;

pub const MAX_ANSWER_BYTES: usize = 8 << 20;
/// Some services refuse a request that names no client.
pub const CLIENT_NAME: &str = concat!("Cothread/", env!("CARGO_PKG_VERSION"));
const MAX_OAUTH_BYTES: usize = 1 << 20;
const OAUTH_TIME: Duration = Duration::from_secs(20);

type Check = dyn Fn(&str) -> Result<(), String> + Send + Sync;

/// The only way out to the network.
#[derive(Clone)]
pub struct Http {
    /// Must follow no redirect.
    pub client: reqwest::Client,
    /// Asked about the URL before every request; its `Err` says why not.
    pub check: Arc<Check>,
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Http {
    pub(crate) fn permit(&self, url: &str) -> Result<(), Error> {
        (self.check)(web_url(url)?.as_str()).map_err(Error::new)
    }

    pub(crate) async fn send(&self, request: RequestBuilder, max_bytes: usize, time: Duration) -> Result<Reply, Error> {
        let request = request.header(USER_AGENT, CLIENT_NAME).timeout(time).build()?;
        self.permit(request.url().as_str())?;
        let mut response = self.client.execute(request).await?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            if body.len() + chunk.len() > max_bytes {
                return Err(Error::too_large(max_bytes));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Reply { status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }

    pub(crate) async fn send_oauth(&self, request: RequestBuilder) -> Result<Reply, Error> {
        self.send(request, MAX_OAUTH_BYTES, OAUTH_TIME).await
    }
}

pub fn web_url(url: &str) -> Result<Url, Error> {
    Url::parse(url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none())
        .ok_or_else(|| Error::new("An address must be a whole http:// or https:// URL, with no user name or password."))
}

/// Whether `url` is `base` or lies below it.
pub fn is_under(url: &Url, base: &Url) -> bool {
    let rest = url.path().strip_prefix(base.path().trim_end_matches('/'));
    url.origin() == base.origin() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
