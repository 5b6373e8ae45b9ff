//! `cothread search`.

use anyhow::Result;
use clap::Args;
use cothread_app::wire::{Hit, Meaning, SearchResults};
use futures::future::OptionFuture;

use super::client::{Connection, Named};
use super::screen::{self, QUIET, STRONG};
use crate::input::one_line;

#[derive(Args)]
pub struct Search {
    /// Words, a question, or '"an exact phrase"'
    #[arg(required = true)]
    query: Vec<String>,
    /// Search only this conversation (its id or link)
    #[arg(short, long)]
    conversation: Option<Named>,
    /// Search only conversations with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only what this person wrote
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// From this day on, such as 2026-03-05
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// By word, by meaning, or both
    #[arg(long, default_value = "hybrid", value_parser = ["hybrid", "keyword", "semantic"])]
    mode: String,
    /// The most results to print
    #[arg(short = 'n', long, default_value_t = 10, value_name = "COUNT", value_parser = clap::value_parser!(u8).range(1..=200))]
    limit: u8,
    #[command(flatten)]
    connection: Connection,
}

impl Search {
    pub async fn run(self) -> Result<()> {
        let (client, by_meaning) = (self.connection.open()?, self.mode != "keyword");
        let conversation =
            OptionFuture::from(self.conversation.as_ref().map(|named| client.id_of(named))).await.transpose()?;
        let query = serde_urlencoded::to_string([
            ("q", Some(self.query.join(" "))),
            ("conversation", conversation),
            ("tag", self.tag),
            ("author", self.author),
            ("since", self.since),
            ("mode", Some(self.mode)),
            ("limit", Some(self.limit.to_string())),
        ])?;
        let found: SearchResults = client.get(&format!("/search?{query}")).await?;
        if by_meaning
            && matches!(found.meaning, Meaning::Loading | Meaning::Downloading { .. } | Meaning::Unavailable { .. })
        {
            screen::note("Searched by word only: the server's model for meaning is not ready.");
        }
        if found.items.is_empty() {
            screen::note("Nothing found. Try other words, or fewer.");
        }
        for hit in &found.items {
            if self.connection.json { screen::print_json(hit)? } else { print(hit)? }
        }
        Ok(())
    }
}

fn print(hit: &Hit) -> std::io::Result<()> {
    let flat = |text: Option<&str>| text.unwrap_or_default().replace(['\n', '\t'], " ");
    screen::print_styled(STRONG, &hit.title)?;
    screen::print_styled(
        QUIET,
        &format!("  {}", one_line(&format!("{} {}", hit.author, screen::local_time(&hit.created_at)))),
    )?;
    screen::print("\n  ")?;
    let mut from = 0;
    for [start, end] in hit.highlights.iter().map(|range| range.map(|at| at as usize)) {
        screen::print(&flat(hit.snippet.get(from..start)))?;
        screen::print_styled(STRONG.underline(), &flat(hit.snippet.get(start..end)))?;
        from = end;
    }
    screen::print(&format!("{}\n  {}\n\n", flat(hit.snippet.get(from..)), hit.url))
}
