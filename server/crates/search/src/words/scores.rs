//! What each message that passes a search's filter has of the query's words.

use tantivy::DocId;

use super::bm25::{Tallied, Tally, Tallying, TermSet};
use super::docs::Docs;
use super::filter::Narrowing;
use super::traits::Traits;
use super::{QueryTerms, Segment};
use crate::shortlist::Shortlist;
use crate::vectors::Sieve;
use crate::{Key, Mode, Query, Result};

pub(crate) struct WordScores<'a> {
    tallying: Tallying<'a>,
    /// For each segment, if there is a filter.
    allowed: Option<Vec<Docs>>,
    is_only_codes: bool,
}

pub(crate) struct Found {
    /// About 1 for a message of average length with each of the query's words.
    pub word_share: f32,
    /// The same where synonyms count too. Missing if the query has none.
    pub synonym_share: Option<f32>,
    pub matches: bool,
    /// The query has a code that other messages hold.
    pub lacks_code: bool,
    /// The query names someone else.
    pub by_another: bool,
    pub traits: Traits,
    pub created_at: i64,
}

impl<'a> WordScores<'a> {
    pub fn new(segments: &'a [Segment], query: &Query, terms: &QueryTerms) -> Result<Self> {
        let mut tallying = Tallying::new(segments, query.scope);
        if query.mode != Mode::Semantic {
            tallying.add_terms(terms)?;
        }
        if query.mode == Mode::Hybrid && !terms.is_only_codes {
            tallying.add_synonyms(query.synonyms)?;
        }
        let allowed = Narrowing::new(query.filter, terms)?.map(|narrowing| {
            tallying.segments.iter().map(|tallied| narrowing.allowed(tallied.segment, &tallied.visible)).collect()
        });
        Ok(Self { allowed: allowed.transpose()?, tallying, is_only_codes: terms.is_only_codes })
    }

    pub fn is_only_codes(&self) -> bool {
        self.is_only_codes
    }

    pub fn allows_any(&self) -> bool {
        self.segments().any(|(_, allowed)| allowed.iter().next().is_some())
    }

    /// The matching messages with the highest shares, the newer of equals, in no order.
    pub fn best(&self, count: usize) -> Vec<(Key, f32)> {
        let matches = |tally: &Tally| self.satisfies(tally.terms);
        let best = self.highest(count, |tallied| &tallied.with_terms, |tally| tally.by_terms, matches);
        best.map(|(key, score)| (key, score / self.tallying.ideal)).collect()
    }

    pub fn best_by_synonyms(&self, count: usize) -> Vec<(Key, f32)> {
        self.highest(count, |tallied| &tallied.with_synonyms, |tally| tally.by_synonyms, |_| true).collect()
    }

    /// `None` if the message is not in the index, not in the scope, or filtered out.
    pub fn find(&self, key: Key) -> Option<Found> {
        let Tallying { ideal, ideal_by_synonyms, codes, names_an_author, .. } = self.tallying;
        self.segments().find_map(|(Tallied { segment, tallies, .. }, allowed)| {
            let doc = segment.doc(key).filter(|doc| allowed.contains(*doc))?;
            let tally = tallies.get(doc as usize).copied().unwrap_or_default();
            Some(Found {
                word_share: tally.by_terms / ideal.max(f32::MIN_POSITIVE),
                synonym_share: (ideal_by_synonyms > 0.0).then(|| tally.by_synonyms / ideal_by_synonyms),
                matches: self.satisfies(tally.terms),
                lacks_code: codes != 0 && tally.terms & codes == 0,
                by_another: names_an_author && !tally.author_is_named,
                traits: segment.traits(doc),
                created_at: segment.created_at(doc),
            })
        })
    }

    /// The filter, for search by meaning. It lists whichever are fewer: the messages that pass or those that don't.
    pub fn sieve(&self) -> Sieve {
        let Some(allowed) = &self.allowed else { return Sieve::All };
        let visible: u64 = self.tallying.segments.iter().map(|tallied| tallied.visible.count).sum();
        let few_pass = 2 * allowed.iter().map(Docs::len).sum::<usize>() as u64 <= visible;
        let listed = self.segments().flat_map(|(tallied, allowed)| {
            let docs = tallied.visible.docs.iter().filter(move |doc| allowed.contains(*doc) == few_pass);
            docs.map(|doc| tallied.segment.key(doc))
        });
        if few_pass { Sieve::Only(listed.collect()) } else { Sieve::Except(listed.collect()) }
    }

    /// The messages that are worded as corrections.
    pub fn corrections(&self) -> Vec<Key> {
        let worded = self.segments().flat_map(|(Tallied { segment, .. }, allowed)| {
            allowed.iter().filter(|doc| segment.traits(*doc).corrects()).map(|doc| segment.key(doc))
        });
        worded.collect()
    }

    fn segments(&self) -> impl Iterator<Item = (&Tallied<'a>, &Docs)> {
        self.tallying.segments.iter().enumerate().map(|(number, tallied)| {
            (tallied, self.allowed.as_ref().map_or(&tallied.visible.docs, |allowed| &allowed[number]))
        })
    }

    fn highest(
        &self,
        count: usize,
        docs: for<'t> fn(&'t Tallied) -> &'t [DocId],
        score: impl Fn(&Tally) -> f32,
        is_wanted: impl Fn(&Tally) -> bool,
    ) -> impl Iterator<Item = (Key, f32)> {
        let mut best = Shortlist::new(count);
        for (number, (tallied, allowed)) in self.segments().enumerate() {
            // Newest first, so that a run of equal scores does not displace the list again and again.
            for &doc in docs(tallied).iter().rev() {
                let tally = &tallied.tallies[doc as usize];
                // Positive floats sort like their bits.
                let bits = score(tally).to_bits();
                if best.wants((bits, i64::MAX, number, doc)) && allowed.contains(doc) && is_wanted(tally) {
                    best.offer((bits, tallied.segment.created_at(doc), number, doc));
                }
            }
        }
        let key = |number: usize, doc| self.tallying.segments[number].segment.key(doc);
        best.finish().into_iter().map(move |(score, _, number, doc)| (key(number, doc), f32::from_bits(score)))
    }

    fn satisfies(&self, terms: TermSet) -> bool {
        self.tallying.clauses.iter().any(|clause| clause & !terms == 0)
    }
}
