//! `cothread share`. The transcript is read and masked here, so its secrets never reach the server.

mod hiding;
mod upload;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use clap::Args;
use cothread_app::wire::{self, Conversation, ConversationPage, List, NewShare, ShareRole};
use reqwest::Method;
use serde_json::json;
use upload::{Prepared, Transcript};

use super::client::{Client, Connection};
use super::events::Patience;
use super::failure::Failure;
use super::{import, screen};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = "Colleagues who open the link can read, annotate and continue the conversation. Likely keys, \
    passwords, e-mail addresses and phone numbers are hidden before anything is sent. No check finds every secret: \
    look with --dry-run, and add what it misses with --mask.

Examples:
  cothread share ~/.claude/projects/app/SESSION.jsonl
  cothread share rollout.jsonl --follow --mask 'Project Falcon'")]
pub struct Share {
    /// A Claude Code or Codex transcript, or any importable file with one conversation
    file: PathBuf,
    /// Keep running, and upload what is added to the file
    #[arg(short, long, conflicts_with = "dry_run")]
    follow: bool,
    /// Also hide this text. Can be repeated
    #[arg(long, value_name = "TEXT")]
    mask: Vec<String>,
    /// Don't hide this likely secret; or "email" or "phone", for all of those. Can be repeated
    #[arg(long, value_name = "TEXT")]
    reveal: Vec<String>,
    /// Also upload pictures and other files that can't be checked for secrets
    #[arg(long)]
    with_files: bool,
    /// The conversation's title
    #[arg(long)]
    title: Option<String>,
    /// Let people with no account join by the link
    #[arg(long)]
    anonymous: bool,
    /// End the link after this long, such as 2h or 7d
    #[arg(long, value_name = "SPAN", value_parser = time_after)]
    expires: Option<jiff::Timestamp>,
    /// Print what would be uploaded, as JSON, and send nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    connection: Connection,
}

fn time_after(span: &str) -> Result<jiff::Timestamp, &'static str> {
    let span = span.parse::<jiff::Span>().ok().filter(|span| span.is_positive());
    let end =
        span.and_then(|span| jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::UTC).checked_add(span).ok());
    end.map(|end| end.timestamp()).ok_or("Give a length of time, such as 30m, 2h or 7d.")
}

impl Share {
    pub async fn run(self) -> Result<()> {
        let mut transcript = Transcript::new(&self)?;
        let name = self.file.display().to_string();
        if self.dry_run {
            let prepared = transcript.prepare().context(name)?.context("There is no message in it yet.")?;
            return Ok(screen::print_exact_json(&std::io::read_to_string(prepared.file)?)?);
        }
        let client = self.connection.open()?;
        let _: wire::User = client.get("/me").await?;
        tokio::select! {
            outcome = self.keep_up(&client, transcript, name) => outcome,
            _ = tokio::signal::ctrl_c(), if self.follow => Ok(()),
        }
    }

    async fn keep_up(&self, client: &Client, mut transcript: Transcript<'_>, name: String) -> Result<()> {
        let (mut conversation, mut seen) = (None::<String>, None);
        loop {
            let now = Some(self.version().with_context(|| name.clone())?);
            if std::mem::replace(&mut seen, now) != now {
                match transcript.prepare().with_context(|| name.clone())? {
                    Some(prepared) => self.send(client, prepared, &mut conversation).await?,
                    None if conversation.is_some() => {}
                    None if self.follow => screen::note("Waiting for the first message…"),
                    None => bail!("{name}: There is no message in it yet."),
                }
            }
            if !self.follow {
                return Ok(());
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    fn version(&self) -> std::io::Result<Option<(u64, SystemTime)>> {
        let found = self.follow.then(|| self.file.metadata()).transpose()?;
        found.map(|found| Ok((found.len(), found.modified()?))).transpose()
    }

    async fn send(&self, client: &Client, prepared: Prepared, conversation: &mut Option<String>) -> Result<()> {
        let mut patience = Patience::new(conversation.is_none().then_some(Duration::ZERO));
        let report = loop {
            let (file, bar) = (prepared.reopened()?, screen::progress_bar("Uploading", Some(prepared.bytes)));
            let sending = async {
                // Were it deleted, this upload would start a new one that holds only the latest messages.
                if let Some(id) = &conversation {
                    client.get::<Conversation>(&format!("/conversations/{id}")).await?;
                }
                import::upload(client, file, "?mirror=true", bar).await
            };
            match sending.await {
                Ok(report) => break report,
                Err(Failure::Refused { status: 404, .. }) => bail!("The conversation was deleted or handed over."),
                Err(failure) => patience.wait_out(failure).await?,
            }
        };
        let (Some(stored), None) = (report.conversations.first(), report.skipped.first()) else {
            bail!(
                "Not everything was stored. {}",
                report.skipped.iter().map(import::left_out).collect::<Vec<_>>().join(" ")
            );
        };
        if conversation.replace(stored.id.clone()).is_some() {
            return Ok(());
        }
        end_other_shares(client, &prepared.tag, &stored.id).await?;
        let url = self.link(client, &stored.id).await?.url;
        match self.connection.json {
            true => screen::print_json(
                &json!({"url": url, "conversation_id": stored.id, "messages": stored.messages, "hidden": prepared.hidden}),
            )?,
            false => screen::print(&format!("{url}\n"))?,
        }
        if self.follow {
            screen::note("Following the file. Press Ctrl-C to stop; the link goes on working.");
        }
        Ok(())
    }

    /// Sharing a file again gives the link that it has, if that is on the same terms.
    async fn link(&self, client: &Client, conversation: &str) -> Result<wire::Share, Failure> {
        let (path, role) = (format!("/conversations/{conversation}/shares"), ShareRole::Collaborator);
        let new = NewShare {
            role,
            anonymous: self.anonymous,
            expires_at: self.expires.map(|at| at.to_string()),
            ..Default::default()
        };
        let is_alike = |link: &wire::Share| {
            (link.role, link.anonymous, link.has_password, &link.expires_at)
                == (role, new.anonymous, false, &new.expires_at)
        };
        let (alike, others): (Vec<_>, Vec<_>) =
            client.get::<List<wire::Share>>(&path).await?.items.into_iter().partition(is_alike);
        if others.iter().any(|link| !link.expired) {
            screen::note(&format!(
                "It also has links on other terms. End them under Share, at {}",
                client.link(conversation, None)
            ));
        }
        match alike.into_iter().next() {
            Some(link) => Ok(link),
            None => client.post(&path, &new).await,
        }
    }
}

/// Sharing again is how a missed secret is hidden, so the links that still show it must end.
async fn end_other_shares(client: &Client, tag: &str, conversation: &str) -> Result<(), Failure> {
    let tagged: ConversationPage = client.get(&format!("/conversations?filter=mine&tag={tag}")).await?;
    for other in tagged.items.iter().filter(|other| other.id != conversation && other.shared) {
        let path = format!("/conversations/{}/shares", other.id);
        for link in client.get::<List<wire::Share>>(&path).await?.items {
            client.send(client.request(Method::DELETE, &format!("{path}/{}", link.id))).await?;
        }
        let url = client.link(&other.id, None);
        screen::note(&format!(
            "This file was shared before with other masks. Those links have been ended. That conversation is still yours, at {url}"
        ));
    }
    Ok(())
}
