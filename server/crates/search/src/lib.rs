//! Finds messages by their words and by their meaning.
//!
//! [`open`] gives the [`Index`] that searches and the [`Writer`] that feeds it words. An [`Embedder`] turns messages
//! and queries into vectors, and [`snippet`] shows why a message was found.

mod embedder;
mod error;
mod index;
mod ranking;
mod scope;
mod shortlist;
mod snippet;
mod vectors;
mod words;

use std::ops::Range;

pub use embedder::Embedder;
pub use error::{Error, Result};
pub use index::{Index, Writer, open};
pub use scope::Scope;
pub use snippet::{Snippet, snippet};
pub use vectors::{QueryVector, pack_vectors};

/// Names a message. Positions have no gaps, so a message's neighbours are one position away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub conversation: i64,
    pub position: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub key: Key,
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

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    /// Without one, every mode searches by words.
    pub vector: Option<&'a QueryVector>,
    pub scope: &'a Scope,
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
