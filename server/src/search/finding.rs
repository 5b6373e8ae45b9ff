//! The search route.

use std::collections::HashSet;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::paths;
use cothread_app::wire::{Hit, HitKind, Meaning, SearchMode, SearchResults};
use cothread_search::{Filter, Mode, Scope, Synonyms};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;

use super::Search;
use super::filters::Searching;
use super::sources::{self, Source};
use crate::clock;
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::{Problem, Result};
use crate::site::BaseUrl;
use crate::viewer::Anyone;

pub(super) const MAX_QUERY_CHARS: usize = 2000;

pub(super) struct Outcome {
    pub hits: Vec<cothread_search::Hit>,
    pub synonyms: Synonyms,
    /// Why the query got no vector.
    failure: Option<String>,
}

/// Search the conversations in which the caller is more than a visitor, by word and by meaning.
#[utoipa::path(get, path = "/search", tag = "search", params(Searching), responses((status = 200, body = SearchResults)))]
pub async fn search_messages(
    State(search): State<Search>,
    Anyone(caller): Anyone,
    base: BaseUrl,
    Query(asked): Query<Searching>,
) -> Result<Json<SearchResults>> {
    let (limit, filter) = (input::limit(asked.limit, 20, 200)? as usize, asked.filter()?);
    let scope = search.scope(&caller, &asked).await?;
    if asked.mode != SearchMode::Keyword {
        search.want_embedder();
    }
    if asked.q.trim().is_empty() {
        return Ok(Json(SearchResults { items: Vec::new(), meaning: search.meaning.borrow().clone() }));
    }
    let text: Arc<str> = input::label("query", &asked.q, MAX_QUERY_CHARS)?.into();
    let meaning = match asked.mode {
        SearchMode::Keyword => search.meaning.borrow().clone(),
        _ => search.settled_meaning().await,
    };
    let mode = mode_to_serve(asked.mode, &meaning)?;
    let Outcome { hits, synonyms, failure } = search.find(text.clone(), scope, filter, mode, limit).await?;
    let meaning = failure.map_or(meaning, |reason| Meaning::Unavailable { reason });
    mode_to_serve(asked.mode, &meaning)?;

    let wanted = hits.iter().map(|hit| (Id(hit.key.conversation), hit.key.position));
    let columns = format!("c.title, {}", sources::COLUMNS);
    let mut found: Vec<(String, Source)> =
        caller.readable(&search.hub.site.db, &columns, sources::JOINS, wanted).await?;
    let describe = move |hit: cothread_search::Hit| {
        let (title, mut source) = found.swap_remove(found.iter().position(|(_, source)| source.key() == hit.key)?);
        let snippet = cothread_search::snippet(&source.take_text()?, &text, &synonyms, hit.piece);
        let (conversation_id, kind) = (source.conversation.to_string(), source.kind());
        let path = match kind {
            HitKind::Title | HitKind::Notes => paths::conversation(&conversation_id),
            HitKind::Annotation => {
                format!("{}?annotation={}", paths::message(&conversation_id, source.message), source.annotation())
            }
            _ => paths::message(&conversation_id, source.message),
        };
        Some(Hit {
            conversation_id,
            title,
            kind,
            position: source.message,
            author: source.author,
            created_at: clock::rfc3339(source.created_at),
            snippet: snippet.text,
            highlights: snippet.highlights.into_iter().map(|range| [range.start as u32, range.end as u32]).collect(),
            score: hit.score,
            url: format!("{}{path}", base.0),
        })
    };
    let items = spawn_blocking(move || hits.into_iter().filter_map(describe).collect()).await?;
    Ok(Json(SearchResults { items, meaning }))
}

impl Search {
    /// Embeds the query on one thread while another goes through the words.
    pub(super) async fn find(
        &self,
        text: Arc<str>,
        scope: Arc<Scope>,
        filter: Filter,
        mode: Mode,
        limit: usize,
    ) -> Result<Outcome> {
        let embedder = self.embedder.get().filter(|_| mode != Mode::Keyword).cloned();
        let embedding = embedder.clone().map(|embedder| {
            let text = text.clone();
            spawn_blocking(move || embedder.query(&text).map_err(|error| error.to_string()))
        });
        let index = self.index.clone();
        let search = move || {
            let synonyms = embedder.map(|embedder| embedder.synonyms(&text)).unwrap_or_default();
            let mut failure = None;
            let vector = || {
                let vector = Handle::current().block_on(embedding?).unwrap_or_else(|error| Err(error.to_string()));
                vector.map_err(|reason| failure = Some(reason)).ok()
            };
            // A few more, in place of the titles that are dropped.
            let (scope, filter, spare) = (&*scope, &filter, limit + limit.div_ceil(4));
            let query = cothread_search::Query { text: &text, synonyms: &synonyms, scope, filter, mode, limit: spare };
            let mut hits = index.search(&query, vector)?;
            // Every hit names its conversation, so a title adds nothing after another hit from there.
            let mut named = HashSet::new();
            hits.retain(|hit| named.insert(hit.key.conversation) || hit.key.position != sources::TITLE);
            hits.truncate(limit);
            Ok(Outcome { hits, synonyms, failure })
        };
        spawn_blocking(search).await?
    }
}

fn mode_to_serve(asked: SearchMode, meaning: &Meaning) -> Result<Mode> {
    let unavailable = |why: &str| {
        let detail = format!("Search by meaning is not available. {why}");
        Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "no_meaning", detail))
    };
    match (asked, meaning) {
        (SearchMode::Hybrid, Meaning::Ready) => Ok(Mode::Hybrid),
        (SearchMode::Semantic, Meaning::Ready) => Ok(Mode::Semantic),
        (SearchMode::Hybrid | SearchMode::Keyword, _) => Ok(Mode::Keyword),
        (SearchMode::Semantic, Meaning::Unavailable { reason }) => unavailable(reason),
        (SearchMode::Semantic, Meaning::Off) => {
            Err(Problem::invalid("no_meaning", "Search by meaning is turned off on this server."))
        }
        (SearchMode::Semantic, _) => unavailable("Its model is still loading; try again shortly."),
    }
}
