//! Reads the feeds of a gateway's conversations, and makes a delivery due for each message that changed. A post only
//! leaves its conversation ahead of `relayed_seq`, so it pays nothing for this.

use crate::clock;
use crate::db::{Db, Tx, sql};
use crate::id::Id;
use crate::problem::Result;

const CHANGES_AT_ONCE: i64 = 500;

pub async fn catch_up(db: &Db, gateway: Id) -> Result<()> {
    const AHEAD: &str = "SELECT c.id, c.relayed_seq, c.last_seq FROM conversations c
        WHERE c.last_seq > c.relayed_seq AND (SELECT gateway FROM gateway_chats WHERE conversation = c.id) = $1 LIMIT 100";
    const ADVANCE: &str =
        "UPDATE conversations SET relayed_seq = $3 WHERE id = $1 AND relayed_seq = $2 RETURNING trashed_at IS NOT NULL";
    for (conversation, from, last) in sql!(AHEAD, gateway).all::<(Id, i64, i64)>(db).await? {
        let (to, mut tx) = (last.min(from + CHANGES_AT_ONCE), db.write().await?);
        match sql!(ADVANCE, conversation, from, to).optional(&mut tx).await? {
            Some(false) => queue(&mut tx, conversation, from, to).await?,
            Some(true) => take_back(&mut tx, conversation).await?,
            None => {}
        }
        tx.commit().await?;
    }
    Ok(())
}

async fn queue(tx: &mut Tx, conversation: Id, from: i64, to: i64) -> Result<()> {
    const CHANGED: &str = "SELECT DISTINCT subject FROM changes
        WHERE conversation = $1 AND seq > $2 AND seq <= $3 AND kind IN ('text', 'state') ORDER BY subject";
    // A reply goes to its question's thread. Once the chat has moved on, only a first reply to an earlier question does.
    const QUEUE: &str = "INSERT INTO deliveries (gateway, channel, thread, direct, conversation, position, due)
        SELECT g.gateway, g.channel, COALESCE((SELECT thread FROM deliveries WHERE conversation = $1 AND position = m.reply_to), g.thread),
            g.person IS NOT NULL, $1, $2, $3
        FROM gateway_chats g CROSS JOIN messages m
        WHERE g.conversation = $1 AND m.conversation = $1 AND m.position = $2 AND m.author_type <> 'system'
        AND (g.through IS NULL OR m.position <= g.through OR m.author_type = 'agent' AND m.reply_to <= g.through
            AND m.position = (SELECT MIN(position) FROM messages WHERE conversation = $1 AND reply_to = m.reply_to AND author_type = 'agent'))
        ON CONFLICT DO NOTHING";
    const AGAIN: &str = "UPDATE deliveries SET version = version + 1, due = COALESCE(due, $3)
        WHERE conversation = $1 AND position = $2 AND NOT inbound";
    for position in sql!(CHANGED, conversation, from, to).all::<i64>(&mut *tx).await? {
        if sql!(AGAIN, conversation, position, clock::now()).run(&mut *tx).await? == 0 {
            sql!(QUEUE, conversation, position, clock::now()).run(&mut *tx).await?;
        }
    }
    Ok(())
}

/// A deleted conversation leaves its chat for good, and the bot's copies go with it.
async fn take_back(tx: &mut Tx, conversation: Id) -> Result<()> {
    // There may be thousands, so they get a lane of their own and the chat can go on meanwhile.
    const DUE: &str = "UPDATE deliveries SET version = version + 1, due = COALESCE(due, $2),
        channel = channel || ' (a deleted conversation)' WHERE conversation = $1";
    for statement in [
        sql!("UPDATE conversations SET relayed_seq = NULL, channel = NULL WHERE id = $1", conversation),
        sql!("DELETE FROM gateway_chats WHERE conversation = $1", conversation),
        sql!("DELETE FROM learnings WHERE conversation = $1 AND channel IS NOT NULL", conversation),
        sql!("DELETE FROM deliveries WHERE conversation = $1 AND inbound", conversation),
        sql!(DUE, conversation, clock::now()),
    ] {
        statement.run(&mut *tx).await?;
    }
    Ok(())
}
