//! The routes by which people read and correct the summary, and say when to fold.

use axum::extract::State;
use cothread_app::wire::{MAX_CORRECTIONS_CHARS, Memory, MemoryFields, Pinned};

use super::folding::{self, Settings};
use super::{Contexts, pins};
use crate::feed::{Change, Edit};
use crate::headline::headline;
use crate::input::{self, Json};
use crate::problem::{Problem, Result};
use crate::viewer::{Collaborator, Contributor};

/// Read what the next question's context will start from: the summary, its corrections, and the pinned messages.
#[utoipa::path(get, path = "/conversations/{id}/memory", tag = "context", responses((status = 200, body = Memory)))]
pub async fn read_memory(State(contexts): State<Contexts>, viewer: Collaborator) -> Result<Json<Memory>> {
    describe(&contexts, &viewer).await
}

async fn describe(contexts: &Contexts, viewer: &Collaborator) -> Result<Json<Memory>> {
    let (conversation, next) = (viewer.conversation(), viewer.last_position + 1);
    let context = contexts.as_usual(conversation, next).await?;
    let pinned = pins::before(&contexts.hub.site.db, conversation, next, Some(1000)).await?.into_iter().rev();
    let summary = format!("{}\n{}", context.summary.as_deref().unwrap_or_default(), context.extract().0);
    Ok(Json(Memory {
        summary: summary.trim().to_owned(),
        folded_through: context.snapshot.folded_through,
        written_through: context.snapshot.fold.map_or(0, |(through, ..)| through),
        pinned: pinned.map(|line| Pinned { position: line.position, title: headline(&line.content) }).collect(),
        tokens: context.tokens() as u32,
        window: context.snapshot.window,
        folding: context.settings.folding,
        version: context.settings.corrected_seq,
        corrected_by: context.settings.corrected_by,
        corrections: context.settings.corrections,
    }))
}

/// Correct the summary, or (the owner) say when messages are folded.
#[utoipa::path(patch, path = "/conversations/{id}/memory", tag = "context", request_body = MemoryFields,
    responses((status = 200, body = Memory)))]
pub async fn change_memory(
    State(contexts): State<Contexts>,
    viewer: Contributor,
    Json(fields): Json<MemoryFields>,
) -> Result<Json<Memory>> {
    if fields.folding.is_some() && !viewer.is_owner() {
        return Err(Problem::forbidden("Only the owner can say when messages are folded."));
    }
    let conversation = viewer.conversation();
    let mut edit = Edit::unlocked(&contexts.hub, conversation).await?;
    let mut settings = Settings::of((&mut edit.tx).into(), conversation).await?;
    let seq = edit.record(conversation, Change::Memory, 0);
    if let Some(folding) = fields.folding {
        folding::checked(folding)?;
        edit.summarise_at(conversation, edit.last_position(conversation) + 1);
    }
    if let Some(text) = fields.corrections.as_deref().map(str::trim).filter(|text| *text != settings.corrections) {
        input::at_most("characters in the corrections", text.chars().count(), MAX_CORRECTIONS_CHARS)?;
        if fields.version.is_some_and(|version| version != settings.corrected_seq) {
            return Err(Problem::conflict(
                "corrected_since",
                "Someone else has changed the corrections. Read theirs, then save again.",
            ));
        }
        settings.corrected_by = (!text.is_empty()).then(|| viewer.caller.vouched_name());
        (settings.corrections, settings.corrected_seq) = (text.to_owned(), seq);
    }
    let corrected = settings.corrected_seq == seq;
    settings.store(&mut edit.tx, conversation, fields.folding).await?;
    if corrected {
        crate::documents::follow_corrections(&mut edit, conversation).await?;
    }
    edit.commit().await?;
    describe(&contexts, &viewer).await
}
