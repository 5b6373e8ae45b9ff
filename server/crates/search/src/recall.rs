//! Picks the earlier messages that a model should be reminded of for a question.

use std::cmp::Reverse;
use std::sync::{PoisonError, RwLock};

use crate::cues::{self, Needs};
use crate::ranking::{self, Ranked};
use crate::vectors::VectorStore;
use crate::words::{QueryTerms, Segment, WordScores};
use crate::{Embedder, Filter, Key, Kind, Mode, Query, Result, Scope};

/// Nothing is recalled unless some message's evidence reaches this. Lower finds more distant paraphrases, and answers
/// more unrelated questions with noise.
const RELEVANT: f32 = 0.42;
/// What each text from another conversation needs. There are many more of those to resemble a question by chance.
const RELEVANT_FROM_AFAR: f32 = 0.85;
/// Nor is a message that scores less than this share of the best.
const WORTH_ADDING: f32 = 0.4;
/// What is left of the score of a message that asks, since it is the answer that the model needs.
const ONLY_ASKS: f32 = 0.85;
/// How many bytes of the earlier exchange stand in for a follow-up's subject. Embedding takes time for each.
const EARLIER_WORDS: usize = 600;
const EARLIER_MEANING: usize = 200;

/// Corrections are looked for for this many hits, and each gets at most this many.
const CHECKED_HITS: usize = 5;
const MOST_CORRECTIONS: usize = 2;
/// A message worded as a correction belongs to a hit if it follows within so many places, or is so like it, or
/// scores this share of the hit's score and is not unlike it.
const JUST_AFTER: i64 = 2;
const SAME_SUBJECT: f32 = 0.55;
const ALSO_MATCHES: f32 = 0.6;
const NOT_UNLIKE: f32 = 0.3;
/// A match that is this like a hit says the same again, perhaps with another figure, however it is worded.
const RESTATES: f32 = 0.85;

pub struct Question<'a> {
    pub text: &'a str,
    /// The exchange before it.
    pub earlier: &'a str,
    /// For messages, one conversation.
    pub scope: &'a Scope,
    /// Only positions below this are recalled.
    pub before: i64,
    pub limit: usize,
}

pub(crate) struct Recall<'a> {
    pub question: &'a Question<'a>,
    pub segments: &'a [Segment],
    pub vectors: &'a RwLock<VectorStore>,
    pub embedder: Option<&'a Embedder>,
}

