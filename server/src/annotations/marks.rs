//! Marks: verified, wrong, or a decision.

use axum::extract::State;
use cothread_app::wire::{Mark, Marking, Message};

use crate::db::{Arg, sql};
use crate::documents::{self, Fate};
use crate::feed::{Change, Edit, Hub};
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::summaries;
use crate::viewer::{Contributor, MessagePath};

/// Mark a message as verified, wrong or a decision, or take its mark away.
#[utoipa::path(put, path = "/conversations/{id}/messages/{position}/mark", tag = "annotations", request_body = Marking,
    responses((status = 200, body = Message)))]
pub async fn set_mark(
    State(hub): State<Hub>,
    viewer: Contributor,
    Path(MessagePath { position }): Path<MessagePath>,
    Json(Marking { mark }): Json<Marking>,
) -> Result<Json<Message>> {
    // A reply that is unfinished or has failed may start again with other words.
    const SET: &str = "UPDATE messages SET mark = $3, marked_by = $4 WHERE conversation = $1 AND position = $2
        AND NOT deleted AND (author_type <> 'agent' OR status IN ('sent', 'stopped'))";
    let conversation = viewer.conversation();
    viewer.message(&hub.site, position).await?;
    let mut edit = Edit::unlocked(&hub, conversation).await?;
    const WAS: &str = "SELECT mark FROM messages WHERE conversation = $1 AND position = $2";
    let was: Option<Mark> = sql!(WAS, conversation, position).one(&mut edit.tx).await?;
    if (was == Some(Mark::Wrong)) != (mark == Some(Mark::Wrong)) {
        summaries::outdate(&mut edit, conversation, position).await?;
    }
    let by = mark.map(|_| viewer.caller.vouched_name());
    if sql!(SET, conversation, position, Arg::name_of(mark), by).run(&mut edit.tx).await? == 0 {
        return Err(Problem::conflict("unfinished", "Only a finished message that is not deleted can be marked."));
    }
    edit.record(conversation, Change::State, position);
    let fate = if mark == Some(Mark::Wrong) { Fate::Wrong } else { Fate::Marked };
    documents::follow(&mut edit, conversation, position..=position, fate).await?;
    edit.commit().await?;
    Ok(Json(viewer.message(&hub.site, position).await?))
}
