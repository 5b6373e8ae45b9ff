//! How far behind the index is.

use std::sync::atomic::Ordering::SeqCst;

use axum::extract::State;
use cothread_app::wire::{Meaning, WorkspaceStatus};

use super::Search;
use crate::db::sql;
use crate::input::Json;
use crate::problem::Result;
use crate::viewer::Anyone;

/// How far behind the search index is.
#[utoipa::path(get, path = "/status", tag = "search", responses((status = 200, body = WorkspaceStatus)))]
pub async fn status(State(search): State<Search>, Anyone(caller): Anyone) -> Result<Json<WorkspaceStatus>> {
    let meaning = search.meaning.borrow().clone();
    // The count would tell a guest how busy the rest of the workspace is.
    let index_pending = if caller.guest { 0 } else { search.pending().await? };
    Ok(Json(WorkspaceStatus { index_pending, meaning }))
}

impl Search {
    pub(super) async fn pending(&self) -> Result<i64> {
        // One statement, so that a message moving from one stage to the next is counted in one of them.
        const PENDING: &str = "SELECT
            (SELECT COUNT(*) FROM conversations v CROSS JOIN changes c WHERE v.last_seq > v.logged_seq
                AND c.conversation = v.id AND c.seq > v.logged_seq
                AND (c.kind IN ('text', 'import', 'annotation', 'passage', 'words') OR c.kind = 'details' AND v.title_from IS NULL))
            + (SELECT COUNT(*) FROM conversations WHERE last_seq > logged_seq AND logged_seq < 0 AND title_from IS NULL)
            + (SELECT COUNT(*) FROM attachments WHERE NOT indexed AND expires_at IS NULL)
            + (SELECT COUNT(*) FROM shared_texts WHERE name = 'notes' AND version > logged_version)
            + (SELECT COUNT(*) FROM shared_texts WHERE name = 'document' AND version > logged_version)
            + (SELECT COUNT(*) FROM document_pieces WHERE NOT logged)
            + (SELECT COUNT(*) FROM search_entries WHERE text_number > $1 AND (waiting IS NULL OR NOT $3))
            + (SELECT COUNT(*) FROM search_entries WHERE waiting IS NOT NULL AND $3)
            + (SELECT COUNT(*) FROM search_entries WHERE vector_number > $2 AND text_number <= $1)";
        // Stored vectors are as good as searchable while the model is idle, since a search loads them and waits.
        let vectors = if self.embedder.initialized() { self.vector_cursor.load(SeqCst) } else { i64::MAX };
        let by_meaning = *self.meaning.borrow() != Meaning::Off;
        Ok(sql!(PENDING, self.text_cursor.load(SeqCst), vectors, by_meaning).one(&self.hub.site.db).await?)
    }
}
