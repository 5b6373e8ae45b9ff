//! The routes that edit and delete. Neither keeps the earlier wording.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Message, Rewording};

use super::{checked_content, rewrite};
use crate::attachments;
use crate::input::{Json, Path};
use crate::notices::Subject;
use crate::problem::{Problem, Result};
use crate::turns::Turns;
use crate::viewer::{Collaborator, Contributor, MessagePath};

/// Edit one's own message.
#[utoipa::path(patch, path = "/conversations/{id}/messages/{position}", tag = "messages", request_body = Rewording,
    responses((status = 200, body = Message)))]
pub async fn edit_message(
    State(turns): State<Turns>,
    viewer: Contributor,
    Path(MessagePath { position }): Path<MessagePath>,
    Json(rewording): Json<Rewording>,
) -> Result<Json<Message>> {
    let (site, conversation, content) = (&turns.hub.site, viewer.conversation(), checked_content(rewording.content)?);
    if !viewer.wrote(&viewer.message(site, position).await?) {
        return Err(Problem::forbidden("Only its author can edit a message."));
    }
    let mut edit = rewrite::reword(&turns, conversation, position, &content).await?;
    Subject::message(conversation, position).announce(&mut edit, &viewer.caller, &content, Vec::new()).await?;
    edit.commit().await?;
    Ok(Json(viewer.message(site, position).await?))
}

/// Delete a message, leaving a tombstone. The owner can delete any; an author their own and the model's replies to it.
#[utoipa::path(delete, path = "/conversations/{id}/messages/{position}", tag = "messages", responses((status = 204)))]
pub async fn delete_message(
    State(turns): State<Turns>,
    viewer: Collaborator,
    Path(MessagePath { position }): Path<MessagePath>,
) -> Result<StatusCode> {
    viewer.unless_locked_out()?;
    let site = &turns.hub.site;
    let message = viewer.message(site, position).await?;
    let allowed = match message.question() {
        _ if viewer.is_owner() => true,
        Some(question) => viewer.wrote(&viewer.message(site, question).await?),
        None => viewer.wrote(&message),
    };
    if !allowed {
        return Err(Problem::forbidden("You can delete only your own messages and the model's replies to them."));
    }
    rewrite::erase(&turns, viewer.conversation(), position..=position).await?;
    if !message.attachments.is_empty() {
        attachments::erase_expired(site).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}
