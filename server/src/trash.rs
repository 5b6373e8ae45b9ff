//! Deleting a conversation. It is gone for everyone at once, and erased when its owner purges it or its time is up.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::Conversation;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::conversations::{KEPT_IN_TRASH, access, describe_one};
use crate::db::sql;
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::turns::Turns;
use crate::viewer::{Caller, Owner};
use crate::{attachments, clock, messages, runs, together};

/// Erased a few rows at a time, so that a large conversation holds up nobody's posts.
const ROWS_AT_ONCE: i64 = 500;
/// Each large table, its key within a conversation, and which rows go. Streams still need the change that ends them.
const LARGE_TABLES: [(&str, &str, &str); 12] = [
    ("passages", "id", "TRUE"),
    ("outside_replies", "position", "TRUE"),
    ("learnings", "id", "TRUE"),
    ("messages", "position", "TRUE"),
    ("tool_calls", "position", "TRUE"),
    ("snapshots", "reply", "TRUE"),
    ("folds", "through", "TRUE"),
    ("stages", "first", "TRUE"),
    ("annotations", "id", "TRUE"),
    ("notices", "id", "TRUE"),
    ("search_entries", "position", "position <> 0"),
    ("changes", "seq", "kind <> 'access'"),
];

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(delete_conversation))
        .routes(routes!(restore_conversation))
        .routes(routes!(purge_conversation))
        .with_state(turns)
}

