//! Annotations, excerpts and revoking a link.

use serde_json::json;

use crate::Bench;
use crate::measure::{repeated, report, spread, timed};
use crate::storage::fetch;

pub async fn review(bench: &Bench) {
    let (_server, user) = bench.server(&[]).await;
    // One message in 20 is annotated, so both pages show as much.
    for size in [100, 10_000] {
        let chat = user.import_texts(&size.to_string(), bench.texts.first(size)).await;
        user.indexed().await;
        let annotate = async |position: usize| chat.annotate(position as i64, json!({"content": "Is this so?"})).await;
        for position in (1..=size).step_by(20) {
            annotate(position).await;
        }
        let (api, page) = (format!("/api/v1{}", chat.path("/messages?annotations=true")), format!("/c/{}", chat.id));
        let what = format!("API, the last 100 of {size} messages with {} annotations", size / 20);
        report(what, repeated(200, async |_| fetch(&user, &api).await).await);
        report("  page", repeated(100, async |_| fetch(&user, &page).await).await);
        report("  posting an annotation", repeated(200, async |round| annotate(size - round % 100).await).await);

        let link = chat.excerpt(json!({"masks": ["backfill"]})).await;
        let (api, page) = (format!("/api/v1{}", link.path("/messages")), format!("/s/{}", link.token));
        report("  an excerpt of it all, API", repeated(200, async |_| fetch(&link.holder, &api).await).await);
        report("  an excerpt of it all, page", repeated(100, async |_| fetch(&link.holder, &page).await).await);
    }

    let chat = user.import_texts("Revoked", bench.texts.first(10)).await;
    for role in ["collaborator", "visitor"] {
        let mut times = Vec::new();
        for _ in 0..50 {
            let link = chat.link(json!({"role": role, "anonymous": true})).await;
            let events = link.guest("Guest").await.listen().await;
            times.push(timed(async { tokio::join!(chat.revoke(&link), events.rest()) }).await);
        }
        report(format!("from revoking a link to the end of a {role}'s stream"), spread(times));
    }
}
