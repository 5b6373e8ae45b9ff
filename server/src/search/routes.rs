//! The search route, and the state of the index.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Hit, Meaning, SearchMode, SearchResults, WorkspaceStatus};
use cothread_search::{Mode, Scope};
use serde::Deserialize;
use tokio::time::Instant;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Search;
use crate::clock;
use crate::conversations::tags;
use crate::db::sql;
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::{Problem, Result};
use crate::site::BaseUrl;
use crate::viewer::{Anyone, Caller, Found, Viewer};

const MAX_QUERY_CHARS: usize = 2000;
/// For this long after the model starts to load, searches wait for it rather than answer by word alone.
const LOADING_PATIENCE: Duration = Duration::from_secs(5);

pub fn routes(search: Search) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(search_messages)).routes(routes!(status)).with_state(search)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Searching {
    q: String,
    /// Search this conversation alone.
    conversation: Option<String>,
    /// Search the conversations that have this tag.
    tag: Option<String>,
    /// 20 by default, up to 200.
    limit: Option<i64>,
    #[serde(default)]
    #[param(inline)]
    mode: SearchMode,
}

/// Search the conversations in which the caller is more than a visitor, by word and by meaning.
#[utoipa::path(get, path = "/search", tag = "search", params(Searching), responses((status = 200, body = SearchResults)))]
async fn search_messages(
    State(search): State<Search>,
    Anyone(caller): Anyone,
    base: BaseUrl,
    Query(asked): Query<Searching>,
) -> Result<Json<SearchResults>> {
    let db = &search.hub.site.db;
    let limit = input::limit(asked.limit, 20, 200)? as usize;
    let scope = search.scope(&caller, &asked).await?;
    if asked.mode != SearchMode::Keyword && !search.embedder.initialized() {
        search.embedder_wanted.notify_one();
    }
    if asked.q.trim().is_empty() {
        return Ok(Json(SearchResults { items: Vec::new(), meaning: search.meaning.borrow().clone() }));
    }
    let text = Arc::new(input::label("query", &asked.q, MAX_QUERY_CHARS)?);
    let (mode, meaning) = search.settle_mode(asked.mode).await?;

    let (searcher, words) = (search.clone(), text.clone());
    let find = move || {
        let embedder = searcher.embedder.get().filter(|_| !matches!(mode, Mode::Keyword));
        let vector = embedder.map(|embedder| embedder.query(&words)).transpose()?;
        searcher.index.search(&cothread_search::Query {
            text: &words,
            vector: vector.as_ref(),
            scope: &scope,
            mode,
            limit,
        })
    };
    let hits = tokio::task::spawn_blocking(find).await??;
    let found =
        caller.readable_messages(db, hits.iter().map(|hit| (Id(hit.key.conversation), hit.key.position))).await?;
    let describe = move || {
        let message = |hit: &cothread_search::Hit| {
            found
                .iter()
                .find(|found| (found.conversation.0, found.position) == (hit.key.conversation, hit.key.position))
        };
        hits.iter().filter_map(|hit| Some(describe(hit, message(hit)?, &text, &base))).collect()
    };
    Ok(Json(SearchResults { items: tokio::task::spawn_blocking(describe).await?, meaning }))
}

fn describe(hit: &cothread_search::Hit, found: &Found, query: &str, base: &BaseUrl) -> Hit {
    let snippet = cothread_search::snippet(&found.content, query, hit.piece.clone());
    Hit {
        conversation_id: found.conversation.to_string(),
        title: found.title.clone(),
        position: found.position,
        author: found.author.clone(),
        created_at: clock::rfc3339(found.created_at),
        snippet: snippet.text,
        highlights: snippet.highlights.into_iter().map(|range| [range.start as u32, range.end as u32]).collect(),
        score: hit.score,
        url: format!("{}/c/{}/m/{}", base.0, found.conversation, found.position),
    }
}

