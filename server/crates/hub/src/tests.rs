use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use tempfile::TempDir;

use super::*;

const MODEL: &str = "acme/tiny";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// A hub with one model, whose 404s name no commit, as a mirror's don't.
struct Mirror {
    hub: Hub,
    requests: Arc<AtomicUsize>,
    _cache: TempDir,
}

impl Mirror {
    async fn start() -> Self {
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = requests.clone();
        let app = axum::Router::new().fallback(move |uri: Uri| async move {
            counter.fetch_add(1, Ordering::SeqCst);
            let path = uri.path().replace(COMMIT, "main");
            let (etag, body) = match path.strip_prefix("/acme/tiny/resolve/main/") {
                Some("config.json") => ("\"c0\"", "{}".to_owned()),
                Some("onnx/model.bin") => ("\"b1\"", "w".repeat(100_000)),
                _ => return StatusCode::NOT_FOUND.into_response(),
            };
            ([("etag", etag), ("x-repo-commit", COMMIT)], body).into_response()
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = Some(format!("http://{}", listener.local_addr().unwrap()));
        tokio::spawn(axum::serve(listener, app).into_future());
        let cache = TempDir::new().unwrap();
        Self { hub: Hub { cache: cache.path().into(), endpoint, offline: false }, requests, _cache: cache }
    }

    fn take_request_count(&self) -> usize {
        self.requests.swap(0, Ordering::SeqCst)
    }
}

fn no_progress(progress: Progress) {
    panic!("unexpected {progress:?}");
}

#[tokio::test]
async fn downloads_once_and_then_asks_nothing() {
    let mirror = Mirror::start().await;
    let (required, optional) = (["config.json", "onnx/model.bin"], ["extra.json"]);
    let reports = Mutex::new(Vec::new());
    let folder = mirror.hub.fetch(MODEL, &required, &optional, &|it| reports.lock().unwrap().push(it)).await.unwrap();

    assert_eq!(fs::read(folder.join("onnx/model.bin")).unwrap().len(), 100_000);
    assert!(!folder.join("extra.json").exists());
    let reports = reports.into_inner().unwrap();
    assert!(reports.iter().all(|it| it.total == 100_002) && reports.is_sorted_by_key(|it| it.done));
    assert_eq!(reports.last().unwrap().done, 100_002);

    mirror.take_request_count();
    assert_eq!(mirror.hub.fetch(MODEL, &required, &optional, &no_progress).await.unwrap(), folder);
    assert_eq!(mirror.take_request_count(), 0);
}

#[tokio::test]
async fn later_files_join_the_same_folder() {
    let mirror = Mirror::start().await;
    let first = mirror.hub.fetch(MODEL, &["config.json"], &[], &|_| ()).await.unwrap();
    let second = mirror.hub.fetch(MODEL, &[], &["onnx/model.bin"], &|_| ()).await.unwrap();
    assert_eq!(first, second);
    assert!(first.join("onnx/model.bin").is_file());
}

#[tokio::test]
async fn offline_uses_only_the_cache() {
    let mut mirror = Mirror::start().await;
    let folder = mirror.hub.fetch(MODEL, &["config.json"], &[], &|_| ()).await.unwrap();
    mirror.take_request_count();
    mirror.hub.offline = true;

    assert_eq!(mirror.hub.fetch(MODEL, &["config.json"], &["extra.json"], &no_progress).await.unwrap(), folder);
    let cause = mirror.hub.fetch(MODEL, &["onnx/model.bin"], &[], &no_progress).await.unwrap_err();
    assert!(cause.contains("HF_HUB_OFFLINE"), "{cause}");
    assert_eq!(mirror.take_request_count(), 0);
}

#[tokio::test]
async fn says_what_is_missing() {
    let mirror = Mirror::start().await;
    let nowhere = mirror.hub.cache.join("nowhere");
    for (source, file, expected) in [
        (MODEL, "vocab.txt", "has no vocab.txt"),
        ("acme/other", "config.json", "no such model"),
        (nowhere.to_str().unwrap(), "config.json", "neither a folder nor"),
        (MODEL, "../config.json", "not a file inside"),
    ] {
        let cause = mirror.hub.fetch(source, &[file], &[], &|_| ()).await.unwrap_err();
        assert!(cause.contains(expected), "{cause}");
    }
}

#[tokio::test]
async fn a_local_folder_is_used_in_place() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("config.json"), "{}").unwrap();
    let source = folder.path().to_str().unwrap();

    assert_eq!(fetch(source, &["config.json"], &["extra.json"], no_progress).await.unwrap(), folder.path());
    let error = fetch(source, &["model.bin"], &[], no_progress).await.unwrap_err();
    assert_eq!(error.to_string(), format!("Could not get the model {source}: its folder has no model.bin."));
}
