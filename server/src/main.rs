//! The `cothread` binary. `docs/architecture.md` gives a tour of its modules.

mod accounts;
mod annotations;
mod attachments;
mod cli;
mod clock;
mod context;
mod conversations;
mod cues;
mod db;
mod download;
mod exports;
mod feed;
mod files;
mod forks;
mod headline;
mod id;
mod imports;
mod in_process;
mod inbox;
mod input;
mod limits;
mod mcp;
mod messages;
mod models;
mod notices;
mod outline;
mod problem;
mod quoting;
mod search;
mod secrets;
mod serve;
mod shares;
mod site;
mod summaries;
mod terminal;
mod together;
mod tool_calls;
mod trash;
mod turns;
mod typeset;
mod upkeep;
mod viewer;
mod web;

use std::io::IsTerminal;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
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
