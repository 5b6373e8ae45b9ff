//! What a caller may read across conversations.

use super::Caller;
use crate::db::{Db, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;

record! {
    pub struct Found {
        pub conversation: Id,
        pub position: i64,
        pub title: String,
        pub author: String,
        pub created_at: i64,
        pub content: String,
    }
}

impl Caller {
    pub async fn readable_conversations(&self, db: &Db) -> Result<Vec<Id>> {
        Ok(sql!("SELECT conversation FROM members WHERE user_id = $1", self.id).all(db).await?)
    }

    /// Those of the named messages that exist and that the caller may read now, in no particular order.
    pub async fn readable_messages(&self, db: &Db, wanted: impl IntoIterator<Item = (Id, i64)>) -> Result<Vec<Found>> {
        const TEXT: &str = "SELECT m.conversation, m.position, c.title, m.author_name, m.created_at, m.content
            FROM ({rows}) v CROSS JOIN members r CROSS JOIN conversations c CROSS JOIN messages m
            WHERE r.conversation = v.column1 AND r.user_id = v.column3 AND c.id = v.column1
              AND m.conversation = v.column1 AND m.position = v.column2 AND NOT m.deleted";
        let rows = wanted.into_iter().map(|(conversation, position)| args![conversation, position, self.id]);
        Ok(for_rows(TEXT, rows).all(db).await?)
    }
}
