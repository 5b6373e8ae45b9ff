//! Turns with recall, the context view, the outline and catching up, in conversations of growing length.

use cothread_app::wire::Event;
use serde_json::json;

use crate::Bench;
use crate::measure::{repeated, report};
use crate::search::{EMBEDDED, QUERIES, with_prepared_vectors};

pub async fn memory(bench: &Bench) {
    let (mut server, user) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", "")]).await;
    user.import(bench.texts.workspace(EMBEDDED)).await.ok();
    user.indexed().await;
    for size in [100, 10_000, 100_000] {
        let title = size.to_string();
        let chat = with_prepared_vectors(&mut server, &user, user.import_texts(&title, bench.texts.first(size))).await;
        user.search(&[("q", "first"), ("mode", "semantic")]).await.ok();
        let get = async |path: &str| repeated(30, async |_| chat.get(path).await.ok()).await;
        report(format!("{size} messages: the outline's newest 20 stages"), get("/outline?limit=20").await);
        report("  its newest 200", get("/outline").await);
        report("  a reconstructed context", get(&format!("/messages/{size}/context?reconstruct=true")).await);
        let catch_up = async |_| chat.post("/catch-up", json!({"after": 0, "extract": true})).await.ok();
        report("  catching up on all of it, as an extract", repeated(30, catch_up).await);

        let mut events = chat.events("").await;
        let turn = async |round: usize| {
            chat.ask(QUERIES[round % QUERIES.len()]).await;
            server.model.next().await.finish("Yes");
            events.through(|event| matches!(event, Event::Done(_))).await;
        };
        report("  a one-token turn with recall", repeated(200, turn).await);
        let context = chat.context(size as i64 + 2).await;
        report("  the first turn's context", format!("{} tokens, {} recalled", context.tokens, context.recalled.len()));
        report("  reading it", get(&format!("/messages/{}/context", size + 2)).await);
        report(
            "  deleting an early message",
            repeated(20, async |round| chat.delete(&format!("/messages/{}", round + 1)).await.ok()).await,
        );
    }
}
