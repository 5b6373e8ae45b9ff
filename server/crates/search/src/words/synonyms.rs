//! Words that may stand for a query's own, in any language.

use std::sync::Arc;

use super::{Role, tokenize};

/// From [`Embedder::synonyms`](crate::Embedder::synonyms). The default is none.
#[derive(Clone, Default)]
pub struct Synonyms(pub(crate) Vec<Group>);

/// One of the query's words, and those like it.
#[derive(Clone)]
pub(crate) struct Group {
    pub word: Box<str>,
    /// The closest first.
    pub others: Arc<[Synonym]>,
}

pub(crate) struct Synonym {
    /// From [`terms_of`].
    pub terms: Box<str>,
    /// From 0 to 1, which is as good as the word itself.
    pub worth: f32,
}

/// The terms that a message has if it holds `word`, with spaces between. Empty for a word that says nothing.
pub(crate) fn terms_of(word: &str) -> Box<str> {
    let mut terms = Vec::new();
    tokenize(word, |token| {
        if matches!(token.role, Role::Word | Role::Pair) && !super::is_filler(token.spelling) {
            terms.push(token.stem.to_owned());
        }
    });
    terms.join(" ").into()
}
