//! Stores shared texts, and tells readers of each change.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use cothread_app::wire::{Event, TextName, Written};
use tokio::sync::{Mutex, MutexGuard, Notify};
use yrs::{StateVector, Update};

use super::document::{Changed, Document, saying};
use super::encoding::{malformed, to_base64};
use crate::db::{Db, Tx, record, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::state_with_site;
use crate::viewer::{Collaborator, Contributor};

/// How long deleted text may stay in SQLite's write-ahead log.
const SCRUB_AFTER: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Texts {
    pub hub: Hub,
    /// Writers of one text queue here and not in the database, which stays free for others while yrs works.
    queues: Arc<[Mutex<()>; 64]>,
    queue_hasher: RandomState,
    deleted: Arc<Notify>,
}
state_with_site!(Texts, |texts| texts.hub.site);

record! {
    pub struct Stored {
        pub version: i64,
        pub sent_version: i64,
        state: Vec<u8>,
    }
}

/// A text that nobody else on this node is changing.
pub struct Held<'a> {
    pub stored: Stored,
    texts: &'a Texts,
    conversation: Id,
    name: TextName,
    _turn: MutexGuard<'a, ()>,
}

impl Texts {
    pub fn start(hub: Hub) -> Self {
        let deleted = Arc::new(Notify::new());
        tokio::spawn(scrub(hub.site.db.clone(), deleted.clone()));
        let queues = Arc::new(std::array::from_fn(|_| Mutex::new(())));
        Self { hub, queues, queue_hasher: RandomState::new(), deleted }
    }

    /// Returns the text's version, and what `look` finds in it.
    pub async fn read<T: Send + 'static>(
        &self,
        reader: &Collaborator,
        name: TextName,
        look: impl FnOnce(Document) -> T + Send + 'static,
    ) -> Result<(i64, T)> {
        let Stored { version, state, .. } = self.load(reader.conversation(), name).await?;
        Ok((version, tokio::task::spawn_blocking(move || Document::load(&state).map(look)).await??))
    }

    pub async fn hold(&self, writer: &Contributor, name: TextName) -> Result<Held<'_>> {
        let conversation = writer.conversation();
        let _turn =
            self.queues[self.queue_hasher.hash_one((conversation, name)) as usize % self.queues.len()].lock().await;
        Ok(Held { stored: self.load(conversation, name).await?, texts: self, conversation, name, _turn })
    }

    async fn load(&self, conversation: Id, name: TextName) -> Result<Stored> {
        const TEXT: &str =
            "SELECT version, sent_version, state FROM shared_texts WHERE conversation = $1 AND name = $2";
        let stored = sql!(TEXT, conversation, name.as_str()).optional(&self.hub.site.db).await?;
        Ok(stored.unwrap_or_else(|| Stored { version: 0, sent_version: 0, state: Update::EMPTY_V1.into() }))
    }
}

impl Held<'_> {
    /// See [`Document::change`]. Nothing is stored yet.
    pub async fn change(&self, update: Option<String>, clear: Option<StateVector>) -> Result<Option<Changed>> {
        let state = self.stored.state.clone();
        let change = move || Document::load(&state)?.change(update.as_deref(), clear.as_ref());
        tokio::task::spawn_blocking(change).await.map_err(|_| malformed("yrs could not apply it"))?
    }

    /// Stores the change together with whatever else `edit` holds, and returns the new version.
    pub async fn commit(self, mut edit: Edit, changed: Changed) -> Result<i64> {
        const TEXT: &str = "INSERT INTO shared_texts (conversation, name, version, sent_version, state)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (conversation, name)
            DO UPDATE SET version = $3, sent_version = $4, state = $5 WHERE shared_texts.version = $3 - 1";
        let Self { conversation, name, texts, .. } = self;
        let version = self.stored.version + 1;
        let store = sql!(TEXT, conversation, name.as_str(), version, self.stored.sent_version, Some(changed.state));
        if store.run(&mut edit.tx).await? == 0 {
            let detail = "Another server changed this text at the same moment. Try again.";
            return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "busy", detail));
        }
        edit.commit().await?;
        // The text is still held, so its events go out in order of version.
        texts
            .hub
            .pass(conversation, &Event::Written(Written { text: name, version, update: to_base64(&changed.update) }));
        if changed.deletes {
            texts.deleted.notify_one();
        }
        Ok(version)
    }
}

/// Gives a new conversation its notes.
pub async fn start_notes(tx: &mut Tx, conversation: Id, text: &str) -> Result<()> {
    const TEXT: &str =
        "INSERT INTO shared_texts (conversation, name, version, sent_version, state) VALUES ($1, $2, 1, 0, $3)";
    sql!(TEXT, conversation, TextName::Notes.as_str(), Some(saying(text)?)).run(tx).await?;
    Ok(())
}

/// The knowledge document's text, for an edit that holds its conversation.
pub async fn document_state(tx: &mut Tx, conversation: Id) -> Result<Vec<u8>> {
    const TEXT: &str = "SELECT state FROM shared_texts WHERE conversation = $1 AND name = $2";
    let state = sql!(TEXT, conversation, TextName::Document.as_str()).optional(tx).await?;
    Ok(state.unwrap_or_else(|| Update::EMPTY_V1.into()))
}

/// Stores the server's own change to that. No `written` event goes out, so editors must be told to sync.
pub async fn store_document(tx: &mut Tx, conversation: Id, state: Vec<u8>) -> Result<()> {
    const TEXT: &str =
        "INSERT INTO shared_texts (conversation, name, version, sent_version, state) VALUES ($1, $2, 1, 0, $3)
        ON CONFLICT (conversation, name) DO UPDATE SET version = shared_texts.version + 1, state = $3";
    sql!(TEXT, conversation, TextName::Document.as_str(), Some(state)).run(tx).await?;
    Ok(())
}

/// Erases a purged conversation's shared texts.
pub async fn erase(tx: &mut Tx, conversation: Id) -> Result<()> {
    sql!("DELETE FROM shared_texts WHERE conversation = $1", conversation).run(tx).await?;
    Ok(())
}

async fn scrub(db: Db, deleted: Arc<Notify>) {
    loop {
        deleted.notified().await;
        tokio::time::sleep(SCRUB_AFTER).await;
        if let Err(error) = db.fold_log().await {
            tracing::warn!("the write-ahead log could not be emptied: {error}");
        }
    }
}
