use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use futures::future::BoxFuture;
use hyper_util::client::proxy::matcher::Intercept;
use url::{Host, Url};

use crate::allow::AllowList;
use crate::{Error, Upstream, is_public};

const MAX_URL_BYTES: usize = 8192;
pub(crate) const NOT_A_URL: Error = Error::BadUrl("That is not a web address. Give one such as https://example.com/.");

pub(crate) type Resolver = Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

/// Decides where a connection may go. Every connection starts with `route`.
#[derive(Clone)]
pub(crate) struct Policy {
    pub allowed: AllowList,
    pub resolver: Resolver,
    pub upstream: Upstream,
}

pub(crate) struct Route {
    /// The only addresses to connect to: the target's, or the upstream proxy's.
    pub addresses: Vec<SocketAddr>,
    pub upstream: Option<Intercept>,
}

impl Policy {
    pub fn check(&self, url: &str) -> Result<Url, Error> {
        if url.len() > MAX_URL_BYTES {
            return Err(Error::BadUrl("The address is longer than 8,192 bytes. Give a shorter one."));
        }
        // Parsing turns every spelling of an address, such as `127.1` or `0x7f000001`, into the address.
        let url = Url::parse(url).map_err(|_| NOT_A_URL)?;
        let (host, port) = target(&url)?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::BadUrl("The address holds a user name or a password. Give it without them."));
        }
        match literal(&host) {
            Some(address) if !self.permits(address, port) => Err(Error::Refused(format!("{host}:{port}"))),
            _ => Ok(url),
        }
    }

    pub async fn route(&self, url: &Url) -> Result<Route, Error> {
        let (host, port) = target(url)?;
        let upstream = self.upstream.carrying(url)?;
        let listed = matches!(host, Host::Domain(name) if self.allowed.has_name(name, port));
        let refused = || Error::Refused(format!("{host}:{port}"));

        let Some(proxy) = &upstream else {
            let mut addresses = self.resolve(&host, port).await?;
            addresses.retain(|address| listed || self.permits(address.ip(), port));
            return if addresses.is_empty() { Err(refused()) } else { Ok(Route { addresses, upstream }) };
        };
        // The proxy chooses among the name's addresses, so all of them must pass.
        if !listed && !self.resolve(&host, port).await?.iter().all(|address| self.permits(address.ip(), port)) {
            return Err(refused());
        }
        let proxy = Url::parse(&proxy.uri().to_string()).map_err(|_| Error::BadUpstream)?;
        let (host, port) = target(&proxy)?;
        Ok(Route { addresses: self.resolve(&host, port).await?, upstream })
    }

    fn permits(&self, address: IpAddr, port: u16) -> bool {
        is_public(address) || self.allowed.has_address(address, port)
    }

    async fn resolve(&self, host: &Host<&str>, port: u16) -> Result<Vec<SocketAddr>, Error> {
        let addresses = match literal(host) {
            Some(address) => vec![address],
            None => (self.resolver)(host.to_string()).await.unwrap_or_default(),
        };
        if addresses.is_empty() {
            return Err(Error::UnknownHost(host.to_string()));
        }
        Ok(addresses.into_iter().map(|address| SocketAddr::new(address, port)).collect())
    }
}

pub(crate) fn target(url: &Url) -> Result<(Host<&str>, u16), Error> {
    match (url.scheme(), url.host(), url.port_or_known_default()) {
        ("http" | "https", Some(host), Some(port)) => Ok((host, port)),
        _ => Err(Error::BadUrl("Only web addresses can be opened. Give one that starts with http:// or https://.")),
    }
}

fn literal(host: &Host<&str>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}
