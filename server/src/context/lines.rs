//! Messages as a model reads them.

use std::ops::Range;

use cothread_app::wire::{Attachment, AuthorType, Mark};
use serde::{Deserialize, Serialize};

use crate::db::{Statement, args, for_rows, record};
use crate::id::Id;

/// Leaves out summaries, what is deleted, replaced, cancelled or empty, and replies that failed or are unfinished.
/// A reply that called tools stays in even if it was stopped or failed, since what they did still holds.
pub const USABLE: &str = "NOT m.replaced AND (m.trouble IS NULL OR m.trouble <> 'cancelled')
    AND (m.content <> '' AND (m.author_type = 'human' OR m.author_type = 'agent' AND m.status IN ('sent', 'stopped'))
        OR m.tools IS NOT NULL AND m.status IN ('stopped', 'failed'))";

record! {
    #[derive(Clone)]
    pub struct Line {
        pub position: i64,
        pub author_type: AuthorType,
        pub author: String,
        pub reply_to: Option<i64>,
        pub edited_seq: i64,
        pub created_at: i64,
        pub mark: Option<Mark>,
        pub usable: bool,
        pub quote_position: Option<i64>,
        pub passage: Option<String>,
        pub attachments: Option<String>,
        pub used_tools: bool,
        /// Empty once deleted.
        pub content: String,
    }
}

/// A message's position, and which of its bytes are meant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Piece(pub i64, pub usize, pub usize);

/// With `chars`, only the start of each text is loaded.
pub fn columns(chars: Option<usize>) -> String {
    let content = chars.map_or("m.content".to_owned(), |chars| format!("substr(m.content, 1, {chars})"));
    // A guest chooses their own name, so the model is told that they are one.
    format!(
        "m.position, m.author_type, CASE WHEN m.author_guest THEN m.author_name || ' (guest)' ELSE m.author_name END,
        m.reply_to, m.edited_seq, m.created_at, m.mark, {USABLE}, m.quote_position, m.quote_text, m.attachments,
        m.tools IS NOT NULL, {content}"
    )
}

/// Selects the lines in runs of positions, each a first and a last.
pub fn in_runs(conversation: Id, runs: impl IntoIterator<Item = (i64, i64)>, chars: Option<usize>) -> Statement {
    let text = format!(
        "SELECT {} FROM ({{rows}}) v CROSS JOIN messages m
         WHERE m.conversation = v.column1 AND m.position BETWEEN v.column2 AND v.column3",
        columns(chars)
    );
    for_rows(text, runs.into_iter().map(|(first, last)| args![conversation, first, last]))
}

pub fn at(conversation: Id, positions: impl IntoIterator<Item = i64>) -> Statement {
    in_runs(conversation, positions.into_iter().map(|position| (position, position)), None)
}

impl Line {
    pub fn is_reply(&self) -> bool {
        self.author_type == AuthorType::Agent
    }

    /// Fit to be summed up or recalled.
    pub fn is_trusted(&self) -> bool {
        self.usable && !self.is_wrong()
    }

    pub fn is_wrong(&self) -> bool {
        self.mark == Some(Mark::Wrong)
    }

    pub fn question(&self) -> Option<i64> {
        self.reply_to.filter(|_| self.is_reply())
    }

    /// The message that a person replied to.
    pub fn answers(&self) -> Option<i64> {
        self.reply_to.filter(|_| !self.is_reply())
    }

    pub fn borrows_from(&self) -> impl Iterator<Item = i64> + use<> {
        self.answers().into_iter().chain(self.quote_position)
    }

    /// Sorts each reply straight after its question.
    pub fn order(&self) -> (i64, i64) {
        (self.question().unwrap_or(self.position), self.position)
    }

    pub fn speaker(&self) -> &str {
        if self.is_reply() { "AI" } else { &self.author }
    }

    pub fn piece(&self, bytes: Range<usize>) -> Piece {
        Piece(self.position, bytes.start, bytes.end)
    }

    pub fn whole(&self) -> Piece {
        self.piece(0..self.content.len())
    }

    /// The message may have been edited since the piece was chosen.
    pub fn text(&self, Piece(_, start, end): Piece) -> &str {
        &self.content[self.content.floor_char_boundary(start)..self.content.floor_char_boundary(end)]
    }

    /// What came along with the text. The files that a reply made are named by its tools' results.
    pub fn enclosures(&self) -> String {
        let passage = self.passage.iter().filter(|passage| !passage.is_empty());
        let passage =
            passage.map(|passage| format!("\n\n[Quoting an earlier message]\n> {}", passage.replace('\n', "\n> ")));
        let files = self
            .attachments
            .iter()
            .filter(|_| !self.is_reply())
            .flat_map(|json| serde_json::from_str::<Vec<Attachment>>(json))
            .flatten();
        passage.chain(files.map(|file| format!("\n\n[Attached: {}]", file.name))).collect()
    }
}
