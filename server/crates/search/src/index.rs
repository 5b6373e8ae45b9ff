use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};

use crate::vectors::{self, VectorStore};
use crate::words::{Segment, WordStore};
use crate::{Entry, Hit, Key, Query, Result, ranking};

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
    /// Replaces a message's vectors with what [`Embedder::message`](crate::Embedder::message) returned. They are found
    /// only while the message itself is in the index.
    pub fn put_vectors(&self, key: Key, vectors: &[u8]) -> Result<()> {
        let pieces = vectors::unpack(vectors)?;
        self.vectors_mut().put(key, &pieces)
    }

    pub fn remove_vectors(&self, key: Key) {
        self.vectors_mut().remove(key);
    }

    /// Returns the best hits, best first. Blocks.
    pub fn search(&self, query: &Query) -> Result<Vec<Hit>> {
        ranking::rank(query, &self.segments(), &self.0.vectors)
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
