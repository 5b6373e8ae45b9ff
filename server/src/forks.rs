//! A fork is a new conversation that starts with copies of another's messages, at the same positions.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Conversation, Status};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::clock;
use crate::conversations::{self, NewConversation, bookmarks};
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::viewer::{Collaborator, MessagePath};
use crate::{passages, tool_calls};

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(fork)).with_state(hub)
}

/// Start a private conversation from the messages up to this one. Deleting or editing an original reaches its copy.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/fork", tag = "conversations",
    responses((status = 201, body = Conversation)))]
async fn fork(
    State(hub): State<Hub>,
    viewer: Collaborator,
    Path(MessagePath { position }): Path<MessagePath>,
) -> Result<(StatusCode, Json<Conversation>)> {
    viewer.caller.needs_account()?;
    let (origin, point) = (viewer.conversation(), viewer.message(&hub.site, position).await?);
    if point.status == Status::Streaming {
        return Err(Problem::conflict("unfinished", "This reply is still being written. Wait for it, or stop it."));
    }
    let answered = point.question().filter(|_| point.status != Status::Failed && !point.content.is_empty());
    let mut edit = Edit::of(&hub, origin).await?;
    let id = copy(&mut edit, origin, position, answered, viewer.caller.id).await?;
    edit.commit().await?;
    Ok((StatusCode::CREATED, Json(conversations::describe_one(&hub.site, &viewer.caller, id).await?)))
}

/// Makes and holds `owner`'s fork of a held conversation. `answered` is the question whose chosen reply is at `position`.
pub async fn copy(edit: &mut Edit, origin: Id, position: i64, answered: Option<i64>, owner: Id) -> Result<Id> {
    const COLUMNS: &str =
        "position, author_type, author_id, author_name, author_guest, reply_to, ask, deleted, replaced,
        model, trouble, last_error, created_at, edited_at, mark, marked_by, quote_position, quote_text, attachments,
        tools, pinned, content, reasoning";
    const FILES: &str = "INSERT INTO attachments (id, conversation, position, uploader, name, size, is_text)
        SELECT id, $2, position, uploader, name, size, is_text FROM attachments
        WHERE conversation = $1 AND position <= $3 AND expires_at IS NULL";
    const CALLS: &str = "INSERT INTO tool_calls
            (conversation, position, number, name, file, input, output, failed, sources, step, call_id, text_end, reasoning, kept)
        SELECT $2, position, number, name, file, input, output, failed, sources, step, call_id, text_end, reasoning, kept
        FROM tool_calls WHERE conversation = $1 AND position <= $3";
    const OUTSIDE: &str = "INSERT INTO outside_replies (conversation, position)
        SELECT $2, position FROM outside_replies WHERE conversation = $1 AND position <= $3";
    const STAGES: &str = "INSERT INTO stages (conversation, first, last, position, title, outdated)
        SELECT $2, first, last, position, title, outdated FROM stages WHERE conversation = $1 AND position <= $3 AND last <= $3";
    const LINK: &str = "UPDATE conversations SET forked_from = $1, forked_through = $3,
        agent = (SELECT agent FROM conversations WHERE id = $1),
        confinement = (SELECT confinement FROM conversations WHERE id = $1),
        title = (SELECT CASE WHEN title_from > $3 THEN '' ELSE title END FROM conversations WHERE id = $1) WHERE id = $2";
    // The reply that was forked from is the chosen one. Elsewhere, a later chosen reply leaves the newest copied one.
    const CHOOSE: &str = "UPDATE messages SET replaced = position <> $2
        WHERE conversation = $1 AND author_type = 'agent' AND reply_to = $3";
    const FALL_BACK: &str = "UPDATE messages SET replaced = FALSE WHERE conversation = $1 AND position IN (
        SELECT MAX(position) FROM messages WHERE conversation = $1 AND author_type = 'agent'
            AND content <> '' AND status <> 'failed'
        GROUP BY reply_to HAVING MIN(CASE WHEN replaced THEN 1 ELSE 0 END) = 1)";
    // No turn goes with the copies, so what was waiting or being written stays as far as it got.
    let messages = format!(
        "INSERT INTO messages (conversation, status, attempt, {COLUMNS})
         SELECT $2, CASE status WHEN 'streaming' THEN 'stopped' WHEN 'pending' THEN 'sent' ELSE status END, 0, {COLUMNS}
         FROM messages WHERE conversation = $1 AND position <= $3"
    );
    let id = Id::random();
    let new = NewConversation { id, title: None, import_key: None, created_at: clock::now() };
    conversations::create(edit, owner, &[new]).await?;
    for text in
        [messages.into(), std::borrow::Cow::from(FILES), CALLS.into(), OUTSIDE.into(), STAGES.into(), LINK.into()]
    {
        sql!(text, origin, id, position).run(&mut edit.tx).await?;
    }
    tool_calls::close_all(&mut edit.tx, origin, id).await?;
    sql!(CHOOSE, id, position, answered).run(&mut edit.tx).await?;
    sql!(FALL_BACK, id).run(&mut edit.tx).await?;
    *edit.title_from(id) = edit.title_from(origin).map(|from| if from <= position { from } else { 0 });
    edit.copied(id, position).await?;
    passages::copy_results(edit, origin, id, position).await?;
    bookmarks::read_through(&mut edit.tx, owner, [(id, position)]).await?;
    Ok(id)
}
