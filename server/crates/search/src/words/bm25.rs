//! BM25 over tantivy's postings.
//!
//! tantivy's own scorer fixes `k1` and `b` and counts over the whole index. Counting within the scope ranks better (a
//! name is rare in the workspace but common in its conversation), and scores say nothing of what the searcher can't
//! read.

use std::sync::Arc;

use tantivy::DocId;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::TermInfo;

use super::{QueryTerms, Segment, Visible};
use crate::shortlist::Shortlist;
use crate::{Key, Result, Scope};

const K1: f32 = 0.9;
const B: f32 = 0.4;
/// What a word that only starts with the query's last word is worth, against that word itself.
const PREFIX_WEIGHT: f32 = 0.6;
/// How many such words are read in each segment.
const MOST_COMPLETIONS: usize = 1024;

/// One bit for each term that is scored. A longer query keeps its rarest terms.
type TermSet = u32;

/// Every visible message's score for one query.
pub(crate) struct WordScores<'a> {
    segments: Vec<Scored<'a>>,
    clauses: Vec<TermSet>,
    ideal: f32,
    visible_count: f32,
    /// BM25's `k1 (1 - b + b length / average)` for each of tantivy's length classes.
    damping: [f32; 256],
}

struct Scored<'a> {
    segment: &'a Segment,
    visible: Arc<Visible>,
    /// By document. Empty until a term is found.
    tallies: Vec<(f32, TermSet)>,
    touched: Vec<DocId>,
    /// The documents that have the current term, and how often. They wait here until its rarity is known.
    pending: Vec<(DocId, u32)>,
}

pub(crate) struct Found {
    pub score: f32,
    pub matches: bool,
    pub created_at: i64,
}

impl<'a> WordScores<'a> {
    pub fn new(segments: &'a [Segment], scope: &Scope, query: &QueryTerms) -> Result<Self> {
        let segments: Vec<_> = (segments.iter().zip(scope.visible(segments)))
            .filter(|(_, visible)| visible.count > 0)
            .map(|(segment, visible)| Scored { segment, visible, tallies: vec![], touched: vec![], pending: vec![] })
            .collect();
        let visible_count = segments.iter().map(|scored| scored.visible.count).sum::<usize>() as f32;
        let total_length = segments.iter().map(|scored| scored.visible.total_length).sum::<u64>() as f32;
        let average = total_length.max(1.0) / visible_count.max(1.0);
        let length = |class: usize| FieldNormReader::id_to_fieldnorm(class as u8) as f32;
        let damping = std::array::from_fn(|class| K1 * (1.0 - B + B * length(class) / average));
        let mut scores = Self { segments, clauses: Vec::new(), ideal: 0.0, visible_count, damping };
        scores.score(query)?;
        Ok(scores)
    }

    /// About what a message of average length with each of the query's terms would score.
    pub fn ideal(&self) -> f32 {
        self.ideal
    }

    /// The matching messages with the highest scores, the newer of equals, in no order.
    pub fn best(&self, count: usize) -> Vec<(Key, f32)> {
        let mut best = Shortlist::new(count);
        for (number, scored) in self.segments.iter().enumerate() {
            // Newest first, so that a run of equal scores does not displace the list again and again.
            for &doc in scored.touched.iter().rev() {
                let (score, terms) = scored.tallies[doc as usize];
                // Positive floats sort like their bits.
                if best.wants((score.to_bits(), i64::MAX, number, doc)) && self.satisfies(terms) {
                    best.offer((score.to_bits(), scored.segment.created_at(doc), number, doc));
                }
            }
        }
        let best = best.finish().into_iter();
        best.map(|(score, _, number, doc)| (self.segments[number].segment.key(doc), f32::from_bits(score))).collect()
    }

    /// `None` if the message is not in the index, or not in the scope.
    pub fn find(&self, key: Key) -> Option<Found> {
        self.segments.iter().find_map(|scored| {
            let doc = scored.segment.docs_between(key, key).find(|doc| scored.visible.contains(*doc))?;
            let (score, terms) = scored.tallies.get(doc as usize).copied().unwrap_or_default();
            Some(Found { score, matches: self.satisfies(terms), created_at: scored.segment.created_at(doc) })
        })
    }

