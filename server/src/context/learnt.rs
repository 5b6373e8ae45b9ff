//! The layer of what an agent has learnt in other conversations.

use super::room::cost;
use crate::clock;
use crate::db::{Db, args, for_rows, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::outside::{Readers, read_by_all_of, read_within_channel};

pub const LEARNT: &str = "[Remembered from other conversations]";

/// The newest items that fit and that everyone here may read. Personal ones need the conversation to be `private_to` them.
pub async fn choose(
    db: &Db,
    conversation: Id,
    agent: Id,
    private_to: Option<Id>,
    room: usize,
) -> Result<Vec<(i64, String)>> {
    let text = format!(
        "SELECT l.id, l.text FROM learnings l WHERE l.agent = $2 AND l.conversation <> $1
            AND (l.user_id IS NULL OR l.user_id = $3)
         AND (l.channel IS NULL AND {} OR l.channel = (SELECT channel FROM conversations WHERE id = $1) AND {})
         ORDER BY l.created_at DESC, l.id LIMIT 200",
        read_by_all_of("$1", "l.conversation", "$4"),
        read_within_channel("$1", "l.conversation", "$4")
    );
    let mut items: Vec<(i64, String)> = sql!(text, conversation, agent, private_to, clock::now()).all(db).await?;
    let mut left = room.saturating_sub(cost(LEARNT));
    items.retain(|(_, text)| left.checked_sub(cost(text)).map(|rest| left = rest).is_some());
    Ok(items)
}

/// Those of the items that are still there, and that this person may read.
pub async fn load(db: &Db, reader: Id, ids: &[i64]) -> Result<Vec<(i64, String)>> {
    let text = format!(
        "SELECT l.id, l.text FROM ({{rows}}) v CROSS JOIN learnings l
         WHERE l.id = v.column1 AND COALESCE(l.user_id, v.column2) = v.column2 AND {} ORDER BY l.created_at DESC, l.id",
        Readers::One(reader).can_read("v.column2", "l.conversation", "v.column3")
    );
    let rows: Vec<_> = ids.iter().map(|id| args![*id, reader, clock::now()]).collect();
    Ok(for_rows(text, rows).all(db).await?)
}
