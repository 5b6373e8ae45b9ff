//! Finds where a new topic starts: where what follows has little in common with what came just before.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::context::lines::Line;

/// How many positions on either side of a message are enough to judge it.
pub const REACH: i64 = 12;
const BEFORE: usize = 4;
const AFTER: usize = 2;
/// The cosines below which a topic is new.
const UNLIKE_IN_MEANING: f32 = 0.42;
const UNLIKE_IN_WORDS: f32 = 0.08;
const WORD_BUCKETS: usize = 1024;
const TOPICS_PER_STAGE: usize = 6;

/// Whether a person wrote more than "thanks" or "go on".
pub fn says_something(line: &Line) -> bool {
    !line.is_reply() && line.content.len() >= 18
}

/// For each line: above 0 if it opens a topic, and up to 1 the more surely. Words stand in for missing vectors.
pub fn novelty(lines: &[Line], vectors: &[Option<Vec<f32>>]) -> Vec<f32> {
    let judge = |(index, line): (usize, &Line)| {
        if !says_something(line) || line.reply_to.is_some() {
            return 0.0;
        }
        let start = index.saturating_sub(BEFORE);
        if !lines[start..index].iter().any(|before| before.content.len() >= 18) {
            return f32::from(u8::from(line.position <= REACH));
        }
        let sides = [start..index, index..(index + AFTER).min(lines.len())];
        let (sums, unlike) = match vectors[start..sides[1].end].iter().all(Option::is_some) {
            true => (sides.map(|side| sum(vectors[side].iter().flatten())), UNLIKE_IN_MEANING),
            false => (sides.map(|side| words(&lines[side])), UNLIKE_IN_WORDS),
        };
        1.0 - cosine(&sums[0], &sums[1]).max(0.0) / unlike
    };
    lines.iter().enumerate().map(judge).collect()
}

/// Of a stage's positions and their novelty, the topics to list. Of two that are neighbours, the surer stands.
pub fn strongest(stage: impl Iterator<Item = (i64, f32)>) -> Vec<i64> {
    let mut new: Vec<(i64, f32)> = stage.filter(|(_, novelty)| *novelty > 0.0).collect();
    new.sort_by(|one, other| other.1.total_cmp(&one.1));
    let mut chosen: Vec<i64> = Vec::new();
    for (position, _) in new {
        if chosen.len() < TOPICS_PER_STAGE && chosen.iter().all(|other| other.abs_diff(position) > 1) {
            chosen.push(position);
        }
    }
    chosen
}

fn sum<'a>(vectors: impl Iterator<Item = &'a Vec<f32>>) -> Vec<f32> {
    let add = |mut total: Vec<f32>, vector: &Vec<f32>| {
        total.resize(vector.len(), 0.0);
        total.iter_mut().zip(vector).for_each(|(total, part)| *total += part);
        total
    };
    vectors.fold(Vec::new(), add)
}

/// Which longer words, by their first letters, and which pairs of Chinese characters occur.
fn words(lines: &[Line]) -> Vec<f32> {
    let (mut present, hasher) = (vec![0.0; WORD_BUCKETS], BuildHasherDefault::<DefaultHasher>::default());
    for line in lines {
        let letters: Vec<char> = line.content.chars().map(|letter| letter.to_ascii_lowercase()).collect();
        let is_wide = |letter: &char| letter.len_utf8() > 2;
        let runs = letters
            .split(|letter| !letter.is_alphanumeric())
            .flat_map(|run| run.chunk_by(|one, next| is_wide(one) == is_wide(next)));
        for term in
            runs.flat_map(|run| if is_wide(&run[0]) { run.windows(2) } else { run[..run.len().min(5)].windows(5) })
        {
            // The sign makes collisions cancel out.
            let hash = hasher.hash_one(term);
            present[hash as usize % WORD_BUCKETS] = if hash >> 63 == 0 { 1.0 } else { -1.0 };
        }
    }
    present
}

fn cosine(one: &[f32], other: &[f32]) -> f32 {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f32>();
    dot(one, other) / (dot(one, one) * dot(other, other)).sqrt().max(f32::EPSILON)
}
