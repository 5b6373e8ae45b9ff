//! The queue's rows.

use std::ops::RangeInclusive;

use crate::db::{args, for_rows, record, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;

const COLUMNS: &str = "conversation, question, asker, attempts, reply, lease, paused, due";

record! {
    pub struct Turn {
        pub conversation: Id,
        pub question: i64,
        pub asker: Id,
        pub attempts: i64,
        /// Set from the first attempt on.
        pub reply: Option<i64>,
        /// Set while it is being dispatched.
        pub lease: Option<Id>,
        /// It stopped to wait for its asker.
        pub paused: bool,
        pub due: i64,
    }
}

/// Queues each conversation's question for its asker, and returns how many were not queued already.
pub async fn enqueue(edit: &mut Edit, questions: &[(Id, i64, Id)]) -> Result<u64> {
    const INSERT: &str = "INSERT INTO turns (conversation, question, asker) {rows} ON CONFLICT DO NOTHING";
    let rows = questions.iter().map(|&(conversation, question, asker)| args![conversation, question, asker]);
    Ok(for_rows(INSERT, rows).run(&mut edit.tx).await?)
}

/// Selects the turn that is running in each conversation, else the one that is next.
pub fn heads(conversations: impl IntoIterator<Item = Id>) -> crate::db::Statement {
    // 'dispatching' sorts before 'pending', and that before 'waiting'.
    let text = format!(
        "SELECT {COLUMNS} FROM ({{rows}}) v CROSS JOIN turns t WHERE t.conversation = v.column1 AND t.question =
            (SELECT question FROM turns WHERE conversation = v.column1 ORDER BY state, priority DESC, question LIMIT 1)"
    );
    for_rows(text, conversations.into_iter().map(|id| args![id]))
}

/// The turns whose question or reply is at one of `positions`.
pub async fn within(edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<Vec<Turn>> {
    let text = format!(
        "SELECT {COLUMNS} FROM turns WHERE conversation = $1 AND (question BETWEEN $2 AND $3 OR reply BETWEEN $2 AND $3)"
    );
    Ok(sql!(text, conversation, *positions.start(), *positions.end()).all(&mut edit.tx).await?)
}

pub async fn involving(edit: &mut Edit, conversation: Id, position: i64) -> Result<Option<Turn>> {
    Ok(within(edit, conversation, &(position..=position)).await?.pop())
}
