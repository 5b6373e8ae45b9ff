//! A library of 10,000 documents.

use serde_json::json;

use crate::Bench;
use crate::measure::{ms, repeated, report, timed};
use crate::storage::fetch;
use crate::support::client::text;

const DOCUMENTS: usize = 10_000;
const MESSAGES: usize = 6;

pub async fn documents(bench: &Bench) {
    let (server, user) = bench.server(&[]).await;
    let texts: Vec<String> = bench.texts.first(DOCUMENTS * MESSAGES).map(|text| text.to_string()).collect();
    let line = |(at, text): (usize, &String)| {
        let (title, role) = (format!("Topic {}", at / MESSAGES), ["user", "assistant"][at % 2]);
        format!("{}\n", json!({"conversation": title, "author": "Author", "text": text, "role": role}))
    };
    user.import(texts.iter().enumerate().map(line).collect::<String>()).await.ok();
    user.indexed().await;
    let chat = user.create().await;
    let all = async {
        user.post("/document-builds", json!({})).await.ok();
        report("posting while documents are built", repeated(200, async |_| chat.say("Hello").await).await);
        user.built().await;
    };
    report(format!("building {DOCUMENTS} documents of {MESSAGES} messages"), ms(timed(all).await));
    user.indexed().await;

    let first = user.get("/documents?limit=1000").await.ok();
    let (id, next) = (text(&first["items"][0]["conversation_id"]), text(&first["next"]));
    for (what, path) in [
        ("API, the first 50", "/api/v1/documents?limit=50".to_owned()),
        ("API, 50 after the first 1,000", format!("/api/v1/documents?limit=50&before={next}")),
        ("the library's page", "/library".to_owned()),
        ("API, one document as HTML", format!("/api/v1/documents/{id}?html=true")),
        ("a document's page", format!("/library/{id}")),
    ] {
        report(what, repeated(100, async |_| fetch(&user, &path).await).await);
    }
    let search = async |round: usize| {
        let words = texts[round * 97].split_whitespace().take(4).collect::<Vec<_>>().join(" ");
        fetch(&user, &format!("/api/v1/documents?limit=50&q={}", cothread_app::paths::encode(&words))).await
    };
    report("searching them by word", repeated(100, search).await);
    let other = server.user("Other").await;
    report(
        "API, for someone who can read none",
        repeated(100, async |_| fetch(&other, "/api/v1/documents").await).await,
    );
    report("exporting them all", ms(timed(fetch(&user, "/api/v1/documents/export")).await));

    let long = user.import_texts("Long", bench.texts.first(10_000)).await;
    report("archiving a conversation of 10,000 messages", ms(timed(long.archive()).await));
}
