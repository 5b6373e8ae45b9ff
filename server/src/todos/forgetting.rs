//! Carries the edit or the deletion of a message to todos.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::assigning;
use crate::db::sql;
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;

pub async fn forget(edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    drop_occurrences(edit, conversation, positions, false).await
}

/// A todo that a person made stays with its message. As a question, the message is examined anew.
pub async fn follow_edit(edit: &mut Edit, conversation: Id, position: i64) -> Result<()> {
    drop_occurrences(edit, conversation, &(position..=position), true).await
}

async fn drop_occurrences(
    edit: &mut Edit,
    conversation: Id,
    positions: &RangeInclusive<i64>,
    only_recurring: bool,
) -> Result<()> {
    const QUESTIONS: &str = "DELETE FROM questions WHERE conversation = $1 AND position BETWEEN $2 AND $3";
    const OCCURRENCES: &str = "DELETE FROM occurrences WHERE conversation = $1 AND position BETWEEN $2 AND $3
        AND (NOT $4 OR (SELECT maker IS NULL FROM todos WHERE id = occurrences.todo)) RETURNING todo";
    const EMPTY: &str =
        "DELETE FROM todos WHERE id = $1 AND (SELECT 1 FROM occurrences WHERE todo = $1 LIMIT 1) IS NULL";
    const TOLD: &str = "SELECT user_id FROM notices WHERE id = $1 AND conversation = $2 AND position BETWEEN $3 AND $4";
    const MOVE: &str = "UPDATE notices SET conversation = $2, position = $3 WHERE id = $1";
    let (first, last) = positions.clone().into_inner();
    sql!(QUESTIONS, conversation, first, last).run(&mut edit.tx).await?;
    let touched: Vec<Id> = sql!(OCCURRENCES, conversation, first, last, only_recurring).all(&mut edit.tx).await?;
    for todo in BTreeSet::from_iter(touched) {
        sql!(EMPTY, todo).run(&mut edit.tx).await?;
        let Some(told) = sql!(TOLD, todo, conversation, first, last).optional(&mut edit.tx).await? else { continue };
        match assigning::anchor(edit, todo, told).await? {
            Some((conversation, position)) => drop(sql!(MOVE, todo, conversation, position).run(&mut edit.tx).await?),
            None => assigning::withdraw(edit, todo).await?,
        }
        edit.refresh_sidebars([told]);
    }
    Ok(())
}
