//! A file's message as the store keeps it.

use cothread_app::wire::{AuthorType, MAX_QUOTE_CHARS, Status};
use cothread_transcripts::{Message, Role, State};
use serde::de::DeserializeOwned;

use super::store::MAX_LABEL_CHARS;
use crate::db::{Arg, args};
use crate::id::Id;
use crate::input::shortened;
use crate::viewer::MessageRow;

const MAX_ERROR_CHARS: usize = 2000;

/// Sets what appending leaves out, since a posted message never starts with it. [`state`] gives its rows.
pub const RESTORE: &str = "UPDATE messages SET deleted = v.column3, replaced = v.column4, pinned = v.column5,
        trouble = v.column6, last_error = v.column7, edited_at = v.column8, mark = v.column9, marked_by = v.column10
    FROM ({rows}) v WHERE conversation = v.column1 AND position = v.column2";

pub fn state(conversation: Id, row: &MessageRow) -> Option<Vec<Arg>> {
    let MessageRow { position, deleted, replaced, pinned, trouble, edited_at, mark, .. } = *row;
    let any = deleted || replaced || pinned || trouble.is_some() || row.last_error.is_some() || edited_at.is_some();
    (any || mark.is_some()).then(|| {
        let (trouble, error, mark, by) =
            (Arg::name_of(trouble), row.last_error.clone(), Arg::name_of(mark), row.marked_by.clone());
        args![conversation, position, deleted, replaced, pinned, trouble, error, edited_at, mark, by]
    })
}

fn named<T: DeserializeOwned>(name: Option<String>) -> Option<T> {
    serde_json::from_value(name?.into()).ok()
}

/// `earlier` gives the position of the message with a key, and whether it is deleted.
/// An imported author is a label, never an account.
pub fn from(message: Message, earlier: impl Fn(String) -> Option<(i64, bool)>) -> MessageRow {
    let label = |name: String| shortened(&name, MAX_LABEL_CHARS);
    let author_type = match message.role {
        Role::User => AuthorType::Human,
        Role::Assistant => AuthorType::Agent,
        Role::Summary => AuthorType::System,
    };
    let (is_reply, state) =
        (author_type == AuthorType::Agent, message.state.map_or_else(State::default, |state| *state));
    let mut row = MessageRow::new(author_type, label(message.author), String::new());
    row.created_at = message.time.unwrap_or(row.created_at);
    row.reply_to = message.reply_to.and_then(&earlier).map(|(position, _)| position);
    // No turn comes with it, so what was waiting or being written stays as far as it got.
    row.status = match named(state.status) {
        Some(Status::Failed) => Status::Failed,
        Some(Status::Streaming | Status::Stopped) if is_reply => Status::Stopped,
        _ => Status::Sent,
    };
    (row.model, row.author_guest, row.ask) = (message.model.map(label), state.guest, state.ask && !is_reply);
    (row.deleted, row.replaced) = (state.deleted, state.replaced && is_reply);
    if row.deleted {
        return row;
    }
    let quote = state.quote.and_then(|quote| {
        let (position, deleted) = earlier(quote.of)?;
        Some((position, quote.text.chars().take(if deleted { 0 } else { MAX_QUOTE_CHARS }).collect()))
    });
    (row.quote_position, row.quote_text) = quote.unzip();
    MessageRow {
        content: message.text,
        reasoning: message.reasoning,
        trouble: named(state.trouble),
        last_error: state.last_error.map(|error| error.chars().take(MAX_ERROR_CHARS).collect()),
        edited_at: state.edited,
        mark: named(state.mark),
        marked_by: state.marked_by.map(label),
        pinned: state.pinned,
        ..row
    }
}

/// How much a message holds.
#[derive(Clone, Copy)]
pub struct Extent {
    pub text: usize,
    pub reasoning: usize,
    pub edited_at: Option<i64>,
    pub calls: usize,
    pub results: usize,
    pub files: usize,
}

impl Extent {
    pub fn of(message: &Message) -> Self {
        Self {
            text: message.text.len(),
            reasoning: message.reasoning.len(),
            edited_at: message.state.as_ref().and_then(|state| state.edited),
            calls: message.tools.len(),
            results: message.tools.iter().filter(|call| call.output.is_some() || call.failed).count(),
            files: message.attachments.len(),
        }
    }

    /// Whether it has something that `stored` lacks, and lacks nothing. An older file must not undo a newer one.
    /// Text may shrink, as when files take the place of notes about them.
    pub fn exceeds(self, stored: Self) -> bool {
        if self.edited_at != stored.edited_at {
            return self.edited_at > stored.edited_at;
        }
        let counts = |it: Self| [it.reasoning, it.calls, it.results, it.files];
        let lacks_nothing = counts(self).into_iter().zip(counts(stored)).all(|(own, stored)| own >= stored);
        lacks_nothing && (counts(self) != counts(stored) || self.text > stored.text)
    }
}
