//! What a caller may read across conversations.

use super::Caller;
use crate::clock;
use crate::db::{Db, FromRow, args, for_rows, sql};
use crate::id::Id;
use crate::problem::Result;

/// The SQL condition that a user reads all of a conversation at a time. Each argument is an SQL expression.
pub fn collaborates(conversation: &str, user: &str, now: &str) -> String {
    format!(
        "((SELECT 1 FROM conversations ac WHERE ac.id = {conversation} AND ac.trashed_at IS NULL AND (
            (SELECT role <> 'visitor' AND expires_at > {now} FROM members WHERE conversation = ac.id AND user_id = {user})
            OR ac.open AND (SELECT NOT guest FROM users WHERE id = {user}))) IS NOT NULL)"
    )
}

impl Caller {
    /// Selects the `conversation`, `role` and `joined_at` of each one that the caller is in, or that is open to them;
    /// those in the trash too. It takes their id, the time and whether they are a guest.
    pub const CONVERSATIONS: &str =
        "SELECT conversation, role, joined_at FROM members WHERE user_id = $1 AND expires_at > $2
        UNION ALL SELECT o.id, NULL, NULL FROM conversations o WHERE o.open AND NOT $3 AND (SELECT role FROM members
            WHERE conversation = o.id AND user_id = $1 AND expires_at > $2) IS NULL";
    /// For a row `r` of those and its conversation `c`: the caller reads all of it.
    pub const READS_ALL: &str = "(c.open AND NOT $3 OR r.role <> 'visitor')";

    /// Those that they read all of; if given, only those with a folded `tag`, or in or out of the archive.
    pub async fn readable_conversations(&self, db: &Db, tag: Option<&str>, archived: Option<bool>) -> Result<Vec<Id>> {
        let text = format!(
            "SELECT c.id FROM ({}) r CROSS JOIN conversations c WHERE c.id = r.conversation AND c.trashed_at IS NULL
             AND {} AND ($4 = '' OR (SELECT name FROM tags WHERE conversation = c.id AND folded = $4) IS NOT NULL)
             AND (c.archived = $5 OR $6)",
            Self::CONVERSATIONS,
            Self::READS_ALL,
        );
        let (tag, either) = (tag.unwrap_or_default(), archived.is_none());
        Ok(sql!(text, self.id, clock::now(), self.guest, tag, archived.unwrap_or_default(), either).all(db).await?)
    }

    /// Selects `columns` for each conversation and position that the caller may read now, in no particular order.
    /// Those are the table `e`, which `joins` follow.
    pub async fn readable<T: FromRow>(
        &self,
        db: &Db,
        columns: &str,
        joins: &str,
        wanted: impl IntoIterator<Item = (Id, i64)>,
    ) -> Result<Vec<T>> {
        let text = format!(
            "SELECT {columns} FROM (SELECT v.column1 AS conversation, v.column2 AS position FROM ({{rows}}) v WHERE {}) e {joins}",
            collaborates("v.column1", "v.column3", "v.column4")
        );
        let now = clock::now();
        let rows = wanted.into_iter().map(|(conversation, position)| args![conversation, position, self.id, now]);
        Ok(for_rows(text, rows).all(db).await?)
    }
}
