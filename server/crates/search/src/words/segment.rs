//! One tantivy segment, and the part of it that a scope may see.

use std::sync::{Arc, OnceLock};

use tantivy::columnar::Column;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::index::SegmentId;
use tantivy::postings::TermInfo;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, InvertedIndexReader, SegmentReader};

use super::store::{CONVERSATION, CREATED_AT, POSITION};
use crate::{Key, Result, Scope};

pub(crate) struct Segment {
    reader: SegmentReader,
    pub(super) terms: Arc<InvertedIndexReader>,
    pub(super) lengths: FieldNormReader,
    conversations: Column<i64>,
    positions: Column<i64>,
    times: Column<i64>,
    /// Made by the first search, so that an idle server does not hold it.
    catalog: Arc<OnceLock<Catalog>>,
}

/// Maps documents to keys and back, faster than the term dictionary can.
struct Catalog {
    keys: Vec<Key>,
    docs_by_key: Vec<DocId>,
}

impl Segment {
    pub(super) fn new(reader: &SegmentReader, text: Field, earlier: &[Segment]) -> Result<Self> {
        let same = earlier.iter().find(|segment| segment.reader.segment_id() == reader.segment_id());
        Ok(Self {
            reader: reader.clone(),
            terms: reader.inverted_index(text)?,
            lengths: reader.get_fieldnorms_reader(text)?,
            conversations: reader.fast_fields().i64(CONVERSATION)?,
            positions: reader.fast_fields().i64(POSITION)?,
            times: reader.fast_fields().i64(CREATED_AT)?,
            catalog: same.map(|segment| segment.catalog.clone()).unwrap_or_default(),
        })
    }

    pub(super) fn size(&self) -> usize {
        self.reader.max_doc() as usize
    }

    pub(super) fn key(&self, doc: DocId) -> Key {
        self.catalog().keys[doc as usize]
    }

    pub(super) fn created_at(&self, doc: DocId) -> i64 {
        self.times.first(doc).unwrap_or_default()
    }

    /// The documents with keys from `first` to `last`, replaced and removed ones included.
    pub(super) fn docs_between(&self, first: Key, last: Key) -> impl Iterator<Item = DocId> {
        let Catalog { keys, docs_by_key } = self.catalog();
        let start = docs_by_key.partition_point(|doc| keys[*doc as usize] < first);
        docs_by_key[start..].iter().copied().take_while(move |doc| keys[*doc as usize] <= last)
    }

    /// Calls `visit` with each visible document that has the term, and how often it has it.
    pub(super) fn postings(&self, term: &TermInfo, visible: &Visible, mut visit: impl FnMut(DocId, u32)) -> Result<()> {
        let mut postings = self.terms.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        let mut next = visible.first;
        // Blocks with nothing visible are skipped unread, so a narrow scope is quick in a large index.
        while let Some(target) = next {
            let start = postings.seek(target);
            let Some(&last) = postings.docs().last().filter(|last| **last >= target) else { break };
            for (&doc, &count) in postings.docs().iter().zip(postings.freqs()).skip(start) {
                if visible.contains(doc) {
                    visit(doc, count);
                }
            }
            next = visible.first_after(last);
        }
        Ok(())
    }

    fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| {
            let values = self.conversations.values.iter().zip(self.positions.values.iter());
            let keys: Vec<_> = values.map(|(conversation, position)| Key { conversation, position }).collect();
            let mut docs_by_key: Vec<_> = (0..self.reader.max_doc()).collect();
            docs_by_key.sort_by_key(|doc| keys[*doc as usize]);
            Catalog { keys, docs_by_key }
        })
    }

    fn version(&self) -> (SegmentId, u32) {
        (self.reader.segment_id(), self.reader.num_deleted_docs())
    }
}

/// The live documents of one segment that are in one scope.
pub(crate) struct Visible {
    segment_version: (SegmentId, u32),
    /// A bit for each document up to the last visible one.
    bits: Vec<u64>,
    first: Option<DocId>,
    pub(super) count: usize,
    pub(super) total_length: u64,
}

impl Visible {
    pub fn new(segment: &Segment, scope: &Scope) -> Self {
        let mut visible =
            Self { segment_version: segment.version(), bits: Vec::new(), first: None, count: 0, total_length: 0 };
        let mut add = |doc: DocId| {
            if !segment.reader.is_deleted(doc) {
                let word = doc as usize / 64;
                visible.bits.resize(visible.bits.len().max(word + 1), 0);
                visible.bits[word] |= 1 << (doc % 64);
                visible.first = Some(visible.first.unwrap_or(doc).min(doc));
                visible.count += 1;
                visible.total_length += u64::from(segment.lengths.fieldnorm(doc));
            }
        };
        match scope.if_narrow(segment.size()) {
            Some(conversations) => conversations.for_each(|conversation| {
                let [first, last] = [i64::MIN, i64::MAX].map(|position| Key { conversation, position });
                segment.docs_between(first, last).for_each(&mut add);
            }),
            None => (0..)
                .zip(&segment.catalog().keys)
                .filter(|(_, key)| scope.contains(key.conversation))
                .for_each(|(doc, _)| add(doc)),
        }
        visible
    }

    pub fn describes(&self, segment: &Segment) -> bool {
        self.segment_version == segment.version()
    }

    #[inline]
    pub(super) fn contains(&self, doc: DocId) -> bool {
        self.bits.get(doc as usize / 64).is_some_and(|word| word >> (doc % 64) & 1 == 1)
    }

    fn first_after(&self, doc: DocId) -> Option<DocId> {
        let (start, bit) = ((doc + 1) / 64, (doc + 1) % 64);
        (start..).zip(self.bits.get(start as usize..)?).find_map(|(at, &word)| {
            let word = if at == start { word >> bit << bit } else { word };
            (word != 0).then(|| at * 64 + word.trailing_zeros())
        })
    }
}
