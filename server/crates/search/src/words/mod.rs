//! Search by words: a tantivy index, our tokenizer, and BM25 within a scope.

mod bm25;
mod query;
mod segment;
mod store;
mod tokenizer;

pub(crate) use bm25::WordScores;
pub(crate) use query::QueryTerms;
pub(crate) use segment::{Segment, Visible};
pub(crate) use store::WordStore;
pub(crate) use tokenizer::{Role, tokenize};
