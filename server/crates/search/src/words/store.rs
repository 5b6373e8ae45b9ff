//! The tantivy index on disk.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};
use tantivy::directory::error::LockError;
use tantivy::directory::{INDEX_WRITER_LOCK, MmapDirectory};
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::{FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};
use tantivy::{Directory, IndexReader, IndexSettings, IndexWriter, ReloadPolicy, TantivyDocument, TantivyError, Term};

use super::traits::Traits;
use super::{Segment, tokenize};
use crate::{Entry, Error, Key, Result};

/// Raise it when the schema or the tokenizer changes, and every index rebuilds itself.
const FORMAT: u32 = 2;
const TERMS: &str = "terms";
const WORDING: &str = "wording";
/// The least that tantivy takes. It is used only while there are changes to commit.
const WRITER_MEMORY: usize = 15_000_000;

pub(super) const CONVERSATION: &str = "conversation";
pub(super) const POSITION: &str = "position";
pub(super) const CREATED_AT: &str = "created_at";
pub(super) const TRAITS: &str = "traits";

pub(super) static SCHEMA: LazyLock<(Schema, Fields)> = LazyLock::new(schema);

/// Stored with each commit.
#[derive(Serialize, Deserialize)]
struct Stamp {
    format: u32,
    identity: String,
    cursor: i64,
}

pub(super) struct Fields {
    key: Field,
    conversation: Field,
    position: Field,
    created_at: Field,
    traits: Field,
    pub author: Field,
    /// The author and the text, for scoring.
    pub text: Field,
    /// The text as it is spelled, with positions, for phrases.
    pub wording: Field,
}

pub(crate) struct WordStore {
    writer: IndexWriter,
    reader: IndexReader,
    stamp: Stamp,
}

impl WordStore {
    pub fn open(dir: &Path, identity: &str) -> Result<Self> {
        fs::create_dir_all(dir)?;
        let directory = MmapDirectory::open(dir).map_err(TantivyError::from)?;
        let lock = directory.acquire_lock(&INDEX_WRITER_LOCK).map_err(|error| match error {
            LockError::LockBusy => Error::Locked,
            other => TantivyError::from(other).into(),
        })?;
        let schema = SCHEMA.0.clone();
        // tantivy panics on some damage, such as a file shorter than its footer.
        let checked = panic::catch_unwind(AssertUnwindSafe(|| stored_cursor(dir, &schema, identity)));
        let (index, cursor) = match checked.unwrap_or_else(|_| Err("a file is cut short".into())) {
            Ok(cursor) => (tantivy::Index::open(directory)?, cursor),
            Err(reason) => {
                tracing::debug!(%reason, "starting a new search index");
                remove_files(dir)?;
                let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
                (tantivy::Index::create(directory, schema, settings)?, 0)
            }
        };
        drop(lock);

        index.tokenizers().register(TERMS, Indexed::Terms);
        index.tokenizers().register(WORDING, Indexed::Wording);
        let options = IndexWriterOptions::builder().num_worker_threads(1).num_merge_threads(2);
        let writer = index.writer_with_options(options.memory_budget_per_thread(WRITER_MEMORY).build())?;
        let mut merging = LogMergePolicy::default();
        // Frequent commits make tiny segments, which should not keep rewriting a large one.
        merging.set_min_layer_size(200);
        merging.set_min_num_segments(5);
        merging.set_del_docs_ratio_before_merge(0.2);
        writer.set_merge_policy(Box::new(merging));
        let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        Ok(Self { writer, reader, stamp: Stamp { format: FORMAT, identity: identity.to_owned(), cursor } })
    }

    pub fn cursor(&self) -> i64 {
        self.stamp.cursor
    }

    pub fn put(&mut self, entry: Entry) -> Result<()> {
        self.remove(entry.key);
        let (mut document, fields) = (TantivyDocument::new(), &SCHEMA.1);
        document.add_bytes(fields.key, &key_bytes(entry.key));
        document.add_i64(fields.conversation, entry.key.conversation);
        document.add_i64(fields.position, entry.key.position);
        document.add_i64(fields.created_at, entry.created_at);
        document.add_text(fields.text, entry.author);
        document.add_text(fields.text, entry.text);
        document.add_text(fields.author, entry.author);
        document.add_text(fields.wording, entry.text);
        document.add_u64(fields.traits, Traits::of(&entry).0.into());
        self.writer.add_document(document)?;
        Ok(())
    }

