//! These need Chromium, and as root bubblewrap. Its own requests go nowhere, and the guard here knows no real name.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::response::{Html, Redirect};
use axum::routing::get;
use cothread_egress::{Error, find_chromium};
use tokio::net::UdpSocket;

use crate::support::{LOOPBACK, Site, assert_refused, guard, until};

/// Tests take turns, so that the browsers running are the test's own.
static ALONE: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

fn chromium() -> PathBuf {
    std::env::var_os("CHROMIUM").map(PathBuf::from).or_else(find_chromium).expect("install Chromium, or set CHROMIUM")
}

fn showing(html: String) -> Router {
    Router::new().route("/", get(Html(html)))
}

#[tokio::test]
async fn a_page_is_read_and_pictured_after_its_scripts_have_run() {
    let _alone = ALONE.lock().await;
    let page = "<title>Before</title><form><input name=email></form><p id=out></p><script>alert('Hello');
        fetch('/data').then(r => r.text()).then(t => { out.textContent = t; document.title = 'After' })</script>";
    let routes = showing(page.into()).route("/data", get("High tide")).route("/old", get(Redirect::to("/")));
    let site = Site::serve(routes).await;
    let names = Arc::new(Mutex::new(Vec::new()));
    let asked = names.clone();
    let guard = site.guard().with_resolver(move |name| {
        let addresses = if name == "site.test" { vec![LOOPBACK] } else { vec![] };
        asked.lock().unwrap().push(name);
        async { Ok(addresses) }
    });

    let url = format!("http://site.test:{}/", site.port);
    let page = guard.render(&chromium(), &format!("{url}old")).await.unwrap();
    assert_eq!((page.url, page.title.as_str(), page.text.as_str()), (url, "After", "High tide"));
    assert_eq!(&page.png[1..4], b"PNG");
    assert_eq!(page.png[16..24], [1280u32.to_be_bytes(), 1024u32.to_be_bytes()].concat());
    let names = names.lock().unwrap();
    assert!(names.iter().all(|name| name == "site.test"), "the browser made requests of its own: {names:?}");
}

#[tokio::test]
async fn nothing_in_a_page_gets_round_the_guard() {
    let _alone = ALONE.lock().await;
    let private = Site::saying("private").await;
    let udp = UdpSocket::bind((LOOPBACK, 0)).await.unwrap();
    let (tcp, port, udp_address) = (private.address(), private.port, udp.local_addr().unwrap());
    // The held image keeps the page loading until every attempt has been made.
    let page = format!(
        "<link rel=preconnect href=http://{tcp}><link rel=stylesheet href=http://private.test:{port}>
        <img src=http://localhost:{port}><iframe src=http://{tcp}></iframe><img src=/away><img src=/held><p id=out></p>
        <script>
        const socket = url => new Promise(done => new WebSocket(url).onclose = done);
        const worker = new Worker(URL.createObjectURL(new Blob([`fetch('http://{tcp}').finally(() => postMessage(0))`])));
        const peer = new RTCPeerConnection({{ iceServers: [
            {{ urls: 'stun:{udp_address}' }},
            {{ urls: ['turn:{udp_address}', 'turn:{tcp}?transport=tcp'], username: 'a', credential: 'b' }}] }});
        peer.createDataChannel('a');
        peer.setLocalDescription();
        navigator.sendBeacon('http://{tcp}');
        Promise.allSettled([
            fetch('https://{tcp}'), socket('ws://{tcp}'), socket('ws://' + location.host + '/socket'),
            new WebTransport('https://{udp_address}').ready,
            new Promise(done => worker.onmessage = done),
            new Promise(done => peer.onicegatheringstatechange = done),
        ]).then(() => {{ out.textContent = 'All tried'; fetch('/release') }});
        </script>"
    );
    let (release, sockets) = (Arc::new(tokio::sync::Notify::new()), Arc::new(AtomicUsize::new(0)));
    let (held, counted) = (release.clone(), sockets.clone());
    let routes = showing(page)
        .route("/away", get(Redirect::to(&private.url("/"))))
        .route("/held", get(move || async move { held.notified().await }))
        .route("/release", get(move || async move { release.notify_one() }))
        .route("/socket", get(move || async move { _ = counted.fetch_add(1, Ordering::SeqCst) }));
    let site = Site::serve(routes).await;

    let page = site.guard().render(&chromium(), &site.url("/")).await.unwrap();
    assert_eq!(private.connections(), 0);
    assert!(udp.try_recv(&mut [0; 2000]).is_err());
    assert!(page.text.contains("All tried"), "{}", page.text);
    assert_eq!(sockets.load(Ordering::SeqCst), 1, "a permitted WebSocket gets through");
}

