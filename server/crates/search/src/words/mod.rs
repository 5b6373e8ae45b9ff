//! Search by words: a tantivy index, our tokenizer, and BM25 within a scope.

mod bm25;
mod docs;
mod filter;
mod query;
mod scores;
mod segment;
mod store;
mod synonyms;
mod tokenizer;
mod traits;

pub(crate) use query::{QueryTerms, is_filler};
pub(crate) use scores::{Found, WordScores};
pub(crate) use segment::{Segment, Visible};
pub(crate) use store::WordStore;
pub use synonyms::Synonyms;
pub(crate) use synonyms::{Group, Synonym, terms_of};
pub(crate) use tokenizer::{Role, is_unspaced, tokenize};
