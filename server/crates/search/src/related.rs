//! Finds the conversations that are about the same as one.

use crate::vectors::{Sieve, VectorStore};
use crate::{Embedder, Key, Result, Scope};

/// The conversations of this many nearest messages are compared.
const NEAREST: usize = 200;
/// How alike two conversations are on the whole, at least.
const ALIKE: f32 = 0.5;

/// `None` if the conversation has no vectors yet.
pub(crate) fn related(
    vectors: &VectorStore,
    embedder: &Embedder,
    conversation: i64,
    scope: &Scope,
) -> Result<Option<Vec<(i64, f32)>>> {
    let centre =
        |conversation| vectors.centre(Key { conversation, position: 1 }..=Key { conversation, position: i64::MAX });
    let Some(mut own) = centre(conversation) else { return Ok(None) };
    own.unrelated = embedder.unrelated;
    let nearest = vectors.nearest(&own, scope, &Sieve::Outside(conversation), NEAREST)?;
    let mut others: Vec<i64> = nearest.into_iter().map(|(key, _)| key.conversation).collect();
    others.sort_unstable();
    others.dedup();
    let alike = others.into_iter().filter_map(|other| Some((other, own.likeness(&centre(other)?))));
    let mut alike: Vec<_> = alike.filter(|(_, likeness)| *likeness >= ALIKE).collect();
    alike.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(Some(alike))
}
