//! Messages that people have pinned into every context.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::Message;

use super::Contexts;
use super::lines::{Line, USABLE, columns};
use crate::db::{Db, sql};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::viewer::{Contributor, MessagePath};

pub const MAX_PINNED: usize = 20;

/// The newest first.
pub async fn before(db: &Db, conversation: Id, position: i64, chars: Option<usize>) -> Result<Vec<Line>> {
    let text = format!(
        "SELECT {} FROM messages m WHERE m.conversation = $1 AND m.pinned AND m.position + 0 < $2 AND {USABLE}",
        columns(chars)
    );
    let mut pinned: Vec<Line> = sql!(text, conversation, position).all(db).await?;
    pinned.sort_by_key(|line| -line.position);
    Ok(pinned)
}

/// Pin a message into every later context.
#[utoipa::path(put, path = "/conversations/{id}/messages/{position}/pin", tag = "context", responses((status = 200, body = Message)))]
pub async fn pin(
    State(contexts): State<Contexts>,
    viewer: Contributor,
    Path(at): Path<MessagePath>,
) -> Result<Json<Message>> {
    set(&contexts.hub, &viewer, at.position, true).await?;
    Ok(Json(viewer.message(&contexts.hub.site, at.position).await?))
}

/// Let a pinned message be folded like any other.
#[utoipa::path(delete, path = "/conversations/{id}/messages/{position}/pin", tag = "context", responses((status = 204)))]
pub async fn unpin(
    State(contexts): State<Contexts>,
    viewer: Contributor,
    Path(at): Path<MessagePath>,
) -> Result<StatusCode> {
    set(&contexts.hub, &viewer, at.position, false).await.map(|()| StatusCode::NO_CONTENT)
}

async fn set(hub: &Hub, viewer: &Contributor, position: i64, pinned: bool) -> Result<()> {
    const COUNT: &str = "SELECT COUNT(*) FROM messages WHERE conversation = $1 AND pinned";
    let set = format!(
        "UPDATE messages AS m SET pinned = $3 WHERE conversation = $1 AND position = $2 AND (NOT $3 OR {USABLE})"
    );
    let conversation = viewer.conversation();
    viewer.message(&hub.site, position).await?;
    let mut edit = Edit::unlocked(hub, conversation).await?;
    if sql!(set, conversation, position, pinned).run(&mut edit.tx).await? == 0 {
        return Err(Problem::conflict(
            "unfinished",
            "Only a finished message that the model can be given can be pinned.",
        ));
    }
    input::at_most("pinned messages", sql!(COUNT, conversation).one::<i64>(&mut edit.tx).await? as usize, MAX_PINNED)?;
    edit.record(conversation, Change::State, position);
    edit.record(conversation, Change::Memory, 0);
    edit.commit().await
}
