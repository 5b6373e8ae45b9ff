//! Blends the scores by words and by meaning into one order.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

use crate::period::Period;
use crate::vectors::{QueryVector, VectorStore};
use crate::words::{Found, WordScores};
use crate::{Hit, Key, Kind, Mode, Query, Result};

/// How many messages each side puts forward, at least.
const DEPTH: usize = 100;
/// Each side's scores are divided by its best, but by no less than these, so that the best of a bad lot stays low.
/// For words it is a share of what a message with all the query's words would score.
const GOOD_WORD_SHARE: f32 = 0.6;
const GOOD_SIMILARITY: f32 = 0.7;
/// What synonyms weigh, where words and meaning weigh 1 together.
const SYNONYM_WEIGHT: f32 = 0.3;
/// Below this, meaning alone makes no hit.
const RELATED_SIMILARITY: f32 = 0.25;
/// The same for a query that is a code or a slip of the hand: to a model, those resemble any short message.
const RELATED_TO_OPAQUE: f32 = 0.55;
/// A message closes this much of the gap to a better one, by how many places it comes after it. An answer often
/// shares no word with its question.
const PULLS: [(i64, f32); 4] = [(-2, 0.3), (-1, 0.45), (1, 0.45), (2, 0.4)];
const PULL_OF_A_QUESTION: f32 = 0.75;
/// What is left of a score when the query names a person, a time or a code, and the message is another's, is from
/// another time, or lacks the code.
const OTHER_AUTHOR: f32 = 0.9;
const OTHER_TIME: f32 = 0.7;
const OTHER_CODE: f32 = 0.6;
/// The most that age takes off a score. Half of it is lost after `HALF_AGE_MS`.
const AGE_PENALTY: f32 = 0.01;
const HALF_AGE_MS: f32 = 30.0 * 86_400_000.0;

pub(crate) struct Ranked {
    pub hit: Hit,
    pub found: Found,
    /// Missing unless both the query and the message have a vector.
    pub similarity: Option<f32>,
}

struct Judge<'a> {
    words: &'a WordScores<'a>,
    /// What each side's scores are divided by. `None` for a side that takes no part.
    word_scale: Option<f32>,
    meaning: Option<(&'a QueryVector, f32)>,
    vectors: &'a VectorStore,
    period: Option<Period>,
}

/// `vector` is called once the work on words is done, so that the two can go on side by side.
pub(crate) fn rank(
    query: &Query,
    words: &WordScores,
    vectors: &RwLock<VectorStore>,
    vector: impl FnOnce() -> Option<QueryVector>,
) -> Result<Vec<Ranked>> {
    let depth = query.limit.saturating_mul(2).max(DEPTH);
    let by_words = query.mode != Mode::Semantic;
    let best_by_words = if by_words { words.best(depth) } else { Vec::new() };
    let (sieve, period) = (words.sieve(), by_words.then(|| Period::named_in(query.text)).flatten());
    // One code means as much to a model as the next.
    let exact = query.mode == Mode::Keyword || by_words && words.is_only_codes();
    let best_by_synonyms = if exact { Vec::new() } else { words.best_by_synonyms(depth / 2) };
    let vector = if exact { None } else { vector() };

    let vectors = vectors.read().unwrap_or_else(PoisonError::into_inner);
    let nearest = vector.as_ref().map(|vector| vectors.nearest(vector, query.scope, &sieve, depth));
    let nearest = nearest.transpose()?.unwrap_or_default();
    let top = |scored: &[(Key, f32)], least: f32| scored.iter().map(|(_, score)| *score).fold(least, f32::max);
    let judge = Judge {
        words,
        word_scale: by_words.then(|| top(&best_by_words, GOOD_WORD_SHARE)),
        meaning: vector.as_ref().map(|vector| (vector, top(&nearest, GOOD_SIMILARITY))),
        vectors: &vectors,
        period,
    };
    let mut keys: Vec<Key> =
        best_by_words.iter().chain(&best_by_synonyms).chain(&nearest).map(|(key, _)| *key).collect();
    keys.sort_unstable();
    keys.dedup();
    let mut matches: Vec<_> = keys.into_iter().filter_map(|key| judge.judge(key)).collect();
    matches.retain(|ranked| !ranked.hit.via_neighbour);

    // A neighbour stays below the match that lifts it, so only the leading matches can bring one onto the page.
    let newest = matches.iter().map(|ranked| ranked.found.created_at).max().unwrap_or_default();
    let final_score = |ranked: &Ranked| ranked.hit.score * judge.fit(&ranked.found) * freshness(&ranked.found, newest);
    let mut all = with_neighbours(best(matches, query.limit.saturating_mul(2), final_score), &judge);
    all.retain(|ranked| !(exact && ranked.hit.via_neighbour));
    let mut all = best(all, query.limit, final_score);
    all.iter_mut().for_each(|ranked| ranked.hit.score = final_score(ranked));
    Ok(all)
}

