//! Keeps this node's index level with the log: words on disk, vectors in memory.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use cothread_app::wire::Meaning;
use cothread_search::{Entry, Key, Writer};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Search, log};
use crate::db::{how_many_at_once, record, sql};
use crate::problem::{Result, contained};

/// A commit of the index costs several syncs, so changes gather for this long between two.
const GATHER: Duration = Duration::from_millis(300);
const ENTRIES_AT_ONCE: i64 = 500;
const VECTORS_AT_ONCE: i64 = 2000;

record! {
    struct Changed {
        number: i64,
        conversation: i64,
        position: i64,
        has_vectors: bool,
        author: Option<String>,
        created_at: Option<i64>,
        /// Missing or empty once deleted.
        text: Option<String>,
    }
}

impl Search {
    pub(super) async fn follow(self, writer: Writer) {
        let writer = Arc::new(Mutex::new(writer));
        let mut any_change = self.hub.any_change();
        loop {
            let next_round = Instant::now() + GATHER;
            any_change.mark_unchanged();
            // A failure is logged where it happens, and the cursors stay, so the next round does the same work again.
            if let Ok(true) = contained(self.catch_up(&writer, next_round)).await {
                continue;
            }
            tokio::select! {
                _ = any_change.changed() => {}
                () = self.vectors_stored.notified() => {}
                // Changes made by another process send no wake-up.
                () = sleep(Duration::from_secs(1)) => {}
            }
            sleep_until(next_round).await;
        }
    }

    /// Works until about `deadline`, and returns whether there may be more to do.
    async fn catch_up(&self, writer: &Arc<Mutex<Writer>>, deadline: Instant) -> Result<bool> {
        let committed = self.text_cursor.load(SeqCst);
        let (mut cursor, mut more) = (committed, true);
        while more && (cursor == committed || Instant::now() < deadline) {
            more = log::carry_changes(&self.hub).await?;
            while self.index_texts(writer, &mut cursor).await? {
                if Instant::now() >= deadline + GATHER {
                    more = true;
                    break;
                }
            }
        }
        if cursor > committed {
            let writer = writer.clone();
            tokio::task::spawn_blocking(move || writer.lock().commit(cursor)).await??;
            self.text_cursor.store(cursor, SeqCst);
            self.embedder_wanted.notify_one();
        }
        if self.embedder.initialized() {
            while self.load_vectors().await? {
                if Instant::now() >= deadline + GATHER {
                    return Ok(true);
                }
            }
            self.meaning.send_if_modified(|meaning| std::mem::replace(meaning, Meaning::Ready) != Meaning::Ready);
        }
        Ok(more)
    }

    /// Returns whether there may be more.
    async fn index_texts(&self, writer: &Arc<Mutex<Writer>>, cursor: &mut i64) -> Result<bool> {
        const SELECT: &str = "SELECT e.text_number, e.conversation, e.position, e.vector_number IS NOT NULL,
                m.author_name, m.created_at, m.content";
        const FROM: &str = "FROM search_entries e
            LEFT JOIN messages m ON m.conversation = e.conversation AND m.position = e.position
            WHERE e.text_number > $1 ORDER BY e.text_number LIMIT $2";
        let (db, sizes) = (&self.hub.site.db, format!("SELECT CAST(octet_length(m.content) AS BIGINT) {FROM}"));
        let sizes: Vec<Option<i64>> = sql!(sizes, *cursor, ENTRIES_AT_ONCE).all(db).await?;
        let (taken, more) = how_many_at_once(sizes.into_iter(), ENTRIES_AT_ONCE as usize);
        let changed: Vec<Changed> = sql!(format!("{SELECT} {FROM}"), *cursor, taken as i64).all(db).await?;
        let Some(last) = changed.last().map(|entry| entry.number) else { return Ok(false) };
        let (writer, index) = (writer.clone(), self.index.clone());
        let apply = move || {
            let mut writer = writer.lock();
            for Changed { conversation, position, has_vectors, author, created_at, text, .. } in changed {
                let key = Key { conversation, position };
                if !has_vectors {
                    index.remove_vectors(key);
                }
                match (&author, &text, created_at) {
                    _ if position == 0 => writer.remove_conversation(conversation),
                    (Some(author), Some(text), Some(created_at)) if !text.is_empty() => {
                        writer.put(Entry { key, author, text, created_at })?;
                    }
                    _ => writer.remove(key),
                }
            }
            Ok::<(), cothread_search::Error>(())
        };
        tokio::task::spawn_blocking(apply).await??;
        *cursor = last;
        Ok(more)
    }

    /// Returns whether there may be more.
    async fn load_vectors(&self) -> Result<bool> {
        const TEXT: &str = "SELECT vector_number, conversation, position, vectors FROM search_entries
            WHERE vector_number > $1 ORDER BY vector_number LIMIT $2";
        let stored: Vec<(i64, i64, i64, Vec<u8>)> =
            sql!(TEXT, self.vector_cursor.load(SeqCst), VECTORS_AT_ONCE).all(&self.hub.site.db).await?;
        let Some(last) = stored.last().map(|row| row.0) else { return Ok(false) };
        let (more, index) = (stored.len() as i64 == VECTORS_AT_ONCE, self.index.clone());
        let put = move || {
            for (_, conversation, position, vectors) in stored {
                if let Err(error) = index.put_vectors(Key { conversation, position }, &vectors) {
                    tracing::warn!("a message's stored vectors were passed over: {error}");
                }
            }
        };
        tokio::task::spawn_blocking(put).await?;
        self.vector_cursor.store(last, SeqCst);
        Ok(more)
    }
}
