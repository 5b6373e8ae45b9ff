//! Every piece's vector, in memory.
//!
//! A search compares the signs of all the vectors in scope, which is an eighth of their bytes, and then measures the
//! most promising in full. Unlike a graph this needs no building, deletes exactly, and loses nothing to a filter.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use foldhash::HashSet;
use multiversion::multiversion;

use super::packed::Piece;
use super::{QueryVector, Signs, bits};
use crate::{Error, Key, Result, Scope};

/// How many pieces are measured in full: this many, and one more for each `ROWS_PER_EXTRA` in the store.
const MEASURED: usize = 600;
const ROWS_PER_EXTRA: usize = 400;

/// How many pieces, at most, stand for a run of messages.
const SAMPLED: usize = 64;

/// A message, and a piece's number in it.
type PieceId = (Key, u32);

#[derive(Default)]
pub(crate) struct VectorStore {
    dimensions: usize,
    /// These four are columns of one table with a row for each piece.
    signs: Signs,
    values: Vec<i8>,
    keys: Vec<Key>,
    details: Vec<Details>,
    rows: BTreeMap<PieceId, u32>,
}

struct Details {
    number: u32,
    range: Range<u32>,
    inverse_length: f32,
}

/// Which of a scope's messages a search may take.
pub(crate) enum Sieve {
    All,
    Only(HashSet<Key>),
    Except(HashSet<Key>),
    /// Those of other conversations than this.
    Outside(i64),
}

impl Sieve {
    fn admits(&self, key: Key) -> bool {
        match self {
            Self::All => true,
            Self::Only(keys) => keys.contains(&key),
            Self::Except(keys) => !keys.contains(&key),
            Self::Outside(conversation) => key.conversation != *conversation,
        }
    }
}

impl VectorStore {
    pub fn put(&mut self, key: Key, pieces: &[Piece]) -> Result<()> {
        if let Some(piece) = pieces.first() {
            self.check(piece.values.len())?;
            self.dimensions = piece.values.len();
        }
        self.remove(key);
        for (number, piece) in (0..).zip(pieces) {
            let values = piece.values.iter().map(|value| value.cast_signed());
            let square: f32 = values.clone().map(|value| f32::from(value).powi(2)).sum();
            self.rows.insert((key, number), self.details.len() as u32);
            self.signs.push(&bits(values.clone().map(|value| value > 0)));
            self.values.extend(values);
            self.keys.push(key);
            let (range, inverse_length) = (piece.range.clone(), square.max(1.0).sqrt().recip());
            self.details.push(Details { number, range, inverse_length });
        }
        Ok(())
    }

    pub fn remove(&mut self, key: Key) {
        self.remove_all(pieces_of(key));
    }

    pub fn remove_conversation(&mut self, conversation: i64) {
        self.remove_all(pieces_in(conversation));
    }

    /// The messages in scope that are most like the query, with their similarity, best first.
    pub fn nearest(&self, query: &QueryVector, scope: &Scope, sieve: &Sieve, count: usize) -> Result<Vec<(Key, f32)>> {
        self.check(query.values.len())?;
        if self.details.is_empty() {
            return Ok(Vec::new());
        }
        let measured = MEASURED.max(count.saturating_mul(4)).saturating_add(self.details.len() / ROWS_PER_EXTRA);
        let rows = self.few_rows(scope, sieve, 2 * measured.min(self.details.len())).unwrap_or_else(|| {
            let admits = |row: usize| scope.contains(self.keys[row].conversation) && sieve.admits(self.keys[row]);
            self.signs.closest(&query.values, measured, &admits)
        });

        // Nothing else happens in this loop, so the processor fetches several rows at once.
        let mut measured: Vec<_> = rows.into_iter().map(|row| (self.similarity(query, row), row)).collect();
        measured.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        let mut seen = HashSet::default();
        let pieces = measured.into_iter().map(|(similarity, row)| (self.keys[row as usize], similarity));
        Ok(pieces.filter(|(key, _)| seen.insert(*key)).take(count).collect())
    }

