//! SentencePiece's Unigram model in a flat table.
//!
//! The `tokenizers` crate keeps a hash map for every node of a trie, which for a multilingual vocabulary is more than
//! half the memory that the whole server may use.

use foldhash::HashMap;
use serde::Deserialize;
use tokenizers::Token;

/// How much less likely an unknown character is than the rarest piece, as SentencePiece has it.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
#[serde(from = "Listing")]
pub(super) struct Unigram {
    ids: HashMap<Box<str>, u32>,
    /// Log probabilities, by id.
    scores: Vec<f64>,
    longest_piece: usize,
    unknown_id: u32,
    unknown_score: f64,
}

#[derive(Deserialize)]
struct Listing {
    unk_id: u32,
    vocab: Vec<(Box<str>, f64)>,
}

/// The last token on the likeliest way to some offset.
#[derive(Clone, Copy)]
struct Step {
    total: f64,
    start: usize,
    id: u32,
}

impl From<Listing> for Unigram {
    fn from(listing: Listing) -> Self {
        let scores: Vec<f64> = listing.vocab.iter().map(|(_, score)| *score).collect();
        Self {
            longest_piece: listing.vocab.iter().map(|(piece, _)| piece.chars().count()).max().unwrap_or(1),
            ids: listing.vocab.into_iter().zip(0..).map(|((piece, _), id)| (piece, id)).collect(),
            unknown_id: listing.unk_id,
            unknown_score: scores.iter().copied().fold(f64::INFINITY, f64::min) - UNKNOWN_PENALTY,
            scores,
        }
    }
}

impl Unigram {
    pub fn pieces(&self) -> impl Iterator<Item = (u32, &str)> {
        self.ids.iter().map(|(piece, id)| (*id, &**piece))
    }

    /// Finds the likeliest split by Viterbi's algorithm.
    pub fn tokenize(&self, word: &str) -> Vec<Token> {
        let mut best = vec![Step { total: f64::NEG_INFINITY, start: 0, id: self.unknown_id }; word.len() + 1];
        best[0].total = 0.0;
        for (start, _) in word.char_indices() {
            for (at, character) in word[start..].char_indices().take(self.longest_piece.max(1)) {
                let end = start + at + character.len_utf8();
                let (id, score) = match self.ids.get(&word[start..end]) {
                    Some(&id) => (id, self.scores[id as usize]),
                    None if at == 0 => (self.unknown_id, self.unknown_score),
                    None => continue,
                };
                let total = best[start].total + score;
                if total > best[end].total {
                    best[end] = Step { total, start, id };
                }
            }
        }

        let mut tokens: Vec<Token> = Vec::new();
        let mut end = word.len();
        while end > 0 {
            let Step { start, id, .. } = best[end];
            match tokens.last_mut() {
                Some(next) if id == self.unknown_id && next.id == id => next.offsets.0 = start,
                _ => tokens.push(Token::new(id, String::new(), (start, end))),
            }
            end = start;
        }
        tokens.reverse();
        tokens
    }
}
