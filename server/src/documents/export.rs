//! Documents as Markdown files, for a wiki.

use std::collections::HashMap;
use std::sync::LazyLock;

use async_stream::try_stream;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use cothread_app::wire::Document;
use futures::{Stream, TryStreamExt};
use percent_encoding::utf8_percent_encode;
use regex::{Captures, Regex};
use serde::Deserialize;
use utoipa::IntoParams;

use super::library::{self, Listed};
use super::reading;
use crate::download::download;
use crate::exports::{self, ESCAPED_IN_PATH, Words, Zip, escaped};
use crate::id::Id;
use crate::input::{self, Path, Query};
use crate::problem::Result;
use crate::site::{BaseUrl, Site};
use crate::viewer::{Anyone, Caller};

const FOLDER: &str = "library";
const AT_ONCE: usize = 32;
/// With the id and the extension, a name stays well within the 255 bytes that file systems take.
const STEM_BYTES: usize = 120;

/// Where a link leads, if that is a page of this site.
static TARGET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\]\((/c/[0-9a-z/]+|/library/([0-9a-f]+))\)").expect("the pattern is valid"));

/// Letters, digits and hyphens alone, which every wiki takes in an address. The id tells equal titles apart.
fn file_name(title: &str, id: &str) -> String {
    let words: Vec<&str> =
        title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = words.join("-").to_lowercase();
    format!("{}-{id}.md", stem[..stem.floor_char_boundary(STEM_BYTES)].trim_end_matches('-'))
        .trim_start_matches('-')
        .to_owned()
}

fn link_to(file: &str) -> String {
    utf8_percent_encode(file, ESCAPED_IN_PATH).to_string()
}

fn heading(title: &str, words: &Words) -> String {
    escaped(if title.is_empty() { words.untitled } else { title })
}

/// Links lead to the other `files`, which are by id, or else to this server.
fn markdown(document: &Document, base: &str, files: &HashMap<String, String>, words: &Words) -> String {
    let relink = |found: &Captures| match found.get(2).and_then(|id| files.get(id.as_str())) {
        Some(file) => format!("]({})", link_to(file)),
        None => format!("]({base}{})", &found[1]),
    };
    format!("# {}\n\n{}\n", heading(&document.title, words), TARGET.replace_all(document.content.trim(), relink))
}

/// Download a document as Markdown.
#[utoipa::path(get, path = "/documents/{id}/export", tag = "documents",
    responses((status = 200, content_type = "text/markdown", body = String)))]
pub async fn export_document(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Path(id): Path<Id>,
    BaseUrl(base): BaseUrl,
    headers: HeaderMap,
) -> Result<Response> {
    let (document, words) = (reading::one(&site.db, &caller, id).await?, Words::of(&headers));
    let name = format!("{}.md", exports::file_name(&document.title, words));
    Ok(download(&name, "text/markdown; charset=utf-8", markdown(&document, &base, &HashMap::new(), words).into()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Choice {
    /// Only those that are published.
    #[serde(default)]
    published: bool,
}

/// Download every document that the caller can read as a zip: a folder of Markdown files with an `index.md`.
#[utoipa::path(get, path = "/documents/export", tag = "documents", params(Choice),
    responses((status = 200, content_type = "application/zip", body = String)))]
pub async fn export_documents(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Query(Choice { published }): Query<Choice>,
    BaseUrl(base): BaseUrl,
    headers: HeaderMap,
) -> Result<Response> {
    let mut listed = library::list(&site.db, &caller, published, input::page_mark(None)?, i64::MAX).await?;
    listed.sort_by_cached_key(|it| (input::fold(&it.title), it.id));
    let name = format!("cothread-library-{}.zip", jiff::Timestamp::now().strftime("%Y-%m-%d"));
    let body = folder(site, caller, (listed, published), base, Words::of(&headers));
    Ok(download(&name, "application/zip", Body::from_stream(body)))
}

/// Access is checked again for each few, as they are written.
fn folder(
    site: Site,
    caller: Caller,
    (listed, only_published): (Vec<Listed>, bool),
    base: String,
    words: &'static Words,
) -> impl Stream<Item = Result<Vec<u8>>> {
    let files: HashMap<String, String> =
        listed.iter().map(|it| (it.id.to_string(), file_name(&it.title, &it.id.to_string()))).collect();
    try_stream! {
        let (mut zip, mut index) = (Zip::new(), format!("# {}\n\n", words.library));
        for some in listed.chunks(AT_ONCE) {
            let caller = Caller::find(&site.db, &caller.token_hash).await?;
            let documents = reading::each(&site.db, &caller, some.iter().map(|it| it.id).collect()).await?;
            for it in some {
                let id = it.id.to_string();
                let document = documents.iter().find(|it| it.conversation_id == id && (it.published || !only_published));
                let Some(document) = document else { continue };
                zip.start(format!("{FOLDER}/{}", files[&id]), true)?;
                index += &format!("- [{}]({})\n", heading(&document.title, words), link_to(&files[&id]));
                yield zip.add(markdown(document, &base, &files, words).as_bytes())?;
            }
        }
        zip.start(format!("{FOLDER}/index.md"), true)?;
        yield zip.add(index.as_bytes())?;
        yield zip.finish()?;
    }
    .try_filter(|chunk: &Vec<u8>| std::future::ready(!chunk.is_empty()))
}
