//! Keeps this node's index level with the log: words on disk, vectors in memory.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use cothread_app::wire::Meaning;
use cothread_search::{Entry, Key, Writer};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

use super::embedding::REQUEUE;
use super::sources::{COLUMNS, JOINS, SIZE, Source, indexed_kind};
use super::{Search, log};
use crate::db::{args, for_rows, how_many_at_once, sql};
use crate::problem::{Result, contained};

/// A commit of the index costs several syncs, so changes gather for this long between two.
const GATHER: Duration = Duration::from_millis(300);
const ENTRIES_AT_ONCE: i64 = 500;
/// Texts wait in memory until the index has taken them, and a commit is what waits for that.
const BYTES_PER_COMMIT: usize = 6 << 20;
const VECTORS_AT_ONCE: i64 = 2000;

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
        let (mut cursor, mut bytes, mut more) = (committed, 0, true);
        while more && (cursor == committed || Instant::now() < deadline && bytes < BYTES_PER_COMMIT) {
            more = log::carry_changes(&self.hub).await?;
            log::carry_notes(&self.hub.site.db).await?;
            more |= super::pieces::carry(&self.hub).await?;
            while self.index_texts(writer, &mut cursor, &mut bytes).await? {
                if Instant::now() >= deadline + GATHER || bytes >= BYTES_PER_COMMIT {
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
    async fn index_texts(&self, writer: &Arc<Mutex<Writer>>, cursor: &mut i64, bytes: &mut usize) -> Result<bool> {
        let from = format!("FROM search_entries e {JOINS} WHERE e.text_number > $1 ORDER BY e.text_number LIMIT $2");
        let db = &self.hub.site.db;
        let sizes: Vec<Option<i64>> = sql!(format!("SELECT {SIZE} {from}"), *cursor, ENTRIES_AT_ONCE).all(db).await?;
        let (taken, more) = how_many_at_once(sizes.iter().copied(), ENTRIES_AT_ONCE as usize);
        *bytes += sizes[..taken].iter().flatten().sum::<i64>() as usize;
        let text = format!("SELECT e.text_number, e.vector_number IS NOT NULL, {COLUMNS} {from}");
        let changed: Vec<(i64, bool, Source)> = sql!(text, *cursor, taken as i64).all(db).await?;
        let Some(last) = changed.last().map(|(number, ..)| *number) else { return Ok(false) };
        let (writer, index) = (writer.clone(), self.index.clone());
        let apply = move || {
            let mut writer = writer.lock();
            for (_, has_vectors, mut source) in changed {
                let (key, kind, created_at) = (source.key(), indexed_kind(source.kind()), source.created_at);
                if !has_vectors {
                    index.remove_vectors(key);
                }
                match source.take_text() {
                    _ if key.position == 0 => writer.remove_conversation(key.conversation),
                    Some(text) => writer.put(Entry { key, kind, author: &source.author, text: &text, created_at })?,
                    None => writer.remove(key),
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
            let mut damaged = Vec::new();
            for (number, conversation, position, vectors) in stored {
                match index.put_vectors(Key { conversation, position }, &vectors) {
                    Ok(()) => {}
                    Err(cothread_search::Error::DamagedVectors) => damaged.push(args![number]),
                    Err(error) => tracing::warn!("a message's stored vectors were passed over: {error}"),
                }
            }
            damaged
        };
        let damaged = tokio::task::spawn_blocking(put).await?;
        if !damaged.is_empty() {
            for_rows(format!("{REQUEUE} WHERE vector_number IN ({{rows}})"), damaged).run(&self.hub.site.db).await?;
            self.embedder_wanted.notify_one();
        }
        self.vector_cursor.store(last, SeqCst);
        Ok(more)
    }
}
