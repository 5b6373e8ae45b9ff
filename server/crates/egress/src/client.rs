//! A reqwest client that can connect only along a checked route.
//!
//! No one hook of reqwest's is enough: its resolver sees neither ports nor literal addresses, its connector layers
//! can't read the target, and its proxy callback can't refuse. So the callback tells the layer the target, the layer
//! checks it, and the resolver repeats the layer's answer. If either hand-over is missed, the connection fails.

use std::cell::Cell;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::future::BoxFuture;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, ClientBuilder, Proxy};
use tower::{BoxError, Service};
use url::Url;

use crate::Error;
use crate::policy::Policy;

pub(crate) const CONNECT_SECONDS: u64 = 15;

tokio::task_local! {
    static TARGET: Cell<Option<Url>>;
    static CHECKED: Vec<SocketAddr>;
}

/// What the guarded client and the search engines' client have in common.
pub(crate) fn builder() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("cothread/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(CONNECT_SECONDS))
}

pub(crate) fn build(policy: Arc<Policy>) -> Result<Client, Error> {
    let note_target = Proxy::custom(|url| {
        // reqwest also asks for each request's proxy headers, when no connection is being made.
        let _ = TARGET.try_with(|target| target.set(Some(url.clone())));
        None::<Url>
    });
    let builder = policy.upstream.proxies()?.into_iter().fold(builder().proxy(note_target), ClientBuilder::proxy);
    let layer = tower::layer::layer_fn(move |connector| Checking { connector, policy: policy.clone() });
    Ok(builder.connector_layer(layer).dns_resolver(CheckedAddresses).build()?)
}

#[derive(Clone)]
struct Checking<S> {
    connector: S,
    policy: Arc<Policy>,
}

impl<S, R> Service<R> for Checking<S>
where
    S: Service<R, Error = BoxError, Future: Send + 'static>,
{
    type Response = S::Response;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<S::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.connector.poll_ready(context)
    }

    fn call(&mut self, request: R) -> Self::Future {
        // `connecting` does nothing until it is awaited.
        let (connecting, target) =
            TARGET.sync_scope(Cell::new(None), || (self.connector.call(request), TARGET.with(Cell::take)));
        let policy = self.policy.clone();
        Box::pin(async move {
            let route = policy.route(&target.ok_or("the target could not be checked")?).await?;
            CHECKED.scope(route.addresses, connecting).await
        })
    }
}

struct CheckedAddresses;

impl Resolve for CheckedAddresses {
    fn resolve(&self, _: Name) -> Resolving {
        Box::pin(async { Ok(Box::new(CHECKED.try_with(Vec::clone)?.into_iter()) as Addrs) })
    }
}
