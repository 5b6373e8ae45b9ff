//! The `cothread` binary. `docs/architecture.md` gives a tour of its modules.

mod accounts;
mod cli;
mod clock;
mod conversations;
mod db;
mod feed;
mod id;
mod imports;
mod input;
mod limits;
mod messages;
mod models;
mod problem;
mod search;
mod secrets;
mod serve;
mod shares;
mod site;
mod turns;
mod typeset;
mod viewer;
mod web;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    for (name, value) in cothread_llm::Starter::environment() {
        // SAFETY: no other thread exists yet.
        #[allow(unsafe_code)]
        unsafe {
            std::env::set_var(name, value);
        }
    }
    let cli = cli::Cli::parse();
    let filter = std::env::var("COTHREAD_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or_else(|| Targets::new().with_default(tracing::Level::WARN));
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(std::io::stderr().is_terminal());
    tracing_subscriber::registry().with(log).with(filter).init();
    match run(cli) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cothread: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: cli::Cli) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(cli.run());
    // Whatever is still running only derives data, and picks up where it was at the next start.
    runtime.shutdown_background();
    outcome
}
