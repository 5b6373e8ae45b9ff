use axum::Router;
use axum::http::HeaderMap;
use futures::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Proxy, Site, guard, read_all, read_head};

#[tokio::test]
async fn a_request_is_forwarded_without_the_headers_meant_for_the_proxy() {
    let echo = |headers: HeaderMap, body: String| async move { format!("{headers:?} {body}") };
    let site = Site::serve(Router::new().fallback(echo)).await;
    let proxy = Proxy::start(site.guard());
    let headers = "Host: other.test\r\nProxy-Authorization: dropped\r\nX-Hop: dropped\r\nX-End: kept\r\n\
                   Connection: close, x-hop\r\nTransfer-Encoding: chunked";
    let request = format!("POST {} HTTP/1.1\r\n{headers}\r\n\r\n4\r\nsent\r\n0\r\n\r\n", site.url("/"));
    let answer = read_all(proxy.send(&request).await).await;
    assert!(answer.starts_with("HTTP/1.1 200") && answer.ends_with(" sent"), "{answer}");
    assert!(answer.contains("kept") && answer.contains(&site.address()), "{answer}");
    assert!(!answer.contains("dropped") && !answer.contains("other.test"), "{answer}");
}

#[tokio::test]
async fn a_tunnel_carries_bytes_both_ways() {
    let site = Site::saying("through").await;
    let proxy = Proxy::start(site.guard());
    let (head, mut tunnel) = proxy.connect(&format!("site.test:{}", site.port)).await;
    assert!(head.starts_with("HTTP/1.1 200"), "{head}");
    tunnel.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
    assert!(read_all(tunnel).await.ends_with("through"));
}

#[tokio::test]
async fn a_refusal_is_a_403_with_the_reason() {
    let site = Site::saying("private").await;
    let proxy = Proxy::start(guard(&[]));
    for host in ["127.0.0.1", "127.1", "2130706433", "[::ffff:7f00:1]", "site.test"] {
        let target = format!("{host}:{}", site.port);
        for answer in [proxy.connect(&target).await.0, proxy.get(&format!("http://{target}/")).await] {
            assert!(answer.starts_with("HTTP/1.1 403") && answer.contains("private or reserved"), "{answer}");
        }
    }
    assert!(proxy.get("/").await.starts_with("HTTP/1.1 403"));
    assert!(proxy.get("http://lost.invalid/").await.starts_with("HTTP/1.1 502 The name lost.invalid"));
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn each_request_on_a_connection_is_checked() {
    let (open, closed) = (Site::saying("open").await, Site::saying("closed").await);
    let proxy = Proxy::start(open.guard());
    let (first, second) = (open.url("/"), closed.url("/"));
    let requests = format!("GET {first} HTTP/1.1\r\n\r\nGET {second} HTTP/1.1\r\nConnection: close\r\n\r\n");
    assert!(read_all(proxy.send(&requests).await).await.contains("openHTTP/1.1 403"));
    assert_eq!(closed.connections(), 0);
}

#[tokio::test]
async fn connections_past_the_limit_wait_and_all_end_with_the_proxy() {
    let site = Site::saying("open").await;
    let proxy = Proxy::start(site.guard());
    let mut tunnels = Vec::new();
    for _ in 0..64 {
        tunnels.push(proxy.connect(&site.address()).await.1);
    }
    let mut waiting = proxy.send("GET / HTTP/1.1\r\n\r\n").await;
    // A whole exchange takes longer than a refusal would have.
    tunnels[0].write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    read_head(&mut tunnels[0]).await;
    assert!(waiting.read_u8().now_or_never().is_none());
    tunnels.remove(0);
    assert!(read_head(&mut waiting).await.starts_with("HTTP/1.1 403"));

    proxy.task.abort();
    for tunnel in tunnels {
        assert_eq!(read_all(tunnel).await, "");
    }
}
