//! Editing and deleting. Neither keeps the earlier wording.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Message, Rewording};

use super::checked_content;
use crate::clock;
use crate::conversations::titles;
use crate::db::sql;
use crate::feed::{Change, Edit, Hub};
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::turns::{self, Turns};
use crate::viewer::{MessagePath, Viewer};

/// Edit one's own message.
#[utoipa::path(patch, path = "/conversations/{id}/messages/{position}", tag = "messages", request_body = Rewording,
    responses((status = 200, body = Message)))]
pub async fn edit_message(
    State(hub): State<Hub>,
    viewer: Viewer,
    Path(MessagePath { position }): Path<MessagePath>,
    Json(rewording): Json<Rewording>,
) -> Result<Json<Message>> {
    const REWORD: &str = "UPDATE messages SET content = $3, edited_at = $4, edited_seq = $5
        WHERE conversation = $1 AND position = $2 AND NOT deleted";
    let (db, conversation, content) = (&hub.site.db, viewer.conversation(), checked_content(rewording.content)?);
    if !viewer.audience(false).one(db, position).await?.is_by(&viewer.caller.id.to_string()) {
        return Err(Problem::forbidden("Only its author can edit a message."));
    }
    let mut edit = Edit::of(&hub, conversation).await?;
    let seq = edit.record(conversation, Change::Text, position);
    if sql!(REWORD, conversation, position, &content, clock::now(), seq).run(&mut edit.tx).await? == 0 {
        return Err(Problem::conflict("deleted", "This message was deleted."));
    }
    titles::follow(&mut edit, conversation, position, &content).await?;
    edit.commit().await?;
    Ok(Json(viewer.audience(false).one(db, position).await?))
}

/// Delete a message, leaving a tombstone. The owner can delete any; an author their own and the model's replies to it.
#[utoipa::path(delete, path = "/conversations/{id}/messages/{position}", tag = "messages", responses((status = 204)))]
pub async fn delete_message(
    State(turns): State<Turns>,
    viewer: Viewer,
    Path(MessagePath { position }): Path<MessagePath>,
) -> Result<StatusCode> {
    const ERASE: &str = "UPDATE messages
        SET deleted = TRUE, content = '', reasoning = '', last_error = NULL, trouble = NULL, edited_at = NULL
        WHERE conversation = $1 AND position = $2";
    let (db, conversation, me) = (&turns.hub.site.db, viewer.conversation(), viewer.caller.id.to_string());
    let message = viewer.audience(false).one(db, position).await?;
    let question = message.question();
    let allowed = match question {
        _ if viewer.is_owner() => true,
        Some(question) => viewer.audience(false).one(db, question).await?.is_by(&me),
        None => message.is_by(&me),
    };
    if !allowed {
        return Err(Problem::forbidden("You can delete only your own messages and the model's replies to them."));
    }

    let mut edit = Edit::of(&turns.hub, conversation).await?;
    turns.end_involving(&mut edit, conversation, position).await?;
    sql!(ERASE, conversation, position).run(&mut edit.tx).await?;
    turns::forget_context(&mut edit, conversation, position).await?;
    edit.record(conversation, Change::Text, position);
    if let Some(question) = question {
        turns::fall_back_to_earlier_reply(&mut edit, conversation, question).await?;
    }
    titles::follow(&mut edit, conversation, position, "").await?;
    edit.commit().await?;
    turns.wake([conversation]);
    Ok(StatusCode::NO_CONTENT)
}
