//! Imports other products' exports. The file is kept on disk and read as a stream, so memory doesn't follow its size.

mod store;

use std::io::BufReader;
use std::ops::ControlFlow;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Event, ImportReport, Progress};
use cothread_transcripts::Item;
use store::Importer;
use tokio::sync::mpsc;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::feed::Hub;
use crate::input::Json;
use crate::problem::{Problem, Result};
use crate::viewer::Caller;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// One transaction's worth: small enough that people who are chatting don't notice it.
const BATCH_MESSAGES: usize = 400;
const BATCH_BYTES: usize = 1 << 20;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(import)).with_state(hub)
}

/// Import ChatGPT's `conversations.json` or the plain JSON Lines format. A repeat adds only what is new.
#[utoipa::path(post, path = "/imports", tag = "imports",
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = ImportReport)))]
async fn import(State(hub): State<Hub>, caller: Caller, body: Body) -> Result<(StatusCode, Json<ImportReport>)> {
    let (file, total) = hub.site.files.spool(body, MAX_FILE_BYTES).await?;
    // Access may have ended while the file came.
    Caller::find(&hub.site.db, &caller.token_hash).await?;
    let (sender, mut batches) = mpsc::channel(1);
    let reading = tokio::task::spawn_blocking(move || read_batches(file, &sender));
    let mut importer = Importer::new(&hub, caller.id);
    let mut told = None;
    while let Some((items, done)) = batches.recv().await {
        importer.store(items).await?;
        let progress = Progress { done, total };
        if told.replace(progress.percent()) != Some(progress.percent()) {
            hub.tell(caller.id, &Event::Import(progress));
        }
    }
    reading.await??;
    hub.refresh_sidebars([caller.id]);
    Ok((StatusCode::CREATED, Json(importer.report)))
}

fn read_batches(file: std::fs::File, batches: &mpsc::Sender<(Vec<Item>, u64)>) -> Result<()> {
    let (mut batch, mut messages, mut bytes, mut done) = (Vec::new(), 0, 0, 0);
    let read = cothread_transcripts::read(BufReader::new(file), |item, read| {
        if let Item::Part(part) = &item {
            messages += part.messages.len();
            bytes += part.messages.iter().map(|message| message.text.len() + message.reasoning.len()).sum::<usize>();
        }
        batch.push(item);
        done = read;
        if messages.max(batch.len()) >= BATCH_MESSAGES || bytes >= BATCH_BYTES {
            (messages, bytes) = (0, 0);
            if batches.blocking_send((std::mem::take(&mut batch), done)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    });
    read.map_err(|error| {
        if error.is_io() { Problem::internal(error) } else { Problem::invalid("bad_file", error.to_string()) }
    })?;
    let _ = batches.blocking_send((batch, done));
    Ok(())
}
