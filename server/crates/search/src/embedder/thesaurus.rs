//! Finds the words that are like a word, in every language, from the model's table of word vectors.
//!
//! A message's one vector blurs its details: a caption that mentions a gym among ten other things is far from "gym".
//! The table still knows that 健身 is close, and the index knows which messages hold that.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;
use quick_cache::sync::Cache;

use super::vocabulary::{Tokens, Vocabulary};
use super::weights::Weights;
use super::write_once;
use crate::vectors::{QueryVector, Signs, bits};
use crate::words::{Group, Synonym, Synonyms, is_unspaced, terms_of};
use crate::{Error, Result};

const TABLE: &str = "embeddings.word_embeddings.weight";
/// The mean of the table, then the signs of each row's difference from it.
const FILE: &str = "word-signs.bin";
/// Of a longer query, the first so many words get synonyms.
const MOST_WORDS: usize = 12;
const MEASURED: usize = 600;
const MOST_SYNONYMS: usize = 200;
/// Cosines: the least for a synonym, and the one at which it is as good as the word itself.
const LEAST: f32 = 0.25;
const AS_GOOD: f32 = 0.7;
/// The cosine between a vector and its own signs, which is √(2/π).
const SIGN_FIDELITY: f32 = 0.8;

pub(super) struct Thesaurus {
    weights: Mutex<Weights>,
    mean: Vec<f32>,
    /// A row for each token that is a word.
    signs: Signs,
    words: Vec<Box<str>>,
    known: Cache<u32, Arc<[Synonym]>>,
}

impl Thesaurus {
    /// `None` for a vocabulary that does not mark where words start.
    pub fn load(vocabulary: &Vocabulary, safetensors: &Path, derived: &Path) -> Result<Option<Self>> {
        let Some(pieces) = vocabulary.pieces() else { return Ok(None) };
        let (mut weights, path) = (Weights::open(safetensors)?, derived.join(FILE));
        write_once(&path, |file| write_signs(&mut weights, file))?;
        let (bytes, width) = (fs::read(&path)?, weights.row(TABLE, 0)?.len());
        let damaged = || Error::model(format!("{} is damaged; delete it", path.display()));
        let (mean, rows) = bytes.split_at_checked(4 * width).ok_or_else(damaged)?;
        let rows: Vec<u64> = rows.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();

        let mut pieces: Vec<_> = pieces.filter_map(|(id, piece)| Some((id as usize, as_word(piece)?))).collect();
        pieces.sort_unstable();
        let (mut signs, mut words) = (Signs::default(), Vec::new());
        for (id, word) in pieces {
            signs.push(rows.chunks_exact(width.div_ceil(64)).nth(id).ok_or_else(damaged)?);
            words.push(word.into());
        }
        let mean = mean.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect();
        Ok(Some(Self { weights: Mutex::new(weights), mean, signs, words, known: Cache::new(1024) }))
    }

    pub fn synonyms(&self, text: &str, tokens: &Tokens) -> Result<Synonyms> {
        let mut groups: Vec<Group> = Vec::new();
        for (word, token) in words(text, tokens) {
            let word = terms_of(word);
            if groups.len() < MOST_WORDS && !word.is_empty() && groups.iter().all(|group| group.word != word) {
                let others = token.map(|token| self.known.get_or_insert_with(&token, || self.closest(token)));
                groups.push(Group { word, others: others.transpose()?.unwrap_or_default() });
            }
        }
        Ok(Synonyms(groups))
    }

