use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};

use crate::recall::Recall;
use crate::vectors::{self, VectorStore};
use crate::words::{QueryTerms, Segment, WordScores, WordStore};
use crate::{Embedder, Entry, Hit, Key, Kind, Query, QueryVector, Question, Result, Scope, ranking, related};

/// Opens the index in `dir`, which must hold nothing else.
///
/// One that is missing, damaged, of another format or made for another `identity` is replaced by an empty one with
/// cursor 0. One that another process has open is left alone, with [`Error::Locked`](crate::Error::Locked).
pub fn open(dir: &Path, identity: &str) -> Result<(Index, Writer)> {
    let words = WordStore::open(dir, identity)?;
    let segments = RwLock::new(words.segments(&[])?);
    let index = Index(Arc::new(Shared { segments, vectors: RwLock::default() }));
    Ok((index.clone(), Writer { index, words }))
}

/// Searches the committed messages. It holds their vectors in memory only.
#[derive(Clone)]
pub struct Index(Arc<Shared>);

struct Shared {
    segments: RwLock<Arc<[Segment]>>,
    vectors: RwLock<VectorStore>,
}

impl Index {
    /// Replaces a message's vectors with what [`Embedder::messages`] returned. They are found
    /// only while the message itself is in the index.
    pub fn put_vectors(&self, key: Key, vectors: &[u8]) -> Result<()> {
        let pieces = vectors::unpack(vectors)?;
        self.vectors_mut().put(key, &pieces)
    }

    pub fn remove_vectors(&self, key: Key) {
        self.vectors_mut().remove(key);
    }

    /// Returns the best hits, best first. Blocks.
    ///
    /// `vector` is asked for the query's vector as late as possible, so that another thread can make it meanwhile.
    /// Without one, a hybrid search goes by words.
    pub fn search(&self, query: &Query, vector: impl FnOnce() -> Option<QueryVector>) -> Result<Vec<Hit>> {
        if query.text.trim().is_empty() {
            return Ok(Vec::new());
        }
        let segments = self.segments();
        let words = WordScores::new(&segments, query, &QueryTerms::new(query.text))?;
        Ok(ranking::rank(query, &words, &self.0.vectors, vector)?.into_iter().map(|ranked| ranked.hit).collect())
    }

    /// The positions of what people and the model said that bears on a question, best first; none if nothing does.
    /// A later correction comes just before what it corrects. Blocks.
    pub fn recall(&self, question: &Question, embedder: Option<&Embedder>) -> Result<Vec<i64>> {
        Recall { question, segments: &self.segments(), vectors: &self.0.vectors, embedder }.positions()
    }

    /// The entries of one kind, from anywhere in the question's scope, that surely bear on it, best first. Blocks.
    pub fn recall_entries(&self, question: &Question, kind: Kind, embedder: Option<&Embedder>) -> Result<Vec<Key>> {
        Recall { question, segments: &self.segments(), vectors: &self.0.vectors, embedder }.entries(kind)
    }

    /// The conversations in scope that are most like this one, with their likeness, best first. `None` if it has no
    /// vectors yet. Blocks.
    pub fn related(&self, embedder: &Embedder, conversation: i64, scope: &Scope) -> Result<Option<Vec<(i64, f32)>>> {
        related::related(&self.0.vectors.read().unwrap_or_else(PoisonError::into_inner), embedder, conversation, scope)
    }

    fn segments(&self) -> Arc<[Segment]> {
        self.0.segments.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn vectors_mut(&self) -> RwLockWriteGuard<'_, VectorStore> {
        self.0.vectors.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Changes the words in the index. Blocks. What is not committed when it is dropped is lost.
pub struct Writer {
    index: Index,
    words: WordStore,
}

impl Writer {
    /// The cursor of the last commit.
    pub fn cursor(&self) -> i64 {
        self.words.cursor()
    }

    /// Adds or replaces a message, leaving its vectors as they are.
    pub fn put(&mut self, entry: Entry) -> Result<()> {
        self.words.put(entry)
    }

    /// Its vectors are no longer found, but use memory until [`Index::remove_vectors`].
    pub fn remove(&mut self, key: Key) {
        self.words.remove(key);
    }

    /// Also drops the conversation's vectors, at once.
    pub fn remove_conversation(&mut self, conversation: i64) {
        self.words.remove_conversation(conversation);
        self.index.vectors_mut().remove_conversation(conversation);
    }

    /// Stores the changes and `cursor` together, and makes the changes searchable.
    pub fn commit(&mut self, cursor: i64) -> Result<()> {
        self.words.commit(cursor)?;
        let segments = self.words.segments(&self.index.segments())?;
        *self.index.0.segments.write().unwrap_or_else(PoisonError::into_inner) = segments;
        Ok(())
    }
}