impl Recall<'_> {
    pub fn positions(&self) -> Result<Vec<i64>> {
        let Question { text, earlier, limit, .. } = *self.question;
        let needs = Needs::of(text);
        let own = if needs.itself { self.search(text, text)? } else { Vec::new() };
        let start = |bytes| format!("{text} {}", &earlier[..earlier.floor_char_boundary(bytes)]);
        let in_context = match needs.earlier && !earlier.trim().is_empty() {
            true => self.search(&start(EARLIER_WORDS), &start(EARLIER_MEANING))?,
            false => Vec::new(),
        };
        let mut positions = Vec::new();
        for rank in 0..own.len().max(in_context.len()) {
            for group in [in_context.get(rank), own.get(rank)].into_iter().flatten() {
                for position in group {
                    if !positions.contains(position) {
                        positions.push(*position);
                    }
                }
            }
        }
        positions.truncate(limit);
        Ok(positions)
    }

    /// The entries of one kind that bear on the question itself, best first.
    pub fn entries(&self, kind: Kind) -> Result<Vec<Key>> {
        let Question { text, limit, .. } = *self.question;
        if !Needs::of(text).itself {
            return Ok(Vec::new());
        }
        let sure = |hits: Vec<Ranked>, _: &WordScores| {
            hits.iter().filter(|hit| evidence(hit) >= RELEVANT_FROM_AFAR).take(limit).map(|it| it.hit.key).collect()
        };
        self.ranked(text, text, vec![kind], sure)
    }

    /// Gives `choose` the matches, best first.
    fn ranked<T>(
        &self,
        words: &str,
        meaning: &str,
        kinds: Vec<Kind>,
        choose: impl FnOnce(Vec<Ranked>, &WordScores) -> T,
    ) -> Result<T> {
        let Question { scope, before, limit, .. } = *self.question;
        let text = &cues::subject_of(words);
        let filter = &Filter { kinds, before: Some(before), ..Filter::default() };
        let synonyms = &self.embedder.map(|embedder| embedder.synonyms(text)).unwrap_or_default();
        let query = Query { text, synonyms, scope, filter, mode: Mode::Hybrid, limit: limit.saturating_mul(2) };
        let words = WordScores::new(self.segments, &query, &QueryTerms::of_prose(text))?;
        let vector = || {
            let vector = self.embedder.filter(|_| words.allows_any())?.query(meaning);
            vector.inspect_err(|error| tracing::warn!("recall went by word alone. {error}")).ok()
        };
        Ok(choose(ranking::rank(&query, &words, self.vectors, vector)?, &words))
    }

    fn search(&self, words: &str, meaning: &str) -> Result<Vec<Vec<i64>>> {
        self.ranked(words, meaning, vec![Kind::Human, Kind::Agent], |hits, words| self.with_corrections(hits, words))
    }

    /// The hits, best first, each after its corrections.
    fn with_corrections(&self, mut hits: Vec<Ranked>, words: &WordScores) -> Vec<Vec<i64>> {
        if !hits.iter().any(|hit| evidence(hit) >= RELEVANT) {
            return Vec::new();
        }
        let least = WORTH_ADDING * hits[0].hit.score;
        hits.retain(|ranked| ranked.hit.score >= least);
        hits.iter_mut().filter(|ranked| ranked.found.traits.asks()).for_each(|ranked| ranked.hit.score *= ONLY_ASKS);
        hits.sort_by(|a, b| b.hit.score.total_cmp(&a.hit.score));

        let worded = words.corrections();
        let vectors = self.vectors.read().unwrap_or_else(PoisonError::into_inner);
        let group = |(rank, ranked): (usize, &Ranked)| {
            let mut group =
                if rank < CHECKED_HITS { corrections(ranked, &hits, &worded, &vectors) } else { Vec::new() };
            group.push(ranked.hit.key.position);
            group
        };
        hits.iter().enumerate().map(group).collect()
    }
}

/// Unlike a score, it does not depend on how good the other messages are.
fn evidence(Ranked { found, similarity, .. }: &Ranked) -> f32 {
    similarity.unwrap_or(found.word_share) + found.word_share / 2.0 + found.synonym_share.unwrap_or_default() / 4.0
}

/// The later messages that overrule `original`, the latest first.
fn corrections(original: &Ranked, hits: &[Ranked], worded: &[Key], vectors: &VectorStore) -> Vec<i64> {
    let key = original.hit.key;
    let vector = vectors.centre(key..=key);
    let likeness = |later: Key| Some(vectors.closest_piece(vector.as_ref()?, later)?.0);
    let also_matches = |later: Key| {
        let good = |hit: &Ranked| !hit.hit.via_neighbour && hit.hit.score >= ALSO_MATCHES * original.hit.score;
        hits.iter().any(|hit| hit.hit.key == later && good(hit))
    };
    let announced = worded.iter().filter(|later| **later > key).filter_map(|&later| match likeness(later) {
        Some(likeness) if likeness >= SAME_SUBJECT => Some((likeness, later)),
        _ if later.position - key.position <= JUST_AFTER => Some((SAME_SUBJECT, later)),
        likeness if likeness.is_none_or(|likeness| likeness >= NOT_UNLIKE) && also_matches(later) => {
            Some((likeness.unwrap_or(NOT_UNLIKE), later))
        }
        _ => None,
    });
    let silent =
        hits.iter().filter(|hit| hit.hit.key > key && !hit.found.traits.asks() && !hit.found.traits.corrects());
    let silent = silent.filter_map(|hit| Some((likeness(hit.hit.key).filter(|it| *it >= RESTATES)?, hit.hit.key)));

    let mut found: Vec<(f32, Key)> = announced.collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
    found.extend(silent.max_by_key(|(_, later)| *later));
    let mut positions: Vec<_> = found.into_iter().take(MOST_CORRECTIONS).map(|(_, later)| later.position).collect();
    positions.sort_by_key(|position| Reverse(*position));
    positions
}
