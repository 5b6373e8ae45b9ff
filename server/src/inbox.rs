//! The routes of the inbox.

use std::collections::HashMap;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::markdown;
use cothread_app::wire::{Author, Notice, NoticeKind, NoticePage, Seen};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::{args, for_rows, record, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{self, Json, Query, one_line};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::Anyone;
use crate::{clock, conversations, notices};

const SNIPPET_CHARS: usize = 200;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(list_notices)).routes(routes!(mark_seen)).with_state(hub)
}

record! {
    struct Row {
        id: Id,
        kind: NoticeKind,
        name: String,
        guest: bool,
        conversation: Id,
        position: i64,
        annotation: Id,
        seen: bool,
        created_at: i64,
        start: Option<String>,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the previous page.
    before: Option<String>,
    /// 50 by default, up to 200.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// List the caller's mentions, replies and invitations.
#[utoipa::path(get, path = "/inbox", tag = "inbox", params(Paging), responses((status = 200, body = NoticePage)))]
async fn list_notices(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Query(paging): Query<Paging>,
) -> Result<Json<NoticePage>> {
    let (limit, (at, id)) = (input::limit(paging.limit, 50, 200)?, input::page_mark(paging.before.as_deref())?);
    let text = format!(
        "SELECT n.id, n.kind, n.actor_name, n.actor_guest, n.conversation, n.position, n.annotation, n.seen, n.created_at,
            COALESCE(
                (SELECT substr(content, 1, 1000) FROM annotations WHERE conversation = n.conversation AND id = n.annotation),
                (SELECT substr(content, 1, 1000) FROM messages WHERE conversation = n.conversation AND position = n.position))
         FROM notices n WHERE {} AND (n.created_at, n.id) < ($3, $4) ORDER BY n.created_at DESC, n.id DESC LIMIT $5",
        notices::visible()
    );
    let mut rows: Vec<Row> = sql!(text, caller.id, clock::now(), at, id, limit + 1).all(&site.db).await?;
    let next = input::cut_page(&mut rows, limit).map(|last| format!("{}_{}", last.created_at, last.id));
    let described = conversations::describe(&site, &caller, rows.iter().map(|row| row.conversation).collect()).await?;
    let titles: HashMap<_, _> =
        described.into_iter().map(|conversation| (conversation.id, conversation.title)).collect();
    let notice = |row: Row| {
        Some(Notice {
            id: row.id.to_string(),
            kind: row.kind,
            actor: Author { id: None, name: row.name, guest: row.guest },
            conversation_id: row.conversation.to_string(),
            title: titles.get(&row.conversation.to_string())?.clone(),
            position: (row.position > 0).then_some(row.position),
            annotation_id: (row.annotation != Id(0) && row.kind != NoticeKind::Todo)
                .then(|| row.annotation.to_string()),
            snippet: one_line(&markdown::plain(&row.start.unwrap_or_default())).chars().take(SNIPPET_CHARS).collect(),
            seen: row.seen,
            created_at: clock::rfc3339(row.created_at),
        })
    };
    Ok(Json(NoticePage { items: rows.into_iter().filter_map(notice).collect(), next }))
}

/// Mark notices as seen.
#[utoipa::path(post, path = "/inbox/seen", tag = "inbox", request_body = Option<Seen>, responses((status = 204)))]
async fn mark_seen(State(hub): State<Hub>, Anyone(caller): Anyone, seen: Option<Json<Seen>>) -> Result<StatusCode> {
    const ALL: &str = "UPDATE notices SET seen = TRUE WHERE user_id = $1 AND NOT seen";
    const SOME: &str = "UPDATE notices SET seen = TRUE FROM ({rows}) v WHERE id = v.column1 AND user_id = v.column2";
    let statement = match seen.and_then(|Json(seen)| seen.ids) {
        None => sql!(ALL, caller.id),
        Some(ids) => {
            input::at_most("ids", ids.len(), 1000)?;
            for_rows(SOME, ids.iter().filter_map(|id| id.parse::<Id>().ok()).map(|id| args![id, caller.id]))
        }
    };
    let mut tx = hub.site.db.write().await?;
    statement.run(&mut tx).await?;
    tx.commit().await?;
    hub.refresh_sidebars([caller.id]);
    Ok(StatusCode::NO_CONTENT)
}
