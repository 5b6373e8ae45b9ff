//! Every piece's vector, in memory.
//!
//! A search compares the signs of all the vectors in scope, which is an eighth of their bytes, and then measures the
//! most promising in full. Unlike a graph this needs no building, deletes exactly, and loses nothing to a filter.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use multiversion::multiversion;

use super::QueryVector;
use super::packed::Piece;
use crate::shortlist::Shortlist;
use crate::{Error, Key, Result, Scope};

/// How many pieces are measured in full: this many, and one more for each `ROWS_PER_EXTRA` in the store.
const MEASURED: usize = 600;
const ROWS_PER_EXTRA: usize = 400;

/// Signs are compared in blocks of this many words, which lets the loop unroll. 384 dimensions are one block.
const BLOCK: usize = 6;
type Signs = [u64; BLOCK];

/// A message, and a piece's number in it.
type PieceId = (Key, u32);

#[derive(Default)]
pub(crate) struct VectorStore {
    dimensions: usize,
    /// These four are columns of one table with a row for each piece.
    signs: Vec<Signs>,
    values: Vec<i8>,
    conversations: Vec<i64>,
    details: Vec<Details>,
    rows: BTreeMap<PieceId, u32>,
}

struct Details {
    position: i64,
    number: u32,
    range: Range<u32>,
    inverse_length: f32,
}

/// A query's vector in the forms that the loops need.
struct Probe {
    signs: Vec<Signs>,
    /// Marks the larger half of the dimensions. The signs of the rest add more noise than knowledge.
    strong: Vec<Signs>,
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
            self.signs.extend(bits(values.clone().map(|value| value > 0)));
            self.values.extend(values);
            self.conversations.push(key.conversation);
            let (range, inverse_length) = (piece.range.clone(), square.max(1.0).sqrt().recip());
            self.details.push(Details { position: key.position, number, range, inverse_length });
        }
        Ok(())
    }

    pub fn remove(&mut self, key: Key) {
        self.remove_all(pieces_of(key));
    }

    pub fn remove_conversation(&mut self, conversation: i64) {
        self.remove_all(pieces_in(conversation));
    }

    /// The messages in scope that are most like the query, with their similarity, in no order.
    pub fn nearest(&self, query: &QueryVector, scope: &Scope, count: usize) -> Result<Vec<(Key, f32)>> {
        self.check(query.values.len())?;
        if self.details.is_empty() {
            return Ok(Vec::new());
        }
        let measured = MEASURED.max(count.saturating_mul(4)).saturating_add(self.details.len() / ROWS_PER_EXTRA);
        let rows = self.few_rows(scope, 2 * measured.min(self.details.len())).unwrap_or_else(|| {
            let closest = closest_signs(&Probe::new(query), &self.signs, &self.conversations, scope, measured);
            closest.into_iter().map(|ranked| ranked as u32).collect()
        });

        let mut best: HashMap<Key, f32> = HashMap::default();
        best.reserve(rows.len());
        for row in rows {
            let similarity = self.similarity(query, row);
            let best = best.entry(self.piece_id(row as usize).0).or_insert(similarity);
            *best = best.max(similarity);
        }
        let mut best: Vec<_> = best.into_iter().collect();
        if best.len() > count {
            best.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
            best.truncate(count);
        }
        Ok(best)
    }

    /// The similarity and the bytes of the message's best piece.
    pub fn closest_piece(&self, query: &QueryVector, key: Key) -> Option<(f32, Range<usize>)> {
        let measured = self.rows.range(pieces_of(key)).map(|(_, row)| (self.similarity(query, *row), *row));
        let (similarity, row) = measured.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let range = &self.details[row as usize].range;
        Some((similarity, range.start as usize..range.end as usize))
    }

    fn check(&self, given: usize) -> Result<()> {
        let fits = self.details.is_empty() || given == self.dimensions;
        if fits { Ok(()) } else { Err(Error::Dimensions { given, held: self.dimensions }) }
    }

    /// All the rows in scope, if they are quick to list and no more than `most`.
    fn few_rows(&self, scope: &Scope, most: usize) -> Option<Vec<u32>> {
        let pieces = scope.if_narrow(self.details.len())?.flat_map(|id| self.rows.range(pieces_in(id)));
        let rows: Vec<_> = pieces.map(|(_, row)| *row).take(most + 1).collect();
        (rows.len() <= most).then_some(rows)
    }

    fn similarity(&self, query: &QueryVector, row: u32) -> f32 {
        let values = &self.values[row as usize * self.dimensions..][..self.dimensions];
        query.similarity(dot(&query.values, values) * self.details[row as usize].inverse_length)
    }

    fn piece_id(&self, row: usize) -> PieceId {
        let details = &self.details[row];
        (Key { conversation: self.conversations[row], position: details.position }, details.number)
    }

    /// Fills each gap with the last row, so that scans never meet a dead one.
    fn remove_all(&mut self, pieces: RangeInclusive<PieceId>) {
        while let Some((&piece, &row)) = self.rows.range(pieces.clone()).next() {
            let last = self.details.len() - 1;
            self.rows.insert(self.piece_id(last), row);
            self.rows.remove(&piece);
            swap_remove_row(&mut self.signs, self.dimensions.div_ceil(64 * BLOCK), row as usize);
            swap_remove_row(&mut self.values, self.dimensions, row as usize);
            self.conversations.swap_remove(row as usize);
            self.details.swap_remove(row as usize);
        }
    }
}

