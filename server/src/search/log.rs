//! Carries changes from each conversation's feed to the one log that indexes follow.
//!
//! A post only leaves its conversation ahead of `logged_seq`. Numbers are drawn here, in batches, under the workspace
//! row's lock, so posts never queue on that lock and no late commit is skipped.

use crate::db::{Tx, args, for_rows, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::Result;

const CHANGES_AT_ONCE: i64 = 4000;

/// Reserves `count` numbers, and returns the one before them.
pub async fn draw_numbers(tx: &mut Tx, count: i64) -> Result<i64> {
    const DRAW: &str = "UPDATE workspace SET search_number = search_number + $1 RETURNING search_number - $1";
    Ok(sql!(DRAW, count).one(tx).await?)
}

/// Returns whether there may be more to carry.
pub async fn carry_changes(hub: &Hub) -> Result<bool> {
    // A purged conversation waits until its rows have been erased.
    const BEHIND: &str =
        "SELECT id FROM conversations WHERE last_seq > logged_seq AND NOT (purged AND last_position > 0)
        ORDER BY updated_at DESC LIMIT 500";
    const SPANS: &str = "SELECT id, logged_seq, last_seq, purged FROM conversations WHERE id IN ({rows})";
    const ENTER: &str = "INSERT INTO search_entries (conversation, position, text_number, waiting)
        SELECT c.conversation, c.subject, MAX(c.seq + v.column4), MIN(CASE c.kind WHEN 'import' THEN 1 ELSE 0 END)
        FROM ({rows}) v CROSS JOIN changes c
        WHERE c.conversation = v.column1 AND c.seq > v.column2 AND c.seq <= v.column3 AND c.kind IN ('text', 'import')
        GROUP BY c.conversation, c.subject
        ON CONFLICT (conversation, position) DO UPDATE
        SET text_number = excluded.text_number, waiting = excluded.waiting, vector_number = NULL, vectors = NULL";
    const BURY: &str = "INSERT INTO search_entries (conversation, position, text_number) {rows}";
    const ADVANCE: &str = "UPDATE conversations SET logged_seq = v.column2 FROM ({rows}) v WHERE id = v.column1";

    let behind: Vec<Id> = sql!(BEHIND).all(&hub.site.db).await?;
    if behind.is_empty() {
        return Ok(false);
    }
    let mut edit = Edit::begin(hub, behind.clone()).await?;
    let mut number = draw_numbers(&mut edit.tx, CHANGES_AT_ONCE).await?;
    let spans: Vec<(Id, i64, i64, bool)> =
        for_rows(SPANS, behind.iter().map(|id| args![*id])).all(&mut edit.tx).await?;
    let (mut entered, mut buried, mut advanced) = (vec![], vec![], vec![]);
    // Every conversation gets a share, so that a large import never holds up a post.
    let share = CHANGES_AT_ONCE / spans.len() as i64;
    let mut more = behind.len() == 500;
    for (id, after, last, purged) in spans {
        let through = if purged { last } else { last.min(after + share) };
        if purged {
            buried.push(args![id, 0, number + 1]);
        } else {
            entered.push(args![id, after, through, number - after]);
        }
        advanced.push(args![id, through]);
        number += share;
        more |= through < last;
    }
    for statement in [for_rows(ENTER, entered), for_rows(BURY, buried), for_rows(ADVANCE, advanced)] {
        statement.run(&mut edit.tx).await?;
    }
    edit.commit().await?;
    Ok(more)
}
