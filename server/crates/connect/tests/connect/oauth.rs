use std::collections::HashMap;

use axum::http::{HeaderMap, StatusCode};
use axum::{Json, Router};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use cothread_connect::{OAuthClient, Tokens};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Log, TOKEN, http, http_refusing, serve};

const BACK: &str = "https://cothread.test/back";

type Form = HashMap<String, String>;

fn form(encoded: &str) -> Form {
    url::form_urlencoded::parse(encoded.as_bytes()).into_owned().collect()
}

/// A client of a server that answers as told, and the forms that it gets, with any `Authorization` as `basic`.
async fn client(answer: impl Fn(&Form) -> (u16, Value) + Clone + Send + Sync + 'static) -> (OAuthClient, Log) {
    let forms = Log::default();
    let log = forms.clone();
    let handler = move |headers: HeaderMap, mut body: String| async move {
        if let Some(basic) = headers.get("authorization") {
            let basic = BASE64_STANDARD.decode(&basic.as_bytes()["Basic ".len()..]).unwrap();
            body += &format!("&basic={}", String::from_utf8(basic).unwrap());
        }
        let (status, json) = answer(&form(&body));
        log.add(body);
        (StatusCode::from_u16(status).unwrap(), Json(json))
    };
    let (origin, _) = serve(|_| Router::new().fallback(handler)).await;
    let client = OAuthClient {
        authorize_url: format!("{origin}/authorize?tenant=1"),
        token_url: format!("{origin}/token"),
        revoke_url: Some(format!("{origin}/revoke")),
        client_id: "app".into(),
        client_secret: Some("Zq81xv-secret".into()),
        scopes: vec!["notes".into(), "offline_access".into()],
        resource: Some("https://notes.test".into()),
        issuer: Some("https://issuer.test".into()),
        sends_issuer: true,
    };
    (client, forms)
}

fn granted(_: &Form) -> (u16, Value) {
    (200, json!({ "access_token": "new", "token_type": "Bearer", "expires_in": 3600 }))
}

fn tokens() -> Tokens {
    Tokens { access: TOKEN.into(), refresh: Some("Zq81xv-refresh".into()), expires_at: None }
}

#[tokio::test]
async fn a_flow_finishes_from_stored_values() {
    let (client, forms) = client(granted).await;
    let (url, pending) = client.begin(BACK, "a&b").unwrap();
    let asked = form(url.split_once('?').unwrap().1);
    let names = ["tenant", "state", "scope", "prompt", "resource", "redirect_uri", "code_challenge_method"];
    let expected = ["1", "a&b", "notes offline_access", "consent", "https://notes.test", BACK, "S256"];
    assert_eq!(names.map(|name| &asked[name]), expected);
    assert!(!url.contains("Zq81xv"));

    let stored = serde_json::to_string(&(client, pending)).unwrap();
    let (client, pending): (OAuthClient, _) = serde_json::from_str(&stored).unwrap();
    let before = jiff::Timestamp::now().as_millisecond();
    let finishing = async move { client.finish(&http(), pending, "code", Some("https://issuer.test")).await };
    let tokens = tokio::spawn(finishing).await.unwrap().unwrap();
    assert_eq!((&*tokens.access, tokens.refresh), ("new", None));
    assert!((before..=jiff::Timestamp::now().as_millisecond()).contains(&(tokens.expires_at.unwrap() - 3_600_000)));
    let sent = form(&forms.all()[0]);
    assert_eq!(BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&sent["code_verifier"])), asked["code_challenge"]);
    let names = ["code", "redirect_uri", "resource", "basic"];
    assert_eq!(names.map(|name| &sent[name]), ["code", BACK, "https://notes.test", "app:Zq81xv-secret"]);
}

#[tokio::test]
async fn a_code_goes_only_to_the_server_that_it_came_from() {
    let (client, forms) = client(granted).await;
    let pending = || client.begin(BACK, "state").unwrap().1;
    for iss in [None, Some("https://other.test")] {
        assert!(client.finish(&http(), pending(), "code", iss).await.is_err());
    }
    let (changed, iss) =
        (OAuthClient { token_url: format!("{}2", client.token_url), ..client.clone() }, &client.issuer);
    assert!(changed.finish(&http(), pending(), "code", iss.as_deref()).await.is_err());
    assert!(client.finish(&http_refusing(|_| true), pending(), "code", iss.as_deref()).await.is_err());
    assert!(forms.all().is_empty());
    let silent = OAuthClient { sends_issuer: false, ..client.clone() };
    assert!(silent.finish(&http(), pending(), "code", None).await.is_ok());
}

#[test]
fn the_browser_is_sent_only_to_the_web() {
    for url in ["javascript:void(0)", "data:text/html,a", "/authorize", ""] {
        assert!(OAuthClient { authorize_url: url.into(), ..OAuthClient::default() }.begin(BACK, "state").is_err());
    }
}

#[tokio::test]
async fn a_refresh_keeps_the_old_refresh_token_unless_a_new_one_comes() {
    let (keeping, _) = client(granted).await;
    let kept = tokio::spawn(async move { keeping.refresh(&http(), &tokens()).await }).await.unwrap().unwrap();
    assert_eq!((&*kept.access, kept.refresh), ("new", tokens().refresh));
    let rotated = json!({ "access_token": "a", "refresh_token": "b", "token_type": "bearer", "expires_in": u64::MAX });
    let (rotating, _) = client(move |_| (200, rotated.clone())).await;
    let rotated = rotating.refresh(&http(), &tokens()).await.unwrap();
    assert_eq!((rotated.refresh.as_deref(), rotated.expires_at), (Some("b"), None));
    assert!(rotating.refresh(&http(), &Tokens { refresh: None, ..tokens() }).await.err().unwrap().is_unauthorised());
}

#[tokio::test]
async fn only_a_dead_grant_is_unauthorised_and_no_refusal_holds_a_secret() {
    for (status, code, dead) in [
        (400, "invalid_grant", true),
        (200, "bad_refresh_token", true),
        (401, "invalid_client", true),
        (400, "invalid_scope", false),
        (429, "slow_down", false),
        (503, "invalid_grant", false),
        (200, "", false),
    ] {
        let echo = move |form: &Form| (status, json!({ "error": code, "error_description": format!("{form:?}") }));
        let error = client(echo).await.0.refresh(&http(), &tokens()).await.err().unwrap();
        assert_eq!((error.is_unauthorised(), error.is_client_refused()), (dead, status == 401), "{error}");
        assert!(error.to_string().contains(code) && !format!("{error:?}").contains("Zq81xv"), "{error}");
    }
}

#[tokio::test]
async fn the_secret_goes_in_the_body_for_a_server_that_wants_it_there() {
    let picky = |form: &Form| match form.get("client_secret") {
        Some(_) => granted(form),
        None => (401, json!({ "error": "invalid_client" })),
    };
    assert_eq!(client(picky).await.0.refresh(&http(), &tokens()).await.unwrap().access, "new");
}

#[tokio::test]
async fn revokes_both_tokens() {
    let (willing, forms) = client(|_| (200, Value::Null)).await;
    tokio::spawn(async move { willing.revoke(&http(), &tokens()).await }).await.unwrap().unwrap();
    let revoked: Vec<_> = forms.all().iter().map(|sent| form(sent)["token"].clone()).collect();
    assert_eq!(revoked, ["Zq81xv-refresh", TOKEN]);
    assert!(client(|_| (503, Value::Null)).await.0.revoke(&http(), &tokens()).await.is_err());
}
