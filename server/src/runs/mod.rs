//! Runs. Each is one turn in a conversation of its own, so the ordinary queue, tools and access rules carry it.

mod debugging;
mod history;
mod replay;
mod routes;
mod starting;
mod work;

use std::ops::RangeInclusive;

use cothread_app::wire::{Cause, NoticeKind, RunStatus, WebhookEvent};
pub use history::describe;
pub use routes::routes;
pub use starting::{Occasion, start};
pub use work::Work;

use crate::db::{Db, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;
use crate::turns::Turns;
use crate::{announcements, clock, notices, trash};

pub fn delegation_key(conversation: Id, reply: i64, call: usize) -> String {
    format!("call {conversation} {reply} {call}")
}

pub async fn is_open(db: &Db, run: Id) -> Result<bool> {
    Ok(sql!("SELECT status = 'waiting' FROM runs WHERE conversation = $1", run).optional(db).await? == Some(true))
}

/// Call when a turn of a run's conversation has ended for good.
pub async fn finish(edit: &mut Edit, run: Id, question: i64, reply: Option<i64>, status: RunStatus) -> Result<()> {
    const FINISH: &str =
        "UPDATE runs SET status = $3, reply = $4, finished_at = $5 WHERE conversation = $1 AND question = $2
        RETURNING owner, cause, trigger_id, (SELECT title FROM conversations WHERE id = $1)";
    // A trigger that fails again and again leaves one notice.
    const EARLIER: &str = "DELETE FROM notices WHERE user_id = $1 AND NOT seen AND kind = 'run_failed'
        AND (SELECT trigger_id FROM runs WHERE conversation = notices.conversation) = $2";
    let finished: Option<(Id, Cause, Option<Id>, String)> =
        sql!(FINISH, run, question, status, reply, clock::now()).optional(&mut edit.tx).await?;
    let Some((owner, cause, trigger, title)) = finished else { return Ok(()) };
    edit.refresh_sidebars([owner]);
    announcements::announce(&mut edit.tx, WebhookEvent::RunFinished, run, run).await?;
    if status == RunStatus::Failed && !matches!(cause, Cause::Person | Cause::Delegation) {
        sql!(EARLIER, owner, trigger).run(&mut edit.tx).await?;
        notices::tell(edit, run, question, owner, NoticeKind::RunFailed, &title).await?;
    }
    Ok(())
}

/// For messages that were edited or deleted: a run's inputs go with its instruction, and a delegated run with its reply
/// or with a file that it was given.
pub async fn forget(edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    const WORK: &str = "UPDATE runs SET work = NULL WHERE conversation = $1 AND question BETWEEN $2 AND $3";
    const DELEGATED: &str = "UPDATE runs SET orphaned = TRUE WHERE source = $1 AND delegated_by IS NOT NULL AND (delegated_by BETWEEN $2 AND $3
        OR (SELECT 1 FROM attachments a CROSS JOIN attachments b WHERE a.conversation = $1 AND a.position BETWEEN $2 AND $3
            AND a.expires_at = 0 AND b.id = a.id AND b.conversation = runs.conversation LIMIT 1) IS NOT NULL)";
    for text in [WORK, DELEGATED] {
        sql!(text, conversation, *positions.start(), *positions.end()).run(&mut edit.tx).await?;
    }
    Ok(())
}

async fn cancel(turns: &Turns, run: Id) -> Result<()> {
    const QUESTION: &str = "SELECT question FROM runs WHERE conversation = $1";
    let mut edit = Edit::of(&turns.hub, run).await?;
    let Some(question) = sql!(QUESTION, run).optional::<i64>(&mut edit.tx).await? else { return Ok(()) };
    turns.end_within(&mut edit, run, &(question..=question)).await?;
    edit.commit().await
}

/// Cancels the delegated runs that no turn waits for any more, and erases those whose reply was deleted.
pub async fn end_abandoned(turns: Turns) -> Result<()> {
    const ABANDONED: &str = "SELECT r.conversation, r.orphaned FROM runs r
        WHERE r.delegated_by IS NOT NULL AND (r.status = 'waiting' OR r.orphaned)
            AND (r.orphaned OR (SELECT 1 FROM turns WHERE conversation = r.source AND reply = r.delegated_by LIMIT 1) IS NULL)";
    for (run, orphaned) in sql!(ABANDONED).all::<(Id, bool)>(&turns.hub.site.db).await? {
        if orphaned {
            trash::discard(&turns, run).await?;
        } else {
            cancel(&turns, run).await?;
        }
    }
    Ok(())
}
