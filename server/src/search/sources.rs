//! The texts that are searched, and where the database keeps each.
//!
//! An entry's position is a message's, or below 0 for the rest: -1 is the title, -2 the notes, and -2 - n the
//! annotation or passage with id n. A piece of a knowledge document has its number there, under [`shelf`].

use cothread_app::wire::{AuthorType, HitKind};
use cothread_search::{Key, Kind};

use crate::db::record;
use crate::id::Id;
use crate::together;

pub const TITLE: i64 = -1;
pub const NOTES: i64 = -2;

/// What a conversation's document is filed under, and the reverse. The two have different readers, so they share no
/// scope and no statistics.
pub fn shelf(conversation: Id) -> Id {
    Id(!conversation.0)
}

/// What follows a table `e` of conversations and positions.
pub const JOINS: &str = "LEFT JOIN messages m ON m.conversation = e.conversation AND m.position = e.position
    LEFT JOIN conversations c ON c.id = e.conversation
    LEFT JOIN annotations a ON e.position < -2 AND a.conversation = e.conversation AND a.id = -2 - e.position
    LEFT JOIN passages p ON e.position < -2 AND p.conversation = e.conversation AND p.id = -2 - e.position
    LEFT JOIN shared_texts s ON e.position = -2 AND s.conversation = e.conversation AND s.name = 'notes'
    LEFT JOIN document_pieces d ON e.conversation < 0 AND d.conversation = -1 - e.conversation AND d.number = e.position";
/// A [`Source`]. An automatic title is left out, since it only repeats a message.
pub const COLUMNS: &str = "e.conversation, e.position, COALESCE(m.position, a.position, p.position, 1), m.author_type,
    CASE WHEN p.id IS NOT NULL THEN p.file IS NOT NULL END,
    COALESCE(m.author_name, a.author_name, p.name, ''),
    COALESCE(m.created_at, a.created_at, p.created_at, CASE e.position WHEN -1 THEN c.created_at ELSE c.updated_at END, 0),
    COALESCE(m.content, a.content, p.text, d.text, CASE WHEN e.position = -1 AND c.title_from IS NULL THEN c.title END, ''), s.state";
pub const SIZE: &str = "CAST(COALESCE(octet_length(m.content), octet_length(a.content), octet_length(p.text), octet_length(d.text), octet_length(s.state)) AS BIGINT)";

record! {
    pub struct Source {
        pub conversation: Id,
        position: i64,
        /// The message that it is, or is about. For the title and the notes, the first.
        pub message: i64,
        author_type: Option<AuthorType>,
        /// For a passage.
        of_file: Option<bool>,
        pub author: String,
        pub created_at: i64,
        text: String,
        notes: Option<Vec<u8>>,
    }
}

impl Source {
    pub fn key(&self) -> Key {
        Key { conversation: self.conversation.0, position: self.position }
    }

    pub fn kind(&self) -> HitKind {
        match (self.author_type, self.position) {
            (Some(AuthorType::Human), _) => HitKind::Human,
            (Some(AuthorType::Agent), _) => HitKind::Agent,
            (Some(AuthorType::System), _) => HitKind::Summary,
            (None, super::pieces::TITLE) if self.conversation.0 < 0 => HitKind::Title,
            (None, _) if self.conversation.0 < 0 => HitKind::Notes,
            (None, TITLE) => HitKind::Title,
            (None, NOTES) => HitKind::Notes,
            (None, _) => {
                self.of_file.map_or(HitKind::Annotation, |of_file| if of_file { HitKind::File } else { HitKind::Tool })
            }
        }
    }

    /// Its id, if it is an annotation.
    pub fn annotation(&self) -> Id {
        Id(NOTES - self.position)
    }

    /// `None` once it is deleted. For the notes this blocks.
    pub fn take_text(&mut self) -> Option<String> {
        let notes = self.notes.take().map(|state| together::plain_text(&state).unwrap_or_default());
        Some(notes.unwrap_or_else(|| std::mem::take(&mut self.text))).filter(|text| !text.is_empty())
    }
}

pub fn indexed_kind(kind: HitKind) -> Kind {
    match kind {
        HitKind::Human => Kind::Human,
        HitKind::Agent => Kind::Agent,
        HitKind::Summary => Kind::Summary,
        HitKind::Title => Kind::Title,
        HitKind::Annotation => Kind::Annotation,
        HitKind::Notes => Kind::Notes,
        HitKind::File => Kind::File,
        HitKind::Tool => Kind::Tool,
    }
}
