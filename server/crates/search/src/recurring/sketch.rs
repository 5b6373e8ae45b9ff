//! A few bytes for each recent question, by which those worth comparing in full are found.

use std::collections::VecDeque;

use super::Asked;
use crate::Key;

const SHORTLIST: usize = 100;
/// The share of signs, or of terms' bits, that two sketches have in common at least.
const SIGNS_IN_COMMON: f32 = 0.68;
const TERMS_IN_COMMON: f32 = 0.6;
const SIGN_WORDS: usize = 3;

/// A bit for each term, then the signs of a vector's first dimensions, or zeros.
#[derive(Clone, Copy, Default)]
pub struct Sketch([u128; 1 + SIGN_WORDS]);

impl Sketch {
    pub fn of(asked: &Asked) -> Self {
        let mut words = [0; 1 + SIGN_WORDS];
        for term in &asked.wording.terms {
            // FNV-1a, since sketches are stored and the standard hasher may change.
            let hash =
                term.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
            words[0] |= 1 << ((hash >> 8) % 128);
        }
        let values = asked.vector.iter().flat_map(|vector| vector.values().iter().cycle().take(128 * SIGN_WORDS));
        for (at, value) in values.enumerate() {
            words[1 + at / 128] |= u128::from(*value > 0.0) << (at % 128);
        }
        Self(words)
    }

    pub fn to_bytes(self) -> Vec<u8> {
        self.0.into_iter().flat_map(u128::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut sketch = Self::default();
        sketch.0.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, bytes)| *word = u128::from_le_bytes(*bytes));
        sketch
    }

    /// `None` if they are too far apart to be the same question.
    fn nearness(&self, other: &Self) -> Option<f32> {
        let ([a, a_signs @ ..], [b, b_signs @ ..]) = (&self.0, &other.0);
        let terms = (a & b).count_ones() as f32 / (a | b).count_ones().max(1) as f32;
        let differing: u32 = a_signs.iter().zip(b_signs).map(|(a, b)| (a ^ b).count_ones()).sum();
        let have_signs = *a_signs != [0; SIGN_WORDS] && *b_signs != [0; SIGN_WORDS];
        let signs = if have_signs { 1.0 - differing as f32 / (128 * SIGN_WORDS) as f32 } else { 0.0 };
        (signs >= SIGNS_IN_COMMON || terms >= TERMS_IN_COMMON).then_some(signs.max(terms))
    }
}

/// The newest questions. It may hold ones that have changed since, so what it finds must be read again.
#[derive(Default)]
pub struct Recent(VecDeque<(Key, Sketch)>);

impl Recent {
    /// This bounds the work for each new question.
    pub const MOST: usize = 50_000;

    pub fn push(&mut self, key: Key, sketch: Sketch) {
        if self.0.len() == Self::MOST {
            self.0.pop_front();
        }
        self.0.push_back((key, sketch));
    }

    /// The nearest others, each once. Of equals, the newest are taken.
    pub fn near(&self, own: Key, sketch: &Sketch) -> Vec<Key> {
        let others = self.0.iter().rev().filter(|(key, _)| *key != own);
        let mut near: Vec<_> = others.filter_map(|(key, other)| Some((sketch.nearness(other)?, *key))).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut keys: Vec<Key> = near.into_iter().take(SHORTLIST).map(|(_, key)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