    fn satisfies(&self, terms: TermSet) -> bool {
        self.clauses.iter().any(|clause| clause & !terms == 0)
    }

    fn score(&mut self, query: &QueryTerms) -> Result<()> {
        let mut lookups = Vec::new();
        for (number, term) in query.terms.iter().enumerate() {
            let entries = self.segments.iter().map(|scored| scored.segment.terms.terms().get(&term.stem));
            let entries: Vec<Option<TermInfo>> = entries.collect::<Result<_, _>>()?;
            let frequency: u32 = entries.iter().flatten().map(|entry| entry.doc_freq).sum();
            let prefix = query.prefix.as_ref().filter(|(term, _)| *term == number).map(|(_, prefix)| prefix);
            if frequency > 0 || prefix.is_some() {
                lookups.push((frequency, number, entries, prefix));
            } else {
                self.ideal += self.rarity(0);
            }
        }
        lookups.sort_by_key(|(frequency, ..)| *frequency);

        let mut bits = vec![None; query.terms.len()];
        for (shift, (_, number, entries, prefix)) in (0..TermSet::BITS).zip(lookups) {
            let bit = 1 << shift;
            bits[number] = Some(bit);
            let mut holders = 0;
            for (scored, entry) in self.segments.iter_mut().zip(&entries) {
                holders += entry.as_ref().map_or(Ok(0), |entry| scored.gather(entry, bit))?;
            }
            let mut weight = self.rarity(holders);
            self.settle(weight);
            if let Some(prefix) = prefix {
                let mut completed = 0;
                for scored in &mut self.segments {
                    completed += scored.gather_completions(prefix, bit)?;
                }
                let completion_weight = PREFIX_WEIGHT * self.rarity(holders + completed);
                self.settle(completion_weight);
                if holders == 0 && completed > 0 {
                    weight = completion_weight;
                }
            }
            self.ideal += weight;
        }
        let as_set = |clause: &Vec<usize>| clause.iter().try_fold(0, |set, term| Some(set | bits[*term]?));
        self.clauses = query.clauses.iter().filter_map(as_set).collect();
        Ok(())
    }

    fn rarity(&self, holders: usize) -> f32 {
        ((self.visible_count - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln_1p()
    }

    fn settle(&mut self, weight: f32) {
        for scored in &mut self.segments {
            for (doc, count) in scored.pending.drain(..) {
                let damping = self.damping[usize::from(scored.segment.lengths.fieldnorm_id(doc))];
                scored.tallies[doc as usize].0 += weight * (K1 + 1.0) * count as f32 / (count as f32 + damping);
            }
        }
    }
}

impl Scored<'_> {
    /// Notes the documents that have this term and don't yet have its bit. Returns how many they are.
    fn gather(&mut self, entry: &TermInfo, bit: TermSet) -> Result<usize> {
        self.tallies.resize(self.segment.size(), (0.0, 0));
        let before = self.pending.len();
        self.segment.postings(entry, &self.visible, |doc, count| {
            let terms = &mut self.tallies[doc as usize].1;
            if *terms == 0 {
                self.touched.push(doc);
            }
            if *terms & bit == 0 {
                *terms |= bit;
                self.pending.push((doc, count));
            }
        })?;
        Ok(self.pending.len() - before)
    }

    fn gather_completions(&mut self, prefix: &str, bit: TermSet) -> Result<usize> {
        let segment = self.segment;
        // No UTF-8 text holds the byte 0xff.
        let end = [prefix.as_bytes(), &[0xff]].concat();
        let mut completions = segment.terms.terms().range().ge(prefix).lt(end).into_stream()?;
        let mut gathered = 0;
        for _ in 0..MOST_COMPLETIONS {
            let Some((_, entry)) = completions.next() else { break };
            gathered += self.gather(entry, bit)?;
        }
        Ok(gathered)
    }
}
