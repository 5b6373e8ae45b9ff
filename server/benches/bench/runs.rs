//! Runs: making them, and their pages as the history grows.

use futures::StreamExt;
use serde_json::json;

use crate::Bench;
use crate::measure::{repeated, report, timed};
use crate::storage::fetch;
use crate::support::client::until;
use crate::support::runs::greeter;

pub async fn runs(bench: &Bench) {
    let (server, user) = bench.server(&[]).await;
    let (model, answer) = (server.model.clone(), bench.texts.nth(0).to_owned());
    tokio::spawn(async move {
        loop {
            model.next().await.finish(&answer);
        }
    });
    let (app, mut made) = (user.make("/apps", greeter()).await, 0);
    for size in [1_000, 10_000] {
        let start = |number| user.start_run(&app, json!({"who": format!("guest {number}")}));
        let taken = timed(async {
            futures::stream::iter(made..size).map(start).buffer_unordered(8).count().await;
            until(async || user.runs("status=waiting&limit=1").await.is_empty()).await;
            until(async || user.runs("status=running&limit=1").await.is_empty()).await;
        });
        let each_second = (size - made) as f64 / taken.await.as_secs_f64();
        report(format!("up to {size} runs, eight started at a time"), format!("{each_second:.0} a second"));
        made = size;
        user.indexed().await;
        let run = user.runs("").await.remove(0).id;
        let api = [
            "/runs".into(),
            "/runs?status=failed".into(),
            format!("/runs?app={app}"),
            format!("/runs/{run}"),
            "/conversations".into(),
        ];
        let pages = ["/runs".into(), format!("/runs/{run}"), format!("/apps/{app}")];
        for path in api.map(|path: String| format!("/api/v1{path}")).into_iter().chain(pages) {
            let what = path.replace(&app, "{app}").replace(&run, "{run}");
            report(format!("  {what}"), repeated(100, async |_| fetch(&user, &path).await).await);
        }
    }
}
