use std::io::Write;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::Body;
use axum::response::Redirect;
use axum::routing::get;
use cothread_egress::Error;
use flate2::write::GzEncoder;
use tokio::net::TcpListener;

use crate::support::{LOOPBACK, Site, assert_refused, fetch_answer, guard, saying};

#[tokio::test]
async fn loopback_is_refused_however_it_is_written() {
    let site = Site::saying("private").await;
    for host in ["127.1", "2130706433", "0x7f000001", "[::ffff:7f00:1]", "site.test"] {
        assert_refused(guard(&[]).fetch(&format!("http://{host}:{}/", site.port)).await);
    }
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn each_redirect_is_checked() {
    let second = Site::saying("private").await;
    for target in [second.url("/"), format!("//second.test:{}", second.port)] {
        let first = Site::serve(Router::new().fallback(move || async move { Redirect::to(&target) })).await;
        assert_refused(first.guard().fetch(&first.url("/")).await);
        assert_eq!(first.connections(), 1);
    }
    assert_eq!(second.connections(), 0);
}

/// Two sites on one port, of which the second is at the address given.
async fn twins() -> (Site, Site, IpAddr) {
    let address = IpAddr::from([127, 0, 0, 2]);
    let first = Site::saying("permitted").await;
    let second = Site::on(TcpListener::bind((address, first.port)).await.unwrap(), saying("private"));
    (first, second, address)
}

#[tokio::test]
async fn an_answer_that_changes_after_the_check_is_not_used() {
    let (first, second, private) = twins().await;
    let asked = AtomicBool::new(false);
    let guard = first.guard().with_resolver(move |_| {
        std::future::ready(Ok(vec![if asked.swap(true, Ordering::SeqCst) { private } else { LOOPBACK }]))
    });
    assert_eq!(guard.fetch(&format!("http://a.test:{}", first.port)).await.unwrap().text, "permitted");
    assert_refused(guard.fetch(&format!("http://b.test:{}", first.port)).await);
    assert_eq!(second.connections(), 0);
}

#[tokio::test]
async fn only_the_permitted_addresses_of_a_name_are_used() {
    let (first, second, private) = twins().await;
    let guard = first.guard().with_resolver(move |_| async move { Ok(vec![private, LOOPBACK]) });
    assert_eq!(guard.fetch(&format!("http://a.test:{}", first.port)).await.unwrap().text, "permitted");
    assert_eq!(second.connections(), 0);
}

#[tokio::test]
async fn redirects_end_in_a_page_or_a_reason() {
    let to = |target: &'static str| get(move || async move { Redirect::to(target) });
    let routes = Router::new().route("/a/old", to("new")).route("/a/new", get("here")).route("/loop", to("/loop"));
    let site = Site::serve(routes.route("/file", to("file:///a")).route("/lost", to("http://lost.invalid"))).await;
    let guard = site.guard();
    let fetch = async |path| guard.fetch(&site.url(path)).await;

    let page = fetch("/a/old").await.unwrap();
    assert_eq!((page.url, page.text), (site.url("/a/new"), "here".into()));
    assert_eq!(fetch("/loop").await, Err(Error::TooManyRedirects(10)));
    assert!(matches!(fetch("/file").await, Err(Error::BadUrl(_))));
    assert_eq!(fetch("/lost").await, Err(Error::UnknownHost("lost.invalid".into())));
    assert!(fetch("/absent").await.unwrap_err().to_string().contains("404 Not Found"));
}

#[tokio::test]
async fn size_is_bounded_as_sent_and_as_unpacked() {
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let packed = [("content-type", "text/plain"), ("content-encoding", "gzip")];
    assert_eq!(fetch_answer("/", &packed, gzip(b"small")).await.unwrap().text, "small");
    assert_eq!(fetch_answer("/", &packed, gzip(&[b'a'; 100_000]).repeat(1000)).await, Err(Error::TooLarge(5)));
    assert!(matches!(fetch_answer("/", &packed, "not gzip").await, Err(Error::Unreadable(_))));

    let endless = || async { Body::from_stream(futures::stream::repeat(Ok::<_, Error>(vec![0u8; 65536]))) };
    let site = Site::serve(Router::new().fallback(endless)).await;
    assert_eq!(site.guard().fetch(&site.url("/")).await, Err(Error::TooLarge(25)));
}

#[tokio::test]
async fn a_site_that_never_answers_is_given_up_on() {
    let listener = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let fetching = tokio::spawn(async move { guard(&[&address]).fetch(&format!("http://{address}")).await });
    let mut connection = listener.accept().await.unwrap().0;
    crate::support::read_head(&mut connection).await;
    tokio::time::pause();
    assert_eq!(fetching.await.unwrap(), Err(Error::Timeout(30)));
}

#[tokio::test]
async fn other_answers_are_files_with_a_safe_name() {
    for (path, kind, disposition, name) in [
        ("/pdf/1234.5678", "application/pdf", "inline", "1234.5678.pdf"),
        ("/%E5%9B%BE.jpg?size=2", "image/jpeg", "inline", "图.jpg"),
        ("/", "image/png", "inline", "download.png"),
        ("/get", "application/octet-stream", "attachment; filename=\"../../plan.docx\"", "plan.docx"),
        ("/..%2F..%2Fa%0A.zip", "application/zip", "attachment", "a.zip"),
    ] {
        let page = fetch_answer(path, &[("content-type", kind), ("content-disposition", disposition)], [0, 255]).await;
        assert_eq!(page.unwrap().file, Some((name.into(), vec![0, 255])));
    }
}
