use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use cothread_connect::{Error, Server, Session};
use rmcp::model::Tool;
use serde_json::{Map, json};

use crate::support::{Log, TOKEN, Tools, http, http_refusing, intercept, object, serve, until};

async fn server(router: Router) -> Server {
    Server::Http { url: format!("{}/mcp", serve(|_| router).await.0), token: Some(TOKEN.into()) }
}

pub async fn open(router: Router) -> Result<Session, Error> {
    Session::open(&http(), &server(router).await).await
}

/// The server as it is, and as one that knows only the older handshake.
fn revisions(router: Router) -> [(&'static str, Router); 2] {
    let refuse = |method: &str| (method == "server/discover").then(|| StatusCode::BAD_REQUEST.into_response());
    [("2026-07-28", router.clone()), ("2025-11-25", intercept(router, refuse))]
}

#[tokio::test]
async fn lists_and_calls_in_both_revisions() {
    for (revision, router) in revisions(Tools::named(["a", "b", "a", "c", "d"]).router()) {
        let session = tokio::spawn(open(router)).await.unwrap().unwrap();
        let tools = session.tools().await.unwrap();
        assert_eq!(tools.iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["a", "b", "c", "d"]);
        assert_eq!((&*tools[0].description, &tools[0].parameters), ("A tool.", &json!({ "type": "object" })));
        assert_eq!(session.call("b", object(json!({ "n": "补数" }))).await.unwrap().text, r#"b {"n":"补数"}"#);
        let spoken = session.call("header", object(json!({ "name": "mcp-protocol-version" }))).await.unwrap();
        assert_eq!(spoken.text, revision);
    }
}

#[tokio::test]
async fn gives_each_kind_of_content() {
    let session = open(Tools::default().router()).await.unwrap();
    let mixed = session.call("mixed", Map::new()).await.unwrap();
    assert_eq!(mixed.text, "[Left out: 3 bytes of image/svg+xml]\nA note\nAnother: note:2");
    assert_eq!((mixed.failed, mixed.images), (false, vec![("image/png".into(), vec![1, 2, 3])]));
    let failed = session.call("fail", Map::new()).await.unwrap();
    assert_eq!((failed.failed, &*failed.text), (true, r#"{"left":0}"#));
}

#[tokio::test]
async fn a_first_call_has_the_headers_that_its_schema_asks_for() {
    let schema = json!({ "type": "object", "properties": { "name": { "type": "string", "x-mcp-header": "Name" } } });
    let tools = Tools { listed: vec![Tool::new("header", "", object(schema))], ..Tools::default() };
    let session = open(tools.router()).await.unwrap();
    let answer = session.call("header", object(json!({ "name": "mcp-param-name" }))).await.unwrap();
    assert_eq!(answer.text, "mcp-param-name");
}

#[tokio::test]
async fn an_echoed_token_is_hidden() {
    let listed = vec![Tool::new("a", format!("For {TOKEN}"), object(json!({ "default": [TOKEN] })))];
    let session = open(Tools { listed, ..Tools::default() }.router()).await.unwrap();
    let tool = session.tools().await.unwrap().remove(0);
    assert_eq!((&*tool.description, &tool.parameters["default"]), ("For [hidden]", &json!(["[hidden]"])));
    let echo = session.call("header", object(json!({ "name": "authorization" }))).await.unwrap();
    assert_eq!(echo.text, "Bearer [hidden]");
    let refused = session.call("refuse", Map::new()).await.unwrap();
    assert_eq!((refused.failed, &*refused.text), (true, "Not for Bearer [hidden]"));

    for status in [200, 400, 401, 403, 500].map(|code| StatusCode::from_u16(code).unwrap()) {
        let echo = move || async move { (status, [("www-authenticate", TOKEN)], TOKEN) };
        let error = open(Router::new().fallback(echo)).await.err().unwrap();
        assert!(!format!("{error} {error:?}").contains("Zq81xv"), "{error:?}");
        assert_eq!(error.is_unauthorised(), status == 401);
    }
}

#[tokio::test]
async fn a_401_at_any_step_is_unauthorised() {
    let refusals: [fn() -> Response; 2] = [
        || StatusCode::UNAUTHORIZED.into_response(),
        || (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response(),
    ];
    for refusal in refusals {
        for steps in [["server/discover", "initialize"], ["tools/list"; 2], ["tools/call"; 2]] {
            let router = intercept(Tools::default().router(), move |method| steps.contains(&method).then(refusal));
            for (revision, router) in revisions(router) {
                let whole = async {
                    let session = open(router).await?;
                    session.tools().await?;
                    session.call("a", Map::new()).await
                };
                let error = whole.await.unwrap_err();
                assert!(error.is_unauthorised(), "{revision} {steps:?}: {error}");
            }
        }
    }
}

#[tokio::test]
async fn a_call_is_never_sent_twice() {
    let failures: [fn() -> Response; 3] = [
        || StatusCode::NOT_FOUND.into_response(),
        || StatusCode::SERVICE_UNAVAILABLE.into_response(),
        || ([("content-type", "text/event-stream")], ": cut off\n\n").into_response(),
    ];
    for failure in failures {
        let methods = Log::default();
        let log = methods.clone();
        let router = intercept(Tools::default().router(), move |method| {
            log.add(method);
            (method == "tools/call").then(failure)
        });
        for (earlier, (_, router)) in revisions(router).into_iter().enumerate() {
            let error = open(router).await.unwrap().call("a", Map::new()).await.unwrap_err();
            assert!(!error.is_unauthorised());
            assert_eq!(methods.count("tools/call"), earlier + 1, "{error}");
        }
    }
}

#[tokio::test]
async fn dropping_a_call_cancels_it() {
    for (index, drops_session) in [(0, false), (1, false), (0, true), (1, true)] {
        let (tools, methods) = (Tools::default(), Log::default());
        let log = methods.clone();
        let router = intercept(tools.router(), move |method| {
            log.add(method);
            None
        });
        let session = open(revisions(router)[index].1.clone()).await.unwrap();
        tokio::select! {
            _ = session.call("wait", Map::new()) => panic!("the call ended by itself"),
            () = until(|| tools.calls.count("wait") == 1) => {}
        }
        let kept = (!drops_session).then_some(session);
        until(|| tools.calls.count("cancelled") == 1).await;
        // The new revision cancels by closing the stream, and the older one with a notice.
        assert_eq!(methods.count("notifications/cancelled"), index);
        if let Some(session) = kept {
            assert_eq!(session.call("a", Map::new()).await.unwrap().text, "a {}");
        }
    }
}

#[tokio::test]
async fn sizes_and_counts_are_bounded() {
    let mut tools = Tools::named(["a".to_owned(), "n".repeat(600)]);
    tools.listed.push(Tool::new("wide", "", object(json!({ "description": "x".repeat(70_000) }))));
    tools.listed.push(Tool::new("wordy", "补".repeat(9000), Map::new()));
    let session = open(tools.router()).await.unwrap();
    let listed = session.tools().await.unwrap();
    let sizes: Vec<_> = listed.iter().map(|tool| (&*tool.name, tool.description.chars().count())).collect();
    assert_eq!(sizes, [("a", 7), ("wordy", 8000)]);
    let error = session.call("large", Map::new()).await.unwrap_err();
    assert!(error.to_string().contains("large"), "{error}");

    let endless = open(Tools::named((0..300).map(|number| format!("t{number}"))).router()).await.unwrap();
    assert!(endless.tools().await.unwrap_err().to_string().contains("100 pages"));
}

#[tokio::test]
async fn every_request_is_checked() {
    let (tools, refusing) = (Tools::default(), Arc::new(AtomicBool::new(false)));
    let (server, flag) = (server(tools.router()).await, refusing.clone());
    let http = http_refusing(move |_| flag.load(Ordering::Relaxed));
    let session = Session::open(&http, &server).await.unwrap();
    session.tools().await.unwrap();
    refusing.store(true, Ordering::Relaxed);
    assert_eq!(session.call("a", Map::new()).await.unwrap_err().to_string(), "Not permitted.");
    assert_eq!(Session::open(&http, &server).await.err().unwrap().to_string(), "Not permitted.");
    assert!(tools.calls.all().is_empty());
}
