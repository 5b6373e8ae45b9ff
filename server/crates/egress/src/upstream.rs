use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::{NoProxy, Proxy};
use url::Url;

use crate::Error;

/// The proxies through which the server itself reaches the internet. An empty field means none.
#[derive(Clone, Default)]
pub struct Upstream {
    pub http: String,
    pub https: String,
    pub no_proxy: String,
}

impl Upstream {
    pub fn from_env() -> Self {
        let read = |name: &str| std::env::var(name).or_else(|_| std::env::var(name.to_lowercase())).unwrap_or_default();
        Self { http: read("HTTP_PROXY"), https: read("HTTPS_PROXY"), no_proxy: read("NO_PROXY") }
    }

    /// The proxy that carries requests for `url`, if one does.
    pub(crate) fn carrying(&self, url: &Url) -> Result<Option<Intercept>, Error> {
        let matcher = Matcher::builder().http(self.http.as_str()).https(self.https.as_str()).no(self.no_proxy.as_str());
        let origin = url.origin().ascii_serialization().parse().map_err(|error| Error::behind(&error))?;
        match matcher.build_strict().map_err(|_| Error::BadUpstream)?.intercept(&origin) {
            Some(proxy) if proxy.uri().scheme_str() != Some("http") => Err(Error::BadUpstream),
            proxy => Ok(proxy),
        }
    }

    /// The same rules, for reqwest.
    pub(crate) fn proxies(&self) -> Result<Vec<Proxy>, Error> {
        let http = (!self.http.is_empty()).then(|| Proxy::http(&self.http));
        let https = (!self.https.is_empty()).then(|| Proxy::https(&self.https));
        let proxies = http.into_iter().chain(https).map(|proxy| proxy.map_err(|_| Error::BadUpstream));
        proxies.map(|proxy| Ok(proxy?.no_proxy(NoProxy::from_string(&self.no_proxy)))).collect()
    }
}
