//! Exports. Each is written as it is read through its reader's viewer, so it holds only what they may see.

mod archive;
mod html;
mod json;
mod markdown;
mod source;
mod words;

pub use archive::Zip;
use async_stream::try_stream;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use cothread_app::wire::ExportFormat;
use cothread_transcripts::write;
use futures::{Stream, TryStreamExt};
pub use markdown::{ESCAPED_IN_PATH, escaped, quoted};
use serde::Deserialize;
use source::Source;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
pub use words::Words;

use crate::download::download;
use crate::input::{self, Query};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::{Caller, Viewer};

/// Output is sent once there is this much of it.
const CHUNK_BYTES: usize = 128 << 10;
const NAME_CHARS: usize = 60;

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(export_conversation))
        .routes(routes!(export_excerpt))
        .routes(routes!(export_everything))
        .with_state(site)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Choice {
    /// `json` by default.
    #[serde(default)]
    #[param(inline)]
    format: ExportFormat,
}

/// Download a conversation. A visitor gets their excerpt.
#[utoipa::path(get, path = "/conversations/{id}/export", tag = "import and export", params(Choice),
    responses((status = 200, content((Vec<Object> = "application/json"), (String = "text/markdown"), (String = "text/html")))))]
async fn export_conversation(
    State(site): State<Site>,
    viewer: Viewer,
    Query(Choice { format }): Query<Choice>,
    headers: HeaderMap,
) -> Result<Response> {
    let (source, words) = (Source::open(site, viewer, format == ExportFormat::Html).await?, Words::of(&headers));
    let name = file_name(&source.title, words);
    let (extension, content_type, body) = match format {
        ExportFormat::Json => ("json", "application/json", Body::from_stream(as_json(source))),
        ExportFormat::Markdown => ("md", "text/markdown; charset=utf-8", Body::from_stream(as_markdown(source, words))),
        ExportFormat::Html => ("html", "text/html; charset=utf-8", Body::from_stream(html::page(source, words))),
    };
    Ok(download(&format!("{name}.{extension}"), content_type, body))
}

/// Download a visitor link's excerpt, without joining.
#[utoipa::path(get, path = "/shares/{token}/export", tag = "import and export", security((), ("token" = [])), params(Choice),
    responses((status = 200, content((Vec<Object> = "application/json"), (String = "text/markdown"), (String = "text/html")))))]
async fn export_excerpt(
    site: State<Site>,
    viewer: Viewer,
    choice: Query<Choice>,
    headers: HeaderMap,
) -> Result<Response> {
    export_conversation(site, viewer, choice, headers).await
}

/// Download every conversation that the caller owns as one zip, which can be imported as it is.
#[utoipa::path(get, path = "/export", tag = "import and export",
    responses((status = 200, content_type = "application/zip", body = String)))]
async fn export_everything(State(site): State<Site>, caller: Caller, headers: HeaderMap) -> Result<Response> {
    let name = format!("cothread-{}.zip", jiff::Timestamp::now().strftime("%Y-%m-%d"));
    let body = archive::everything(site, caller, Words::of(&headers)).await?;
    Ok(download(&name, "application/zip", Body::from_stream(body)))
}

fn as_json(mut source: Source) -> impl Stream<Item = Result<Vec<u8>>> {
    try_stream! {
        let mut out = Vec::new();
        json::begin(&mut out, &source);
        while let Some(entry) = source.next().await? {
            for file in &entry.message.attachments {
                let mut pieces = source.file(file).await?;
                write::file(&mut out, &file.id, &pieces.try_next().await?.unwrap_or_default());
                while let Some(piece) = pieces.try_next().await? {
                    yield std::mem::take(&mut out);
                    write::file(&mut out, &file.id, &piece);
                }
            }
            write::message(&mut out, &json::message(entry, |file| file.id.clone()));
            if out.len() >= CHUNK_BYTES {
                yield std::mem::take(&mut out);
            }
        }
        while let Some(annotations) = source.next_annotations().await? {
            json::annotations(&mut out, annotations);
            yield std::mem::take(&mut out);
        }
        write::end(&mut out);
        yield out;
    }
}

fn as_markdown(mut source: Source, words: &'static Words) -> impl Stream<Item = Result<String>> {
    try_stream! {
        let mut out = markdown::head(&source, words);
        while let Some(entry) = source.next().await? {
            markdown::entry(&mut out, &entry, words, |_| None);
            if out.len() >= CHUNK_BYTES {
                yield std::mem::take(&mut out);
            }
        }
        yield out;
    }
}

/// `text` as a name that every file system takes.
pub fn file_name(text: &str, words: &Words) -> String {
    let plain = text.replace(|letter: char| r#"/\:*?"<>|"#.contains(letter) || letter.is_control(), " ");
    let name = input::shortened(&plain, NAME_CHARS);
    Some(name.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or(words.untitled).to_owned()
}
