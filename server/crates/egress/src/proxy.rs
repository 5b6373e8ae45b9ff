//! An HTTP proxy for programs that make their own requests.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use hyper::body::Incoming;
use hyper::ext::ReasonPhrase;
use hyper::header::{CONNECTION, CONTENT_TYPE, HOST, HeaderMap, HeaderValue};
use hyper::server::conn::http1;
use hyper::upgrade::OnUpgrade;
use hyper::{Method, Request, Response, StatusCode, Uri, Version};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::rt::{TokioIo, TokioTimer};
use reqwest::Body;
use tokio::io::{AsyncRead, AsyncWrite, copy_bidirectional};
use tokio::net::{TcpStream, UnixListener};
use tokio::task::JoinSet;
use tower::ServiceExt;

use crate::client::CONNECT_SECONDS;
use crate::error::within;
use crate::policy::NOT_A_URL;
use crate::{Error, Guard};

const MAX_CONNECTIONS: usize = 64;
const MAX_IDLE: Duration = Duration::from_secs(15);
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// Told the URL and the reason whenever a request is not carried.
pub(crate) type OnFailure = Arc<dyn Fn(&str, &Error) + Send + Sync>;

impl Guard {
    /// Serves CONNECT and absolute-form requests until dropped, which also ends the connections.
    pub async fn proxy(&self, listener: UnixListener) {
        let connections = stream::poll_fn(|context| listener.poll_accept(context).map_ok(|pair| pair.0).map(Some));
        self.serve(connections, Arc::new(|_, _| {})).await;
    }

    pub(crate) async fn serve<S>(&self, connections: impl Stream<Item = io::Result<S>>, on_failure: OnFailure)
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let mut connections = pin!(connections);
        let mut open = JoinSet::new();
        while let Some(connection) = connections.next().await {
            match connection {
                Ok(connection) => drop(open.spawn(self.clone().converse(connection, on_failure.clone()))),
                // Most likely out of file descriptors, which an immediate retry would spin on.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            }
            while open.try_join_next().is_some() {}
            if open.len() >= MAX_CONNECTIONS {
                open.join_next().await;
            }
        }
    }

    async fn converse(self, connection: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, on_failure: OnFailure) {
        // A tunnel runs in this task, so that it counts as a connection and ends with the proxy.
        let tunnel: Arc<Mutex<Option<(OnUpgrade, TcpStream)>>> = Arc::default();
        let slot = tunnel.clone();
        let service = hyper::service::service_fn(move |request: Request<Incoming>| {
            let (guard, slot, on_failure) = (self.clone(), slot.clone(), on_failure.clone());
            async move {
                let is_tunnel = request.method() == Method::CONNECT;
                let url = if is_tunnel { format!("https://{}", request.uri()) } else { request.uri().to_string() };
                let answer = if is_tunnel {
                    within(CONNECT_SECONDS, guard.connect(&url)).await.map(|target| {
                        *slot.lock().unwrap() = Some((hyper::upgrade::on(request), target));
                        Response::default()
                    })
                } else {
                    guard.forward(&url, request).await
                };
                Ok::<_, Infallible>(answer.inspect_err(|error| on_failure(&url, error)).unwrap_or_else(failure))
            }
        });
        let mut server = http1::Builder::new();
        server.timer(TokioTimer::new()).header_read_timeout(MAX_IDLE);
        let _ = server.serve_connection(TokioIo::new(connection), service).with_upgrades().await;

        let Some((upgrade, mut target)) = tunnel.lock().unwrap().take() else { return };
        if let Ok(program) = upgrade.await {
            let _ = copy_bidirectional(&mut TokioIo::new(program), &mut target).await;
        }
    }

    async fn connect(&self, url: &str) -> Result<TcpStream, Error> {
        let url = self.check(url)?;
        let route = self.policy.route(&url).await?;
        let addresses = route.addresses.into_iter();
        let resolver = tower::service_fn(move |_| std::future::ready(Ok::<_, Infallible>(addresses.clone())));
        let mut connector = HttpConnector::new_with_resolver(resolver);
        connector.enforce_http(false);
        connector.set_nodelay(true);

        let target: Uri = url.as_str().parse().map_err(|_| NOT_A_URL)?;
        let Some(upstream) = route.upstream else {
            return connector.oneshot(target).await.map(TokioIo::into_inner).map_err(|error| Error::behind(&error));
        };
        let mut tunnel = Tunnel::new(upstream.uri().clone(), connector);
        if let Some(credentials) = upstream.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        tunnel.oneshot(target).await.map(TokioIo::into_inner).map_err(|error| Error::behind(&error))
    }

    async fn forward(&self, url: &str, request: Request<Incoming>) -> Result<Response<Body>, Error> {
        let url = self.check(url)?;
        let (mut head, body) = request.into_parts();
        remove_hop_by_hop(&mut head.headers);
        head.headers.remove(HOST);
        let request = self.ready_client().await?.request(head.method, url).headers(head.headers);
        let mut response = Response::from(request.body(Body::wrap(body)).send().await?);
        remove_hop_by_hop(response.headers_mut());
        *response.version_mut() = Version::HTTP_11;
        Ok(response)
    }
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let named = headers.get_all(CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let named = named.collect::<Vec<_>>().join(",");
    for name in named.split(',').map(str::trim).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}

fn failure(error: Error) -> Response<Body> {
    let mut response = Response::new(format!("{error}\n").into());
    *response.status_mut() = match error {
        Error::Refused(_) | Error::BadUrl(_) => StatusCode::FORBIDDEN,
        _ => StatusCode::BAD_GATEWAY,
    };
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    // Of a failed CONNECT, programs show the status line at most.
    if let Ok(reason) = ReasonPhrase::try_from(error.to_string()) {
        response.extensions_mut().insert(reason);
    }
    response
}
