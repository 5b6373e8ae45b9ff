//! BM25 over tantivy's postings.
//!
//! tantivy's own scorer fixes `k1` and `b` and counts over the whole index. Counting within the scope ranks better (a
//! name is rare in the workspace but common in its conversation), and scores say nothing of what the searcher can't
//! read.

use std::sync::Arc;

use tantivy::DocId;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::TermInfo;

use super::{QueryTerms, Role, Segment, Synonyms, Visible};
use crate::{Result, Scope};

const K1: f32 = 0.9;
const B: f32 = 0.4;
/// No message counts as longer than so many average ones, or a detail in a long answer would count for nothing.
const LONGEST: f32 = 4.0;
/// What a word that only starts with the query's last word is worth, against that word itself.
const PREFIX_WEIGHT: f32 = 0.6;
/// How many such words are read in each segment.
const MOST_COMPLETIONS: usize = 1024;
/// A word that is in this share of the messages, and in at least this many, tells too little to pay for its synonyms.
const COMMON_SHARE: f32 = 0.15;
const COMMON_AT_LEAST: usize = 2000;

/// One bit for each term that is scored. A longer query keeps its rarest terms.
pub(super) type TermSet = u32;

/// Adds up what each visible document has of a query.
pub(super) struct Tallying<'a> {
    pub segments: Vec<Tallied<'a>>,
    /// A document matches if it has all the terms of any clause.
    pub clauses: Vec<TermSet>,
    /// The codes that some document has.
    pub codes: TermSet,
    /// About what a message of average length with each of the query's words would score.
    pub ideal: f32,
    pub ideal_by_synonyms: f32,
    /// Whether one of the query's words is in some author's name.
    pub names_an_author: bool,
    common_terms: Vec<String>,
    visible_count: f32,
    /// BM25's `k1 (1 - b + b length / average)` for each of tantivy's length classes.
    damping: [f32; 256],
}

pub(super) struct Tallied<'a> {
    pub segment: &'a Segment,
    pub visible: Arc<Visible>,
    /// By document. Empty until a term is found.
    pub tallies: Vec<Tally>,
    pub with_terms: Vec<DocId>,
    pub with_synonyms: Vec<DocId>,
    /// The documents that have the current term, and how much of it. They wait here until its rarity is known.
    pending: Vec<(DocId, f32)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub by_terms: f32,
    pub by_synonyms: f32,
    pub terms: TermSet,
    pub author_is_named: bool,
    /// The last of the query's words, counted from 1, that a synonym was found for.
    last_group: u8,
}

impl<'a> Tallying<'a> {
    pub fn new(segments: &'a [Segment], scope: &Scope) -> Self {
        let tallied = |(segment, visible)| {
            let (tallies, with_terms, with_synonyms, pending) = Default::default();
            Tallied { segment, visible, tallies, with_terms, with_synonyms, pending }
        };
        let in_scope = segments.iter().zip(scope.visible(segments)).filter(|(_, visible)| visible.count > 0);
        let segments: Vec<_> = in_scope.map(tallied).collect();
        let total = |part: fn(&Visible) -> u64| segments.iter().map(|it| part(&it.visible)).sum::<u64>() as f32;
        let average = total(|it| it.messages_length).max(1.0) / total(|it| it.messages).max(1.0);
        let length = |class: usize| FieldNormReader::id_to_fieldnorm(class as u8) as f32;
        Self {
            visible_count: total(|it| it.count),
            damping: std::array::from_fn(|class| K1 * (1.0 - B + B * (length(class) / average).min(LONGEST))),
            segments,
            clauses: Vec::new(),
            common_terms: Vec::new(),
            codes: 0,
            ideal: 0.0,
            ideal_by_synonyms: 0.0,
            names_an_author: false,
        }
    }

    pub fn add_terms(&mut self, query: &QueryTerms) -> Result<()> {
        let mut lookups = Vec::new();
        for (number, term) in query.terms.iter().enumerate() {
            let entries = self.segments.iter().map(|tallied| tallied.segment.terms.terms().get(&term.stem));
            let entries: Vec<Option<TermInfo>> = entries.collect::<Result<_, _>>()?;
            let frequency: u32 = entries.iter().flatten().map(|entry| entry.doc_freq).sum();
            let prefix = query.prefix.as_ref().filter(|(term, _)| *term == number).map(|(_, prefix)| prefix);
            if frequency > 0 || prefix.is_some() {
                lookups.push((frequency, number, entries, prefix));
            } else {
                self.ideal += self.rarity(0.0);
            }
        }
        lookups.sort_by_key(|(frequency, ..)| *frequency);

        let mut bits = vec![None; query.terms.len()];
        for (shift, (_, number, entries, prefix)) in (0..TermSet::BITS).zip(lookups) {
            let bit = 1 << shift;
            bits[number] = Some(bit);
            let mut holders = 0;
            for (tallied, entry) in self.segments.iter_mut().zip(&entries) {
                holders += entry.as_ref().map_or(Ok(0), |entry| tallied.gather(entry, bit))?;
            }
            let mut weight = self.rarity(holders as f32);
            self.settle(weight);
            if self.is_common(holders) {
                self.common_terms.push(query.terms[number].stem.clone());
            }
            let is_code = query.words.iter().any(|word| word.term == number && word.is_code);
            if let Some(prefix) = prefix.filter(|_| !is_code || holders == 0) {
                let mut completed = 0;
                for tallied in &mut self.segments {
                    completed += tallied.gather_completions(prefix, bit)?;
                }
                let completion_weight = PREFIX_WEIGHT * self.rarity((holders + completed) as f32);
                self.settle(completion_weight);
                if holders == 0 && completed > 0 {
                    weight = completion_weight;
                }
                holders += completed;
            }
            if is_code && holders > 0 {
                self.codes |= bit;
            }
            if query.terms[number].role == Role::Word && holders > 0 {
                self.mark_author(&query.terms[number].stem)?;
            }
            self.ideal += weight;
        }
        for word in &query.words {
            self.clauses.extend(bits[word.term]);
            if !word.parts.is_empty() && bits[word.term].is_none_or(|bit| bit & self.codes == 0) {
                self.clauses.extend(word.parts.iter().try_fold(0, |set, part| Some(set | bits[*part]?)));
            }
        }
        Ok(())
    }

