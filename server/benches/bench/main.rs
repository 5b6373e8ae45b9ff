//! Times the release binary through its HTTP interface. `docs/performance.md` gives the method.
//!
//! Arguments: the names of the groups to run (all by default), `--postgres`, `--texts FILE` and `--data FOLDER`.

mod documents;
mod fan_out;
mod measure;
mod memory;
mod quality;
mod recurring;
mod review;
mod runs;
mod search;
mod storage;
#[path = "../../tests/support/mod.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;
mod texts;
mod transfer;
mod turns;

use support::client::{Client, http};
use support::server::{Server, Store};
use texts::Texts;

const SUMMARY: &str = "- The partition came late, so the job now waits three hours.\n";

pub struct Bench {
    store: Store,
    texts: Texts,
}

impl Bench {
    /// A new server with no rate limits, and a user who keeps connections open.
    async fn server(&self, settings: &[(&'static str, &str)]) -> (Server, Client) {
        let server = Server::start_with(self.store, &[settings, &[("COTHREAD_RATE_LIMIT", "off")]].concat()).await;
        server.model.summarise(|_| Some(SUMMARY.repeat(20)));
        let user = Client { http: http().build().unwrap(), ..server.user("Bench").await };
        (server, user)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    limit.current = limit.maximum;
    rustix::process::setrlimit(rustix::process::Resource::Nofile, limit).unwrap();

    let (mut store, mut texts, mut groups) = (Store::Sqlite, Texts::generated(), Vec::new());
    let (mut arguments, mut data) = (std::env::args().skip(1), None);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--postgres" => store = Store::Postgres,
            "--texts" => texts = Texts::from_file(&arguments.next().expect("--texts needs a file")),
            "--data" => data = arguments.next().map(std::path::PathBuf::from),
            _ => groups.push(argument),
        }
    }
    if groups.is_empty() {
        groups = [
            "start",
            "posts",
            "open",
            "turns",
            "streams",
            "watchers",
            "import",
            "export",
            "search",
            "review",
            "memory",
            "documents",
            "runs",
            "todos",
        ]
        .map(String::from)
        .into();
    }
    let bench = Bench { store, texts };
    for group in groups {
        println!("\n{group} ({store:?})");
        match group.as_str() {
            "start" => storage::start(&bench).await,
            "posts" => storage::posts(&bench).await,
            "open" => storage::open(&bench).await,
            "import" => transfer::import(&bench).await,
            "export" => transfer::export(&bench).await,
            "turns" => turns::turns(&bench).await,
            "streams" => turns::streams(&bench).await,
            "watchers" => fan_out::watchers(&bench).await,
            "search" => search::search(&bench, &[10_000, 100_000]).await,
            "million" => search::search(&bench, &[1_000_000]).await,
            "quality" => quality::quality(&bench, data.as_deref().expect("quality needs --data FOLDER")).await,
            "runs" => runs::runs(&bench).await,
            "recurring" => recurring::recurring(&bench, data.as_deref().expect("recurring needs --data FOLDER")).await,
            "todos" => recurring::lists(&bench).await,
            "memory" => memory::memory(&bench).await,
            "documents" => documents::documents(&bench).await,
            "review" => review::review(&bench).await,
            _ => panic!("there is no group called {group}"),
        }
    }
}
