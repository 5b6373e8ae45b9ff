//! A turn that waits for its asker's approval or authorisation. The wait is stored, so it outlasts a restart.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Decision, NoticeKind, Request, RequestKind, ToolState, ToolUse, Verdict};

use super::Turns;
use super::queue::{self, Turn};
use crate::db::{list_from, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::tool_calls::{self, CallPath};
use crate::tools::PATIENCE;
use crate::viewer::Collaborator;
use crate::{clock, notices};

/// The reply's calls, and its author's name.
async fn calls_of(edit: &mut Edit, turn: &Turn) -> Result<(Vec<ToolUse>, String)> {
    const TEXT: &str = "SELECT tools, author_name FROM messages WHERE conversation = $1 AND position = $2";
    let (calls, author): (Option<String>, _) =
        sql!(TEXT, turn.conversation, turn.reply).optional(&mut edit.tx).await?.unwrap_or_default();
    Ok((list_from(calls.as_deref()), author))
}

pub(super) async fn open(edit: &mut Edit, turn: &Turn, number: usize, request: Box<Request>) -> Result<()> {
    const WAIT: &str = "UPDATE turns SET state = 'waiting', lease = NULL, paused = TRUE, attempts = 0, due = $3
        WHERE conversation = $1 AND question = $2";
    let ((mut calls, author), reply) = (calls_of(edit, turn).await?, turn.reply.unwrap_or_default());
    (calls[number].state, calls[number].request) = (ToolState::Waiting, Some(request));
    tool_calls::list(&mut edit.tx, turn.conversation, reply, &calls).await?;
    sql!(WAIT, turn.conversation, turn.question, clock::after(PATIENCE)).run(&mut edit.tx).await?;
    notices::tell(edit, turn.conversation, reply, turn.asker, NoticeKind::Request, &author).await
}

pub(super) fn settle(request: &mut Request, verdict: Verdict) {
    (request.verdict, request.decided_at) = (Some(verdict), Some(clock::rfc3339(clock::now())));
}

/// Records the verdict on the request that a turn waits for, if `is_meant`, and puts the turn back in the queue.
async fn answer(
    edit: &mut Edit,
    turn: &Turn,
    verdict: Verdict,
    is_meant: impl Fn(usize, &Request) -> bool,
) -> Result<bool> {
    const RESUME: &str = "UPDATE turns SET state = 'pending', due = 0
        WHERE conversation = $1 AND question = $2 AND state = 'waiting' AND due > $3";
    let ((mut calls, _), reply) = (calls_of(edit, turn).await?, turn.reply.unwrap_or_default());
    let Some((number, call)) = calls.iter_mut().enumerate().find(|(_, call)| call.state == ToolState::Waiting) else {
        return Ok(false);
    };
    let Some(request) = call.request.as_mut().filter(|request| is_meant(number, request)) else { return Ok(false) };
    if sql!(RESUME, turn.conversation, turn.question, clock::now()).run(&mut edit.tx).await? == 0 {
        return Ok(false);
    }
    settle(request, verdict);
    call.state = ToolState::Queued;
    tool_calls::list(&mut edit.tx, turn.conversation, reply, &calls).await?;
    notices::answered(edit, turn.conversation, reply, turn.asker).await?;
    edit.record(turn.conversation, Change::State, turn.question);
    edit.record(turn.conversation, Change::State, reply);
    Ok(true)
}

/// Approve or decline a call that waits, or skip an authorisation (the turn's asker).
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/tools/{number}/decision", tag = "turns",
    request_body = Decision, responses((status = 204)))]
pub async fn decide(
    State(turns): State<Turns>,
    viewer: Collaborator,
    Path(CallPath { position, number }): Path<CallPath>,
    Json(Decision { approve }): Json<Decision>,
) -> Result<StatusCode> {
    viewer.unless_locked_out()?;
    let conversation = viewer.conversation();
    let nothing = || Problem::conflict("not_waiting", "This call is not waiting for that answer. It may have expired.");
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    let turn = queue::involving(&mut edit, conversation, position)
        .await?
        .filter(|turn| turn.reply == Some(position))
        .ok_or_else(nothing)?;
    if turn.asker != viewer.caller.id {
        return Err(Problem::forbidden("Only the person who asked can answer this, since it uses their connection."));
    }
    let is_meant = |waiting: usize, request: &Request| {
        waiting as i64 == number && !(approve && request.kind == RequestKind::Authorise)
    };
    if !answer(&mut edit, &turn, if approve { Verdict::Granted } else { Verdict::Declined }, is_meant).await? {
        return Err(nothing());
    }
    edit.commit().await?;
    turns.wake([conversation]);
    Ok(StatusCode::NO_CONTENT)
}

impl Turns {
    /// Resumes the turns that wait for this person to authorise this connection.
    pub async fn resume_authorised(&self, person: Id, connection: Id) -> Result<()> {
        const WAITING: &str = "SELECT conversation, question FROM turns WHERE state = 'waiting' AND asker = $1";
        let is_meant = |_, request: &Request| {
            request.kind == RequestKind::Authorise && request.connection_id == connection.to_string()
        };
        for (conversation, question) in sql!(WAITING, person).all::<(Id, i64)>(&self.hub.site.db).await? {
            let mut edit = Edit::begin(&self.hub, [conversation]).await?;
            if let Some(turn) =
                queue::involving(&mut edit, conversation, question).await?.filter(|turn| turn.asker == person)
            {
                answer(&mut edit, &turn, Verdict::Granted, is_meant).await?;
            }
            edit.commit().await?;
            self.wake([conversation]);
        }
        Ok(())
    }
}
