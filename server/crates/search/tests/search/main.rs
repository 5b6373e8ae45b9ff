mod meaning;
mod model;
mod recall;
mod snippets;
mod storage;
mod words;

use std::ops::Range;
use std::sync::LazyLock;

use cothread_search::{
    Entry, Filter, Hit, Index, Key, Kind, Mode, Query, QueryVector, Scope, Snippet, Synonyms, Writer, pack_vectors,
};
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
        self.writer.put(Entry { key, kind: Kind::Human, author: "Ana", text, created_at: 0 }).unwrap();
    }

    fn put_with_vector(&mut self, key: Key, text: &str, vector: &[f32]) {
        self.put(key, text);
        self.index.put_vectors(key, &pack_vectors(&[(0..text.len(), vector.to_vec())])).unwrap();
    }

    fn commit(&mut self) {
        self.writer.commit(self.writer.cursor() + 1).unwrap();
    }

    fn search(&self, mode: Mode, text: &str, vector: Option<&QueryVector>, scope: &Scope) -> Vec<Hit> {
        self.index.search(&Query { mode, ..query(text, scope) }, || vector.cloned()).unwrap()
    }

    /// The conversations of the hits by keyword, best first.
    fn find(&self, text: &str) -> Vec<i64> {
        self.search(Mode::Keyword, text, None, &everything()).iter().map(|hit| hit.key.conversation).collect()
    }
}

fn query<'a>(text: &'a str, scope: &'a Scope) -> Query<'a> {
    static PLAIN: LazyLock<(Synonyms, Filter)> = LazyLock::new(Default::default);
    Query { text, synonyms: &PLAIN.0, scope, filter: &PLAIN.1, mode: Mode::Keyword, limit: 20 }
}

fn snippet(text: &str, query: &str, piece: Option<Range<usize>>) -> Snippet {
    cothread_search::snippet(text, query, &Synonyms::default(), piece)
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

fn highlighted(snippet: &Snippet) -> Vec<&str> {
    snippet.highlights.iter().map(|range| &snippet.text[range.clone()]).collect()
}
