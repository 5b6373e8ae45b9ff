//! Files that messages carry. Each belongs to one conversation, and leaves only as a download.

use std::io::{Read, Seek};
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use bytes::Bytes;
use cothread_app::wire::{Attachment, FileText, MAX_ATTACHMENT_BYTES};
use futures::{StreamExt, stream};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::clock::{self, DAY};
use crate::db::{On, Tx, sql};
use crate::feed::{Edit, Hub};
use crate::files::{PIECE_BYTES, Pieces};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::readings;
use crate::site::Site;
use crate::viewer::{Collaborator, Contributor, Viewer};

pub const MAX_PER_MESSAGE: usize = 50;
const MAX_TEXT_BYTES: u64 = 8 << 20;
/// Anyone with an open link can be a guest, so guests together get this much of a conversation.
const MAX_GUEST_BYTES: i64 = 500 << 20;
const KEPT_UNSENT: Duration = DAY.saturating_mul(7);
const MAX_NAME_CHARS: usize = 255;
const INSERT: &str = "INSERT INTO attachments (id, conversation, uploader, name, size, is_text, expires_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7)";

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(upload))
        .routes(routes!(download))
        .routes(routes!(read_text))
        .routes(routes!(download_by_link))
        .with_state(hub)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Naming {
    #[param(min_length = 1)]
    pub name: String,
}

/// Upload a file, for a message to list in `attachments`. Until one does, only the caller can get it.
#[utoipa::path(post, path = "/conversations/{id}/attachments", tag = "messages", params(Naming),
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = Attachment)))]
async fn upload(
    State(hub): State<Hub>,
    author: Contributor,
    Query(Naming { name }): Query<Naming>,
    body: Body,
) -> Result<(StatusCode, Json<Attachment>)> {
    let name = input::label("file's name", without_folders(&name), MAX_NAME_CHARS)?;
    let (file, size) = hub.site.files.spool(body, MAX_ATTACHMENT_BYTES).await?;
    let (file, is_text) = tokio::task::spawn_blocking(move || is_text(&file).map(|is_text| (file, is_text))).await??;
    // Access may have ended while the file came.
    author.again(&hub.site.db).await?;
    let (id, conversation, size) = (Id::random(), author.conversation(), size as i64);
    let mut edit = Edit::unlocked(&hub, conversation).await?;
    if author.caller.guest && size > room_for_guests((&mut edit.tx).into(), conversation).await? {
        let limit = MAX_GUEST_BYTES >> 20;
        return Err(Problem::too_large(format!("Guests' files in one conversation are limited to {limit} MiB.")));
    }
    // The row comes first, so that a crash leaves no bytes that nothing would erase.
    sql!(INSERT, id, conversation, author.caller.id, &name, size, is_text, clock::after(KEPT_UNSENT))
        .run(&mut edit.tx)
        .await?;
    edit.commit().await?;
    hub.site.files.put(id, file).await?;
    // So that its text is ready by the time that its message is sent.
    let (site, named) = (hub.site.clone(), name.clone());
    tokio::spawn(async move { readings::read(&site, id, &named).await });
    Ok((StatusCode::CREATED, Json(Attachment { id: id.to_string(), name, size })))
}

/// How many more bytes guests may bring into a conversation.
pub async fn room_for_guests(on: On<'_>, conversation: Id) -> Result<i64> {
    const OF_GUESTS: &str = "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM attachments
        WHERE conversation = $1 AND (SELECT guest FROM users WHERE id = uploader)";
    Ok(MAX_GUEST_BYTES - sql!(OF_GUESTS, conversation).one::<i64>(on).await?)
}

/// Stores a file that no message lists yet. It is erased later unless [`attach`] gives it one.
pub async fn stage(
    site: &Site,
    conversation: Id,
    maker: Id,
    name: &str,
    mut file: std::fs::File,
) -> Result<Attachment> {
    let (id, name, size) = (Id::random(), usable_name(name), file.metadata()?.len() as i64);
    file.rewind()?;
    let (file, is_text) = tokio::task::spawn_blocking(move || is_text(&file).map(|is_text| (file, is_text))).await??;
    sql!(INSERT, id, conversation, maker, &name, size, is_text, clock::after(DAY)).run(&site.db).await?;
    site.files.put(id, file).await?;
    Ok(Attachment { id: id.to_string(), name, size })
}

