//! The conversations that are about the same as one.

use axum::extract::State;
use cothread_app::paths;
use cothread_app::wire::{List, Related};
use cothread_search::{Embedder, Filter, Index, Mode, Scope, Synonyms};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Search;
use super::sources::TITLE;
use crate::db::sql;
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::Result;
use crate::site::BaseUrl;
use crate::viewer::Collaborator;

/// Without vectors, the title is searched for: this many hits are read, down to this score.
const TITLE_HITS: usize = 200;
const GOOD_SCORE: f32 = 0.5;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 5 by default, up to 20.
    #[param(minimum = 1, maximum = 20)]
    limit: Option<i64>,
}

/// List the conversations that are most like this one, of those that the caller reads all of (collaborators).
#[utoipa::path(get, path = "/conversations/{id}/related", tag = "search", params(Paging),
    responses((status = 200, body = List<Related>)))]
pub async fn related_conversations(
    State(search): State<Search>,
    viewer: Collaborator,
    base: BaseUrl,
    Query(paging): Query<Paging>,
) -> Result<Json<List<Related>>> {
    let (db, own, limit) = (&search.hub.site.db, viewer.conversation(), input::limit(paging.limit, 5, 20)? as usize);
    let title: String = sql!("SELECT title FROM conversations WHERE id = $1", own).one(db).await?;
    let scope = search.whole_scope(&viewer.caller).await?;
    search.want_embedder();
    search.settled_meaning().await;
    let (index, embedder) = (search.index.clone(), search.ready_embedder());
    let mut alike =
        tokio::task::spawn_blocking(move || alike(&index, embedder.as_deref(), own, &title, &scope)).await??;
    alike.truncate(limit);

    let (join, wanted) =
        ("JOIN conversations c ON c.id = e.conversation", alike.iter().map(|(id, _)| (Id(*id), TITLE)));
    let titles: Vec<(Id, String)> = viewer.caller.readable(db, "c.id, c.title", join, wanted).await?;
    let describe = |(id, score): (i64, f32)| {
        let (id, title) = titles.iter().find(|(readable, _)| readable.0 == id)?;
        let url = format!("{}{}", base.0, paths::conversation(&id.to_string()));
        Some(Related { conversation_id: id.to_string(), title: title.clone(), score, url })
    };
    Ok(Json(List { items: alike.into_iter().filter_map(describe).collect() }))
}

fn alike(index: &Index, embedder: Option<&Embedder>, own: Id, title: &str, scope: &Scope) -> Result<Vec<(i64, f32)>> {
    if let Some(alike) = embedder.map(|embedder| index.related(embedder, own.0, scope)).transpose()?.flatten() {
        return Ok(alike);
    }
    let (synonyms, filter, others) = (&Synonyms::default(), &Filter::default(), &scope.without(own.0));
    let query =
        cothread_search::Query { text: title, synonyms, scope: others, filter, mode: Mode::Keyword, limit: TITLE_HITS };
    let mut alike: Vec<(i64, f32)> = Vec::new();
    for hit in index.search(&query, || None)? {
        if hit.score >= GOOD_SCORE && alike.iter().all(|(id, _)| *id != hit.key.conversation) {
            alike.push((hit.key.conversation, hit.score));
        }
    }
    Ok(alike)
}
