//! The context snapshot. It holds references, and the same function words it for the model and for people.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cothread_app::wire::{Attachment, AuthorType, ContextMessage, ContextRole, ReplyContext, Since};
use cothread_llm::{ChatMessage, Role};
use serde::{Deserialize, Serialize};

use crate::db::{Db, args, for_rows, record, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::input::one_line;
use crate::models::Model;
use crate::problem::Result;
use crate::viewer::Collaborator;

pub const INSTRUCTIONS: &str = "You are a helpful assistant in a conversation that several people share. \
    Each of their messages starts with its author's name. Answer the last message, in its language, \
    and don't start with a name.";
pub const CUT_MARK: &str = "\n[The rest of this message is left out.]";
pub const QUOTE_CHARS: usize = 120;
/// A guest chooses their own name, so the model is told that they are one.
pub const COLUMNS: &str = "m.position, m.author_type,
    CASE WHEN m.author_guest THEN m.author_name || ' (guest)' ELSE m.author_name END,
    m.reply_to, m.edited_seq, m.quote_text, m.attachments, m.content";

record! {
    pub struct Line {
        pub position: i64,
        pub author_type: AuthorType,
        pub author: String,
        pub reply_to: Option<i64>,
        pub edited_seq: i64,
        pub passage: Option<String>,
        pub attachments: Option<String>,
        /// Empty once deleted.
        pub content: String,
    }
}

impl Line {
    pub fn is_reply(&self) -> bool {
        self.author_type == AuthorType::Agent
    }

    /// Sorts each reply straight after its question.
    pub fn order(&self) -> (i64, i64) {
        (self.reply_to.filter(|_| self.is_reply()).unwrap_or(self.position), self.position)
    }

    /// What a person sent along with their text.
    pub fn enclosures(&self) -> String {
        let passage = self.passage.iter().filter(|passage| !passage.is_empty());
        let passage =
            passage.map(|passage| format!("\n\n[Quoting an earlier message]\n> {}", passage.replace('\n', "\n> ")));
        let files = self.attachments.iter().flat_map(|json| serde_json::from_str::<Vec<Attachment>>(json)).flatten();
        passage
            .chain(files.map(|file| format!("\n\n[Attached for people; you can't open it: {}]", file.name)))
            .collect()
    }

    /// The message that a person replied to.
    pub fn quotes(&self) -> Option<i64> {
        self.reply_to.filter(|_| !self.is_reply())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    cursor: i64,
    model: String,
    temperature: Option<f64>,
    instructions: String,
    /// Runs of neighbouring positions, first and last, in the order that they were read.
    runs: Vec<(i64, i64)>,
    cuts: Vec<(i64, usize)>,
}

impl Snapshot {
    pub fn new(cursor: i64, model: &Model, lines: &[Line], cuts: Vec<(i64, usize)>) -> Self {
        let runs = lines.chunk_by(|line, next| line.position + 1 == next.position);
        Self {
            cursor,
            model: model.name().to_owned(),
            temperature: model.temperature(),
            instructions: INSTRUCTIONS.to_owned(),
            runs: runs.map(|run| (run[0].position, run[run.len() - 1].position)).collect(),
            cuts,
        }
    }

    pub fn messages(&self, lines: &[Line], quoted: &HashMap<i64, Line>) -> Vec<ChatMessage> {
        let instructions = ChatMessage { role: Role::System, content: self.instructions.clone() };
        std::iter::once(instructions).chain(lines.iter().map(|line| self.word(line, quoted))).collect()
    }

    fn word(&self, line: &Line, quoted: &HashMap<i64, Line>) -> ChatMessage {
        let (text, mark) = match self.cuts.iter().find(|(position, _)| *position == line.position) {
            Some((_, kept)) => (&line.content[..line.content.floor_char_boundary(*kept)], CUT_MARK),
            None => (line.content.as_str(), ""),
        };
        let (author, mark) = (&line.author, mark.to_owned() + &line.enclosures());
        match line.quotes().and_then(|position| quoted.get(&position)).filter(|quote| !quote.content.is_empty()) {
            _ if line.is_reply() => ChatMessage { role: Role::Assistant, content: format!("{text}{mark}") },
            None => ChatMessage { role: Role::User, content: format!("{author}: {text}{mark}") },
            Some(quote) => {
                let start = one_line(&quote.content.chars().take(QUOTE_CHARS).collect::<String>());
                let content = format!("{author} (replying to {}: \"{start}\"): {text}{mark}", quote.author);
                ChatMessage { role: Role::User, content }
            }
        }
    }
}

async fn lines_in(db: &Db, conversation: Id, runs: impl Iterator<Item = (i64, i64)>) -> Result<HashMap<i64, Line>> {
    let text = format!(
        "SELECT {COLUMNS} FROM ({{rows}}) v CROSS JOIN messages m
         WHERE m.conversation = v.column1 AND m.position BETWEEN v.column2 AND v.column3"
    );
    let lines: Vec<Line> = for_rows(text, runs.map(|(first, last)| args![conversation, first, last])).all(db).await?;
    Ok(lines.into_iter().map(|line| (line.position, line)).collect())
}

pub async fn quoted_by(db: &Db, conversation: Id, lines: &[Line]) -> Result<HashMap<i64, Line>> {
    lines_in(db, conversation, lines.iter().filter_map(Line::quotes).map(|position| (position, position))).await
}

pub async fn read(db: &Db, viewer: &Collaborator, reply: i64) -> Result<Option<ReplyContext>> {
    let conversation = viewer.conversation();
    let stored = sql!("SELECT snapshot FROM snapshots WHERE conversation = $1 AND reply = $2", conversation, reply);
    let Some(stored) = stored.optional::<String>(db).await? else { return Ok(None) };
    let snapshot: Snapshot = serde_json::from_str(&stored)?;
    let recent: Vec<i64> = snapshot.runs.iter().flat_map(|&(first, last)| first..=last).collect();
    let mut found = lines_in(db, conversation, snapshot.runs.iter().copied()).await?;
    let lines: Vec<Line> = recent.iter().filter_map(|position| found.remove(position)).collect();
    let worded = snapshot.messages(&lines, &quoted_by(db, conversation, &lines).await?);

    let sources = std::iter::once(None).chain(lines.iter().map(Some));
    let messages = worded.into_iter().zip(sources).map(|(message, line)| {
        let since = line.and_then(|line| match line.content.is_empty() {
            true => Some(Since::Deleted),
            false => (line.edited_seq > snapshot.cursor).then_some(Since::Edited),
        });
        let role = match message.role {
            Role::System => ContextRole::System,
            Role::User => ContextRole::User,
            Role::Assistant => ContextRole::Assistant,
        };
        let content = if since == Some(Since::Deleted) { String::new() } else { message.content };
        ContextMessage { role, content, position: line.map(|line| line.position), since }
    });
    let messages = messages.collect();
    let Snapshot { model, temperature, .. } = snapshot;
    Ok(Some(ReplyContext { model, temperature, messages, recent, recalled: Vec::new(), summary: None }))
}

pub async fn forget_context(edit: &mut Edit, conversation: Id, replies: &RangeInclusive<i64>) -> Result<()> {
    const DELETE: &str = "DELETE FROM snapshots WHERE conversation = $1 AND reply BETWEEN $2 AND $3";
    sql!(DELETE, conversation, *replies.start(), *replies.end()).run(&mut edit.tx).await?;
    Ok(())
}
