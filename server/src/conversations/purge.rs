//! Erases a deleted conversation's rows a few at a time, so that a large one holds up nobody's posts.

use crate::db::{Db, sql};
use crate::id::Id;
use crate::problem::Result;

/// Each table, its key within a conversation, and which rows go. Streams still need the change that ends them.
const TABLES: [(&str, &str, &str); 4] = [
    ("messages", "position", "TRUE"),
    ("snapshots", "reply", "TRUE"),
    ("search_entries", "position", "position > 0"),
    ("changes", "seq", "kind <> 'access'"),
];

/// Also takes up whatever a crash left half done.
pub async fn purge_deleted(db: &Db) -> Result<()> {
    let deleted: Vec<Id> = sql!("SELECT id FROM conversations WHERE deleted AND last_position > 0").all(db).await?;
    for id in deleted {
        for (table, key, which) in TABLES {
            let text = format!(
                "DELETE FROM {table} WHERE conversation = $1
                 AND {key} IN (SELECT {key} FROM {table} WHERE conversation = $1 AND {which} LIMIT 500)"
            );
            while sql!(text.clone(), id).run(db).await? > 0 {}
        }
        sql!("UPDATE conversations SET last_position = 0 WHERE id = $1", id).run(db).await?;
    }
    Ok(())
}