    pub fn remove(&mut self, key: Key) {
        self.writer.delete_term(Term::from_field_bytes(SCHEMA.1.key, &key_bytes(key)));
    }

    pub fn remove_conversation(&mut self, conversation: i64) {
        self.writer.delete_term(Term::from_field_i64(SCHEMA.1.conversation, conversation));
    }

    pub fn commit(&mut self, cursor: i64) -> Result<()> {
        let stamp = Stamp { format: FORMAT, identity: self.stamp.identity.clone(), cursor };
        let mut commit = self.writer.prepare_commit()?;
        commit.set_payload(&serde_json::to_string(&stamp).map_err(TantivyError::from)?);
        commit.commit()?;
        self.stamp = stamp;
        Ok(self.reader.reload()?)
    }

    /// The committed segments, sharing what has been worked out for the `earlier` ones.
    pub fn segments(&self, earlier: &[Segment]) -> Result<Arc<[Segment]>> {
        let searcher = self.reader.searcher();
        searcher.segment_readers().iter().map(|reader| Segment::new(reader, earlier)).collect()
    }
}

fn schema() -> (Schema, Fields) {
    let mut schema = Schema::builder();
    let indexed = |tokenizer, record| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(record);
        TextOptions::default().set_indexing_options(indexing)
    };
    let fields = Fields {
        key: schema.add_bytes_field("key", INDEXED),
        conversation: schema.add_i64_field(CONVERSATION, INDEXED | FAST),
        position: schema.add_i64_field(POSITION, FAST),
        created_at: schema.add_i64_field(CREATED_AT, FAST),
        traits: schema.add_u64_field(TRAITS, FAST),
        author: schema.add_text_field("author", indexed(TERMS, IndexRecordOption::WithFreqs)),
        text: schema.add_text_field("text", indexed(TERMS, IndexRecordOption::WithFreqs)),
        wording: schema.add_text_field("wording", indexed(WORDING, IndexRecordOption::WithFreqsAndPositions)),
    };
    (schema.build(), fields)
}

fn key_bytes(key: Key) -> Vec<u8> {
    [key.conversation.to_be_bytes(), key.position.to_be_bytes()].concat()
}

/// Checks the index through a mapping of its own, so that the pages it reads leave the process's memory again.
fn stored_cursor(dir: &Path, schema: &Schema, identity: &str) -> Result<i64, Box<dyn std::error::Error>> {
    let index = tantivy::Index::open_in_dir(dir)?;
    let stamp: Stamp = serde_json::from_str(&index.load_metas()?.payload.ok_or("nothing was committed")?)?;
    if stamp.format != FORMAT || stamp.identity != identity || index.schema() != *schema {
        return Err("it was made by another version or for another database".into());
    }
    if !index.validate_checksum()?.is_empty() {
        return Err("a checksum is wrong".into());
    }
    for segment in index.searchable_segments()? {
        tantivy::SegmentReader::open(&segment)?;
    }
    Ok(stamp.cursor)
}

fn remove_files(dir: &Path) -> Result<()> {
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        if entry.file_type()?.is_file() && entry.file_name() != INDEX_WRITER_LOCK.filepath.as_os_str() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[derive(Clone)]
enum Indexed {
    /// Each stem, and the spelling where it differs: `runni` starts `running` but not `run`.
    Terms,
    Wording,
}

struct TermStream {
    /// Each term is followed by a space.
    terms: String,
    offset: usize,
    token: Token,
}

impl Tokenizer for Indexed {
    type TokenStream<'a> = TermStream;

    fn token_stream(&mut self, text: &str) -> TermStream {
        let mut terms = String::new();
        tokenize(text, |token| match self {
            Self::Terms if token.spelling == token.stem => terms.extend([token.stem, " "]),
            Self::Terms => terms.extend([token.stem, " ", token.spelling, " "]),
            Self::Wording if token.is_in_wording => terms.extend([token.spelling, " "]),
            Self::Wording => {}
        });
        TermStream { terms, offset: 0, token: Token::default() }
    }
}

impl TokenStream for TermStream {
    fn advance(&mut self) -> bool {
        let Some((term, _)) = self.terms[self.offset..].split_once(' ') else { return false };
        self.offset += term.len() + 1;
        term.clone_into(&mut self.token.text);
        self.token.position = self.token.position.wrapping_add(1);
        true
    }

    fn token(&self) -> &Token {
        &self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        &mut self.token
    }
}