impl Judge<'_> {
    /// Scores a message on its own. `None` if it is not in the index, or is filtered out.
    fn judge(&self, key: Key) -> Option<Ranked> {
        let found = self.words.find(key)?;
        let (similarity, piece) = self.meaning.and_then(|(vector, _)| self.vectors.closest_piece(vector, key)).unzip();
        let by_words = self.word_scale.map(|scale| (found.word_share / scale).min(1.0));
        let score = match (by_words, self.meaning) {
            (by_words, None) => by_words.unwrap_or_default(),
            (None, Some((_, scale))) => (similarity.unwrap_or_default() / scale).clamp(0.0, 1.0),
            (Some(words), Some((_, scale))) => {
                // Not embedded: assume a middling likeness, so that a new message is not buried.
                let meaning = similarity.map_or(words / 2.0, |similarity| (similarity / scale).clamp(0.0, 1.0));
                let both = (words + meaning) / 2.0;
                found.synonym_share.map_or(both, |share| (both + SYNONYM_WEIGHT * share) / (1.0 + SYNONYM_WEIGHT))
            }
        };
        let is_opaque = self.meaning.is_some_and(|(vector, _)| vector.is_opaque);
        let least = if is_opaque { RELATED_TO_OPAQUE } else { RELATED_SIMILARITY };
        let matches = found.matches || similarity.is_some_and(|similarity| similarity >= least);
        Some(Ranked { hit: Hit { key, score, piece, via_neighbour: !matches }, found, similarity })
    }

    /// How well a message fits the person, the time and the code that the query names.
    fn fit(&self, found: &Found) -> f32 {
        let other_time = self.period.is_some_and(|period| !period.covers(found.created_at));
        let misses = [(found.by_another, OTHER_AUTHOR), (other_time, OTHER_TIME), (found.lacks_code, OTHER_CODE)];
        misses.into_iter().filter_map(|(misses, left)| misses.then_some(left)).product()
    }
}

fn freshness(found: &Found, newest: i64) -> f32 {
    let age = newest.saturating_sub(found.created_at).max(0) as f32;
    1.0 - AGE_PENALTY * age / (age + HALF_AGE_MS)
}

fn best(all: Vec<Ranked>, limit: usize, score: impl Fn(&Ranked) -> f32) -> Vec<Ranked> {
    let mut scored: Vec<_> = all.into_iter().map(|ranked| (score(&ranked), ranked)).collect();
    let recency = |ranked: &Ranked| (ranked.found.created_at, ranked.hit.key);
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| recency(&b.1).cmp(&recency(&a.1))));
    scored.into_iter().take(limit).map(|(_, ranked)| ranked).collect()
}

fn with_neighbours(matches: Vec<Ranked>, judge: &Judge) -> Vec<Ranked> {
    let is_said = |ranked: &Ranked| ranked.found.traits.is(Kind::Human) || ranked.found.traits.is(Kind::Agent);
    // For each neighbour: the score that pulls it, how hard, and whether from next door.
    let mut pulls: HashMap<Key, Vec<(f32, f32, bool)>> = HashMap::default();
    for Ranked { hit, found, .. } in matches.iter().filter(|ranked| is_said(ranked)) {
        for (step, pull) in PULLS {
            let pull = if step == 1 && found.traits.asks() { PULL_OF_A_QUESTION } else { pull };
            let key = Key { position: hit.key.position.saturating_add(step), ..hit.key };
            pulls.entry(key).or_default().push((hit.score, pull, step.abs() == 1));
        }
    }
    let mut all: HashMap<Key, Ranked> = matches.into_iter().map(|ranked| (ranked.hit.key, ranked)).collect();
    for (key, mut pulls) in pulls {
        let Some(mut ranked) = all.remove(&key).or_else(|| judge.judge(key)) else { continue };
        // Two places is too far for a message that has nothing to do with the query.
        pulls.retain(|(.., next_door)| is_said(&ranked) && (*next_door || !ranked.hit.via_neighbour));
        let hit = &mut ranked.hit;
        hit.score += pulls.iter().map(|(beside, pull, _)| pull * (beside - hit.score)).fold(0.0, f32::max);
        if hit.via_neighbour {
            let Some(beside) = pulls.iter().map(|(beside, ..)| *beside).reduce(f32::max) else { continue };
            hit.score = hit.score.min(beside * (1.0 - 2.0 * AGE_PENALTY));
        }
        all.insert(key, ranked);
    }
    all.into_values().collect()
}
