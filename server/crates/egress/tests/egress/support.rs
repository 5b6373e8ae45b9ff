use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use axum::serve::ListenerExt;
use cothread_egress::{Error, Guard, Page, Upstream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, UnixListener, UnixStream};
use tokio::task::JoinHandle;

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

/// A web server on loopback that counts its connections.
pub struct Site {
    pub port: u16,
    connections: Arc<AtomicUsize>,
}

impl Site {
    pub async fn serve(routes: Router) -> Self {
        Self::on(TcpListener::bind((LOOPBACK, 0)).await.unwrap(), routes)
    }

    pub fn on(listener: TcpListener, routes: Router) -> Self {
        let site = Self { port: listener.local_addr().unwrap().port(), connections: Arc::default() };
        let connections = site.connections.clone();
        let listener = listener.tap_io(move |_| _ = connections.fetch_add(1, Ordering::SeqCst));
        tokio::spawn(async { axum::serve(listener, routes).await });
        site
    }

    pub async fn saying(text: &'static str) -> Self {
        Self::serve(saying(text)).await
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    /// A guard that permits this site alone.
    pub fn guard(&self) -> Guard {
        guard(&[&self.address()])
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

pub fn saying(text: &'static str) -> Router {
    Router::new().fallback(move || async move { text })
}

/// A guard that uses neither the machine's resolver nor its proxy. Names under `.test` are loopback.
pub fn guard(allowed: &[&str]) -> Guard {
    let allowed: Vec<_> = allowed.iter().map(ToString::to_string).collect();
    Guard::new(&allowed).unwrap().with_upstream(Upstream::default()).with_resolver(|name| async move {
        if name.ends_with(".test") { Ok(vec![LOOPBACK]) } else { Err(io::ErrorKind::NotFound.into()) }
    })
}

/// Fetches `path` from a site that answers with these headers and this body.
pub async fn fetch_answer(path: &str, headers: &[(&str, &str)], body: impl Into<Vec<u8>>) -> Result<Page, Error> {
    let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    let answer = (headers.collect::<axum::http::HeaderMap>(), body.into());
    let site = Site::serve(Router::new().fallback(get(move || async move { answer }))).await;
    site.guard().fetch(&site.url(path)).await
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Refused(_))), "{error:?}");
}

pub struct Proxy {
    pub task: JoinHandle<()>,
    socket: PathBuf,
    _folder: tempfile::TempDir,
}

impl Proxy {
    pub fn start(guard: Guard) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("proxy");
        let listener = UnixListener::bind(&socket).unwrap();
        Self { task: tokio::spawn(async move { guard.proxy(listener).await }), socket, _folder: folder }
    }

    pub async fn send(&self, request: &str) -> UnixStream {
        let mut stream = UnixStream::connect(&self.socket).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();
        stream
    }

    /// Asks for a tunnel, and gives the head of the answer.
    pub async fn connect(&self, target: &str) -> (String, UnixStream) {
        let mut stream = self.send(&format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n\r\n")).await;
        (read_head(&mut stream).await, stream)
    }

    pub async fn get(&self, url: &str) -> String {
        read_all(self.send(&format!("GET {url} HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")).await).await
    }
}

pub async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> String {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(stream.read_u8().await.unwrap().into());
    }
    head
}

pub async fn read_all(mut stream: UnixStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();
    text
}

pub async fn until(what: &str, holds: impl Fn() -> bool) {
    let waiting = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), waiting).await.unwrap_or_else(|_| panic!("never saw that {what}"));
}
