//! The routes for whole conversations.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Conversation, ConversationFields, ConversationPage, Role};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::members::{self, Leaving};
use super::titles::{self, MAX_TITLE_CHARS};
use super::{NewConversation, create, purge_deleted};
use crate::clock;
use crate::db::{Db, record, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::turns::Turns;
use crate::viewer::{Caller, Owner, Viewer};

const SELECT: &str = "SELECT c.id, c.title, m.role, c.last_position, c.created_at, c.updated_at
    FROM members m JOIN conversations c ON c.id = m.conversation WHERE m.user_id = $1";
/// Asked only of the rows that made it into the page.
const SHARED: &str = "SELECT EXISTS (SELECT 1 FROM members o WHERE o.conversation = p.id AND o.user_id <> $1), p.*";

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_conversations, create_conversation))
        .routes(routes!(get_conversation, change_conversation, delete_conversation))
        .routes(routes!(members::list_members))
        .routes(routes!(members::remove_member))
        .with_state(turns)
}

record! {
    struct Listed {
        shared: bool,
        id: Id,
        title: String,
        role: Role,
        last_position: i64,
        created_at: i64,
        updated_at: i64,
    }
}

impl From<Listed> for Conversation {
    fn from(row: Listed) -> Self {
        Self {
            id: row.id.to_string(),
            title: row.title,
            role: row.role,
            shared: row.shared,
            last_position: row.last_position,
            created_at: clock::rfc3339(row.created_at),
            updated_at: clock::rfc3339(row.updated_at),
        }
    }
}

async fn load(db: &Db, caller: &Caller, id: Id) -> Result<Json<Conversation>> {
    let found = sql!(format!("{SHARED} FROM ({SELECT} AND m.conversation = $2) p"), caller.id, id);
    Ok(Json(found.optional::<Listed>(db).await?.ok_or_else(Problem::not_found)?.into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the previous page.
    before: Option<String>,
    /// 100 by default, up to 1,000.
    limit: Option<i64>,
}

/// List the conversations that the caller can read.
#[utoipa::path(get, path = "/conversations", tag = "conversations", params(Paging),
    responses((status = 200, body = ConversationPage)))]
async fn list_conversations(
    State(site): State<Site>,
    caller: Caller,
    Query(paging): Query<Paging>,
) -> Result<Json<ConversationPage>> {
    let limit = input::limit(paging.limit, 100, 1000)?;
    let parse = |mark: &str| mark.split_once('_').and_then(|(at, id)| at.parse().ok().zip(id.parse().ok()));
    let (at, id): (i64, Id) = match paging.before {
        None => (i64::MAX, Id(0)),
        Some(mark) => {
            parse(&mark).ok_or_else(|| Problem::invalid("bad_request", "`before` is not a page's `next`."))?
        }
    };
    let text = format!(
        "{SHARED} FROM ({SELECT} AND (c.updated_at, c.id) < ($2, $3) ORDER BY c.updated_at DESC, c.id DESC LIMIT $4) p
         ORDER BY p.updated_at DESC, p.id DESC"
    );
    let mut rows: Vec<Listed> = sql!(text, caller.id, at, id, limit + 1).all(&site.db).await?;
    let more = rows.len() as i64 > limit;
    rows.truncate(limit as usize);
    let next = rows.last().filter(|_| more).map(|last| format!("{}_{}", last.updated_at, last.id));
    Ok(Json(ConversationPage { items: rows.into_iter().map(Into::into).collect(), next }))
}

/// Start a private conversation.
#[utoipa::path(post, path = "/conversations", tag = "conversations", request_body = ConversationFields,
    responses((status = 201, body = Conversation)))]
async fn create_conversation(
    State(hub): State<Hub>,
    caller: Caller,
    fields: Option<Json<ConversationFields>>,
) -> Result<(StatusCode, Json<Conversation>)> {
    let title = fields.and_then(|Json(fields)| fields.title).filter(|title| !title.trim().is_empty());
    let title = title.map(|title| input::label("title", &title, MAX_TITLE_CHARS)).transpose()?;
    let id = Id::random();
    let mut edit = Edit::begin(&hub, []).await?;
    create(&mut edit, caller.id, &[NewConversation { id, title, import_key: None, created_at: clock::now() }]).await?;
    edit.commit().await?;
    Ok((StatusCode::CREATED, load(&hub.site.db, &caller, id).await?))
}

/// Read a conversation's title and the caller's role in it.
#[utoipa::path(get, path = "/conversations/{id}", tag = "conversations", responses((status = 200, body = Conversation)))]
async fn get_conversation(State(site): State<Site>, viewer: Viewer) -> Result<Json<Conversation>> {
    load(&site.db, &viewer.caller, viewer.conversation()).await
}

/// Rename a conversation (the owner).
#[utoipa::path(patch, path = "/conversations/{id}", tag = "conversations", request_body = ConversationFields,
    responses((status = 200, body = Conversation)))]
async fn change_conversation(
    State(hub): State<Hub>,
    owner: Owner,
    Json(fields): Json<ConversationFields>,
) -> Result<Json<Conversation>> {
    if let Some(title) = fields.title {
        let title = input::label("title", &title, MAX_TITLE_CHARS)?;
        let mut edit = Edit::of(&hub, owner.conversation()).await?;
        titles::rename(&mut edit, owner.conversation(), &title).await?;
        edit.commit().await?;
    }
    load(&hub.site.db, &owner.caller, owner.conversation()).await
}

/// Delete a conversation for everyone, for good (the owner).
#[utoipa::path(delete, path = "/conversations/{id}", tag = "conversations", responses((status = 204)))]
async fn delete_conversation(State(turns): State<Turns>, owner: Owner) -> Result<StatusCode> {
    const EMPTY: &str = "UPDATE conversations SET deleted = TRUE, title = '', import_key = NULL WHERE id = $1";
    let id = owner.conversation();
    let mut edit = Edit::of(&turns.hub, id).await?;
    turns.halt(id);
    for table in ["turns", "shares"] {
        sql!(format!("DELETE FROM {table} WHERE conversation = $1"), id).run(&mut edit.tx).await?;
    }
    sql!(EMPTY, id).run(&mut edit.tx).await?;
    members::remove(&mut edit, id, Leaving::Everyone).await?;
    edit.commit().await?;
    purge_deleted(&turns.hub.site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
