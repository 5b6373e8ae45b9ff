//! The `cothread` binary. `docs/architecture.md` gives a tour of its modules.

mod accounts;
mod agents;
mod annotations;
mod announcements;
mod apps;
mod archiving;
mod attachments;
mod cli;
mod clock;
mod connections;
mod context;
mod conversations;
mod cues;
mod db;
mod documents;
mod download;
mod exports;
mod feed;
mod files;
mod forks;
mod gateways;
mod headline;
mod id;
mod imports;
mod in_process;
mod inbox;
mod input;
mod learning;
mod limits;
mod mcp;
mod mentions;
mod messages;
mod models;
mod network;
mod notices;
mod outline;
mod passages;
mod polling;
mod problem;
mod quoting;
mod readings;
mod runs;
mod search;
mod secrets;
mod serve;
mod shares;
mod site;
mod skills;
mod summaries;
mod terminal;
mod todos;
mod together;
mod tool_calls;
mod tools;
mod trash;
mod triggers;
mod turns;
mod typeset;
mod upkeep;
mod uploads;
mod usage;
mod viewer;
mod web;
mod webhooks;

use std::io::IsTerminal;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// This binary, as sandboxes and extractors start it again. On Linux the name holds even after an upgrade.
fn own_program() -> std::path::PathBuf {
    if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe().unwrap_or_default() }
}

fn main() {
    cothread_sandbox::inside();
    cothread_extract::inside();
    for (name, value) in cothread_llm::Starter::environment() {
        // SAFETY: no other thread exists yet.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    let cli = cli::Cli::read();
    let filter = std::env::var("COTHREAD_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or_else(|| Targets::new().with_default(tracing::Level::WARN));
    // The MCP library logs outside servers' words, which can hold a token.
    let filter = filter.with_target("rmcp", tracing_subscriber::filter::LevelFilter::OFF);
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(log).with(filter).init();
    // Unoptimised, rendering a page takes more than the default 2 MiB. Only what is used takes memory.
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(16 << 20).build();
    let runtime = runtime.expect("the system lets a process start threads");
    let outcome = runtime.block_on(cli.run());
    let code = outcome.as_ref().map_or_else(terminal::exit_code, |()| 0);
    if let Some(error) = outcome.err().filter(|_| code != 0) {
        eprintln!("cothread: {}", terminal::harmless(&format!("{error:#}")));
    }
    // Whatever still runs only derives data, and picks up where it was at the next start. An ordinary exit would run
    // ONNX Runtime's destructors under a thread that is embedding.
    // SAFETY: `_exit` has no preconditions, and every line printed has been flushed.
    #[allow(unsafe_code)]
    unsafe {
        libc::_exit(code)
    }
}