impl Probe {
    fn new(query: &QueryVector) -> Self {
        let mut sizes: Vec<f32> = query.values.iter().map(|value| value.abs()).collect();
        let median = *sizes.select_nth_unstable_by(query.values.len() / 2, f32::total_cmp).1;
        Self {
            signs: bits(query.values.iter().map(|value| *value > 0.0)),
            strong: bits(query.values.iter().map(|value| value.abs() >= median)),
        }
    }
}

fn pieces_of(key: Key) -> RangeInclusive<PieceId> {
    (key, 0)..=(key, u32::MAX)
}

fn pieces_in(conversation: i64) -> RangeInclusive<PieceId> {
    (Key { conversation, position: i64::MIN }, 0)..=(Key { conversation, position: i64::MAX }, u32::MAX)
}

fn swap_remove_row<T: Copy>(column: &mut Vec<T>, width: usize, row: usize) {
    let last = column.len() - width;
    column.copy_within(last.., row * width);
    column.truncate(last);
}

fn bits(flags: impl ExactSizeIterator<Item = bool>) -> Vec<Signs> {
    let mut blocks = vec![Signs::default(); flags.len().div_ceil(64 * BLOCK)];
    for (at, flag) in flags.enumerate() {
        blocks.as_flattened_mut()[at / 64] |= u64::from(flag) << (at % 64);
    }
    blocks
}

/// Returns the rows in scope whose signs are closest, each in the low half of a number.
#[multiversion(targets("x86_64+popcnt"))]
fn closest_signs(probe: &Probe, signs: &[Signs], conversations: &[i64], scope: &Scope, count: usize) -> Vec<u64> {
    const BATCH: usize = 512;
    let width = probe.signs.len();
    let mut closest = Shortlist::new(count);
    // Measuring a batch before choosing from it keeps the inner loop free of branches.
    for (batch, signs) in signs.chunks(BATCH * width).enumerate() {
        let mut distances = [0; BATCH];
        for (block, (wanted, strong)) in probe.signs.iter().zip(&probe.strong).enumerate() {
            for (distance, signs) in distances.iter_mut().zip(signs.chunks_exact(width)) {
                for ((signs, wanted), strong) in signs[block].iter().zip(wanted).zip(strong) {
                    *distance += ((signs ^ wanted) & strong).count_ones();
                }
            }
        }
        for (row, distance) in (batch * BATCH..conversations.len()).zip(distances) {
            let ranked = u64::from(!distance) << 32 | row as u64;
            if closest.wants(ranked) && scope.contains(conversations[row]) {
                closest.offer(ranked);
            }
        }
    }
    closest.finish()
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
