use cothread_egress::{Error, Upstream};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::support::{LOOPBACK, Proxy, Site, assert_refused, guard, read_head};

/// A company's proxy, which answers everything itself and reports the requests.
async fn company(no_proxy: &str) -> (Upstream, mpsc::UnboundedReceiver<String>) {
    let listener = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
    let url = format!("http://me:hush@proxy.test:{}", listener.local_addr().unwrap().port());
    let (sender, requests) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while let Ok((mut stream, _)) = listener.accept().await {
            sender.send(read_head(&mut stream).await).unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\n").await.unwrap();
        }
    });
    (Upstream { http: url.clone(), https: url, no_proxy: no_proxy.into() }, requests)
}

#[tokio::test]
async fn requests_and_tunnels_go_through_the_servers_proxy() {
    let (upstream, mut requests) = company("").await;
    let guard = guard(&["site.invalid"]).with_upstream(upstream);
    let proxy = Proxy::start(guard.clone());

    guard.fetch("http://site.invalid/a").await.unwrap();
    assert!(proxy.get("http://site.invalid/b").await.starts_with("HTTP/1.1 200"));
    assert!(proxy.connect("site.invalid:8443").await.0.starts_with("HTTP/1.1 200"));
    guard.fetch("https://site.invalid/").await.expect_err("the mock speaks no TLS");

    let lines = ["GET http://site.invalid/a", "GET http://site.invalid/b", "CONNECT site.invalid:8443"];
    for line in lines.into_iter().chain(["CONNECT site.invalid:443"]) {
        let request = requests.try_recv().unwrap();
        assert!(request.starts_with(line) && request.contains("Basic bWU6aHVzaA=="), "{request}");
    }
}

#[tokio::test]
async fn the_target_is_checked_before_the_proxy_hears_of_it() {
    let site = Site::saying("private").await;
    let (upstream, mut requests) = company("").await;
    let guard = guard(&[]).with_upstream(upstream.clone());
    assert_refused(guard.fetch(&format!("http://site.test:{}", site.port)).await);
    assert_refused(guard.fetch(&upstream.http.replace("me:hush@", "")).await);
    assert_eq!(guard.fetch("http://lost.invalid").await, Err(Error::UnknownHost("lost.invalid".into())));
    assert!(Proxy::start(guard).connect(&format!("site.test:{}", site.port)).await.0.starts_with("HTTP/1.1 403"));
    assert!(requests.try_recv().is_err());
}

#[tokio::test]
async fn no_proxy_hosts_are_reached_directly_and_never_see_its_password() {
    let echo = |headers: axum::http::HeaderMap| async move { format!("direct {headers:?}") };
    let site = Site::serve(axum::Router::new().fallback(echo)).await;
    let (upstream, mut requests) = company("site.test").await;
    let guard = site.guard().with_upstream(upstream);
    let text = guard.fetch(&format!("http://site.test:{}", site.port)).await.unwrap().text;
    assert!(text.starts_with("direct") && !text.contains("authorization"), "{text}");
    assert!(requests.try_recv().is_err());
}

#[tokio::test]
async fn a_proxy_that_cant_be_used_is_an_error_and_not_a_direct_connection() {
    let site = Site::saying("direct").await;
    for http in [format!("socks5://{}", site.address()), "not a proxy".into()] {
        let guard = site.guard().with_upstream(Upstream { http, ..Upstream::default() });
        assert_eq!(guard.fetch(&site.url("/")).await, Err(Error::BadUpstream));
    }
    assert_eq!(site.connections(), 0);
}