    /// A document scores, for each of the query's words, by the closest word that it has.
    pub fn add_synonyms(&mut self, synonyms: &Synonyms) -> Result<()> {
        for (number, group) in (1..=u8::MAX).zip(&synonyms.0) {
            if self.common_terms.iter().any(|term| *term == *group.word) {
                continue;
            }
            let others = group.others.iter().map(|synonym| (&synonym.terms, synonym.worth));
            for (terms, worth) in [(&group.word, 1.0)].into_iter().chain(others) {
                for tallied in &mut self.segments {
                    tallied.gather_synonym(terms, worth, number)?;
                }
                if self.is_common(self.segments.iter().map(|tallied| tallied.pending.len()).sum()) {
                    break;
                }
            }
            let holders = self.segments.iter().flat_map(|tallied| &tallied.pending).map(|(_, worth)| worth).sum();
            let weight = self.rarity(holders);
            self.ideal_by_synonyms += weight;
            for tallied in &mut self.segments {
                for (doc, worth) in tallied.pending.drain(..) {
                    tallied.tallies[doc as usize].by_synonyms += weight * worth;
                }
            }
        }
        Ok(())
    }

    fn mark_author(&mut self, term: &str) -> Result<()> {
        for Tallied { segment, visible, tallies, .. } in &mut self.segments {
            let Some(entry) = segment.authors.terms().get(term)? else { continue };
            tallies.resize(segment.size(), Tally::default());
            visible.postings(&segment.authors, &entry, |doc, _| {
                tallies[doc as usize].author_is_named = true;
                self.names_an_author = true;
            })?;
        }
        Ok(())
    }

    fn is_common(&self, holders: usize) -> bool {
        holders >= COMMON_AT_LEAST && holders as f32 >= COMMON_SHARE * self.visible_count
    }

    fn rarity(&self, holders: f32) -> f32 {
        ((self.visible_count - holders + 0.5) / (holders + 0.5)).ln_1p()
    }

    fn settle(&mut self, weight: f32) {
        for tallied in &mut self.segments {
            for (doc, count) in tallied.pending.drain(..) {
                let damping = self.damping[usize::from(tallied.segment.lengths.fieldnorm_id(doc))];
                tallied.tallies[doc as usize].by_terms += weight * (K1 + 1.0) * count / (count + damping);
            }
        }
    }
}

impl Tallied<'_> {
    /// Notes the documents that have this term and don't yet have its bit. Returns how many they are.
    fn gather(&mut self, entry: &TermInfo, bit: TermSet) -> Result<usize> {
        self.tallies.resize(self.segment.size(), Tally::default());
        let before = self.pending.len();
        self.visible.postings(&self.segment.terms, entry, |doc, count| {
            let terms = &mut self.tallies[doc as usize].terms;
            if *terms == 0 {
                self.with_terms.push(doc);
            }
            if *terms & bit == 0 {
                *terms |= bit;
                self.pending.push((doc, count as f32));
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

    /// Notes the documents that have all these terms, unless they have a closer synonym.
    fn gather_synonym(&mut self, terms: &str, worth: f32, group: u8) -> Result<()> {
        let (index, mut terms) = (&self.segment.terms, terms.split(' ').peekable());
        let mut holders: Option<Vec<DocId>> = None;
        while let Some(term) = terms.next() {
            let Some(entry) = index.terms().get(term)? else { break };
            let (is_last, mut still) = (terms.peek().is_none(), Vec::new());
            self.tallies.resize(self.segment.size(), Tally::default());
            self.visible.postings(index, &entry, |doc, _| {
                if holders.as_ref().is_some_and(|holders| holders.binary_search(&doc).is_err()) {
                    return;
                }
                if !is_last {
                    return still.push(doc);
                }
                let last = std::mem::replace(&mut self.tallies[doc as usize].last_group, group);
                if last == 0 {
                    self.with_synonyms.push(doc);
                }
                if last != group {
                    self.pending.push((doc, worth));
                }
            })?;
            holders = Some(still);
        }
        Ok(())
    }
}