    /// The similarity and the bytes of the message's best piece.
    pub fn closest_piece(&self, query: &QueryVector, key: Key) -> Option<(f32, Range<usize>)> {
        let measured = self.rows.range(pieces_of(key)).map(|(_, row)| (self.similarity(query, *row), *row));
        let (similarity, row) = measured.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let range = &self.details[row as usize].range;
        Some((similarity, range.start as usize..range.end as usize))
    }

    /// The direction that these messages share. `None` if they have no vectors.
    pub fn centre(&self, messages: RangeInclusive<Key>) -> Option<QueryVector> {
        let rows = self.rows.range((*messages.start(), 0)..=(*messages.end(), u32::MAX));
        let step = rows.clone().count().div_ceil(SAMPLED).max(1);
        QueryVector::mean(
            rows.step_by(step).map(|(_, row)| self.values(*row).iter().map(|it| f32::from(*it)).collect()),
        )
    }

    fn check(&self, given: usize) -> Result<()> {
        let fits = self.details.is_empty() || given == self.dimensions;
        if fits { Ok(()) } else { Err(Error::Dimensions { given, held: self.dimensions }) }
    }

    /// All the rows in scope, if they are quick to list and no more than `most`.
    fn few_rows(&self, scope: &Scope, sieve: &Sieve, most: usize) -> Option<Vec<u32>> {
        let ranges: Vec<_> = match sieve {
            Sieve::Only(keys) if keys.len() <= most => keys.iter().copied().map(pieces_of).collect(),
            _ => scope.if_narrow(self.details.len())?.map(pieces_in).collect(),
        };
        let pieces: Vec<_> = ranges.into_iter().flat_map(|range| self.rows.range(range)).take(most + 1).collect();
        let admitted = pieces.iter().filter(|((key, _), _)| sieve.admits(*key));
        (pieces.len() <= most).then(|| admitted.map(|(_, row)| **row).collect())
    }

    fn similarity(&self, query: &QueryVector, row: u32) -> f32 {
        query.similarity(dot(&query.values, self.values(row)) * self.details[row as usize].inverse_length)
    }

    fn values(&self, row: u32) -> &[i8] {
        &self.values[row as usize * self.dimensions..][..self.dimensions]
    }

    /// Fills each gap with the last row, so that scans never meet a dead one.
    fn remove_all(&mut self, pieces: RangeInclusive<PieceId>) {
        while let Some((&piece, &row)) = self.rows.range(pieces.clone()).next() {
            let last = self.details.len() - 1;
            self.rows.insert((self.keys[last], self.details[last].number), row);
            self.rows.remove(&piece);
            self.signs.swap_remove(row as usize);
            self.values.copy_within(last * self.dimensions.., row as usize * self.dimensions);
            self.values.truncate(last * self.dimensions);
            self.keys.swap_remove(row as usize);
            self.details.swap_remove(row as usize);
        }
    }
}

fn pieces_of(key: Key) -> RangeInclusive<PieceId> {
    (key, 0)..=(key, u32::MAX)
}

fn pieces_in(conversation: i64) -> RangeInclusive<PieceId> {
    (Key { conversation, position: i64::MIN }, 0)..=(Key { conversation, position: i64::MAX }, u32::MAX)
}

#[multiversion(targets("x86_64+avx2"))]
fn dot(query: &[f32], values: &[i8]) -> f32 {
    // Separate sums, because the compiler may not reorder one sum of floats into vector instructions.
    let mut sums = [0.0; 32];
    let ((query, query_rest), (values, values_rest)) = (query.as_chunks::<32>(), values.as_chunks::<32>());
    for (query, values) in query.iter().zip(values) {
        for lane in 0..32 {
            sums[lane] += query[lane] * f32::from(values[lane]);
        }
    }
    let rest = query_rest.iter().zip(values_rest).map(|(query, value)| query * f32::from(*value));
    sums.into_iter().chain(rest).sum()
}