impl Search {
    async fn scope(&self, caller: &Caller, asked: &Searching) -> Result<Arc<Scope>> {
        let db = &self.hub.site.db;
        let tag = asked.tag.as_deref().map(tags::folded).filter(|tag| !tag.is_empty());
        let only = match &asked.conversation {
            Some(id) => Some(Viewer::find(db, &caller.token_hash, id.parse()?).await?.collaborator()?.conversation()),
            None => None,
        };
        let load = async {
            let readable = caller.readable_conversations(db, tag.as_deref()).await?.into_iter();
            Ok(Arc::new(readable.filter(|id| only.is_none_or(|only| only == *id)).map(|id| id.0).collect()))
        };
        match (only, &tag) {
            (None, None) => self.scopes.get_or_insert_async(&(caller.id, caller.reach), load).await,
            (Some(only), None) => Ok(Arc::new([only.0].into_iter().collect())),
            (_, Some(_)) => load.await,
        }
    }

    /// The mode that can be served now, and the state of search by meaning.
    async fn settle_mode(&self, asked: SearchMode) -> Result<(Mode, Meaning)> {
        let mut meaning = self.meaning.subscribe();
        if asked != SearchMode::Keyword {
            let settled = meaning.wait_for(|meaning| !matches!(meaning, Meaning::Idle | Meaning::Loading));
            let since = self.loading_since.lock().unwrap_or_else(Instant::now);
            let _ = tokio::time::timeout_at(since + LOADING_PATIENCE, settled).await;
        }
        let meaning = meaning.borrow().clone();
        let unavailable = |why: &str| {
            let detail = format!("Search by meaning is not available. {why}");
            Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "no_meaning", detail))
        };
        match (asked, &meaning) {
            (SearchMode::Hybrid, Meaning::Ready) => Ok((Mode::Hybrid, meaning)),
            (SearchMode::Semantic, Meaning::Ready) => Ok((Mode::Semantic, meaning)),
            (SearchMode::Hybrid | SearchMode::Keyword, _) => Ok((Mode::Keyword, meaning)),
            (SearchMode::Semantic, Meaning::Unavailable { reason }) => unavailable(reason),
            (SearchMode::Semantic, Meaning::Off) => unavailable("It is turned off on this server."),
            (SearchMode::Semantic, _) => unavailable("Its model is still loading; try again shortly."),
        }
    }
}

/// How far behind the search index is.
#[utoipa::path(get, path = "/status", tag = "search", responses((status = 200, body = WorkspaceStatus)))]
async fn status(State(search): State<Search>, Anyone(caller): Anyone) -> Result<Json<WorkspaceStatus>> {
    // One statement, so that a message moving from one stage to the next is counted in one of them.
    const PENDING: &str = "SELECT
        (SELECT COUNT(*) FROM conversations v CROSS JOIN changes c WHERE v.last_seq > v.logged_seq
            AND c.conversation = v.id AND c.seq > v.logged_seq AND c.kind IN ('text', 'import'))
        + (SELECT COUNT(*) FROM search_entries WHERE text_number > $1 AND (waiting IS NULL OR NOT $3))
        + (SELECT COUNT(*) FROM search_entries WHERE waiting IS NOT NULL AND $3)
        + (SELECT COUNT(*) FROM search_entries WHERE vector_number > $2 AND text_number <= $1)";
    let meaning = search.meaning.borrow().clone();
    if caller.guest {
        // The count would tell how busy the rest of the workspace is.
        return Ok(Json(WorkspaceStatus { index_pending: 0, meaning }));
    }
    // Stored vectors are as good as searchable while the model is idle, since a search loads them and waits.
    let vectors = if search.embedder.initialized() { search.vector_cursor.load(SeqCst) } else { i64::MAX };
    let pending = sql!(PENDING, search.text_cursor.load(SeqCst), vectors, meaning != Meaning::Off);
    Ok(Json(WorkspaceStatus { index_pending: pending.one(&search.hub.site.db).await?, meaning }))
}