fn without_folders(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// A name for a file that came with any name at all.
pub fn usable_name(name: &str) -> String {
    Some(input::shortened(without_folders(name), MAX_NAME_CHARS))
        .filter(|name| !name.is_empty())
        .unwrap_or("file".into())
}

pub fn is_text(mut file: &std::fs::File) -> std::io::Result<bool> {
    let mut start = Vec::new();
    file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(start.len() as u64 <= MAX_TEXT_BYTES && !start.contains(&0) && str::from_utf8(&start).is_ok())
}

/// The author's unsent uploads with these ids, or the reason why one can't be attached.
pub async fn unsent(tx: &mut Tx, conversation: Id, author: Id, ids: &[String]) -> Result<Result<Vec<Attachment>>> {
    const FIND: &str = "SELECT id, name, size FROM attachments
        WHERE id = $1 AND conversation = $2 AND uploader = $3 AND position IS NULL AND expires_at > $4";
    if let Err(refusal) = input::at_most("attachments", ids.len(), MAX_PER_MESSAGE) {
        return Ok(Err(refusal));
    }
    let mut found: Vec<Attachment> = Vec::new();
    for id in ids {
        let row = sql!(FIND, id.parse::<Id>().ok(), conversation, author, clock::now()).optional(&mut *tx).await?;
        let Some((id, name, size)): Option<(Id, _, _)> = row else {
            let detail = "An attachment is not one that you uploaded to this conversation and have yet to send.";
            return Ok(Err(Problem::invalid("bad_attachment", detail)));
        };
        let file = Attachment { id: id.to_string(), name, size };
        found.extend((!found.contains(&file)).then_some(file));
    }
    Ok(Ok(found))
}

pub async fn attach(tx: &mut Tx, conversation: Id, position: i64, files: &[Attachment]) -> Result<()> {
    const ATTACH: &str = "UPDATE attachments SET position = $3, expires_at = NULL WHERE id = $1 AND conversation = $2";
    for file in files {
        sql!(ATTACH, file.id.parse::<Id>()?, conversation, position).run(&mut *tx).await?;
    }
    Ok(())
}

#[derive(Deserialize)]
struct FilePath {
    file: Id,
}

/// Download a file. A visitor gets only those that the owner included, with the masks applied to text.
#[utoipa::path(get, path = "/conversations/{id}/attachments/{file}", tag = "messages",
    responses((status = 200, content_type = "application/octet-stream", body = String)))]
async fn download(
    State(site): State<Site>,
    viewer: Viewer,
    Path(FilePath { file }): Path<FilePath>,
) -> Result<Response> {
    let (name, pieces) = open(&site, &viewer, file).await?;
    Ok(crate::download::download(&name, "application/octet-stream", Body::from_stream(pieces)))
}

/// A file's name and bytes, as this viewer may have them.
pub async fn open(site: &Site, viewer: &Viewer, file: Id) -> Result<(String, Pieces)> {
    let (position, mut name, is_text) = find(site, viewer, file).await?;
    let audience = viewer.audience(false);
    if audience.excerpt().is_some() {
        let listed = audience.one(site, position.unwrap_or(0)).await?.attachments;
        name = listed.into_iter().find(|listed| listed.id == file.to_string()).ok_or_else(Problem::not_found)?.name;
    }
    let Some(lens) = audience.lens(site).await?.filter(|_| is_text) else {
        return Ok((name, site.files.pieces(file).await?));
    };
    let text = site.files.text(file).await?;
    let masked = Bytes::from(tokio::task::spawn_blocking(move || lens.hide(&text)).await?);
    let pieces: Vec<_> = masked.chunks(PIECE_BYTES).map(|piece| Ok(masked.slice_ref(piece))).collect();
    Ok((name, stream::iter(pieces).boxed()))
}

/// Its message's position, its name, and whether it is text.
async fn find(site: &Site, viewer: &Viewer, file: Id) -> Result<(Option<i64>, String, bool)> {
    const FIND: &str = "SELECT position, name, is_text FROM attachments
        WHERE id = $1 AND conversation = $2 AND (expires_at IS NULL OR uploader = $3 AND expires_at > $4)";
    let found = sql!(FIND, file, viewer.conversation(), viewer.holder(), clock::now()).optional(&site.db).await?;
    found.ok_or_else(Problem::not_found)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Offset {
    /// The `next` of the previous stretch.
    #[serde(default)]
    offset: u32,
}

/// Read the text that the model gets of a file, 32 KiB at a time.
#[utoipa::path(get, path = "/conversations/{id}/attachments/{file}/text", tag = "messages", params(Offset),
    responses((status = 200, body = FileText)))]
async fn read_text(
    State(site): State<Site>,
    viewer: Collaborator,
    Path(FilePath { file }): Path<FilePath>,
    Query(Offset { offset }): Query<Offset>,
) -> Result<Json<FileText>> {
    let (_, name, _) = find(&site, &viewer, file).await?;
    readings::stretch(&site, file, &name, offset.into(), 32 << 10).await.map(Json)
}

/// Download a file of a visitor link's excerpt, without joining.
#[utoipa::path(get, path = "/shares/{token}/attachments/{file}", tag = "sharing", security((), ("token" = [])),
    responses((status = 200, content_type = "application/octet-stream", body = String)))]
async fn download_by_link(site: State<Site>, viewer: Viewer, file: Path<FilePath>) -> Result<Response> {
    download(site, viewer, file).await
}

/// Erases files that were deleted or never sent.
pub async fn erase_expired(site: &Site) -> Result<()> {
    const EXPIRED: &str = "SELECT a.id, a.conversation,
            (SELECT 1 FROM attachments WHERE id = a.id AND COALESCE(expires_at, $1) >= $1 LIMIT 1) IS NOT NULL
        FROM attachments a WHERE a.expires_at IS NOT NULL AND a.expires_at < $1";
    for (id, conversation, in_use) in sql!(EXPIRED, clock::now()).all::<(Id, Id, bool)>(&site.db).await? {
        if !in_use {
            site.files.erase(id).await?;
        }
        sql!("DELETE FROM attachments WHERE id = $1 AND conversation = $2", id, conversation).run(&site.db).await?;
        if !in_use {
            readings::erase(site, id).await?;
        }
    }
    Ok(())
}
