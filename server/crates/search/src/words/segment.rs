//! One tantivy segment, and the part of it that a scope may see.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use tantivy::columnar::Column;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::index::SegmentId;
use tantivy::postings::TermInfo;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, InvertedIndexReader, SegmentReader};

use super::docs::Docs;
use super::store::{CONVERSATION, CREATED_AT, POSITION, SCHEMA, TRAITS};
use super::traits::Traits;
use crate::{Key, Kind, Result, Scope};

pub(crate) struct Segment {
    pub(super) reader: SegmentReader,
    pub(super) terms: Arc<InvertedIndexReader>,
    pub(super) authors: Arc<InvertedIndexReader>,
    pub(super) lengths: FieldNormReader,
    conversations: Column<i64>,
    positions: Column<i64>,
    times: Column<i64>,
    traits: Column<u64>,
    /// Made by the first search, so that an idle server does not hold it.
    catalog: Arc<OnceLock<Catalog>>,
}

/// Maps documents to keys and back, faster than the term dictionary can.
struct Catalog {
    keys: Vec<Key>,
    traits: Vec<Traits>,
    docs: HashMap<Key, DocId>,
    by_conversation: Vec<DocId>,
}

impl Segment {
    pub(super) fn new(reader: &SegmentReader, earlier: &[Segment]) -> Result<Self> {
        let fields = &SCHEMA.1;
        let same = earlier.iter().find(|segment| segment.reader.segment_id() == reader.segment_id());
        Ok(Self {
            reader: reader.clone(),
            terms: reader.inverted_index(fields.text)?,
            authors: reader.inverted_index(fields.author)?,
            lengths: reader.get_fieldnorms_reader(fields.text)?,
            conversations: reader.fast_fields().i64(CONVERSATION)?,
            positions: reader.fast_fields().i64(POSITION)?,
            times: reader.fast_fields().i64(CREATED_AT)?,
            traits: reader.fast_fields().u64(TRAITS)?,
            catalog: same.map(|segment| segment.catalog.clone()).unwrap_or_default(),
        })
    }

    pub(super) fn size(&self) -> usize {
        self.reader.max_doc() as usize
    }

    pub(super) fn key(&self, doc: DocId) -> Key {
        self.catalog().keys[doc as usize]
    }

    pub(super) fn traits(&self, doc: DocId) -> Traits {
        self.catalog().traits[doc as usize]
    }

    pub(super) fn created_at(&self, doc: DocId) -> i64 {
        self.times.first(doc).unwrap_or_default()
    }

    /// It may have been replaced or removed since.
    pub(super) fn doc(&self, key: Key) -> Option<DocId> {
        self.catalog().docs.get(&key).copied()
    }

    /// Replaced and removed ones too.
    fn docs_of(&self, conversation: i64) -> impl Iterator<Item = DocId> {
        let Catalog { keys, by_conversation, .. } = self.catalog();
        let start = by_conversation.partition_point(|doc| keys[*doc as usize].conversation < conversation);
        by_conversation[start..].iter().copied().take_while(move |doc| keys[*doc as usize].conversation == conversation)
    }

    fn catalog(&self) -> &Catalog {
        self.catalog.get_or_init(|| {
            let values = self.conversations.values.iter().zip(self.positions.values.iter());
            let keys: Vec<_> = values.map(|(conversation, position)| Key { conversation, position }).collect();
            let mut by_conversation: Vec<_> = (0..self.reader.max_doc()).collect();
            by_conversation.sort_by_key(|doc| keys[*doc as usize].conversation);
            let docs = self.reader.doc_ids_alive().map(|doc| (keys[doc as usize], doc)).collect();
            let traits = self.traits.values.iter().map(|bits| Traits(bits as u8)).collect();
            Catalog { keys, traits, docs, by_conversation }
        })
    }

    fn version(&self) -> (SegmentId, u32) {
        (self.reader.segment_id(), self.reader.num_deleted_docs())
    }
}

/// The live documents of one segment that are in one scope.
pub(crate) struct Visible {
    segment_version: (SegmentId, u32),
    pub(super) docs: Docs,
    first: Option<DocId>,
    pub(super) count: u64,
    /// Titles are left out of the average length, which they would halve where conversations are short.
    pub(super) messages: u64,
    pub(super) messages_length: u64,
}

impl Visible {
    pub fn new(segment: &Segment, scope: &Scope) -> Self {
        let (docs, first, count, messages, messages_length) = Default::default();
        let mut visible = Self { segment_version: segment.version(), docs, first, count, messages, messages_length };
        let mut add = |doc: DocId| {
            if !segment.reader.is_deleted(doc) {
                visible.docs.insert(doc);
                visible.first = Some(visible.first.unwrap_or(doc).min(doc));
                visible.count += 1;
                if !segment.traits(doc).is(Kind::Title) {
                    visible.messages += 1;
                    visible.messages_length += u64::from(segment.lengths.fieldnorm(doc));
                }
            }
        };
        match scope.if_narrow(segment.size()) {
            Some(conversations) => conversations.flat_map(|conversation| segment.docs_of(conversation)).for_each(add),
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

    /// Calls `visit` with each visible document that has the term, and how often it has it.
    pub(super) fn postings(
        &self,
        index: &InvertedIndexReader,
        term: &TermInfo,
        mut visit: impl FnMut(DocId, u32),
    ) -> Result<()> {
        let mut postings = index.read_block_postings_from_terminfo(term, IndexRecordOption::WithFreqs)?;
        let mut next = self.first;
        // Blocks with nothing visible are skipped unread, so a narrow scope is quick in a large index.
        while let Some(target) = next {
            let start = postings.seek(target);
            let Some(&last) = postings.docs().last().filter(|last| **last >= target) else { break };
            for (&doc, &count) in postings.docs().iter().zip(postings.freqs()).skip(start) {
                if self.docs.contains(doc) {
                    visit(doc, count);
                }
            }
            next = self.docs.first_after(last);
        }
        Ok(())
    }
}
