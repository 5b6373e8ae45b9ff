//! What people can do to turns and replies.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{ReplyContext, Status, Trouble};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::ending::Ending;
use super::queue::{self, Turn};
use super::{Turns, choice, requests};
use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::{Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::summaries;
use crate::viewer::{Collaborator, Contributor, MessagePath, Owner};

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(stop))
        .routes(routes!(cancel))
        .routes(routes!(retry))
        .routes(routes!(requests::decide))
        .routes(routes!(move_to_front))
        .routes(routes!(choose_reply))
        .routes(routes!(reply_context))
        .with_state(turns)
}

async fn commit(turns: &Turns, edit: Edit, conversation: Id) -> Result<StatusCode> {
    edit.commit().await?;
    turns.wake([conversation]);
    Ok(StatusCode::NO_CONTENT)
}

async fn waiting(edit: &mut Edit, conversation: Id, question: i64) -> Result<Turn> {
    let turn = queue::involving(edit, conversation, question).await?;
    let turn = turn.filter(|turn| turn.question == question && turn.lease.is_none());
    turn.ok_or_else(|| Problem::conflict("not_queued", "This message is not waiting in the queue."))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Stopping {
    /// Stop only if this is the reply being written, so that a late click spares the next turn.
    reply: Option<i64>,
}

/// End the running turn and keep its text. With none running, it does nothing.
#[utoipa::path(post, path = "/conversations/{id}/stop", tag = "turns", params(Stopping), responses((status = 204)))]
async fn stop(
    State(turns): State<Turns>,
    viewer: Collaborator,
    Query(stopping): Query<Stopping>,
) -> Result<StatusCode> {
    viewer.unless_locked_out()?;
    let conversation = viewer.conversation();
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    let turn: Option<Turn> = match stopping.reply {
        Some(reply) => queue::involving(&mut edit, conversation, reply).await?,
        None => queue::heads([conversation]).optional(&mut edit.tx).await?,
    };
    if let Some(turn) = turn.filter(|turn| turn.reply.is_some()) {
        turns.end(&mut edit, &turn, Ending::Stopped).await?;
    }
    commit(&turns, edit, conversation).await
}

/// Take a question out of the queue (its author, whoever asked it again, or the owner). It then shows as failed, and can be retried.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/cancel", tag = "turns", responses((status = 204)))]
async fn cancel(State(turns): State<Turns>, viewer: Collaborator, Path(at): Path<MessagePath>) -> Result<StatusCode> {
    viewer.unless_locked_out()?;
    let conversation = viewer.conversation();
    let question = viewer.message(&turns.hub.site, at.position).await?;
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    let turn = waiting(&mut edit, conversation, at.position).await?;
    if !(viewer.is_owner() || turn.asker == viewer.caller.id || viewer.wrote(&question)) {
        return Err(Problem::forbidden("Only the person who asked, or the owner, can cancel a question."));
    }
    // A question that has an answer already goes back to being answered.
    let ending =
        match choice::replies(&mut edit, conversation, turn.question).await?.iter().any(choice::Reply::is_usable) {
            true => Ending::Stopped,
            false => Ending::Failed(Trouble::Cancelled, format!("Cancelled by {}.", viewer.caller.vouched_name())),
        };
    turns.end(&mut edit, &turn, ending).await?;
    commit(&turns, edit, conversation).await
}

/// Ask the model again: retry a failed question, or get another reply. Takes the question's position or a reply's.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/retry", tag = "turns", responses((status = 204)))]
async fn retry(State(turns): State<Turns>, viewer: Contributor, Path(at): Path<MessagePath>) -> Result<StatusCode> {
    const ASK: &str = "UPDATE messages SET ask = TRUE, trouble = NULL, last_error = NULL
        WHERE conversation = $1 AND position = $2 AND author_type = 'human' AND NOT deleted";
    let conversation = viewer.conversation();
    let message = viewer.message(&turns.hub.site, at.position).await?;
    let question = message.question().unwrap_or(at.position);
    let mut edit = Edit::unlocked(&turns.hub, conversation).await?;
    if queue::enqueue(&mut edit, &[(conversation, question, viewer.caller.id)]).await? == 0 {
        return Err(Problem::conflict("already_queued", "This question is queued or being answered already."));
    }
    if sql!(ASK, conversation, question).run(&mut edit.tx).await? == 0 {
        return Err(Problem::conflict("deleted", "There is no question here to ask again."));
    }
    summaries::outdate(&mut edit, conversation, question).await?;
    edit.record(conversation, Change::State, question);
    commit(&turns, edit, conversation).await
}

/// Move a queued question to the front (the owner).
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/front", tag = "turns", responses((status = 204)))]
async fn move_to_front(State(turns): State<Turns>, owner: Owner, Path(at): Path<MessagePath>) -> Result<StatusCode> {
    const RAISE: &str = "UPDATE turns SET priority = (SELECT MAX(priority) + 1 FROM turns WHERE conversation = $1)
        WHERE conversation = $1 AND question = $2";
    let conversation = owner.conversation();
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    let turn = waiting(&mut edit, conversation, at.position).await?;
    sql!(RAISE, conversation, turn.question).run(&mut edit.tx).await?;
    edit.record(conversation, Change::State, turn.question);
    commit(&turns, edit, conversation).await
}

/// Choose which of a question's replies goes into later context.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/choose", tag = "turns", responses((status = 204)))]
async fn choose_reply(
    State(turns): State<Turns>,
    viewer: Contributor,
    Path(at): Path<MessagePath>,
) -> Result<StatusCode> {
    let conversation = viewer.conversation();
    let message = viewer.message(&turns.hub.site, at.position).await?;
    let mut edit = Edit::unlocked(&turns.hub, conversation).await?;
    let replies = choice::replies(&mut edit, conversation, message.reply_to.unwrap_or(at.position)).await?;
    if replies.iter().any(|reply| reply.status == Status::Streaming) {
        return Err(Problem::conflict(
            "already_queued",
            "Another reply is being written. Stop it or wait for it first.",
        ));
    }
    if !replies.iter().any(|reply| reply.position == at.position && reply.is_usable()) {
        return Err(Problem::conflict("not_a_reply", "Only a finished reply with text can be chosen."));
    }
    choice::choose(&mut edit, conversation, &replies, at.position).await?;
    commit(&turns, edit, conversation).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Reading {
    /// For any message: its reply's context where one was recorded, else a reconstruction.
    #[serde(default)]
    reconstruct: bool,
}

/// See what the model was given for a reply.
#[utoipa::path(get, path = "/conversations/{id}/messages/{position}/context", tag = "context", params(Reading),
    responses((status = 200, body = ReplyContext)))]
async fn reply_context(
    State(turns): State<Turns>,
    viewer: Collaborator,
    Path(at): Path<MessagePath>,
    Query(reading): Query<Reading>,
) -> Result<Json<ReplyContext>> {
    if turns.hub.live(viewer.conversation()).is_some_and(|live| live.position >= at.position) {
        turns.checkpoint().await?;
    }
    let none = || Problem::new(StatusCode::NOT_FOUND, "no_context", "No model call was recorded for this message.");
    Ok(Json(match reading.reconstruct {
        true => turns.contexts.as_it_stood(&viewer, at.position).await?,
        false => turns.contexts.recorded(&viewer, at.position).await?.ok_or_else(none)?,
    }))
}
