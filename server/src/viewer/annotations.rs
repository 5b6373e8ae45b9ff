//! Annotations, which only collaborators get.

use cothread_app::wire::{Annotation, Author};

use super::{Audience, Collaborator};
use crate::clock;
use crate::db::{Db, Statement, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;

const SELECT: &str = "SELECT a.id, a.position, a.reply_to, a.author_id, a.author_name, a.author_guest, a.content,
    a.quote, a.occurrence, a.resolved_by, a.deleted, a.created_at, a.edited_at";

/// Writes a condition on an annotation `a`. A deleted one stays while it heads a thread that has replies.
macro_rules! if_listed {
    ($condition:literal) => {
        concat!(
            $condition,
            " AND (NOT a.deleted OR (SELECT id FROM annotations WHERE conversation = a.conversation
                AND position = a.position AND reply_to = a.id AND NOT deleted LIMIT 1) IS NOT NULL)"
        )
    };
}
const LISTED: &str = if_listed!("TRUE");
pub(super) const OPEN_THREAD: &str = if_listed!("a.reply_to IS NULL AND a.resolved_by IS NULL");

record! {
    struct Row {
        id: Id,
        position: i64,
        reply_to: Option<Id>,
        author_id: Option<Id>,
        name: String,
        guest: bool,
        content: String,
        quote: Option<String>,
        occurrence: i64,
        resolved_by: Option<String>,
        deleted: bool,
        created_at: i64,
        edited_at: Option<i64>,
    }
}

async fn load(db: &Db, query: Statement) -> Result<Vec<Annotation>> {
    let annotation = |row: Row| Annotation {
        id: row.id.to_string(),
        position: row.position,
        reply_to: row.reply_to.map(|id| id.to_string()),
        author: Author { id: row.author_id.map(|id| id.to_string()), name: row.name, guest: row.guest },
        content: row.content,
        quote: row.quote,
        occurrence: row.occurrence,
        resolved: row.resolved_by.is_some(),
        resolved_by: row.resolved_by,
        deleted: row.deleted,
        created_at: clock::rfc3339(row.created_at),
        edited_at: row.edited_at.map(clock::rfc3339),
    };
    Ok(query.all(db).await?.into_iter().map(annotation).collect())
}

impl Audience {
    /// Deleted ones too, in no particular order.
    pub async fn annotations(self, db: &Db, ids: impl IntoIterator<Item = Id>) -> Result<Vec<Annotation>> {
        let text = format!(
            "{SELECT} FROM ({{rows}}) v CROSS JOIN annotations a WHERE a.conversation = v.column1 AND a.id = v.column2"
        );
        let ids = ids.into_iter().filter(|_| self.excerpt().is_none());
        load(db, for_rows(text, ids.map(|id| args![self.conversation(), id]))).await
    }
}

impl Collaborator {
    /// Oldest first.
    pub async fn annotations_after(&self, db: &Db, after: Id, limit: i64) -> Result<Vec<Annotation>> {
        let text = format!(
            "{SELECT} FROM annotations a WHERE a.conversation = $1 AND a.id > $2 AND {LISTED} ORDER BY a.id LIMIT $3"
        );
        load(db, sql!(text, self.conversation(), after, limit)).await
    }

    /// Those of the messages at these rising positions, oldest first.
    pub async fn annotations_beside(&self, db: &Db, positions: &[i64]) -> Result<Vec<Annotation>> {
        let text = format!(
            "{SELECT} FROM ({{rows}}) v CROSS JOIN annotations a
             WHERE a.conversation = v.column1 AND a.position BETWEEN v.column2 AND v.column3 AND {LISTED}"
        );
        let runs = positions.chunk_by(|position, next| position + 1 == *next);
        let rows = runs.map(|run| args![self.conversation(), run[0], run[run.len() - 1]]);
        let mut annotations = load(db, for_rows(text, rows)).await?;
        annotations.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        Ok(annotations)
    }
}
