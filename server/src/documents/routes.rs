//! Building, publishing and deleting one document.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Document, DocumentFields};

use super::building::{self, Occasion};
use super::reading;
use crate::context::Contexts;
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::viewer::{Anyone, Caller, Collaborator};

/// Readers outside the conversation get the title as it is now, and no later one.
const NAME: &str =
    "UPDATE documents SET title = (SELECT title FROM conversations WHERE id = $1 AND documents.published),
    title_from = (SELECT title_from FROM conversations WHERE id = $1 AND documents.published) WHERE conversation = $1";

/// Build a conversation's document, or bring it up to date (collaborators with an account; once published, the owner).
///
/// What people wrote, changed or removed stays as they left it. The model's summary follows in the background.
#[utoipa::path(post, path = "/conversations/{id}/document", tag = "documents", responses((status = 200, body = Document)))]
pub async fn build_document(
    State(Contexts { hub, .. }): State<Contexts>,
    viewer: Collaborator,
) -> Result<Json<Document>> {
    viewer.caller.needs_account()?;
    viewer.unless_locked_out()?;
    let id = viewer.conversation();
    let mut edit = Edit::of(&hub, id).await?;
    if building::is_published(&mut edit.tx, id).await? && !viewer.is_owner() {
        return Err(Problem::forbidden("This document is published, so only the owner can rebuild it."));
    }
    sql!(NAME, id).run(&mut edit.tx).await?;
    building::build(&mut edit, id, Occasion::Asked).await?;
    edit.commit().await?;
    reading::one(&hub.site.db, &viewer.caller, id).await.map(Json)
}

async fn hold_own(hub: &Hub, caller: &Caller, id: Id) -> Result<Edit> {
    if !reading::one(&hub.site.db, caller, id).await?.source.is_some_and(|source| source.owned) {
        return Err(Problem::forbidden("Only the conversation's owner can do this."));
    }
    Edit::of(hub, id).await
}

/// Everyone's scope for searching documents is worked out again.
async fn commit_for_everyone(mut edit: Edit) -> Result<()> {
    sql!("UPDATE workspace SET reach = reach + 1").run(&mut edit.tx).await?;
    edit.commit().await
}

/// Let every account read a document as it stands, or take that back (the owner).
///
/// The conversation stays closed to them. Archiving no longer adds to the document, and a pending summary is dropped.
#[utoipa::path(patch, path = "/documents/{id}", tag = "documents", request_body = DocumentFields,
    responses((status = 200, body = Document)))]
pub async fn publish_document(
    State(Contexts { hub, .. }): State<Contexts>,
    Anyone(caller): Anyone,
    Path(id): Path<Id>,
    Json(DocumentFields { published }): Json<DocumentFields>,
) -> Result<Json<Document>> {
    const PUBLISH: &str = "UPDATE documents SET published = $2, summary_due = CASE WHEN NOT $2 THEN summary_due END
        WHERE conversation = $1";
    let mut edit = hold_own(&hub, &caller, id).await?;
    sql!(PUBLISH, id, published).run(&mut edit.tx).await?;
    sql!(NAME, id).run(&mut edit.tx).await?;
    building::change(&mut edit, id, |_| Ok(())).await?;
    commit_for_everyone(edit).await?;
    reading::one(&hub.site.db, &caller, id).await.map(Json)
}

/// Delete a document, with people's edits (the owner). The conversation stays.
#[utoipa::path(delete, path = "/documents/{id}", tag = "documents", responses((status = 204)))]
pub async fn delete_document(
    State(Contexts { hub, .. }): State<Contexts>,
    Anyone(caller): Anyone,
    Path(id): Path<Id>,
) -> Result<StatusCode> {
    let mut edit = hold_own(&hub, &caller, id).await?;
    // The shared text is emptied and kept, or an open editor would put its own copy back.
    building::change(&mut edit, id, |weave| weave.document.erase(weave.document.letters().into_iter())).await?;
    building::erase(&mut edit.tx, id).await?;
    commit_for_everyone(edit).await.map(|()| StatusCode::NO_CONTENT)
}
