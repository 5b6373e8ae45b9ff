//! Sending the shared draft. One transaction posts the question and clears its characters.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Draft, DraftSending, Message, TextName};

use super::encoding;
use super::texts::Texts;
use crate::feed::Edit;
use crate::input::Json;
use crate::messages::{self, Post, Stored};
use crate::problem::{Problem, Result};
use crate::site::state_with_site;
use crate::turns::Turns;
use crate::viewer::Contributor;

#[derive(Clone)]
pub struct Sender {
    pub texts: Texts,
    pub turns: Turns,
}
state_with_site!(Sender, |sender| sender.turns.hub.site);

/// Send the shared draft as one question (collaborators, unless the conversation is locked).
///
/// What others typed that the sender had not seen stays in the draft. If it was sent since `version`, this is refused
/// as `already_sent`.
#[utoipa::path(post, path = "/conversations/{id}/draft/send", tag = "together", request_body = DraftSending, responses(
    (status = 201, body = Message, description = "Stored"),
    (status = 200, body = Message, description = "This `client_id` was stored before")))]
pub async fn send_draft(
    State(Sender { texts, turns }): State<Sender>,
    author: Contributor,
    Json(DraftSending { client_id, content, version, state_vector, update }): Json<DraftSending>,
) -> Result<(StatusCode, Json<Message>)> {
    let seen = encoding::state_vector(&state_vector)?;
    let post = Post::new(&turns.hub, &author, Draft { client_id, content, ask: true, ..Draft::default() }).await?;
    let mut held = texts.hold(&author, TextName::Draft).await?;
    let cleared = if version < held.stored.sent_version { Ok(None) } else { held.change(update, Some(seen)).await };

    let mut edit = Edit::unlocked(&turns.hub, author.conversation()).await?;
    let (mut outcomes, asked) = messages::append_all(&mut edit, vec![post]).await?;
    match outcomes.remove(0)? {
        Stored::Again(position) => {
            drop(edit);
            Ok((StatusCode::OK, Json(author.message(&turns.hub.site, position).await?)))
        }
        // Only now is a refusal known not to be for a resend. It rolls the post back.
        Stored::New(row) => {
            let gone = || Problem::conflict("already_sent", "Someone has just sent or cleared this draft.");
            let cleared = cleared?.filter(|changed| changed.deletes).ok_or_else(gone)?;
            held.stored.sent_version = held.stored.version + 1;
            held.commit(edit, cleared).await?;
            turns.wake(asked);
            Ok((StatusCode::CREATED, Json(author.sees(*row))))
        }
    }
}
