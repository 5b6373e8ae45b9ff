//! Building many documents at once, in the background.

use std::collections::HashSet;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{DocumentBuilds, Progress};

use super::building::{Occasion, build};
use crate::clock;
use crate::conversations::tags;
use crate::db::{On, Tx, args, for_rows, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::{Problem, Result, contained};
use crate::site::Site;
use crate::viewer::Caller;

const MAX_NAMED: usize = 1000;
const AT_ONCE: i64 = 20;
/// An import stores a conversation's details before its messages.
const AFTER_IMPORT: Duration = Duration::from_secs(3);
const AGAIN: &str = "ON CONFLICT (user_id, conversation) DO UPDATE SET due = excluded.due";

/// Build or rebuild many documents in the background (accounts).
///
/// Passed over are empty conversations, runs, others' locked ones, and those whose document is published.
#[utoipa::path(post, path = "/document-builds", tag = "documents", request_body = DocumentBuilds,
    responses((status = 202, body = Progress, description = "Of all that the caller has asked for")))]
pub async fn request_builds(
    State(site): State<Site>,
    caller: Caller,
    Json(DocumentBuilds { conversation_ids, tag }): Json<DocumentBuilds>,
) -> Result<(StatusCode, Json<Progress>)> {
    let text = format!(
        "INSERT INTO document_requests (user_id, conversation, due) SELECT v.column1, c.id, v.column3
         FROM ({{rows}}) v CROSS JOIN conversations c WHERE c.id = v.column2 AND c.last_position > 0 AND NOT c.run
            AND (NOT c.locked OR (SELECT role FROM members WHERE conversation = c.id AND user_id = v.column1) = 'owner')
            AND NOT COALESCE((SELECT published FROM documents WHERE conversation = c.id), FALSE) {AGAIN}"
    );
    let tag = tag.map(|tag| tags::folded(&tag));
    if tag.as_deref() == Some("") {
        return Err(Problem::invalid("empty", "The tag is empty."));
    }
    let mut wanted = caller.readable_conversations(&site.db, tag.as_deref(), None).await?;
    if let Some(named) = conversation_ids {
        input::at_most("conversations", named.len(), MAX_NAMED)?;
        let named: HashSet<Id> = named.iter().map(|id| id.parse()).collect::<Result<_>>()?;
        wanted.retain(|id| named.contains(id));
        if tag.is_none() && wanted.len() < named.len() {
            return Err(Problem::not_found());
        }
    }
    let (now, mut tx) = (clock::now(), site.db.write().await?);
    tx.take_turns_on(caller.id.0).await?;
    for_rows(text, wanted.into_iter().map(|id| args![caller.id, id, now])).run(&mut tx).await?;
    let progress = progress((&mut tx).into(), caller.id).await?;
    tx.commit().await?;
    Ok((StatusCode::ACCEPTED, Json(progress)))
}

/// How many of the documents that the caller asked for are built (accounts). Both numbers are 0 once all are.
#[utoipa::path(get, path = "/document-builds", tag = "documents", responses((status = 200, body = Progress)))]
pub async fn get_builds(State(site): State<Site>, caller: Caller) -> Result<Json<Progress>> {
    progress((&site.db).into(), caller.id).await.map(Json)
}

async fn progress(on: On<'_>, user: Id) -> Result<Progress> {
    const TEXT: &str = "SELECT COUNT(*), COUNT(due) FROM document_requests WHERE user_id = $1";
    let (total, open): (i64, i64) = sql!(TEXT, user).one(on).await?;
    Ok(Progress { done: (total - open) as u64, total: total as u64 })
}

/// For a conversation that comes archived.
pub async fn request_after_import(tx: &mut Tx, conversation: Id) -> Result<()> {
    let text = format!(
        "INSERT INTO document_requests (user_id, conversation, due)
         SELECT user_id, conversation, $2 FROM members WHERE conversation = $1 AND role = 'owner' {AGAIN}"
    );
    sql!(text, conversation, clock::after(AFTER_IMPORT)).run(tx).await?;
    Ok(())
}

/// Returns whether there may be more to do.
pub(super) async fn build_some(hub: Hub) -> Result<bool> {
    const DUE: &str = "SELECT user_id, conversation FROM document_requests WHERE due <= $1 ORDER BY due LIMIT $2";
    if hub.site.limits.is_importing() {
        return Ok(false);
    }
    let due: Vec<(Id, Id)> = sql!(DUE, clock::now(), AT_ONCE).all(&hub.site.db).await?;
    for &(user, id) in &due {
        // One that fails must not hold up the rest.
        if contained(settle(&hub, user, id, true)).await.is_err() {
            settle(&hub, user, id, false).await?;
        }
    }
    Ok(!due.is_empty())
}

async fn settle(hub: &Hub, user: Id, id: Id, by_building: bool) -> Result<()> {
    const CLAIM: &str =
        "UPDATE document_requests SET due = NULL WHERE user_id = $1 AND conversation = $2 AND due IS NOT NULL";
    const OPEN: &str =
        "SELECT due FROM document_requests WHERE user_id = $1 AND due IS NOT NULL ORDER BY due DESC LIMIT 1";
    let mut edit = Edit::begin(hub, []).await?;
    // So that of two nodes, one sees that it has built the last. It comes first, as in an import.
    edit.tx.take_turns_on(user.0).await?;
    edit.hold([id]).await?;
    if sql!(CLAIM, user, id).run(&mut edit.tx).await? > 0 && by_building && edit.holds(id) {
        build(&mut edit, id, Occasion::Unattended).await?;
    }
    if sql!(OPEN, user).optional::<i64>(&mut edit.tx).await?.is_none() {
        sql!("DELETE FROM document_requests WHERE user_id = $1 AND due IS NULL", user).run(&mut edit.tx).await?;
    }
    edit.commit().await
}
