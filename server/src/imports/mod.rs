//! Imports other products' exports. The file is kept on disk and read as a stream, so memory doesn't follow its size.

mod annotations;
mod details;
mod files;
mod messages;
mod report;
mod row;
mod store;

use std::ops::ControlFlow;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Event, ImportReport, Progress};
use cothread_transcripts::Item;
use serde::Deserialize;
use store::Importer;
use tokio::sync::mpsc;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::feed::Hub;
use crate::input::{Json, Query};
use crate::problem::{Problem, Result};
use crate::viewer::Caller;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// One transaction's worth: small enough that people who are chatting don't notice it.
const BATCH_MESSAGES: usize = 400;
const BATCH_BYTES: usize = 2 << 20;
/// Storing a file takes about as long as storing this many messages.
const MESSAGES_PER_FILE: usize = 10;
const SMALL_FILE_BYTES: u64 = 1 << 20;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(import)).with_state(hub)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Options {
    /// Make the conversation read as the file does, even if it has been shared: every message that is there already
    /// is replaced, and so is the title.
    #[serde(default)]
    mirror: bool,
}

/// Import a chat export, a zip of one, or an agent's transcript. The format is told from the content.
///
/// A repeat adds only what is new. Progress goes to the caller's `import` events.
#[utoipa::path(post, path = "/imports", tag = "import and export", params(Options),
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = ImportReport)))]
async fn import(
    State(hub): State<Hub>,
    caller: Caller,
    Query(options): Query<Options>,
    body: Body,
) -> Result<(StatusCode, Json<ImportReport>)> {
    let (file, total) = hub.site.files.spool(body, MAX_FILE_BYTES).await?;
    let _turn = if total > SMALL_FILE_BYTES { Some(hub.site.limits.large_import().await) } else { None };
    // Access may have ended while the file came.
    Caller::find(&hub.site.db, &caller.token_hash).await?;
    let ((sender, mut batches), scratch) = (mpsc::channel(1), hub.site.files.scratch().to_owned());
    let reading = tokio::task::spawn_blocking(move || read_batches(file, &scratch, &sender));
    let mut importer = Importer::new(&hub, caller.id, options.mirror);
    let mut told = None;
    while let Some((items, done)) = batches.recv().await {
        importer.store(items).await?;
        let progress = Progress { done, total };
        if told.replace(progress.percent()) != Some(progress.percent()) {
            hub.tell(caller.id, &Event::Import(progress));
        }
    }
    hub.refresh_sidebars([caller.id]);
    match reading.await? {
        Ok(()) => {}
        Err(error) if error.is_io() => return Err(Problem::internal(error)),
        // What was stored stays, so the report must tell of it.
        Err(error) if importer.has_begun() => importer.report.skip(None, "the rest of the file", error.to_string()),
        Err(error) if error.is_too_large() => return Err(Problem::too_large(error.to_string())),
        Err(error) => return Err(Problem::invalid("bad_file", error.to_string())),
    }
    Ok((StatusCode::CREATED, Json(importer.report.finish())))
}

fn read_batches(
    file: std::fs::File,
    scratch: &std::path::Path,
    batches: &mpsc::Sender<(Vec<Item>, u64)>,
) -> std::result::Result<(), cothread_transcripts::Error> {
    let (mut batch, mut rows, mut bytes, mut done) = (Vec::new(), 0, 0, 0);
    let outcome = cothread_transcripts::read(file, scratch, |item, read| {
        if let Item::Part(part) = &item {
            rows += part.annotations.len();
            for message in &part.messages {
                rows += 1 + message.tools.len() + message.attachments.len() * MESSAGES_PER_FILE;
                bytes += message.bytes();
            }
        }
        batch.push(item);
        done = read;
        if rows.max(batch.len()) >= BATCH_MESSAGES || bytes >= BATCH_BYTES {
            (rows, bytes) = (0, 0);
            if batches.blocking_send((std::mem::take(&mut batch), done)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    });
    if !batch.is_empty() {
        let _ = batches.blocking_send((batch, done));
    }
    outcome
}
