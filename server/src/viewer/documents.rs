//! Who reads a knowledge document: those who read all of its conversation, and every account once it is published.

use super::{Caller, collaborates};
use crate::clock;
use crate::db::{Db, FromRow, args, for_rows};
use crate::id::Id;
use crate::problem::Result;

/// Selects the `id` of each conversation whose document someone may read, if it has one and is not in the trash. It
/// takes their id, the time and whether they are a guest.
pub const WITHIN_SIGHT: &str =
    "SELECT conversation AS id FROM members WHERE user_id = $1 AND expires_at > $2 AND role <> 'visitor'
    UNION SELECT id FROM conversations WHERE open AND NOT $3
    UNION SELECT conversation FROM documents WHERE published AND NOT $3";

/// Each argument here and below is an SQL expression.
pub(super) fn is_published(conversation: &str) -> String {
    format!(
        "(SELECT 1 FROM documents pd CROSS JOIN conversations pc WHERE pd.conversation = {conversation} AND pd.published
            AND pc.id = pd.conversation AND pc.trashed_at IS NULL) IS NOT NULL"
    )
}

pub fn reads_document(conversation: &str, user: &str, now: &str) -> String {
    let (as_member, published) = (collaborates(conversation, user, now), is_published(conversation));
    format!("({as_member} OR {published} AND (SELECT NOT guest FROM users WHERE id = {user}))")
}

impl Caller {
    /// Selects `columns` for each of these documents that the caller may read now, in no particular order. They may
    /// name the document `d`, its conversation `c`, and `e.number` as it was given. `e.member` says that the caller reads
    /// the conversation too; nothing of `c` is for anyone else.
    pub async fn documents<T: FromRow>(
        &self,
        db: &Db,
        columns: &str,
        wanted: impl IntoIterator<Item = (Id, i64)>,
    ) -> Result<Vec<T>> {
        let text = format!(
            "SELECT {columns} FROM (SELECT v.column1 AS id, v.column2 AS number, v.column3 AS reader, {} AS member
                FROM ({{rows}}) v WHERE {}) e
             CROSS JOIN documents d CROSS JOIN conversations c WHERE d.conversation = e.id AND c.id = e.id",
            collaborates("v.column1", "v.column3", "v.column4"),
            reads_document("v.column1", "v.column3", "v.column4")
        );
        let now = clock::now();
        let rows: Vec<_> = wanted.into_iter().map(|(id, number)| args![id, number, self.id, now]).collect();
        Ok(for_rows(text, rows).all(db).await?)
    }
}
