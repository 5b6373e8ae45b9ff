//! Writing, reading, resolving and deleting annotations.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{
    Annotation, AnnotationFields, AnnotationPage, MAX_ANNOTATION_CHARS, NewAnnotation, NoticeKind,
};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::marks;
use crate::clock;
use crate::db::{Db, sql};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::notices::{self, Subject};
use crate::problem::{Problem, Result};
use crate::quoting::Passage;
use crate::site::Site;
use crate::viewer::{Collaborator, Contributor, MessagePath};

pub const MAX_PER_MESSAGE: usize = 1000;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_annotations))
        .routes(routes!(annotate))
        .routes(routes!(change_annotation, delete_annotation))
        .routes(routes!(marks::set_mark))
        .with_state(hub)
}

async fn load(db: &Db, viewer: &Collaborator, id: Id) -> Result<Annotation> {
    viewer.audience(false).annotations(db, [id]).await?.pop().ok_or_else(Problem::not_found)
}

fn checked(content: &str) -> Result<&str> {
    input::at_most("characters in the annotation", content.chars().count(), MAX_ANNOTATION_CHARS)?;
    if content.trim().is_empty() {
        Err(Problem::invalid("empty", "The annotation's `content` is empty."))
    } else {
        Ok(content)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the previous page.
    after: Option<String>,
    /// 1,000 by default, and at most.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<i64>,
}

/// List a conversation's annotations.
#[utoipa::path(get, path = "/conversations/{id}/annotations", tag = "annotations", params(Paging),
    responses((status = 200, body = AnnotationPage)))]
async fn list_annotations(
    State(site): State<Site>,
    viewer: Collaborator,
    Query(paging): Query<Paging>,
) -> Result<Json<AnnotationPage>> {
    let limit = input::limit(paging.limit, 1000, 1000)?;
    let after = paging.after.map_or(Ok(Id(0)), |after| after.parse());
    let after = after.map_err(|_| Problem::invalid("bad_request", "`after` is not a page's `next`."))?;
    let mut items = viewer.annotations_after(&site.db, after, limit + 1).await?;
    let next = input::cut_page(&mut items, limit).map(|last| last.id.clone());
    Ok(Json(AnnotationPage { items, next, cursor: viewer.cursor }))
}

/// Annotate a message or a passage of it, or reply to an annotation.
#[utoipa::path(post, path = "/conversations/{id}/messages/{position}/annotations", tag = "annotations",
    request_body = NewAnnotation, responses(
        (status = 201, body = Annotation, description = "Stored"),
        (status = 200, body = Annotation, description = "This `client_id` was stored before")))]
async fn annotate(
    State(hub): State<Hub>,
    author: Contributor,
    Path(MessagePath { position }): Path<MessagePath>,
    Json(new): Json<NewAnnotation>,
) -> Result<(StatusCode, Json<Annotation>)> {
    const SO_FAR: &str = "SELECT COUNT(*), MAX(CASE WHEN author_id = $3 AND client_id = $4 THEN id END),
            MAX(CASE WHEN id = $5 AND deleted THEN id END)
        FROM annotations WHERE conversation = $1 AND position = $2";
    const INSERT: &str = "INSERT INTO annotations (conversation, id, position, reply_to, author_id, author_name,
        author_guest, client_id, content, quote, occurrence, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)";
    let (db, conversation, me) = (&hub.site.db, author.conversation(), &author.caller);
    let (content, message) = (checked(&new.content)?, author.message(&hub.site, position).await?);
    new.client_id.as_deref().map(input::client_id).transpose()?;
    let thread = match &new.reply_to {
        Some(parent) => Some(thread_of(db, &author, parent, position).await?),
        None => None,
    };
    // A refusal waits until this is known not to be a resend, whose message may have changed since.
    let passage = match new.quote.filter(|quote| !quote.trim().is_empty()) {
        _ if message.deleted && thread.is_none() => Err(Problem::conflict("deleted", "This message was deleted.")),
        Some(quote) => Passage::find(&hub, &author, position, quote).await.map(Some),
        None => Ok(None),
    };

    let mut edit = Edit::unlocked(&hub, conversation).await?;
    let (count, resent, deleted_head): (i64, Option<Id>, Option<Id>) =
        sql!(SO_FAR, conversation, position, me.id, new.client_id.clone(), thread).one(&mut edit.tx).await?;
    if let Some(id) = resent {
        drop(edit);
        return Ok((StatusCode::OK, Json(load(db, &author, id).await?)));
    }
    input::at_most("annotations on this message", count as usize + 1, MAX_PER_MESSAGE)?;
    let passage = passage?;
    if let Some(passage) = &passage {
        passage.still_stands(&mut edit.tx).await??;
    }
    if let Some(head) = deleted_head {
        // Pages leave it out while it has no replies, so readers may lack it.
        edit.record(conversation, Change::Annotation, head.0);
    }
    let (id, quote, occurrence) =
        (Id(edit.next_seq(conversation)), passage.map(|passage| passage.text), i64::from(new.occurrence));
    sql!(
        INSERT,
        conversation,
        id,
        position,
        thread,
        me.id,
        &me.name,
        me.guest,
        new.client_id,
        content,
        quote,
        occurrence,
        clock::now()
    )
    .run(&mut edit.tx)
    .await?;
    edit.record(conversation, Change::Annotation, id.0);
    let concerned =
        concerned(&mut edit, conversation, message.question().unwrap_or(position), position, thread).await?;
    Subject { conversation, position, annotation: id }.announce(&mut edit, me, content, concerned).await?;
    edit.commit().await?;
    Ok((StatusCode::CREATED, Json(load(db, &author, id).await?)))
}