/// Delete a conversation for everyone (the owner). Links that need no sign-in end for good.
#[utoipa::path(delete, path = "/conversations/{id}", tag = "conversations", responses((status = 204)))]
async fn delete_conversation(State(turns): State<Turns>, owner: Owner) -> Result<StatusCode> {
    let mut edit = Edit::of(&turns.hub, owner.conversation()).await?;
    throw_away(&turns, &mut edit, owner.conversation()).await?;
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Erases a conversation at once.
pub async fn discard(turns: &Turns, id: Id) -> Result<()> {
    let mut edit = Edit::begin(&turns.hub, [id]).await?;
    if !edit.holds_even_trashed(id) {
        return Ok(());
    }
    throw_away(turns, &mut edit, id).await?;
    purge(edit, id).await?;
    erase(turns, id).await
}

async fn throw_away(turns: &Turns, edit: &mut Edit, id: Id) -> Result<()> {
    const TRASH: &str = "UPDATE conversations SET trashed_at = $2, import_key = NULL WHERE id = $1 RETURNING open";
    // Restoring must not let outsiders back in by surprise.
    const OPEN_LINKS: &str = "DELETE FROM shares WHERE conversation = $1 AND anonymous RETURNING id";
    turns.end_all(edit, id).await?;
    turns.sandboxes.release(id);
    let open: bool = sql!(TRASH, id, clock::now()).one(&mut edit.tx).await?;
    let published = crate::documents::is_published(&mut edit.tx, id).await?;
    let links = sql!(OPEN_LINKS, id).all(&mut edit.tx).await?;
    let gone = access::end_links(edit, id, &links).await?;
    access::changed(edit, id, gone, open || published).await
}

async fn hold_own(hub: &Hub, caller: &Caller, id: Id) -> Result<Edit> {
    const OWNS: &str = "SELECT role = 'owner' FROM members WHERE conversation = $1 AND user_id = $2";
    let mut edit = Edit::begin(hub, [id]).await?;
    let owns = sql!(OWNS, id, caller.id).optional(&mut edit.tx).await? == Some(true);
    if owns && edit.holds_even_trashed(id) && !edit.holds(id) { Ok(edit) } else { Err(Problem::not_found()) }
}

/// Bring a deleted conversation back, with its members (its owner).
#[utoipa::path(post, path = "/trash/{id}/restore", tag = "conversations", responses((status = 200, body = Conversation)))]
async fn restore_conversation(
    State(hub): State<Hub>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<Json<Conversation>> {
    const RESTORE: &str = "UPDATE conversations SET trashed_at = NULL, idle_from = $2 WHERE id = $1 RETURNING open";
    let mut edit = hold_own(&hub, &caller, id).await?;
    let open: bool = sql!(RESTORE, id, clock::now()).one(&mut edit.tx).await?;
    let published = crate::documents::is_published(&mut edit.tx, id).await?;
    access::changed(&mut edit, id, Vec::new(), open || published).await?;
    edit.commit().await?;
    Ok(Json(describe_one(&hub.site, &caller, id).await?))
}

/// Erase a deleted conversation for good, and its messages in forks too (its owner).
#[utoipa::path(delete, path = "/trash/{id}", tag = "conversations", responses((status = 204)))]
async fn purge_conversation(State(turns): State<Turns>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    purge(hold_own(&turns.hub, &caller, id).await?, id).await?;
    turns.hub.refresh_sidebars([caller.id]);
    erase(&turns, id).await?;
    attachments::erase_expired(&turns.hub.site).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn purge(mut edit: Edit, id: Id) -> Result<()> {
    const EMPTY: &str = "UPDATE conversations SET purged = TRUE, open = FALSE, title = '' WHERE id = $1";
    for table in ["members", "shares", "tags", "bookmarks", "memories", "lessons", "runs"] {
        sql!(format!("DELETE FROM {table} WHERE conversation = $1"), id).run(&mut edit.tx).await?;
    }
    sql!("DELETE FROM notices WHERE conversation = $1 AND position = 0", id).run(&mut edit.tx).await?;
    sql!("UPDATE attachments SET expires_at = 0 WHERE conversation = $1", id).run(&mut edit.tx).await?;
    runs::forget(&mut edit, id, &(1..=i64::MAX)).await?;
    crate::documents::erase(&mut edit.tx, id).await?;
    together::erase(&mut edit.tx, id).await?;
    crate::todos::forget(&mut edit, id, &(1..=i64::MAX)).await?;
    sql!(EMPTY, id).run(&mut edit.tx).await?;
    // Search indexes learn of it from this.
    edit.record(id, Change::Access, 0);
    edit.commit().await
}

async fn erase(turns: &Turns, id: Id) -> Result<()> {
    const FORKS: &str = "SELECT id, forked_through FROM conversations WHERE forked_from = $1";
    let db = &turns.hub.site.db;
    for (fork, through) in sql!(FORKS, id).all::<(Id, i64)>(db).await? {
        for first in (1..=through).step_by(ROWS_AT_ONCE as usize) {
            messages::erase(turns, fork, first..=through.min(first + ROWS_AT_ONCE - 1)).await?;
        }
    }
    for (table, key, which) in LARGE_TABLES {
        let text = format!(
            "DELETE FROM {table} WHERE conversation = $1
             AND {key} IN (SELECT {key} FROM {table} WHERE conversation = $1 AND {which} LIMIT {ROWS_AT_ONCE})"
        );
        while sql!(text.clone(), id).run(db).await? > 0 {}
    }
    sql!("UPDATE conversations SET last_position = 0 WHERE id = $1", id).run(db).await?;
    Ok(())
}

/// Purges those whose time is up, and takes up whatever a crash left half erased.
pub async fn empty_old(turns: &Turns) -> Result<()> {
    const OLD: &str = "SELECT id FROM conversations WHERE trashed_at IS NOT NULL AND NOT purged AND trashed_at < $1";
    let db = &turns.hub.site.db;
    for id in sql!(OLD, clock::now() - KEPT_IN_TRASH.as_millis() as i64).all(db).await? {
        let edit = Edit::begin(&turns.hub, [id]).await?;
        if edit.holds_even_trashed(id) && !edit.holds(id) {
            purge(edit, id).await?;
        }
    }
    for id in sql!("SELECT id FROM conversations WHERE purged AND last_position > 0").all(db).await? {
        erase(turns, id).await?;
    }
    Ok(())
}
