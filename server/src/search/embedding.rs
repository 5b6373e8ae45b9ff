//! Loads the embedding model when it is first needed, and embeds messages behind live traffic, new ones first.

use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{Meaning, Progress};
use cothread_search::{Embedder, Endpoint, Key};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::sources::{COLUMNS, JOINS, Source};
use super::{Search, log};
use crate::db::{args, for_rows, sql};
use crate::problem::{Problem, Result};

const RETRY_AFTER: Duration = Duration::from_secs(30);
/// After a failure to embed. It doubles up to `RETRY_AFTER`.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// For this long after the model starts to load, searches wait for it rather than answer by word alone.
const LOADING_PATIENCE: Duration = Duration::from_secs(5);
/// After this long the queue is read again, so that a new message overtakes an import.
const STINT: Duration = Duration::from_millis(400);

/// Queues entries again, behind live messages.
pub const REQUEUE: &str = "UPDATE search_entries SET waiting = 1, vector_number = NULL, vectors = NULL";
/// Messages and annotations. A title is too short to mean much, and the notes change with every key.
pub const EMBEDDED: &str = "(position > 0 OR position < -2)";

pub enum EmbeddingModel {
    /// A Hugging Face name, one of fastembed's, or a folder.
    Local(String),
    Remote(Endpoint),
}

impl Search {
    pub(super) async fn embed_forever(self, model: EmbeddingModel) {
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
        let mut pause = FIRST_PAUSE;
        loop {
            match self.embed_some(&embedder).await {
                Ok(true) => pause = FIRST_PAUSE,
                Ok(false) => drop(tokio::time::timeout(RETRY_AFTER, self.embedder_wanted.notified()).await),
                Err(_) => {
                    tokio::time::sleep(pause).await;
                    pause = RETRY_AFTER.min(2 * pause);
                }
            }
        }
    }

    /// Has the model loaded, unless it is.
    pub(super) fn want_embedder(&self) {
        if !self.embedder.initialized() {
            self.embedder_wanted.notify_one();
        }
    }

    /// The model, once the stored vectors are loaded too.
    pub(super) fn ready_embedder(&self) -> Option<Arc<Embedder>> {
        self.embedder.get().filter(|_| *self.meaning.borrow() == Meaning::Ready).cloned()
    }

    /// The model, or `Some(None)` if there is none to wait for. `None` while it is on its way.
    pub fn settled_embedder(&self) -> Option<Option<Arc<Embedder>>> {
        self.want_embedder();
        let is_absent = matches!(*self.meaning.borrow(), Meaning::Off | Meaning::Unavailable { .. });
        self.embedder.get().cloned().map(Some).or(is_absent.then_some(None))
    }

    /// The state of search by meaning, after a short wait if the model has just begun to load.
    pub(super) async fn settled_meaning(&self) -> Meaning {
        let mut meaning = self.meaning.subscribe();
        let since = self.loading_since.lock().unwrap_or_else(Instant::now);
        let settled = meaning.wait_for(|meaning| !matches!(meaning, Meaning::Idle | Meaning::Loading));
        let _ = tokio::time::timeout_at(since + LOADING_PATIENCE, settled).await;
        self.meaning.borrow().clone()
    }

    fn begin_loading(&self) {
        *self.loading_since.lock() = Some(Instant::now());
        self.meaning.send_replace(Meaning::Loading);
    }

    async fn load(&self, model: &EmbeddingModel) -> std::result::Result<Arc<Embedder>, String> {
        let search = self.clone();
        let report = move |progress: cothread_hub::Progress| {
            let progress = Progress { done: progress.done, total: progress.total };
            search.meaning.send_replace(Meaning::Downloading { progress });
        };
        let embedder = match model {
            EmbeddingModel::Local(source) => Embedder::load(source, report).await,
            EmbeddingModel::Remote(endpoint) => Embedder::connect(endpoint.clone()).await,
        };
        let embedder = embedder.map_err(|error| error.to_string())?;
        self.adopt(embedder.name()).await.map_err(|problem| problem.to_string())?;
        Ok(Arc::new(embedder))
    }

    /// Vectors from another model can't be compared with this one's, so their messages queue again.
    async fn adopt(&self, model: &str) -> Result<()> {
        const SWITCH: &str = "UPDATE workspace SET embedding_model = $1 WHERE COALESCE(embedding_model, '') <> $1";
        let mut tx = self.hub.site.db.write().await?;
        if sql!(SWITCH, model).run(&mut tx).await? > 0 {
            sql!(format!("{REQUEUE} WHERE vector_number IS NOT NULL")).run(&mut tx).await?;
        }
        Ok(tx.commit().await?)
    }

    /// The head of the queue, each with its number in the log.
    async fn waiting(&self) -> Result<Vec<(i64, Source)>> {
        let text = format!(
            "SELECT e.text_number, {COLUMNS} FROM search_entries e {JOINS}
             WHERE e.waiting IS NOT NULL ORDER BY e.waiting, e.text_number DESC LIMIT 32"
        );
        Ok(sql!(text).all(&self.hub.site.db).await?)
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
        let embedded = at_lowest_priority(move || embed_for_a_stint(&embedder, waiting)).await??;

        let mut tx = self.hub.site.db.write().await?;
        let before = log::draw_numbers(&mut tx, embedded.len() as i64).await?;
        let rows = embedded.into_iter().zip(before + 1..).map(|((text_number, key, vectors), number)| {
            let number = vectors.as_ref().map(|_| number);
            args![key.conversation, key.position, text_number, vectors, number]
        });
        for_rows(STORE, rows).run(&mut tx).await?;
        tx.commit().await?;
        self.vectors_stored.notify_one();
        Ok(true)
    }
}

/// An entry's number, its key, and any vectors.
type Embedded = (i64, Key, Option<Vec<u8>>);

/// Returns the entries that it got to.
fn embed_for_a_stint(embedder: &Embedder, mut waiting: Vec<(i64, Source)>) -> Result<Vec<Embedded>> {
    let (started, mut embedded) = (Instant::now(), Vec::new());
    for batch in waiting.chunks_mut(embedder.messages_at_once()) {
        let texts: Vec<_> = batch.iter_mut().map(|(_, source)| source.take_text()).collect();
        let messages =
            batch.iter().zip(&texts).filter_map(|((_, source), text)| Some((&*source.author, text.as_deref()?)));
        let mut vectors = embedder.messages(&messages.collect::<Vec<_>>())?.into_iter();
        for ((number, source), text) in batch.iter().zip(texts) {
            embedded.push((*number, source.key(), text.and_then(|_| vectors.next()?)));
        }
        if started.elapsed() >= STINT {
            break;
        }
    }
    Ok(embedded)
}

/// On a thread of its own, because a thread's priority can't be raised again.
pub async fn at_lowest_priority<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (done, result) = oneshot::channel();
    std::thread::Builder::new().name("embedding".into()).spawn(move || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
        let _ = done.send(work());
    })?;
    result.await.map_err(Problem::internal)
}
