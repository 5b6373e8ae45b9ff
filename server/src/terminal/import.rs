//! `cothread import`.

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use cothread_app::wire::{Event, ImportReport, Skipped};
use futures::StreamExt;
use reqwest::{Body, Method};
use serde_json::json;
use tokio_util::io::ReaderStream;

use super::client::{Client, Connection};
use super::events;
use super::failure::Failure;
use super::screen::{self, count};

/// A whole history has thousands, and `--json` gives them all.
const MOST_LISTED: usize = 20;

#[derive(Args)]
#[command(
    after_help = "Reads ChatGPT, Claude.ai, Open WebUI, LibreChat, ShareGPT, Claude Code, Codex, plain JSON Lines and \
    Cothread's own exports, zipped or not. Importing a file again adds only what is new.

Examples:
  cothread import chatgpt-export.zip
  cothread import ~/.claude/projects/*/*.jsonl"
)]
pub struct Import {
    /// The format is told from the content. "-" reads the standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

impl Import {
    pub async fn run(self) -> Result<()> {
        let (client, mut failed) = (self.connection.open()?, 0);
        for path in &self.files {
            let name = path.display().to_string();
            match import(&client, path, &name).await {
                Ok(ImportReport { conversations, skipped }) if self.connection.json => {
                    screen::print_json(&json!({"file": name, "conversations": conversations, "skipped": skipped}))?;
                }
                Ok(report) => print(&client, &name, &report)?,
                // One bad file doesn't stop the rest, but a bad token or a missing server would fail them all.
                Err(error) if self.files.len() > 1 && super::exit_code(&error) == 1 => {
                    screen::note(&format!("{name}: {error:#}"));
                    failed += 1;
                }
                Err(error) => return Err(error).context(name),
            }
        }
        ensure!(failed == 0, "{} could not be imported.", count(failed, "file"));
        Ok(())
    }
}

/// A file that can be measured, and read more than once.
pub fn open(path: &Path) -> Result<File> {
    let mut given =
        if path == Path::new("-") { File::from(rustix::io::dup(std::io::stdin())?) } else { File::open(path)? };
    match given.metadata()? {
        found if found.is_file() => return Ok(given),
        found if found.is_dir() => bail!("This is a folder. Name the files in it, or a zip of it."),
        _ => {}
    }
    let mut copy = tempfile::tempfile()?;
    std::io::copy(&mut given, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

async fn import(client: &Client, path: &Path, name: &str) -> Result<ImportReport> {
    let file = open(path)?;
    let bar = screen::progress_bar(&format!("Uploading {name}"), Some(file.metadata()?.len()));
    // This also tries the token, whose refusal a large upload would hide behind a broken connection.
    let mut progress = events::open(client, "/events").await?;
    let mut uploading = std::pin::pin!(upload(client, file, "", bar.clone()));
    loop {
        tokio::select! {
            report = &mut uploading => return Ok(report?),
            Some((_, event)) = progress.next() => if let Event::Import(progress) = event {
                bar.set_message(screen::harmless(&format!("Importing {name}")));
                bar.set_position(progress.done);
            },
        }
    }
}

pub async fn upload(
    client: &Client,
    file: File,
    query: &str,
    bar: indicatif::ProgressBar,
) -> Result<ImportReport, Failure> {
    let size = bar.length().unwrap_or_default();
    // A transcript may grow meanwhile, and the request has promised its length.
    let reader = tokio::io::AsyncReadExt::take(tokio::fs::File::from_std(file), size);
    let chunks = ReaderStream::with_capacity(reader, 1 << 18);
    let chunks = chunks.inspect(move |chunk| bar.inc(chunk.as_ref().map_or(0, |chunk| chunk.len() as u64)));
    let request = client.request(Method::POST, &format!("/imports{query}")).header("content-length", size);
    client.read(request.body(Body::wrap_stream(chunks))).await
}

pub fn left_out(Skipped { title, place, reason }: &Skipped) -> String {
    let title = title.as_deref().map(|title| format!("{}, ", crate::input::shortened(title, 60)));
    format!("{}{place}: {reason}", title.unwrap_or_default())
}

fn print(client: &Client, name: &str, ImportReport { conversations, skipped }: &ImportReport) -> std::io::Result<()> {
    let changed: Vec<_> = conversations.iter().filter(|conversation| conversation.has_changed()).collect();
    let added = changed.iter().map(|conversation| conversation.added as usize).sum();
    let mut text = match changed.len() {
        0 if conversations.is_empty() => format!("{name}: nothing could be imported\n"),
        0 => format!("{name}: everything was here already\n"),
        _ => format!("{name}: added {} to {}\n", count(added, "message"), count(changed.len(), "conversation")),
    };
    let updated: usize = changed.iter().map(|conversation| conversation.updated as usize).sum();
    if updated > 0 {
        text.insert_str(text.len() - 1, &format!(", and brought {updated} up to date"));
    }
    let listed = |lines: Vec<String>| {
        let rest = lines.len().checked_sub(MOST_LISTED).filter(|rest| *rest > 0);
        let rest = rest.map(|rest| format!("and {rest} more, which --json lists"));
        lines.into_iter().take(MOST_LISTED).chain(rest).map(|line| format!("  {line}\n")).collect::<String>()
    };
    text += &listed(changed.iter().map(|it| format!("{}  {}", client.link(&it.id, None), it.title)).collect());
    if !skipped.is_empty() {
        text += &format!("Left out:\n{}", listed(skipped.iter().map(left_out).collect()));
    }
    screen::print(&text)
}
