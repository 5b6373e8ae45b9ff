//! Loads the embedding model when it is first needed, and embeds messages behind live traffic, new ones first.

use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{Meaning, Progress};
use cothread_search::Embedder;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{Search, log};
use crate::db::{args, for_rows, record, sql};
use crate::problem::{Problem, Result};

const RETRY_AFTER: Duration = Duration::from_secs(30);
/// After this long the queue is read again, so that a new message overtakes an import.
const STINT: Duration = Duration::from_millis(400);

record! {
    struct Waiting {
        conversation: i64,
        position: i64,
        text_number: i64,
        author: Option<String>,
        text: Option<String>,
    }
}

impl Search {
    pub(super) async fn embed_forever(self, model: String) {
        // An idle server stays small: the model waits for a search, or for a message that needs it.
        if self.waiting().await.is_ok_and(|waiting| waiting.is_empty()) {
            self.embedder_wanted.notified().await;
        }
        self.begin_loading();
        let embedder = loop {
            match self.load(&model).await {
                Ok(embedder) => break embedder,
                Err(reason) => {
                    tracing::warn!("search is by word alone for now. {reason}");
                    self.meaning.send_replace(Meaning::Unavailable { reason });
                }
            }
            tokio::time::sleep(RETRY_AFTER).await;
            self.embedder_wanted.notified().await;
        };
        // The follower says `Ready` once it has loaded the stored vectors.
        self.begin_loading();
        let _ = self.embedder.set(embedder.clone());
        self.vectors_stored.notify_one();
        loop {
            if !self.embed_some(&embedder).await.unwrap_or(false) {
                let _ = tokio::time::timeout(RETRY_AFTER, self.embedder_wanted.notified()).await;
            }
        }
    }

    fn begin_loading(&self) {
        *self.loading_since.lock() = Some(Instant::now());
        self.meaning.send_replace(Meaning::Loading);
    }

    async fn load(&self, model: &str) -> std::result::Result<Arc<Embedder>, String> {
        let search = self.clone();
        let report = move |progress: cothread_hub::Progress| {
            let progress = Progress { done: progress.done, total: progress.total };
            search.meaning.send_replace(Meaning::Downloading { progress });
        };
        let embedder = Embedder::load(model, report).await.map_err(|error| error.to_string())?;
        self.adopt(embedder.name()).await.map_err(|problem| problem.to_string())?;
        Ok(Arc::new(embedder))
    }

    /// Vectors from another model can't be compared with this one's, so their messages queue again.
    async fn adopt(&self, model: &str) -> Result<()> {
        const SWITCH: &str = "UPDATE workspace SET embedding_model = $1 WHERE COALESCE(embedding_model, '') <> $1";
        const REQUEUE: &str = "UPDATE search_entries SET waiting = 1, vector_number = NULL, vectors = NULL WHERE vector_number IS NOT NULL";
        let mut tx = self.hub.site.db.write().await?;
        if sql!(SWITCH, model).run(&mut tx).await? > 0 {
            sql!(REQUEUE).run(&mut tx).await?;
        }
        Ok(tx.commit().await?)
    }

    async fn waiting(&self) -> Result<Vec<Waiting>> {
        const TEXT: &str = "SELECT e.conversation, e.position, e.text_number, m.author_name, m.content
            FROM search_entries e LEFT JOIN messages m ON m.conversation = e.conversation AND m.position = e.position
            WHERE e.waiting IS NOT NULL ORDER BY e.waiting, e.text_number DESC LIMIT 32";
        Ok(sql!(TEXT).all(&self.hub.site.db).await?)
    }

    /// Returns whether there was anything to do.
    async fn embed_some(&self, embedder: &Arc<Embedder>) -> Result<bool> {
        // An entry that was renumbered meanwhile has new text, and stays in the queue.
        const STORE: &str = "UPDATE search_entries SET waiting = NULL, vectors = v.column4, vector_number = v.column5
            FROM ({rows}) v WHERE conversation = v.column1 AND position = v.column2 AND text_number = v.column3";
        let waiting = self.waiting().await?;
        if waiting.is_empty() {
            return Ok(false);
        }
        let embedder = embedder.clone();
        let embedded = at_lowest_priority(move || {
            let started = Instant::now();
            let in_time =
                waiting.into_iter().enumerate().take_while(|(done, _)| *done == 0 || started.elapsed() < STINT);
            in_time.map(|(_, message)| (vectors_of(&embedder, &message), message)).collect::<Vec<_>>()
        })
        .await?;

        let mut tx = self.hub.site.db.write().await?;
        let before = log::draw_numbers(&mut tx, embedded.len() as i64).await?;
        let rows = embedded.into_iter().zip(before + 1..).map(|((vectors, message), number)| {
            let number = vectors.as_ref().map(|_| number);
            args![message.conversation, message.position, message.text_number, vectors, number]
        });
        for_rows(STORE, rows).run(&mut tx).await?;
        tx.commit().await?;
        self.vectors_stored.notify_one();
        Ok(true)
    }
}

fn vectors_of(embedder: &Embedder, message: &Waiting) -> Option<Vec<u8>> {
    let text = message.text.as_ref().filter(|text| !text.is_empty())?;
    // One message that can't be embedded must not hold up the queue; its words still find it.
    let vectors = embedder.message(message.author.as_ref()?, text);
    vectors.inspect_err(|error| tracing::warn!("a message could not be embedded: {error}")).ok()
}

/// On a thread of its own, because a thread's priority can't be raised again.
async fn at_lowest_priority<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (done, result) = oneshot::channel();
    std::thread::Builder::new().name("embedding".into()).spawn(move || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
        let _ = done.send(work());
    })?;
    result.await.map_err(Problem::internal)
}
