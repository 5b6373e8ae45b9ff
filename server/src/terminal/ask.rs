//! `cothread ask`.

use std::io::{IsTerminal, Read};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use cothread_app::markdown::fenced;
use cothread_app::wire::{
    Conversation, Draft, Event, MAX_MESSAGE_BYTES, Message, MessagePage, NewConversation, Status, Trouble,
};
use rustix::fs::FileType;
use serde_json::json;

use super::client::{Connection, Named};
use super::events::{Follower, Printed};
use super::failure::Failure;
use super::screen;
use crate::id::Id;

/// Long enough for a server to restart.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(after_help = "Examples:
  cothread ask What is a backfill?
  git diff | cothread ask 'Review this'
  cothread ask -c LINK 'And the tests?'")]
pub struct Ask {
    /// The question. Whatever is piped in follows it, or stands for it
    question: Vec<String>,
    /// Continue this conversation (its id or link), and don't start a new one
    #[arg(short, long)]
    conversation: Option<Named>,
    /// The new conversation's title
    #[arg(long, conflicts_with = "conversation")]
    title: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

impl Ask {
    pub async fn run(self) -> Result<()> {
        let (client, content, json) = (self.connection.open()?, self.content()?, self.connection.json);
        let id = match &self.conversation {
            Some(named) => client.id_of(named).await?,
            None => {
                client
                    .post::<Conversation>("/conversations", &NewConversation { title: self.title, agent_id: None })
                    .await?
                    .id
            }
        };
        let path = format!("/conversations/{id}/messages");
        let MessagePage { cursor, .. } = client.get(&format!("{path}?before=1&limit=1")).await?;
        let draft = Draft { client_id: Id::random().to_string(), content, ask: true, ..Default::default() };
        let Message { position: question, .. } = client.post(&path, &draft).await?;

        let outcome = answer(Follower::new(&client, &id, cursor, Some(PATIENCE)), question, !json).await;
        let url = client.link(&id, Some(question));
        let Ok(reply) = outcome else { return outcome.map(drop).with_context(|| format!("{url} has no whole answer")) };
        match reply.trouble {
            Some(Trouble::Length) => screen::note("The answer reached the model's length limit."),
            Some(Trouble::Filtered) => screen::note("The provider's content filter ended the answer."),
            _ => {}
        }
        if json {
            screen::print_json(&json!({"conversation_id": id, "url": url, "reply": reply}))?;
        } else {
            screen::note(&url);
        }
        Ok(())
    }

    fn content(&self) -> Result<String> {
        let (question, input) = (self.question.join(" "), std::io::stdin());
        // Beside a question, only a pipe or a file is read: whatever else a script inherited may never end.
        let kind = rustix::fs::fstat(&input).map(|status| FileType::from_raw_mode(status.st_mode));
        let is_piped = matches!(kind, Ok(FileType::Fifo | FileType::RegularFile));
        let mut bytes = Vec::new();
        if is_piped || question.is_empty() && !input.is_terminal() {
            input.take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        }
        let piped = String::from_utf8_lossy(&bytes);
        let content = match (question.trim(), piped.trim()) {
            ("", "") => bail!(Failure::Usage("Give a question, or pipe one in.".into())),
            (only, "") | ("", only) => only.to_owned(),
            (question, _) => format!("{question}\n\n{}", fenced(&piped)),
        };
        if content.len().max(bytes.len()) > MAX_MESSAGE_BYTES {
            bail!("The question is longer than the limit of {} MiB. Send a part of it.", MAX_MESSAGE_BYTES >> 20);
        }
        Ok(content)
    }
}

/// Returns the finished reply.
async fn answer(mut events: Follower, question: i64, streams: bool) -> Result<Message> {
    let (mut reply, mut printed, mut line_is_open) = (None, Printed::default(), false);
    let mut print = |text: String| {
        line_is_open = if text.is_empty() { line_is_open } else { !text.ends_with('\n') };
        if streams { screen::print(&text) } else { Ok(()) }
    };
    let last = loop {
        match events.next().await? {
            Event::Text(delta) if reply == Some(delta.position) => print(printed.by_delta(&delta))?,
            Event::Message(message) if message.question() == Some(question) => {
                reply = Some(message.position);
                print(printed.by_message(&message))?;
                if message.is_waiting() {
                    screen::note("The agent waits for your approval. Open the conversation in a browser.");
                }
                if message.status != Status::Streaming {
                    break message;
                }
            }
            Event::Message(message)
                if message.position == question && (message.deleted || message.status == Status::Failed) =>
            {
                break message;
            }
            Event::ToolStart(call) if reply == Some(call.position) => screen::note(&format!("[{}]", call.name)),
            Event::Reset {} => bail!("The server's data was replaced."),
            _ => {}
        }
    };
    if streams && line_is_open {
        screen::print("\n")?;
    }
    match last.status {
        _ if last.deleted => bail!("Someone deleted it."),
        Status::Stopped => bail!("{}", last.last_error.as_deref().unwrap_or("Someone stopped it.")),
        Status::Failed => {
            bail!("{}", last.last_error.as_deref().unwrap_or("Someone took the question out of the queue."))
        }
        _ => Ok(*last),
    }
}
