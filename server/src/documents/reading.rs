//! Loads a document as one caller reads it.

use std::sync::LazyLock;

use axum::extract::State;
use cothread_app::paths;
use cothread_app::wire::{Document, DocumentSource, SummaryState};
use regex::{Captures, Regex};
use serde::Deserialize;
use utoipa::IntoParams;

use super::building::OUTDATED;
use crate::db::{Db, record};
use crate::id::Id;
use crate::input::{Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Anyone, Caller};
use crate::{clock, cues, together, typeset};

/// A link to a message as the renderer writes it: from `#12` alone, or from an address.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"<a class="reference" href="(?:#m([0-9]+)|(/c/[0-9a-f]+/m/[0-9]+))"[^>]*>(.*?)</a>"#;
    Regex::new(pattern).expect("the pattern is valid")
});

record! {
    struct Row {
        id: Id,
        title: String,
        published: bool,
        updated_at: i64,
        member: bool,
        owned: bool,
        locked: bool,
        outdated: bool,
        pending: bool,
        by_model: bool,
        state: Vec<u8>,
    }
}

impl Row {
    /// Blocks.
    fn into_document(self) -> Result<Document> {
        let Self { owned, locked, outdated, .. } = self;
        let summary = match (self.pending, self.by_model) {
            (true, _) => SummaryState::Pending,
            (false, true) => SummaryState::Written,
            (false, false) => SummaryState::Extract,
        };
        let content = together::plain_text(&self.state)?;
        Ok(Document {
            conversation_id: self.id.to_string(),
            title: self.title,
            published: self.published,
            updated_at: clock::rfc3339(self.updated_at),
            content: if self.member { content } else { cues::unlinked(&content, true) },
            html: None,
            source: self.member.then_some(DocumentSource { owned, locked, outdated, summary }),
        })
    }
}

/// Those that the caller may read now, in no particular order.
pub async fn each(db: &Db, caller: &Caller, ids: Vec<Id>) -> Result<Vec<Document>> {
    let columns = format!(
        "d.conversation, COALESCE(d.title, c.title), d.published, d.updated_at, e.member,
        (SELECT 1 FROM members WHERE conversation = c.id AND user_id = e.reader AND role = 'owner') IS NOT NULL, c.locked,
        {OUTDATED}, d.summary_due IS NOT NULL, d.by_model,
        (SELECT state FROM shared_texts WHERE conversation = c.id AND name = 'document')"
    );
    let wanted: Vec<_> = ids.into_iter().map(|id| (id, 0)).collect();
    let rows: Vec<Row> = caller.documents(db, &columns, wanted).await?;
    tokio::task::spawn_blocking(move || rows.into_iter().map(Row::into_document).collect()).await?
}

pub async fn one(db: &Db, caller: &Caller, id: Id) -> Result<Document> {
    each(db, caller, vec![id]).await?.pop().ok_or_else(Problem::not_found)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Reading {
    /// Also render it.
    #[serde(default)]
    html: bool,
}

/// Read a conversation's document (those who read all of the conversation; once it is published, every account).
#[utoipa::path(get, path = "/documents/{id}", tag = "documents", params(Reading), responses((status = 200, body = Document)))]
pub async fn get_document(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Path(id): Path<Id>,
    Query(Reading { html }): Query<Reading>,
) -> Result<Json<Document>> {
    let mut document = one(&site.db, &caller, id).await?;
    if html {
        let html = typeset::render(document.content.clone()).await?;
        let relink = |found: &Captures| {
            let href = match found.get(1).and_then(|position| position.as_str().parse().ok()) {
                Some(position) => paths::message(&id.to_string(), position),
                None => found.get(2).map_or("", |address| address.as_str()).to_owned(),
            };
            match document.source {
                Some(_) => format!(r#"<a class="reference" href="{href}">{}</a>"#, &found[3]),
                None => format!(r#"<span class="reference">{}</span>"#, &found[3]),
            }
        };
        let html = REFERENCE.replace_all(&html, relink).into_owned();
        document.html = Some(html);
    }
    Ok(Json(document))
}
