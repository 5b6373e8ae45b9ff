//! Imports other products' exports. The file is kept on disk and read as a stream, so memory doesn't follow its size.

mod store;

use std::io::{BufReader, Seek};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Event, ImportReport, Progress};
use cothread_transcripts::Item;
use futures::StreamExt;
use store::Importer;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::feed::Hub;
use crate::input::Json;
use crate::problem::{Problem, Result};
use crate::site::state_with_site;
use crate::viewer::Caller;

const MAX_FILE_BYTES: u64 = 4 << 30;
/// One transaction's worth: small enough that people who are chatting don't notice it.
const BATCH_MESSAGES: usize = 400;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone)]
struct Imports {
    hub: Hub,
    /// The system's temporary folder may be in memory, so uploads wait in the data folder.
    folder: Arc<PathBuf>,
}
state_with_site!(Imports, |imports| imports.hub.site);

pub fn routes(hub: Hub, folder: PathBuf) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(import)).with_state(Imports { hub, folder: Arc::new(folder) })
}

/// Import ChatGPT's `conversations.json` or the plain JSON Lines format. A repeat adds only what is new.
#[utoipa::path(post, path = "/imports", tag = "imports",
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = ImportReport)))]
async fn import(
    State(imports): State<Imports>,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<ImportReport>)> {
    let (file, total) = spool(&imports.folder, body).await?;
    let (sender, mut batches) = mpsc::channel(1);
    let reading = tokio::task::spawn_blocking(move || read_batches(file, &sender));
    let mut importer = Importer::new(&imports.hub, caller.id);
    let mut told = None;
    while let Some((items, done)) = batches.recv().await {
        importer.store(items).await?;
        let progress = Progress { done, total };
        if told.replace(progress.percent()) != Some(progress.percent()) {
            imports.hub.tell(caller.id, &Event::Import(progress));
        }
    }
    reading.await??;
    imports.hub.refresh_sidebars([caller.id]);
    Ok((StatusCode::CREATED, Json(importer.report)))
}

async fn spool(folder: &std::path::Path, body: Body) -> Result<(std::fs::File, u64)> {
    let too_large = || Problem::too_large(format!("The file is larger than {} GiB. Split it.", MAX_FILE_BYTES >> 30));
    if body.size_hint().lower() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(folder)?);
    let (mut chunks, mut total) = (body.into_data_stream(), 0);
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Problem::invalid("bad_file", "The upload broke off. Nothing was imported."))?;
        total += chunk.len() as u64;
        if total > MAX_FILE_BYTES {
            return Err(too_large());
        }
        file.write_all(&chunk).await?;
    }
    file.flush().await?;
    let mut file = file.into_std().await;
    file.rewind()?;
    Ok((file, total))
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
