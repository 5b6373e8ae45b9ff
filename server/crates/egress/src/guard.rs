use std::io;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use url::Url;

use crate::allow::AllowList;
use crate::policy::Policy;
use crate::{Error, Upstream, client};

/// Keeps requests away from private and reserved addresses. Clones share their connections.
#[derive(Clone)]
pub struct Guard {
    pub(crate) policy: Arc<Policy>,
    client: Arc<OnceLock<Result<reqwest::Client, Error>>>,
}

impl Guard {
    /// `allowed` holds an admin's exceptions: host names, addresses or CIDR ranges, each with an optional port.
    pub fn new(allowed: &[String]) -> Result<Self, Error> {
        Ok(Self::of(Policy {
            allowed: AllowList::parse(allowed)?,
            resolver: Arc::new(|name| Box::pin(system_addresses(name))),
            upstream: Upstream::from_env(),
        }))
    }

    /// Looks names up with `resolver` in place of the system's.
    pub fn with_resolver<F>(self, resolver: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Vec<IpAddr>>> + Send + 'static,
    {
        let resolver = Arc::new(move |name| Box::pin(resolver(name)) as _);
        Self::of(Policy { resolver, ..Arc::unwrap_or_clone(self.policy) })
    }

    /// Uses `upstream` in place of the proxies that the environment names.
    pub fn with_upstream(self, upstream: Upstream) -> Self {
        Self::of(Policy { upstream, ..Arc::unwrap_or_clone(self.policy) })
    }

    fn of(policy: Policy) -> Self {
        Self { policy: Arc::new(policy), client: Arc::default() }
    }

    /// Checks what needs no look-up: the scheme, credentials and a literal address. Names are checked on connecting.
    pub fn check(&self, url: &str) -> Result<Url, Error> {
        self.policy.check(url)
    }

    /// A client that checks the target of each connection, whether a name or an address, and follows no redirect.
    /// `Error::from` recovers a refusal from its errors. The first call reads the system's certificates.
    pub fn client(&self) -> Result<reqwest::Client, Error> {
        self.client.get_or_init(|| client::build(self.policy.clone())).clone()
    }

    /// `client`, without reading certificates on one of the runtime's threads.
    pub(crate) async fn ready_client(&self) -> Result<reqwest::Client, Error> {
        if let Some(client) = self.client.get() {
            return client.clone();
        }
        let guard = self.clone();
        tokio::task::spawn_blocking(move || guard.client()).await.map_err(|error| Error::behind(&error))?
    }
}

async fn system_addresses(name: String) -> io::Result<Vec<IpAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|address| address.ip()).collect())
}
