//! The commands that are clients of a running server's API.

mod ask;
mod client;
mod events;
mod export;
mod failure;
mod import;
mod screen;
mod search;
mod share;
mod tail;

use clap::Subcommand;
pub use failure::{EXIT_CODES, exit_code};
pub use screen::harmless;

#[derive(Subcommand)]
pub enum Command {
    /// Ask the model, and print its answer as it comes
    Ask(ask::Ask),
    /// Print a conversation's newest messages, and follow it
    Tail(tail::Tail),
    /// Search the conversations that you can read, by word and by meaning
    Search(search::Search),
    /// Upload an agent's transcript with its secrets hidden, and print a link for review
    Share(share::Share),
    /// Import chat exports and transcripts as they are, privately
    Import(import::Import),
    /// Save one conversation, or everything that you own
    Export(export::Export),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Ask(command) => command.run().await,
            Self::Tail(command) => command.run().await,
            Self::Search(command) => command.run().await,
            Self::Share(command) => command.run().await,
            Self::Import(command) => command.run().await,
            Self::Export(command) => command.run().await,
        }
    }
}
