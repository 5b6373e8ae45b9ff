//! `cothread export`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use reqwest::{Method, Response};
use serde_json::json;

use super::client::{Client, Connection, Named};
use super::failure::Failure;
use super::screen;

#[derive(Args)]
#[command(after_help = "Examples:
  cothread export LINK > notes.md
  cothread export LINK -o page.html
  cothread export --all -o everything.zip")]
pub struct Export {
    /// Its id, or a link to it
    #[arg(required_unless_present = "all")]
    conversation: Option<Named>,
    /// Every conversation that you own, as one zip
    #[arg(long, conflicts_with_all = ["conversation", "format"])]
    all: bool,
    /// By default the one that --output's name or --json asks for, else markdown. JSON can be imported again
    #[arg(short, long, value_parser = ["markdown", "html", "json"])]
    format: Option<String>,
    /// Write this file, and not the standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let (client, mut out) = (self.connection.open()?, std::io::stdout());
        let output = self.output.as_deref().filter(|path| !["-", "/dev/stdout"].map(Path::new).contains(path));
        if self.all && output.is_none() && out.is_terminal() {
            bail!(Failure::Usage("A zip is not for the screen. Give --output FILE.".into()));
        }
        let path = match &self.conversation {
            Some(named) => format!("/conversations/{}/export?format={}", client.id_of(named).await?, self.format()?),
            None => "/export".into(),
        };
        let response = client.send(client.request(Method::GET, &path)).await?;
        match output {
            Some(path) => {
                let bytes = save(&client, response, path)
                    .await
                    .with_context(|| format!("{} was not written", path.display()))?;
                if self.connection.json {
                    screen::print_json(&json!({"path": path, "bytes": bytes}))?;
                }
            }
            None if out.is_terminal() => {
                screen::print(&response.text().await.map_err(|error| client.unreachable(error))?)?
            }
            // A copy must be exact, so here control characters stay.
            None => drop(copy(&client, response, &mut out).await?),
        }
        Ok(())
    }

    fn format(&self) -> Result<&str, Failure> {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
        Ok(self.format.as_deref().unwrap_or(match extension.as_deref() {
            Some("zip") => {
                return Err(Failure::Usage("Only --all makes a zip. Name a .md, .html or .json file.".into()));
            }
            Some("html" | "htm") => "html",
            Some("json") => "json",
            None if self.connection.json => "json",
            _ => "markdown",
        }))
    }
}

/// A download that breaks off leaves an earlier file of that name as it was.
async fn save(client: &Client, response: Response, path: &Path) -> Result<u64> {
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return copy(client, response, &mut std::fs::File::create(path)?).await;
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let bytes = copy(client, response, &mut file).await?;
    file.persist(path)?;
    Ok(bytes)
}

async fn copy(client: &Client, mut response: Response, out: &mut impl Write) -> Result<u64> {
    let bar = screen::progress_bar("Exporting", None);
    while let Some(chunk) = response.chunk().await.map_err(|error| client.unreachable(error))? {
        out.write_all(&chunk)?;
        bar.inc(chunk.len() as u64);
    }
    out.flush()?;
    Ok(bar.position())
}
