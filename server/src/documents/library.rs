//! Lists and searches documents.

use axum::extract::State;
use cothread_app::paths;
use cothread_app::wire::{DocumentEntry, DocumentPage};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::clock;
use crate::context::Contexts;
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::Result;
use crate::search::{Search, pieces};
use crate::site::BaseUrl;
use crate::viewer::documents::WITHIN_SIGHT;
use crate::viewer::{Anyone, Caller};

const COLUMNS: &str = "d.conversation, COALESCE(d.title, c.title), d.published, d.updated_at, d.preview";

record! {
    pub struct Listed {
        pub id: Id,
        pub title: String,
        published: bool,
        updated_at: i64,
        preview: String,
    }
}

impl Listed {
    fn entry(self, base: &str) -> DocumentEntry {
        let conversation_id = self.id.to_string();
        DocumentEntry {
            url: format!("{base}{}", paths::document(&conversation_id)),
            conversation_id,
            title: self.title,
            published: self.published,
            updated_at: clock::rfc3339(self.updated_at),
            snippet: self.preview,
            highlights: Vec::new(),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Listing {
    /// Search by word and by meaning. The answer is one page.
    #[serde(default)]
    q: String,
    /// Only those that are published.
    #[serde(default)]
    published: bool,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 100 by default, up to 1,000.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<i64>,
}

/// List or search the documents that the caller can read.
#[utoipa::path(get, path = "/documents", tag = "documents", params(Listing), responses((status = 200, body = DocumentPage)))]
pub async fn list_documents(
    State(Contexts { hub, search, .. }): State<Contexts>,
    Anyone(caller): Anyone,
    BaseUrl(base): BaseUrl,
    Query(Listing { q, published, before, limit }): Query<Listing>,
) -> Result<Json<DocumentPage>> {
    let (db, limit) = (&hub.site.db, input::limit(limit, 100, 1000)?);
    if !q.trim().is_empty() {
        let items = find(db, &search, &caller, (q, published), limit as usize, base).await?;
        return Ok(Json(DocumentPage { items, next: None }));
    }
    let mut rows = list(db, &caller, published, input::page_mark(before.as_deref())?, limit + 1).await?;
    let next = input::cut_page(&mut rows, limit).map(|last| format!("{}_{}", last.updated_at, last.id));
    Ok(Json(DocumentPage { items: rows.into_iter().map(|row| row.entry(&base)).collect(), next }))
}

/// Those that were last changed before a time and an id, the newest first.
pub async fn list(
    db: &Db,
    caller: &Caller,
    only_published: bool,
    (at, id): (i64, Id),
    limit: i64,
) -> Result<Vec<Listed>> {
    let text = format!(
        "SELECT {COLUMNS} FROM ({WITHIN_SIGHT}) r CROSS JOIN documents d CROSS JOIN conversations c
         WHERE d.conversation = r.id AND (d.published OR NOT $4) AND (d.updated_at, d.conversation) < ($5, $6)
            AND c.id = r.id AND c.trashed_at IS NULL ORDER BY d.updated_at DESC, d.conversation DESC LIMIT $7"
    );
    Ok(sql!(text, caller.id, clock::now(), caller.guest, only_published, at, id, limit).all(db).await?)
}

async fn find(
    db: &Db,
    search: &Search,
    caller: &Caller,
    (query, only_published): (String, bool),
    limit: usize,
    base: String,
) -> Result<Vec<DocumentEntry>> {
    let (hits, synonyms) = search.find_documents(caller, &query, only_published, limit).await?;
    let columns =
        format!("{COLUMNS}, (SELECT text FROM document_pieces WHERE conversation = e.id AND number = e.number)");
    let wanted: Vec<_> = hits.iter().map(|(id, hit)| (*id, hit.key.position)).collect();
    let mut found: Vec<(Listed, Option<String>)> = caller.documents(db, &columns, wanted).await?;
    let describe = move |(id, hit): (Id, cothread_search::Hit)| {
        let (listed, text) = found.swap_remove(found.iter().position(|(listed, _)| listed.id == id)?);
        let (mut entry, text) = (listed.entry(&base), text.filter(|text| !text.is_empty())?);
        if hit.key.position != pieces::TITLE {
            let snippet = cothread_search::snippet(&text, &query, &synonyms, hit.piece);
            entry.highlights = snippet.highlights.into_iter().map(|at| [at.start as u32, at.end as u32]).collect();
            entry.snippet = snippet.text;
        }
        Some(entry)
    };
    Ok(tokio::task::spawn_blocking(move || hits.into_iter().filter_map(describe).collect()).await?)
}
