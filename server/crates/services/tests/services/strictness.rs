//! A double that took everything would prove nothing, so these call the doubles as a careless client would.

use serde_json::{Value, json};

use crate::doubles::{Double, Kind};

async fn post(double: &Double, path: &str, token: &str, body: &Value) -> Value {
    let request = reqwest::Client::new().post(format!("{}/{path}", double.url)).bearer_auth(token).json(body);
    request.send().await.unwrap().json().await.unwrap()
}

/// Each case changes one field of a good message. Then it sends until it is told to wait.
async fn check(double: &Double, path: &str, token: &str, good: impl Fn(&str) -> Value, cases: &[(&str, Value, &str)]) {
    for (field, value, fault) in cases {
        let mut body = good(&double.group("Any").id);
        body[field] = value.clone();
        post(double, path, token, &body).await;
        assert!(double.faults().last().is_some_and(|last| last.contains(fault)), "{fault}: {:?}", double.faults());
    }
    let (group, client) = (double.group("Busy"), reqwest::Client::new());
    let send = |_| client.post(format!("{}/{path}", double.url)).bearer_auth(token).json(&good(&group.id)).send();
    futures::future::join_all((0..60).map(send)).await;
    assert!(double.limited() > 0 && !double.shown(&group).is_empty());
    assert_eq!(double.faults().len(), cases.len());
}

#[tokio::test]
async fn slack() {
    let double = Double::start(Kind::Slack).await;
    let good = |chat: &str| json!({"channel": chat, "text": "Hi", "unfurl_links": false, "unfurl_media": false});
    let rich =
        |element| json!([{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [element]}]}]);
    let cases = [
        ("text", json!("长".repeat(1334)), "msg_too_long"),
        ("text", json!("<!channel>"), "mention"),
        ("unfurl_media", Value::Null, "previewed"),
        ("thread_ts", json!("1.2"), "invalid_thread_ts"),
        ("blocks", rich(json!({"type": "text", "text": ""})), "an empty text"),
    ];
    check(&double, "chat.postMessage", double.settings()["token"].as_str().unwrap(), good, &cases).await;
}

#[tokio::test]
async fn telegram() {
    let double = Double::start(Kind::Telegram).await;
    let good = |chat: &str| json!({"chat_id": chat, "text": "Hi", "parse_mode": "HTML"});
    let cases = [
        ("text", json!("😀".repeat(2049)), "too long"),
        ("text", json!("<pre>open"), "Can't find end tag"),
        ("text", json!("<b><i>x</b></i>"), "Unmatched"),
        ("text", json!("<h1>x</h1>"), "Unsupported"),
        ("text", json!("a & b"), "a bare &"),
        ("text", json!("https://example.org"), "previewed"),
    ];
    check(&double, &format!("bot{}/sendMessage", double.settings()["token"].as_str().unwrap()), "", good, &cases).await;
}

#[tokio::test]
async fn feishu() {
    let double = Double::start(Kind::Feishu).await;
    let secrets = json!({"app_id": double.settings()["app_id"], "app_secret": double.settings()["token"]});
    let granted = post(&double, "open-apis/auth/v3/tenant_access_token/internal", "", &secrets).await;
    let card = |text: &str| {
        Value::from(json!({"schema": "2.0", "body": {"elements": [{"tag": "markdown", "content": text}]}}).to_string())
    };
    let good = |chat: &str| json!({"receive_id": chat, "msg_type": "interactive", "content": card("Hi")});
    let cases = [
        ("content", card(&"长".repeat(10_000)), "reaches its limit"),
        ("content", card("<at id=all></at>"), "mention"),
        ("content", card("![](https://example.org/a.png)"), "an image needs a key"),
        ("uuid", json!("x".repeat(51)), "uuid"),
    ];
    let token = granted["tenant_access_token"].as_str().unwrap();
    check(&double, "open-apis/im/v1/messages?receive_id_type=chat_id", token, good, &cases).await;
}
