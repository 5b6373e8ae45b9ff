//! Search with the default embedding model. Large workspaces get copies of real vectors, since embedding them takes hours.

use rustix::process::Signal;
use serde_json::json;

use crate::Bench;
use crate::measure::{cpu, mebibytes, ms, repeated, report, spread, timed};
use crate::support::client::{Client, until};
use crate::support::server::Server;

pub const EMBEDDED: usize = 500;
const SHORT_CHARS: usize = 100;
pub const QUERIES: [&str; 6] = [
    "partition",
    "why did the nightly job fail",
    "数据回填失败",
    "sort a list in python",
    "retry timeout after deploy",
    "集群 延迟",
];

/// Each is asked once, so that no word's synonyms are known yet.
const UNSEEN: &str = "holiday budget,who approved the contract,slow dashboard,reset my password,客户 投诉,memory leak in the parser,\
    季度 销售 报告,onboarding checklist,broken link,when is the next release,rotate certificates,会议 纪要,disk is full,\
    translate this email,招聘 计划,flaky browser test,refund policy,how to merge two branches,用户 登录 失败,office move";

/// Gives each waiting message the vectors of one that was really embedded.
const PREPARE: &str = "
    CREATE TEMPORARY TABLE real_vectors AS SELECT ROW_NUMBER() OVER () - 1 AS slot, vectors
        FROM search_entries WHERE vectors IS NOT NULL ORDER BY text_number LIMIT 500;
    CREATE INDEX real_slots ON real_vectors (slot);
    UPDATE search_entries SET waiting = NULL, vector_number = text_number,
        vectors = (SELECT vectors FROM real_vectors WHERE slot = (text_number + position) % 500) WHERE waiting IS NOT NULL;";

/// Imports with search by meaning off, and starts the server again with vectors for all of it.
pub async fn with_prepared_vectors<T>(server: &mut Server, user: &Client, import: impl Future<Output = T>) -> T {
    let mut restart = async |model: &str| {
        server.stop(Signal::TERM).await;
        server.execute(PREPARE).await;
        server.settings.push(("COTHREAD_EMBEDDING_MODEL", model.into()));
        server.run().await;
    };
    restart("off").await;
    let imported = import.await;
    user.indexed().await;
    restart("").await;
    imported
}

async fn embedding(server: &Server, user: &Client, what: &str, file: String) {
    let (before, count) = (cpu(server), file.lines().count());
    user.import(file).await.ok();
    user.indexed().await;
    let rate = count as f64 / (cpu(server) - before).as_secs_f64();
    report(format!("{what} embedded in a second of CPU"), format!("{rate:.0}"));
}

pub async fn search(bench: &Bench, sizes: &[usize]) {
    let (mut server, user) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", "")]).await;
    let chat = user.create().await;
    chat.say("warm up").await;
    user.indexed().await;
    embedding(&server, &user, "messages", bench.texts.workspace(EMBEDDED)).await;
    let short = bench.texts.first(EMBEDDED).map(|text| text.chars().take(SHORT_CHARS).collect::<String>());
    let short = short.map(|text| format!("{}\n", json!({"conversation": "Short", "author": "A", "text": text})));
    embedding(&server, &user, &format!("their first {SHORT_CHARS} characters"), short.collect()).await;

    for (number, &total) in sizes.iter().enumerate() {
        let added = total - sizes[..number].last().unwrap_or(&0);
        with_prepared_vectors(&mut server, &user, user.import(bench.texts.workspace(added))).await.ok();
        let first = timed(user.search(&[("q", "first"), ("mode", "semantic")])).await;
        report(format!("{total} messages: the first search, which loads the model"), ms(first));
        let unseen: Vec<_> = UNSEEN.split(',').collect();
        let search = async |round: usize| user.search(&[("q", unseen[round]), ("limit", "10")]).await.ok();
        report("  hybrid, with words that nobody has searched for", repeated(unseen.len(), search).await);
        for (name, value) in [("mode", "hybrid"), ("mode", "keyword"), ("author", "A"), ("kind", "agent")] {
            let search = async |round: usize| {
                user.search(&[("q", QUERIES[round % QUERIES.len()]), (name, value), ("limit", "10")]).await.ok()
            };
            report(format!("  {name}={value}"), repeated(300, search).await);
        }
        let (mut by_word, mut by_meaning) = (Vec::new(), Vec::new());
        for round in 0..10 {
            let word = format!("needle{total}x{round}");
            chat.say(&word).await;
            let found =
                async || user.search(&[("q", &word), ("mode", "keyword")]).await.ok()["items"][0]["snippet"] == word;
            by_word.push(timed(until(found)).await);
            by_meaning.push(by_word[round] + timed(user.indexed()).await);
        }
        report("  a post is findable by word after", spread(by_word));
        report("  and by meaning after", spread(by_meaning));
        report("  memory", format!("{} MiB", mebibytes(&server, "VmRSS")));
    }
}
