use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use cothread_egress::{Found, SearchEngine, search};
use serde_json::json;

use crate::support::Site;

const QUERY: &str = "潮汐 & format=csv #1";

type Parameters = Query<HashMap<String, String>>;

fn found(title: &str, snippet: &str) -> Found {
    Found { title: title.into(), url: "https://example.com/".into(), snippet: snippet.into() }
}

#[tokio::test]
async fn searxng_gives_its_first_ten_web_results() {
    let answer = |Query(asked): Parameters| async move {
        let mut results =
            vec![json!({ "title": asked["q"], "url": "https://example.com/", "content": asked["format"] }); 12];
        results.insert(0, json!({ "title": "No link", "url": null }));
        results.insert(0, json!({ "title": "Script", "url": "javascript:a()" }));
        Json(json!({ "results": results, "unresponsive_engines": [["one", "timeout"]] }))
    };
    let site = Site::serve(Router::new().route("/searx/search", get(answer))).await;
    for path in ["/searx", "/searx/", "/searx/search"] {
        let results = search(&SearchEngine::Searxng { url: site.url(path) }, QUERY).await.unwrap();
        assert_eq!(results, vec![found(QUERY, "json"); 10]);
    }
}

#[tokio::test]
async fn brave_gets_the_key_and_gives_plain_text() {
    let answer = |headers: HeaderMap, Query(asked): Parameters| async move {
        assert_eq!((headers["x-subscription-token"].as_bytes(), &*asked["text_decorations"]), (&b"hush"[..], "false"));
        let result =
            json!({ "title": "Ebb &amp; flow", "url": "https://example.com/", "description": "It&#x27;s low" });
        Json(if asked["q"] == QUERY { json!({ "web": { "results": [result] } }) } else { json!({ "type": "search" }) })
    };
    let site = Site::serve(Router::new().route("/res/v1/web/search", get(answer))).await;
    let brave = SearchEngine::Brave { key: "hush".into(), url: Some(site.url("")) };
    assert_eq!(search(&brave, QUERY).await.unwrap(), [found("Ebb & flow", "It's low")]);
    assert_eq!(search(&brave, "nothing").await.unwrap(), []);
}

#[tokio::test]
async fn failures_say_what_to_do_and_hold_no_secret() {
    let searxng: fn(String) -> SearchEngine = |url| SearchEngine::Searxng { url };
    let brave: fn(String) -> SearchEngine = |url| SearchEngine::Brave { key: "hush".into(), url: Some(url) };
    for (engine, status, body, advice) in [
        (searxng, 403, "", "search.formats"),
        (searxng, 200, "<html>", "check its address"),
        (searxng, 200, r#"{"results":[],"unresponsive_engines":[["one","CAPTCHA"]]}"#, "did not answer"),
        (brave, 422, r#"{"error":{"code":"SUBSCRIPTION_TOKEN_INVALID","detail":"hush"}}"#, "API key"),
        (brave, 429, "", "rate limit"),
        (brave, 500, "hush", "500"),
    ] {
        let answer = (StatusCode::from_u16(status).unwrap(), body);
        let site = Site::serve(Router::new().fallback(move || async move { answer })).await;
        let error = search(&engine(site.url("/?token=hush")), QUERY).await.unwrap_err().to_string();
        assert!(error.contains(advice) && !error.contains("hush"), "{error}");
    }
}

#[tokio::test]
async fn an_empty_or_long_query_is_not_sent() {
    let site = Site::saying("").await;
    for query in [" ".into(), "a".repeat(401), "a ".repeat(51)] {
        let error = search(&SearchEngine::Searxng { url: site.url("") }, &query).await.unwrap_err();
        assert!(error.to_string().contains("1 to 50 words"), "{error}");
    }
    assert_eq!(site.connections(), 0);
}
