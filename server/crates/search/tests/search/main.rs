mod meaning;
mod model;
mod snippets;
mod storage;
mod words;

use cothread_search::{Entry, Hit, Index, Key, Mode, Query, QueryVector, Scope, Writer, pack_vectors};
use tempfile::TempDir;

struct Fixture {
    index: Index,
    writer: Writer,
    dir: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let (index, writer) = cothread_search::open(dir.path(), "database").unwrap();
        Self { index, writer, dir }
    }

    /// Each text is alone in the conversation that has its number.
    fn of(texts: &[&str]) -> Self {
        let mut fixture = Self::new();
        (0..).zip(texts).for_each(|(conversation, text)| fixture.put(key(conversation, 1), text));
        fixture.commit();
        fixture
    }

    fn put(&mut self, key: Key, text: &str) {
        self.writer.put(Entry { key, author: "Ana", text, created_at: 0 }).unwrap();
    }

    fn put_with_vector(&mut self, key: Key, text: &str, vector: &[f32]) {
        self.put(key, text);
        self.index.put_vectors(key, &pack_vectors(&[(0..text.len(), vector.to_vec())])).unwrap();
    }

    fn commit(&mut self) {
        self.writer.commit(self.writer.cursor() + 1).unwrap();
    }

    fn search(&self, mode: Mode, text: &str, vector: Option<&QueryVector>, scope: &Scope) -> Vec<Hit> {
        self.index.search(&Query { text, vector, scope, mode, limit: 20 }).unwrap()
    }

    /// The conversations of the hits by keyword, best first.
    fn find(&self, text: &str) -> Vec<i64> {
        self.search(Mode::Keyword, text, None, &everything()).iter().map(|hit| hit.key.conversation).collect()
    }
}

fn key(conversation: i64, position: i64) -> Key {
    Key { conversation, position }
}

fn keys(hits: &[Hit]) -> Vec<Key> {
    hits.iter().map(|hit| hit.key).collect()
}

fn everything() -> Scope {
    (0..1000).collect()
}

fn highlighted(snippet: &cothread_search::Snippet) -> Vec<&str> {
    snippet.highlights.iter().map(|range| &snippet.text[range.clone()]).collect()
}
