//! `cothread tail`. What people and models wrote is indented, so that it can't pass for a heading.

use std::collections::HashMap;
use std::io;

use anyhow::{Result, bail};
use clap::Args;
use cothread_app::wire::{Annotation, Event, Message, MessagePage, Status};
use serde_json::json;

use super::client::{Connection, Named};
use super::events::{Follower, Printed};
use super::screen::{self, QUIET, STRONG};

#[derive(Args)]
pub struct Tail {
    /// Its id, or a link to it
    conversation: Named,
    /// How many earlier messages to print
    #[arg(short = 'n', long, default_value_t = 10, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(0..=1000))]
    messages: u16,
    /// Print those and end
    #[arg(long)]
    no_follow: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Tail {
    pub async fn run(self) -> Result<()> {
        let client = self.connection.open()?;
        let id = client.id_of(&self.conversation).await?;
        let query = format!("limit={}&annotations=true", self.messages.max(1));
        let page: MessagePage = client.get(&format!("/conversations/{id}/messages?{query}")).await?;
        let earlier = &page.items[page.items.len().saturating_sub(self.messages.into())..];
        let first = earlier.first().map_or(page.last_position + 1, |message| message.position);
        let mut log = Log { json: self.connection.json, first, ..Default::default() };
        for message in earlier {
            log.message(message)?;
            page.annotations
                .iter()
                .filter(|it| it.position == message.position)
                .try_for_each(|it| log.annotation(it))?;
        }
        if self.no_follow {
            return Ok(log.end_line()?);
        }
        let mut events = Follower::new(&client, &id, page.cursor, None);
        loop {
            match events.next().await? {
                Event::Message(message) => log.message(&message)?,
                Event::Annotation(annotation) => log.annotation(&annotation)?,
                Event::Text(delta) if !log.json => {
                    let new = log.shown.get_mut(&delta.position).map(|shown| shown.text.by_delta(&delta));
                    log.more_of(delta.position, &new.unwrap_or_default())?;
                }
                Event::Reset {} => bail!("The server's data was replaced. Start again."),
                _ => {}
            }
        }
    }
}

#[derive(Default)]
struct Shown {
    text: Printed,
    calls: usize,
    /// What decides whether a change is worth printing.
    version: (Option<String>, bool, Option<Status>),
}

#[derive(Default)]
struct Log {
    json: bool,
    /// Changes to earlier messages are passed over.
    first: i64,
    shown: HashMap<i64, Shown>,
    /// The message whose text was printed last.
    current: Option<i64>,
    line_is_open: bool,
}

impl Log {
    fn message(&mut self, message: &Message) -> io::Result<()> {
        let position = message.position;
        if position < self.first {
            return Ok(());
        }
        let ending = Some(message.status).filter(|status| message.is_reply() && *status != Status::Streaming);
        let (before, version) = (self.shown.remove(&position), (message.edited_at.clone(), message.deleted, ending));
        let is_new =
            before.as_ref().is_none_or(|before| (&before.version.0, before.version.1) != (&version.0, version.1));
        let mut shown = before.filter(|_| !is_new).unwrap_or_default();
        let (text, calls) = (shown.text.by_message(message), message.tools.get(shown.calls..).unwrap_or_default());
        let has_ended = shown.version.2 != ending;
        if self.json {
            if message.status != Status::Streaming && (is_new || has_ended || !text.is_empty() || !calls.is_empty()) {
                screen::print_json(&json!({"event": "message", "data": message}))?;
            }
        } else {
            if is_new {
                let state = [(message.deleted, " (deleted)"), (message.edited_at.is_some(), " (edited)")];
                let state = state.into_iter().find(|(applies, _)| *applies).map_or("", |(_, state)| state);
                self.heading(&format!("#{position} {}{state}", message.author.vouched_name()), &message.created_at)?;
                self.current = Some(position);
            }
            self.more_of(position, &text)?;
            let calls = calls.iter().map(|call| format!("{}: {}", call.name, call.summary));
            let files = message.attachments.iter().filter(|_| is_new).map(|file| format!("attached {}", file.name));
            let ending = match ending.filter(|_| has_ended) {
                Some(Status::Stopped) => Some("stopped".to_owned()),
                Some(Status::Failed) => Some(format!("failed: {}", message.last_error.as_deref().unwrap_or_default())),
                _ => None,
            };
            for aside in calls.chain(files).chain(ending) {
                self.end_line()?;
                self.more_of(position, &format!("[{aside}]\n"))?;
            }
            if message.status != Status::Streaming && self.current == Some(position) {
                self.end_line()?;
            }
        }
        self.shown.insert(position, Shown { calls: message.tools.len(), version, ..shown });
        Ok(())
    }

    fn annotation(&mut self, it: &Annotation) -> io::Result<()> {
        if self.json {
            return screen::print_json(&json!({"event": "annotation", "data": it}));
        }
        let state = if it.deleted {
            " (deleted)"
        } else if it.resolved {
            " (resolved)"
        } else {
            ""
        };
        self.heading(&format!("#{} annotated by {}{state}", it.position, it.author.vouched_name()), &it.created_at)?;
        self.current = None;
        let quote = it.quote.as_ref().map(|quote| format!("> {}\n", quote.replace('\n', "\n> ")));
        self.indented(&format!("{}{}", quote.unwrap_or_default(), it.content))?;
        self.end_line()
    }

    fn heading(&mut self, title: &str, time: &str) -> io::Result<()> {
        self.end_line()?;
        screen::print("\n")?;
        screen::print_styled(STRONG, title)?;
        screen::print_styled(QUIET, &format!("  {}", screen::local_time(time)))?;
        screen::print("\n")
    }

    fn more_of(&mut self, position: i64, text: &str) -> io::Result<()> {
        if !text.is_empty() && self.current.replace(position) != Some(position) {
            self.heading(&format!("#{position} continued"), "")?;
        }
        self.indented(text)
    }

    fn indented(&mut self, text: &str) -> io::Result<()> {
        let mut out = String::new();
        for line in text.split_inclusive('\n') {
            out.extend([if self.line_is_open || line == "\n" { "" } else { "  " }, line]);
            self.line_is_open = !line.ends_with('\n');
        }
        screen::print(&out)
    }

    fn end_line(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.line_is_open) { screen::print("\n") } else { Ok(()) }
    }
}
