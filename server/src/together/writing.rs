//! Reading and changing the draft and the notes.

use axum::extract::State;
use cothread_app::wire::{SharedText, TextName, TextSync, TextSynced, TextUpdate, TextVersion};
use serde::Deserialize;

use super::encoding::{self, to_base64};
use super::texts::Texts;
use crate::feed::Edit;
use crate::input::{Json, Path};
use crate::problem::Result;
use crate::viewer::{Collaborator, Contributor};

#[derive(Deserialize)]
pub struct TextPath {
    name: TextName,
}

/// Read the shared `draft`, the `notes` or the `document` as plain text (collaborators).
#[utoipa::path(get, path = "/conversations/{id}/texts/{name}", tag = "together",
    responses((status = 200, body = SharedText)))]
pub async fn get_text(
    State(texts): State<Texts>,
    reader: Collaborator,
    Path(TextPath { name }): Path<TextPath>,
) -> Result<Json<SharedText>> {
    let (version, (content, vector)) = texts.read(&reader, name, |text| (text.content(), text.state_vector())).await?;
    Ok(Json(SharedText { content, version, state_vector: to_base64(&vector) }))
}

/// Get what a copy of a shared text lacks (collaborators).
///
/// It changes nothing. It is a `POST` because a state vector can outgrow an address.
#[utoipa::path(post, path = "/conversations/{id}/texts/{name}/sync", tag = "together", request_body = TextSync,
    responses((status = 200, body = TextSynced)))]
pub async fn sync_text(
    State(texts): State<Texts>,
    reader: Collaborator,
    Path(TextPath { name }): Path<TextPath>,
    Json(sync): Json<TextSync>,
) -> Result<Json<TextSynced>> {
    let known = sync.state_vector.as_deref().map(encoding::state_vector).transpose()?.unwrap_or_default();
    let (version, (update, vector)) =
        texts.read(&reader, name, move |text| (text.since(&known), text.state_vector())).await?;
    Ok(Json(TextSynced { version, update: to_base64(&update), state_vector: to_base64(&vector) }))
}

/// Apply a yrs update to a shared text (collaborators, unless the conversation is locked).
///
/// Repeating one does no harm. One that builds on edits which the server lacks is refused as `out_of_step`.
#[utoipa::path(post, path = "/conversations/{id}/texts/{name}/updates", tag = "together", request_body = TextUpdate,
    responses((status = 200, body = TextVersion, description = "On disk")))]
pub async fn update_text(
    State(texts): State<Texts>,
    writer: Contributor,
    Path(TextPath { name }): Path<TextPath>,
    Json(TextUpdate { update }): Json<TextUpdate>,
) -> Result<Json<TextVersion>> {
    let held = texts.hold(&writer, name).await?;
    let version = match held.change(Some(update), None).await? {
        Some(changed) => held.commit(Edit::unlocked(&texts.hub, writer.conversation()).await?, changed).await?,
        None => held.stored.version,
    };
    Ok(Json(TextVersion { version }))
}