async fn thread_of(db: &Db, author: &Collaborator, parent: &str, position: i64) -> Result<Id> {
    let found = author.audience(false).annotations(db, parent.parse().ok()).await?.pop();
    let parent = found.filter(|parent| parent.position == position);
    let parent =
        parent.ok_or_else(|| Problem::invalid("bad_request", "`reply_to` is not an annotation of this message."))?;
    parent.reply_to.unwrap_or(parent.id).parse()
}

/// Those who wrote in the thread; for a new one, whoever wrote the message or asked for it.
async fn concerned(
    edit: &mut Edit,
    conversation: Id,
    asked_at: i64,
    position: i64,
    thread: Option<Id>,
) -> Result<Vec<(Id, NoticeKind)>> {
    const IN_THREAD: &str = "SELECT DISTINCT author_id FROM annotations
        WHERE conversation = $1 AND position = $2 AND (id = $3 OR reply_to = $3) AND NOT deleted AND author_id IS NOT NULL";
    const AUTHOR: &str =
        "SELECT author_id FROM messages WHERE conversation = $1 AND position = $2 AND author_id IS NOT NULL";
    let (people, kind) = match thread {
        Some(thread) => (sql!(IN_THREAD, conversation, position, thread), NoticeKind::Reply),
        None => (sql!(AUTHOR, conversation, asked_at), NoticeKind::Annotation),
    };
    Ok(people.all(&mut edit.tx).await?.into_iter().map(|user| (user, kind)).collect())
}

#[derive(Deserialize)]
struct AnnotationPath {
    annotation: Id,
}

/// Edit one's own annotation, or resolve or reopen its thread.
#[utoipa::path(patch, path = "/conversations/{id}/annotations/{annotation}", tag = "annotations",
    request_body = AnnotationFields, responses((status = 200, body = Annotation)))]
async fn change_annotation(
    State(hub): State<Hub>,
    viewer: Contributor,
    Path(AnnotationPath { annotation: id }): Path<AnnotationPath>,
    Json(fields): Json<AnnotationFields>,
) -> Result<Json<Annotation>> {
    const REWORD: &str =
        "UPDATE annotations SET content = $3, edited_at = $4 WHERE conversation = $1 AND id = $2 AND NOT deleted";
    const RESOLVE: &str = "UPDATE annotations SET resolved_by = $3 WHERE conversation = $1 AND id = $2";
    let (db, conversation, me) = (&hub.site.db, viewer.conversation(), &viewer.caller);
    let Annotation { position, author, reply_to, .. } = load(db, &viewer, id).await?;
    let mut edit = Edit::unlocked(&hub, conversation).await?;
    if let Some(content) = &fields.content {
        if author.id != Some(me.id.to_string()) {
            return Err(Problem::forbidden("Only its author can edit an annotation."));
        }
        if sql!(REWORD, conversation, id, checked(content)?, clock::now()).run(&mut edit.tx).await? == 0 {
            return Err(Problem::conflict("deleted", "This annotation was deleted."));
        }
        edit.record(conversation, Change::Annotation, id.0);
        Subject { conversation, position, annotation: id }.announce(&mut edit, me, content, Vec::new()).await?;
    }
    if let Some(resolved) = fields.resolved {
        let thread = reply_to.map_or(Ok(id), |thread| thread.parse())?;
        sql!(RESOLVE, conversation, thread, resolved.then(|| me.vouched_name())).run(&mut edit.tx).await?;
        edit.record(conversation, Change::Annotation, thread.0);
    }
    edit.commit().await?;
    Ok(Json(load(db, &viewer, id).await?))
}

/// Delete an annotation (its author, or the owner). Replies to it stay.
#[utoipa::path(delete, path = "/conversations/{id}/annotations/{annotation}", tag = "annotations", responses((status = 204)))]
async fn delete_annotation(
    State(hub): State<Hub>,
    viewer: Collaborator,
    Path(AnnotationPath { annotation: id }): Path<AnnotationPath>,
) -> Result<StatusCode> {
    const ERASE: &str = "UPDATE annotations SET deleted = TRUE, content = '', quote = NULL, edited_at = NULL
        WHERE conversation = $1 AND id = $2";
    viewer.unless_locked_out()?;
    let (conversation, Annotation { position, author, .. }) =
        (viewer.conversation(), load(&hub.site.db, &viewer, id).await?);
    if !viewer.is_owner() && author.id != Some(viewer.caller.id.to_string()) {
        return Err(Problem::forbidden("Only its author, or the owner, can delete an annotation."));
    }
    let mut edit = Edit::of(&hub, conversation).await?;
    sql!(ERASE, conversation, id).run(&mut edit.tx).await?;
    notices::withdraw(&mut edit, conversation, &(position..=position), id).await?;
    edit.record(conversation, Change::Annotation, id.0);
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
