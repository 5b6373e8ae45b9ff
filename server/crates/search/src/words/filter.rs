//! Works out which documents pass a search's filter and hold its quoted phrases.

use tantivy::Term;
use tantivy::query::{BooleanQuery, EmptyQuery, EnableScoring, PhraseQuery, Query, TermQuery, Weight};
use tantivy::schema::IndexRecordOption;

use super::docs::Docs;
use super::store::SCHEMA;
use super::{QueryTerms, Segment, Visible, tokenize};
use crate::{Filter, Result};

pub(super) struct Narrowing<'a> {
    filter: &'a Filter,
    /// The author and the phrases.
    by_terms: Option<Box<dyn Weight>>,
}

impl<'a> Narrowing<'a> {
    /// `None` if everything passes.
    pub fn new(filter: &'a Filter, query: &QueryTerms) -> Result<Option<Self>> {
        if *filter == Filter::default() && query.phrases.is_empty() {
            return Ok(None);
        }
        let (schema, fields) = &*SCHEMA;
        let term_query = |term| Box::new(TermQuery::new(term, IndexRecordOption::Basic)) as Box<dyn Query>;
        let mut required = Vec::new();
        if let Some(name) = &filter.author {
            tokenize(name, |token| required.push(term_query(Term::from_field_text(fields.author, token.spelling))));
            if required.is_empty() {
                required.push(Box::new(EmptyQuery));
            }
        }
        for phrase in &query.phrases {
            let mut terms: Vec<_> = phrase.iter().map(|word| Term::from_field_text(fields.wording, word)).collect();
            required.push(if terms.len() == 1 {
                term_query(terms.remove(0))
            } else {
                Box::new(PhraseQuery::new(terms))
            });
        }
        let all = (!required.is_empty()).then(|| BooleanQuery::intersection(required));
        let by_terms = all.map(|all| all.weight(EnableScoring::disabled_from_schema(schema))).transpose()?;
        Ok(Some(Self { filter, by_terms }))
    }

    pub fn allowed(&self, segment: &Segment, visible: &Visible) -> Result<Docs> {
        let Filter { kinds, times, before, .. } = self.filter;
        let mut allowed = Docs::default();
        let mut consider = |doc| {
            if (kinds.is_empty() || kinds.iter().any(|kind| segment.traits(doc).is(*kind)))
                && before.is_none_or(|before| segment.key(doc).position < before)
                && times.as_ref().is_none_or(|times| times.contains(&segment.created_at(doc)))
            {
                allowed.insert(doc);
            }
        };
        match &self.by_terms {
            Some(weight) => weight.for_each_no_score(&segment.reader, &mut |docs| {
                docs.iter().copied().filter(|doc| visible.docs.contains(*doc)).for_each(&mut consider);
            })?,
            None => visible.docs.iter().for_each(consider),
        }
        Ok(allowed)
    }
}