#[tokio::test]
async fn a_page_that_cant_be_reached_is_an_error_with_the_reason() {
    let _alone = ALONE.lock().await;
    let private = Site::saying("private").await;
    let routes = showing(format!("<script>location = 'http://private.test:{}'</script>", private.port))
        .route("/tls", get(Redirect::to(&format!("https://private.test:{}", private.port))));
    let site = Site::serve(routes).await;
    let guard = site.guard();
    assert_refused(guard.render(&chromium(), &site.url("/")).await);
    assert_refused(guard.render(&chromium(), &site.url("/tls")).await);
    assert_eq!(guard.render(&chromium(), &site.url("/absent")).await, Err(Error::Status(404.try_into().unwrap())));
    assert_eq!(private.connections(), 0);
}

#[tokio::test]
async fn a_bad_address_starts_no_browser() {
    let (guard, absent) = (guard(&[]), Path::new("/absent/chromium"));
    for url in ["file:///a", "chrome://version"] {
        assert!(matches!(guard.render(absent, url).await, Err(Error::BadUrl(_))));
    }
    let site = Site::saying("private").await;
    assert_refused(guard.render(absent, &format!("http://site.test:{}", site.port)).await);
}

#[tokio::test]
async fn under_bubblewrap_the_browser_has_none_of_our_files_or_environment() {
    let _alone = ALONE.lock().await;
    let folder = tempfile::tempdir().unwrap();
    let (browser, secret) = (folder.path().join("browser"), folder.path().join("secret"));
    fs::write(&secret, "hush").unwrap();
    let script = format!("#!/bin/sh\necho $(cat {} 2>/dev/null) $(env | cut -d= -f1 | sort) >&2", secret.display());
    fs::write(&browser, script).unwrap();
    fs::set_permissions(&browser, PermissionsExt::from_mode(0o755)).unwrap();

    let site = Site::saying("").await;
    let Err(Error::Launch(seen)) = site.guard().render(&browser, &site.url("/")).await else { panic!("it launched") };
    let names: Vec<_> = seen.split(' ').filter(|name| !["_", "PWD", "OLDPWD", "SHLVL"].contains(name)).collect();
    assert_eq!(names, ["HOME", "PATH", "TMPDIR"]);
}

/// The ids of the processes that descend from `parent`.
fn descendants(parent: &str) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let children: String = threads.filter_map(|task| fs::read_to_string(task.path().join("children")).ok()).collect();
    children.split_whitespace().flat_map(|child| [vec![child.into()], descendants(child)].concat()).collect()
}

fn command_line(process: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/cmdline")).unwrap_or_default()
}

#[tokio::test]
async fn two_browsers_run_at_once_and_end_when_their_callers_leave() {
    let _alone = ALONE.lock().await;
    let visits = Arc::new(AtomicUsize::new(0));
    let counted = visits.clone();
    let hang = move || async move {
        counted.fetch_add(1, Ordering::SeqCst);
        std::future::pending::<()>().await
    };
    let site = Site::serve(Router::new().route("/", get(hang))).await;
    let render = |_| {
        let (guard, url) = (site.guard(), site.url("/"));
        tokio::spawn(async move { guard.render(&chromium(), &url).await })
    };
    let renders: Vec<_> = (0..3).map(render).collect();
    until("two pages are loading", || visits.load(Ordering::SeqCst) >= 2).await;

    let processes = descendants("self");
    let profile = |process: &String| {
        let line = command_line(process);
        Some(PathBuf::from(line.split_once("--user-data-dir=")?.1.split([' ', '\0']).next()?))
    };
    let profiles: std::collections::HashSet<_> = processes.iter().filter_map(profile).collect();
    assert_eq!(profiles.len(), 2, "{profiles:?}");

    renders.iter().for_each(|render| render.abort());
    until("every process has ended", || processes.iter().all(|process| command_line(process).is_empty())).await;
    until("the profiles are gone", || profiles.iter().all(|profile| !profile.parent().unwrap().exists())).await;
}
