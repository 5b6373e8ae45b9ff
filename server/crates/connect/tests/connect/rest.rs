use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::Redirect;
use axum::routing::{any, get};
use cothread_connect::{request, resolve};
use serde_json::json;

use crate::support::{TOKEN, http, http_refusing, serve};

#[test]
fn paths_resolve_under_the_base() {
    for base in ["https://api.test/v1", "https://api.test/v1/"] {
        for (path, rest) in [
            ("notes", "notes"),
            ("/notes?q=a b&next=https://x.test/../y", "notes?q=a%20b&next=https://x.test/../y"),
            ("notes:search", "notes:search"),
            ("projects/team%2Fapp", "projects/team%2Fapp"),
            ("compare/a...b", "compare/a...b"),
            ("@other.test", "@other.test"),
            ("笔", "%E7%AC%94"),
            ("https://api.test/v1/notes?page=2", "notes?page=2"),
        ] {
            assert_eq!(resolve(base, path).unwrap(), format!("https://api.test/v1/{rest}"));
        }
        assert_eq!(resolve(base, "?a=1").unwrap(), format!("{base}?a=1"));
    }
}

#[test]
fn paths_that_leave_the_base_are_refused() {
    let climbing = ["..", "../admin", "a/../../b", "%2e%2E/a", "..%2fa", "%252e%252e%252fa", "..;/a", "..%5ca", ".. "];
    let elsewhere = ["//x.test/v1", "https://x.test/v1", "https://api.test/v10", "http://api.test/v1", "file:///v1"];
    let malformed = ["https://me@api.test/v1/a", "..\\a", ".\t./a", "a\r\nb", "a#b", &"a".repeat(9000)];
    for path in [&climbing[..], &elsewhere, &malformed].concat() {
        assert!(resolve("https://api.test/v1", path).is_err(), "{path}");
    }
    for base in ["", "api.test", "ftp://api.test", "https://api.test/?key=1", "https://me:pass@api.test"] {
        assert!(resolve(base, "notes").is_err(), "{base}");
    }
}

#[tokio::test]
async fn sends_what_was_asked_with_the_token() {
    let echo = async |method: Method, uri: Uri, headers: HeaderMap, body: String| {
        assert_eq!(headers["authorization"], format!("Bearer {TOKEN}"));
        format!("{method} {uri} {body}")
    };
    let (origin, paths) = serve(|_| Router::new().route("/v1/notes", any(echo))).await;
    let (http, base) = (http(), format!("{origin}/v1"));
    let send = async |method, body| request(&http, &base, TOKEN, method, "/notes?a=1", Some(&body)).await;
    let answer = send("post", json!({ "text": "补数" })).await.unwrap();
    assert_eq!((answer.failed, &*answer.text), (false, r#"POST /v1/notes?a=1 {"text":"补数"}"#));
    assert_eq!(send("GET", json!({})).await.unwrap().text, "GET /v1/notes?a=1 ");

    assert!(send("GET", json!({ "a": 1 })).await.is_err());
    assert!(send("TRACE", json!(null)).await.is_err());
    let refused = request(&http_refusing(|_| true), &base, TOKEN, "GET", "notes", None).await;
    assert_eq!(refused.unwrap_err().to_string(), "Not permitted.");
    assert_eq!(paths.all().len(), 2);
}

#[tokio::test]
async fn words_each_kind_of_answer() {
    let spellings = r"tok/en+Zq81xv== tok\/en\u002BZq81xv\u003d\u003d tok%2Fen%2bZq81xv%3D%3D tok&#x2F;en&#43;Zq81xv==";
    let routes = Router::new()
        .route("/echo", get(move || async move { (StatusCode::FORBIDDEN, spellings) }))
        .route("/moved", get(async || Redirect::temporary(&format!("/elsewhere?t={TOKEN}"))))
        .route("/empty", get(async || StatusCode::NO_CONTENT))
        .route("/expired", get(async || (StatusCode::UNAUTHORIZED, TOKEN)))
        .route("/image", get(async || ([("content-type", "image/PNG; a=b")], vec![1u8, 2])))
        .route("/marked", get(async || ([("content-type", "image/png")], TOKEN)))
        .route("/large", get(async || vec![0u8; 9 << 20]));
    let (http, (origin, paths)) = (http(), serve(|_| routes).await);
    let get = async |path| request(&http, &origin, TOKEN, "GET", path, None).await;
    for (path, failed, text) in [
        ("echo", true, "HTTP 403 Forbidden\n[hidden] [hidden] [hidden] [hidden]"),
        ("moved", true, "HTTP 307 Temporary Redirect\nlocation: /elsewhere?t=[hidden]"),
        ("empty", false, "HTTP 204 No Content"),
        ("marked", false, "[Left out: 15 bytes of image/png]"),
    ] {
        let answer = get(path).await.unwrap();
        assert_eq!((answer.failed, &*answer.text, answer.images.len()), (failed, text, 0));
    }
    assert_eq!(paths.count("/elsewhere"), 0);
    assert_eq!(get("image").await.unwrap().images, [("image/png".into(), vec![1, 2])]);
    assert!(get("expired").await.unwrap_err().is_unauthorised());
    assert!(get("large").await.unwrap_err().to_string().contains("larger than 8 MiB"));
}
