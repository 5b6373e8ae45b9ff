//! The signs of many vectors, and the rows whose signs are closest to a query's.

use multiversion::multiversion;

use crate::shortlist::Shortlist;

/// Rows are interleaved in groups of this many, so that one instruction counts the bits of a whole group.
const LANES: usize = 8;

#[derive(Default)]
pub(crate) struct Signs {
    /// For each group of rows, each of a row's words.
    lanes: Vec<[u64; LANES]>,
    words: usize,
    rows: usize,
}

/// A bit for each flag.
pub(crate) fn bits(flags: impl ExactSizeIterator<Item = bool>) -> Vec<u64> {
    let mut words = vec![0; flags.len().div_ceil(64)];
    for (at, flag) in flags.enumerate() {
        words[at / 64] |= u64::from(flag) << (at % 64);
    }
    words
}

impl Signs {
    /// All rows must be of one length.
    pub fn push(&mut self, signs: &[u64]) {
        self.words = signs.len();
        self.lanes.resize((self.rows / LANES + 1) * self.words, [0; LANES]);
        for (lanes, word) in self.lanes[self.rows / LANES * self.words..].iter_mut().zip(signs) {
            lanes[self.rows % LANES] = *word;
        }
        self.rows += 1;
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = u64> {
        self.lanes[row / LANES * self.words..][..self.words].iter().map(move |lanes| lanes[row % LANES])
    }

    /// Moves the last row into this one's place.
    pub fn swap_remove(&mut self, row: usize) {
        self.rows -= 1;
        for word in 0..self.words {
            let last = self.lanes[self.rows / LANES * self.words + word][self.rows % LANES];
            self.lanes[row / LANES * self.words + word][row % LANES] = last;
        }
        self.lanes.truncate(self.rows.div_ceil(LANES) * self.words);
    }

    /// The closest rows that `admits` lets through, in no order.
    pub fn closest(&self, query: &[f32], count: usize, admits: &dyn Fn(usize) -> bool) -> Vec<u32> {
        if self.rows == 0 {
            return Vec::new();
        }
        // Only the larger half of the dimensions count. The signs of the rest add more noise than knowledge.
        let mut sizes: Vec<f32> = query.iter().map(|value| value.abs()).collect();
        let median = *sizes.select_nth_unstable_by(query.len() / 2, f32::total_cmp).1;
        let (wanted, strong) =
            (bits(query.iter().map(|it| *it > 0.0)), bits(query.iter().map(|it| it.abs() >= median)));
        let probe: Vec<_> = wanted.into_iter().zip(strong).collect();

        const BATCH: usize = 64;
        let mut closest = Shortlist::new(count);
        // Measuring a batch before choosing from it keeps the inner loop free of branches.
        for (batch, lanes) in self.lanes.chunks(BATCH * self.words).enumerate() {
            let mut distances = [[0; LANES]; BATCH];
            measure(&probe, lanes, &mut distances);
            let farthest = closest.bar().map_or(u64::MAX, |bar: u64| u64::from(!(bar >> 32) as u32));
            for (row, distance) in (batch * BATCH * LANES..self.rows).zip(distances.as_flattened()) {
                if *distance <= farthest && admits(row) {
                    closest.offer(!*distance << 32 | row as u64);
                }
            }
        }
        closest.finish().into_iter().map(|ranked| ranked as u32).collect()
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
fn measure(probe: &[(u64, u64)], lanes: &[[u64; LANES]], distances: &mut [[u64; LANES]]) {
    for (group, distances) in lanes.chunks_exact(probe.len()).zip(distances) {
        for (lanes, (wanted, strong)) in group.iter().zip(probe) {
            // Hides this loop's stride from the optimiser, which would otherwise gather across words.
            let lanes = std::hint::black_box(lanes);
            for (distance, signs) in distances.iter_mut().zip(lanes) {
                *distance = distance.wrapping_add(u64::from(((signs ^ wanted) & strong).count_ones()));
            }
        }
    }
}
