//! Blends the scores by words and by meaning into one order.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

use crate::vectors::{QueryVector, VectorStore};
use crate::words::{QueryTerms, Segment, WordScores};
use crate::{Hit, Key, Mode, Query, Result};

/// How many messages each side puts forward, at least.
const DEPTH: usize = 100;
/// Each side's scores are divided by its best, but by no less than these, so that the best of a bad lot stays low.
/// For words it is a share of what a message with all the query's words would score.
const GOOD_WORD_SHARE: f32 = 0.6;
const GOOD_SIMILARITY: f32 = 0.7;
/// Below this, meaning alone makes no hit.
const RELATED_SIMILARITY: f32 = 0.25;
/// The same for a query that is a code or a slip of the hand: to a model, those resemble any short message.
const RELATED_TO_OPAQUE: f32 = 0.55;
/// A message closes this much of the gap to a better neighbour: an answer often shares no word with its question.
const NEIGHBOUR_PULL: f32 = 0.5;
/// The most that age takes off a score. Half of it is lost after `HALF_AGE_MS`.
const AGE_PENALTY: f32 = 0.01;
const HALF_AGE_MS: f32 = 30.0 * 86_400_000.0;

struct Candidate {
    hit: Hit,
    created_at: i64,
}

struct Judge<'a> {
    words: &'a WordScores<'a>,
    /// What each side's scores are divided by. `None` for a side that takes no part.
    word_scale: Option<f32>,
    meaning: Option<(&'a QueryVector, f32)>,
    vectors: &'a VectorStore,
}

pub(crate) fn rank(query: &Query, segments: &[Segment], vectors: &RwLock<VectorStore>) -> Result<Vec<Hit>> {
    if query.text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let depth = query.limit.saturating_mul(2).max(DEPTH);
    let vector = query.vector.filter(|_| query.mode != Mode::Keyword);
    let by_words = vector.is_none() || query.mode != Mode::Semantic;

    let terms = if by_words { QueryTerms::new(query.text) } else { QueryTerms::default() };
    let words = WordScores::new(segments, query.scope, &terms)?;
    let best_by_words = words.best(depth);
    let vectors = vectors.read().unwrap_or_else(PoisonError::into_inner);
    let nearest = vector.map(|vector| vectors.nearest(vector, query.scope, depth)).transpose()?.unwrap_or_default();

    let top = |scored: &[(Key, f32)], least: f32| scored.iter().map(|(_, score)| *score).fold(least, f32::max);
    let judge = Judge {
        words: &words,
        word_scale: by_words.then(|| top(&best_by_words, (GOOD_WORD_SHARE * words.ideal()).max(f32::MIN_POSITIVE))),
        meaning: vector.map(|vector| (vector, top(&nearest, GOOD_SIMILARITY))),
        vectors: &vectors,
    };
    let mut keys: Vec<Key> = best_by_words.iter().chain(&nearest).map(|(key, _)| *key).collect();
    keys.sort_unstable();
    keys.dedup();
    let mut matches: Vec<_> = keys.into_iter().filter_map(|key| judge.judge(key)).collect();
    matches.retain(|candidate| !candidate.hit.via_neighbour);

    // A neighbour stays below the match that lifts it, so only the leading matches can bring one onto the page.
    let newest = matches.iter().map(|candidate| candidate.created_at).max().unwrap_or_default();
    keep_best(&mut matches, query.limit, newest);
    let mut candidates = with_neighbours(matches, &judge);
    candidates.retain(|candidate| query.mode != Mode::Keyword || !candidate.hit.via_neighbour);
    keep_best(&mut candidates, query.limit, newest);
    Ok(candidates.into_iter().map(|candidate| Hit { score: candidate.aged_score(newest), ..candidate.hit }).collect())
}

impl Judge<'_> {
    /// Scores a message on its own. `None` if it is not in the index.
    fn judge(&self, key: Key) -> Option<Candidate> {
        let found = self.words.find(key)?;
        let closest = self.meaning.and_then(|(vector, _)| self.vectors.closest_piece(vector, key));
        let by_words = self.word_scale.map(|scale| (found.score / scale).min(1.0));
        let by_meaning = self.meaning.zip(closest.as_ref()).map(|((_, scale), (similarity, _))| similarity / scale);
        let score = match (by_words, by_meaning.map(|score| score.clamp(0.0, 1.0))) {
            (Some(words), Some(meaning)) => (words + meaning) / 2.0,
            // Not embedded yet: assume a middling likeness, so that a new message is not buried.
            (Some(words), None) if self.meaning.is_some() => 0.75 * words,
            (words, meaning) => words.or(meaning).unwrap_or_default(),
        };
        let is_opaque = self.meaning.is_some_and(|(vector, _)| vector.is_opaque);
        let least = if is_opaque { RELATED_TO_OPAQUE } else { RELATED_SIMILARITY };
        let related = closest.as_ref().is_some_and(|(similarity, _)| *similarity >= least);
        let hit = Hit { key, score, piece: closest.map(|(_, piece)| piece), via_neighbour: !found.matches && !related };
        Some(Candidate { hit, created_at: found.created_at })
    }
}

impl Candidate {
    fn aged_score(&self, newest: i64) -> f32 {
        let age = newest.saturating_sub(self.created_at).max(0) as f32;
        self.hit.score * (1.0 - AGE_PENALTY * age / (age + HALF_AGE_MS))
    }
}

fn keep_best(candidates: &mut Vec<Candidate>, limit: usize, newest: i64) {
    candidates.sort_unstable_by(|a, b| {
        let by_score = b.aged_score(newest).total_cmp(&a.aged_score(newest));
        by_score.then((b.created_at, b.hit.key).cmp(&(a.created_at, a.hit.key)))
    });
    candidates.truncate(limit);
}

fn with_neighbours(matches: Vec<Candidate>, judge: &Judge) -> Vec<Candidate> {
    let mut best_beside: HashMap<Key, f32> = HashMap::default();
    for Candidate { hit, .. } in &matches {
        for position in [-1, 1].into_iter().filter_map(|step| hit.key.position.checked_add(step)) {
            let best = best_beside.entry(Key { position, ..hit.key }).or_default();
            *best = best.max(hit.score);
        }
    }
    let mut candidates: HashMap<Key, Candidate> = matches.into_iter().map(|found| (found.hit.key, found)).collect();
    for (key, beside) in best_beside {
        let Some(mut candidate) = candidates.remove(&key).or_else(|| judge.judge(key)) else { continue };
        let hit = &mut candidate.hit;
        hit.score += NEIGHBOUR_PULL * (beside - hit.score).max(0.0);
        if hit.via_neighbour {
            hit.score = hit.score.min(beside * (1.0 - 2.0 * AGE_PENALTY));
        }
        candidates.insert(key, candidate);
    }
    candidates.into_values().collect()
}
