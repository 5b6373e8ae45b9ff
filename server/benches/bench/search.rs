//! Search with the default embedding model. Large workspaces get copies of real vectors, since embedding them takes hours.

use rustix::process::Signal;
use sqlx::{Connection, PgConnection, SqliteConnection};

use crate::Bench;
use crate::measure::{cpu, mebibytes, ms, repeated, report, spread, timed};
use crate::support::client::until;
use crate::support::server::Server;

const EMBEDDED: usize = 500;
const QUERIES: [&str; 6] = [
    "partition",
    "why did the nightly job fail",
    "数据回填失败",
    "sort a list in python",
    "retry timeout after deploy",
    "集群 延迟",
];

/// Gives each waiting message the vectors of one that was really embedded.
const PREPARE: &str = "
    CREATE TEMPORARY TABLE real_vectors AS SELECT ROW_NUMBER() OVER () - 1 AS slot, vectors
        FROM search_entries WHERE vectors IS NOT NULL LIMIT 500;
    CREATE INDEX real_slots ON real_vectors (slot);
    UPDATE search_entries SET waiting = NULL, vector_number = text_number,
        vectors = (SELECT vectors FROM real_vectors WHERE slot = (text_number + position) % 500) WHERE waiting IS NOT NULL;";

async fn prepare_vectors(server: &Server) {
    let statements = sqlx::raw_sql(PREPARE);
    match server.settings.iter().find(|(name, _)| *name == "COTHREAD_DATABASE_URL") {
        Some((_, url)) => drop(statements.execute(&mut PgConnection::connect(url).await.unwrap()).await.unwrap()),
        None => {
            let url = format!("sqlite:{}", server.folder.path().join("cothread.db").display());
            statements.execute(&mut SqliteConnection::connect(&url).await.unwrap()).await.unwrap();
        }
    }
}

pub async fn search(bench: &Bench) {
    let (mut server, user) = bench.server(&[("COTHREAD_EMBEDDING_MODEL", "")]).await;
    let chat = user.create().await;
    chat.say("warm up").await;
    user.indexed().await;
    let before = cpu(&server);
    user.import(bench.texts.workspace(EMBEDDED)).await.ok();
    user.indexed().await;
    report(
        "messages embedded in a second of CPU",
        format!("{:.0}", EMBEDDED as f64 / (cpu(&server) - before).as_secs_f64()),
    );

    for (added, total) in [(10_000, 10_000), (90_000, 100_000)] {
        for model in ["off", ""] {
            server.stop(Signal::TERM).await;
            prepare_vectors(&server).await;
            server.settings.push(("COTHREAD_EMBEDDING_MODEL", model.into()));
            server.run().await;
            if model == "off" {
                user.import(bench.texts.workspace(added)).await.ok();
                user.indexed().await;
            }
        }
        let first = timed(user.search(&[("q", "first"), ("mode", "semantic")])).await;
        report(format!("{total} messages: the first search, which loads the model"), ms(first));
        for mode in ["hybrid", "keyword"] {
            let search = async |round: usize| {
                user.search(&[("q", QUERIES[round % QUERIES.len()]), ("mode", mode), ("limit", "10")]).await.ok()
            };
            report(format!("  {mode}"), repeated(300, search).await);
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
