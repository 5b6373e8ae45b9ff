//! What agents learn from conversations. An item rests on one message: it goes when that is edited or deleted, and is
//! shown and used only where that can be read.

mod job;
mod routes;

use std::ops::RangeInclusive;
use std::time::Duration;

pub use job::keep_learning;
pub use routes::routes;

use crate::clock;
use crate::db::{Tx, sql};
use crate::id::Id;
use crate::problem::Result;

const IDLE: Duration = Duration::from_secs(30 * 60);
const MAX_CHARS: usize = 500;

/// Has an agent learn from a conversation once that has been idle.
pub async fn put_off(tx: &mut Tx, conversation: Id, agent: Id) -> Result<()> {
    const TEXT: &str =
        "INSERT INTO lessons (conversation, agent, through, due) SELECT $1, id, 0, $3 FROM agents WHERE id = $2
        ON CONFLICT (conversation, agent) DO UPDATE SET due = $3";
    sql!(TEXT, conversation, agent, clock::after(IDLE)).run(tx).await?;
    Ok(())
}

/// For a conversation that someone has ended: its agent, and any other that has answered in it, learn now.
pub async fn hurry(tx: &mut Tx, conversation: Id, agent: Id) -> Result<()> {
    put_off(tx, conversation, agent).await?;
    sql!("UPDATE lessons SET due = 0 WHERE conversation = $1", conversation).run(tx).await?;
    Ok(())
}

pub async fn forget(tx: &mut Tx, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    const TEXT: &str = "DELETE FROM learnings WHERE conversation = $1 AND position BETWEEN $2 AND $3";
    sql!(TEXT, conversation, *positions.start(), *positions.end()).run(tx).await?;
    Ok(())
}
