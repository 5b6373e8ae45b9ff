//! Search. The index is derived from the database: it follows a log, and its hits are loaded through the viewer.

mod documents;
mod embedding;
mod filters;
mod finding;
mod follower;
mod log;
pub mod pieces;
mod recall;
mod reindex;
mod related;
mod sources;
mod status;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use anyhow::Context;
use cothread_app::wire::Meaning;
use cothread_search::{Embedder, Index, Scope};
pub use embedding::{EmbeddingModel, at_lowest_priority};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
pub use reindex::reindex;
use tokio::sync::{Notify, OnceCell, watch};
use tokio::time::Instant;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::sql;
use crate::feed::Hub;
use crate::id::Id;
use crate::site::state_with_site;

#[derive(Clone)]
pub struct Search(Arc<Parts>);
state_with_site!(Search, |search| search.hub.site);

pub struct Parts {
    hub: Hub,
    index: Index,
    embedder: OnceCell<Arc<Embedder>>,
    meaning: watch::Sender<Meaning>,
    loading_since: Mutex<Option<Instant>>,
    /// How far in the log this node's words and vectors are.
    text_cursor: AtomicI64,
    vector_cursor: AtomicI64,
    /// Someone has searched, or there are messages to embed.
    embedder_wanted: Notify,
    vectors_stored: Notify,
    /// By user and their `reach`, which changes whenever the scope does; or by conversation alone. For documents, the
    /// user's id is inverted.
    scopes: Cache<(Id, Option<i64>), Arc<Scope>>,
}

impl Deref for Search {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

pub fn routes(search: Search) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(finding::search_messages))
        .routes(routes!(related::related_conversations))
        .routes(routes!(status::status))
        .with_state(search)
}

fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("index")
}

impl Search {
    /// With no `embedding_model`, search is by word alone.
    pub async fn start(hub: Hub, data_dir: &Path, embedding_model: Option<EmbeddingModel>) -> anyhow::Result<Self> {
        let folder = &folder(data_dir);
        let (identity, logged): (String, i64) =
            sql!("SELECT identity, search_number FROM workspace").one(&hub.site.db).await?;
        let open = || cothread_search::open(folder, &identity).context("the search index could not be opened");
        let (mut index, mut writer) = open()?;
        if writer.cursor() > logged {
            // The database was restored from a backup, so the index knows things that no longer happened.
            drop((index, writer));
            std::fs::remove_dir_all(folder)?;
            (index, writer) = open()?;
        }
        let search = Self(Arc::new(Parts {
            hub,
            index,
            embedder: OnceCell::new(),
            meaning: watch::Sender::new(if embedding_model.is_some() { Meaning::Idle } else { Meaning::Off }),
            loading_since: Mutex::default(),
            text_cursor: AtomicI64::new(writer.cursor()),
            vector_cursor: AtomicI64::new(0),
            embedder_wanted: Notify::new(),
            vectors_stored: Notify::new(),
            scopes: Cache::new(512),
        }));
        tokio::spawn(search.clone().follow(writer));
        if let Some(model) = embedding_model {
            tokio::spawn(search.clone().embed_forever(model));
        }
        Ok(search)
    }
}
