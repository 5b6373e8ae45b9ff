//! Finds messages by their words and by their meaning.
//!
//! [`open`] gives the [`Index`] that searches and the [`Writer`] that feeds it words. An [`Embedder`] turns messages
//! and queries into vectors, and [`snippet`] shows why a message was found.

mod cues;
mod embedder;
mod error;
mod index;
mod period;
mod ranking;
mod recall;
mod recurring;
mod related;
mod scope;
mod shortlist;
mod snippet;
mod vectors;
mod words;

use std::ops::Range;

pub use embedder::{Embedder, Endpoint};
pub use error::{Error, Result};
pub use index::{Index, Writer, open};
pub use recall::Question;
pub use recurring::{Asked, Comparer, LONGEST_QUESTION, Recent, Sketch};
pub use scope::Scope;
pub use snippet::{Snippet, passage_start, snippet};
pub use vectors::{QueryVector, message_vector, pack_vectors};
pub use words::Synonyms;

/// Names an entry. Messages' positions start at 1 and have no gaps, so a message's neighbours are one position away.
/// A conversation's other texts have positions below 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub conversation: i64,
    pub position: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Human,
    Agent,
    Summary,
    Title,
    Annotation,
    Notes,
    /// A passage of an attached file.
    File,
    /// What a tool returned.
    Tool,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: Key,
    pub kind: Kind,
    pub author: &'a str,
    /// Markdown.
    pub text: &'a str,
    /// Milliseconds since the Unix epoch.
    pub created_at: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Hybrid,
    Keyword,
    Semantic,
}

/// Narrows a search before its best hits are taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Words that are all in the author's name.
    pub author: Option<String>,
    /// Any kind, if empty.
    pub kinds: Vec<Kind>,
    pub times: Option<Range<i64>>,
    /// Only positions below this.
    pub before: Option<i64>,
}

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    pub synonyms: &'a Synonyms,
    pub scope: &'a Scope,
    pub filter: &'a Filter,
    pub mode: Mode,
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub key: Key,
    /// From 0 to 1. It stays low when even the best hit is a poor one.
    pub score: f32,
    /// The bytes of the text that are closest in meaning to the query.
    pub piece: Option<Range<usize>>,
    /// The message does not match, but the one before or after it does. Never so in [`Mode::Keyword`].
    pub via_neighbour: bool,
}