    fn closest(&self, token: u32) -> Result<Arc<[Synonym]>> {
        let row = self.weights.lock().unwrap_or_else(PoisonError::into_inner).row(TABLE, token as usize)?;
        let vector =
            QueryVector::new(&row.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect::<Vec<_>>());
        let values = vector.values();
        // What each value of each half byte of signs adds to the product with the vector.
        let share = |four: &[f32], signs: usize| -> f32 {
            four.iter().enumerate().map(|(at, value)| if signs >> at & 1 == 1 { *value } else { -value }).sum()
        };
        let sums: Vec<[f32; 16]> =
            values.chunks(4).map(|four| std::array::from_fn(|signs| share(four, signs))).collect();
        let cosine = |row: u32| {
            let of_word = |(signs, sums): (u64, &[[f32; 16]])| -> f32 {
                sums.iter().enumerate().map(|(at, sums)| sums[(signs >> (4 * at)) as usize & 15]).sum()
            };
            let product: f32 = self.signs.row(row as usize).zip(sums.chunks(16)).map(of_word).sum();
            product / (values.len() as f32).sqrt() / SIGN_FIDELITY
        };
        let rows = self.signs.closest(values, MEASURED, &|_| true).into_iter();
        let mut rows: Vec<_> = rows.map(|row| (cosine(row), row)).filter(|(cosine, _)| *cosine >= LEAST).collect();
        rows.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));

        let mut seen = HashSet::default();
        let synonyms = rows.into_iter().take(MOST_SYNONYMS).map(|(cosine, row)| Synonym {
            terms: terms_of(&self.words[row as usize]),
            worth: (cosine / AS_GOOD).min(1.0),
        });
        Ok(synonyms.filter(|synonym| !synonym.terms.is_empty() && seen.insert(synonym.terms.clone())).collect())
    }
}

fn write_signs(weights: &mut Weights, file: &mut impl Write) -> Result<()> {
    let (mut mean, mut count) = (Vec::new(), 0.0);
    weights.rows(TABLE, |row| {
        mean.resize(row.len(), 0.0);
        count += 1.0;
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += (value - *mean) / count);
        Ok(())
    })?;
    file.write_all(&mean.iter().flat_map(|value: &f32| value.to_le_bytes()).collect::<Vec<_>>())?;
    weights.rows(TABLE, |row| {
        let signs = bits(row.iter().zip(&mean).map(|(value, mean)| value > mean));
        Ok(signs.iter().try_for_each(|word| file.write_all(&word.to_le_bytes()))?)
    })?;
    Ok(())
}

/// A token's text, unless it can only be a part of a word.
fn as_word(piece: &str) -> Option<&str> {
    let word = piece.trim_start_matches('▁');
    let is_whole = word.ends_with(is_unspaced) || word.len() < piece.len() && word.chars().count() >= 3;
    (is_whole && word.chars().all(char::is_alphabetic)).then_some(word)
}

/// The words of a text, each with the token that says most about it. In a script without spaces each token is a word.
fn words<'a>(text: &'a str, tokens: &Tokens) -> Vec<(&'a str, Option<u32>)> {
    /// A token's length in characters, and its id.
    type Part = (usize, u32);
    let mut words: Vec<(usize, usize, Vec<Part>)> = Vec::new();
    for (&id, &(start, end)) in tokens.ids.iter().zip(&tokens.offsets) {
        let piece = text.get(start..end).unwrap_or_default().trim_start();
        if piece.is_empty() || !piece.chars().all(char::is_alphanumeric) {
            continue;
        }
        let (start, part) = (end - piece.len(), (piece.chars().count(), id));
        match words.last_mut() {
            Some((_, last, parts))
                if *last == start && !piece.ends_with(is_unspaced) && !text[..start].ends_with(is_unspaced) =>
            {
                *last = end;
                parts.push(part);
            }
            // The mark of a word's start can be a token of its own, with the offsets of the first letter.
            Some(last) if last.0 == start => *last = (start, end, vec![part]),
            _ => words.push((start, end, vec![part])),
        }
    }
    let telling =
        |parts: &[(usize, u32)]| parts.iter().max().filter(|(length, _)| parts.len() == 1 || *length >= 4).copied();
    words.iter().map(|(start, end, parts)| (&text[*start..*end], telling(parts).map(|(_, id)| id))).collect()
}
