//! Starts the runs that are due. Each has its occasion's key, so a repeat after a crash or on another node starts none.

use std::time::Duration;

use axum::http::StatusCode;
use cothread_app::wire::Cause;

use super::schedule::Timetable;
use super::{SELECT, Trigger, work_of};
use crate::clock;
use crate::db::sql;
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::{Result, contained};
use crate::runs::{self, Occasion};
use crate::turns::Turns;
use crate::viewer::{Caller, collaborates};

const AT_ONCE: usize = 50;
const PUT_OFF: Duration = Duration::from_secs(2);

/// Call for each folded tag that an account adds.
pub async fn tagged(edit: &mut Edit, conversation: Id, tag: &str) -> Result<()> {
    queue(edit, conversation, Cause::Tagged, Some(tag)).await
}

pub async fn archived(edit: &mut Edit, conversation: Id) -> Result<()> {
    queue(edit, conversation, Cause::Archived, None).await
}

async fn queue(edit: &mut Edit, conversation: Id, cause: Cause, added_tag: Option<&str>) -> Result<()> {
    let text = format!(
        "INSERT INTO firings (trigger_id, conversation, seq, due) SELECT t.id, $1, $2, $3 FROM triggers t
         WHERE t.cause = $4 AND NOT t.paused AND (t.tag IS NULL OR t.tag = COALESCE($5,
            (SELECT folded FROM tags WHERE conversation = $1 AND folded = t.tag))) AND {} ON CONFLICT DO NOTHING",
        collaborates("$1", "t.owner", "$3")
    );
    if !edit.is_run(conversation) {
        sql!(text, conversation, edit.next_seq(conversation), clock::now(), cause, added_tag).run(&mut edit.tx).await?;
    }
    Ok(())
}

/// Returns whether more may be due.
pub async fn fire_due(turns: Turns) -> Result<bool> {
    let schedules = format!("{SELECT} WHERE due IS NOT NULL AND due <= $1 ORDER BY due LIMIT {AT_ONCE}");
    let events =
        format!("SELECT trigger_id, conversation, seq FROM firings WHERE due <= $1 ORDER BY due LIMIT {AT_ONCE}");
    let db = &turns.hub.site.db;
    // One that fails is logged, and holds up no other.
    let mut done = 0;
    for trigger in Trigger::load(db, sql!(schedules, clock::now())).await? {
        done += usize::from(contained(keep_time(&turns, &trigger)).await.is_ok());
    }
    for firing in sql!(events, clock::now()).all(db).await? {
        done += usize::from(contained(follow_event(&turns, firing)).await.is_ok());
    }
    Ok(done >= AT_ONCE)
}

/// The next time is counted from now, so all the times that passed while no server ran come to one run.
async fn keep_time(turns: &Turns, trigger: &Trigger) -> Result<()> {
    const ADVANCE: &str = "UPDATE triggers SET due = CASE WHEN runs < $4 THEN $3 END WHERE id = $1 AND due = $2";
    let (db, due) = (&turns.hub.site.db, trigger.row.due.unwrap_or_default());
    let (next, most_runs) = match Timetable::of(&trigger.fields.schedule.clone().unwrap_or_default()) {
        Ok(timetable) => (timetable.next(clock::now().max(due)), timetable.most_runs),
        Err(problem) => trigger.note_error(db, &problem.to_string()).await.map(|()| (None, 0))?,
    };
    if trigger.row.runs < most_runs && !fire(turns, trigger, trigger.occasion(Some(due.to_string()))).await? {
        trigger.note_error(db, "A time was skipped, because too many earlier runs had not finished.").await?;
    }
    sql!(ADVANCE, trigger.row.id, due, next, most_runs).run(db).await?;
    Ok(())
}

async fn follow_event(turns: &Turns, (id, conversation, seq): (Id, Id, i64)) -> Result<()> {
    const LATER: &str = "UPDATE firings SET due = $2 WHERE trigger_id = $1 AND due <= $3";
    const DONE: &str = "DELETE FROM firings WHERE trigger_id = $1 AND conversation = $2 AND seq = $3";
    let db = &turns.hub.site.db;
    if let Some(trigger) = Trigger::find(db, id).await?.filter(|trigger| !trigger.fields.paused) {
        let occasion =
            Occasion { source: Some(conversation), ..trigger.occasion(Some(format!("{conversation} {seq}"))) };
        if !fire(turns, &trigger, occasion).await? {
            return Ok(sql!(LATER, id, clock::after(PUT_OFF), clock::now()).run(db).await.map(drop)?);
        }
    }
    sql!(DONE, id, conversation, seq).run(db).await?;
    Ok(())
}

/// Returns false if there is no room for another run. Any other refusal is noted for its owner, and not tried again.
async fn fire(turns: &Turns, trigger: &Trigger, occasion: Occasion) -> Result<bool> {
    let db = &turns.hub.site.db;
    let started = async {
        runs::start(turns, &Caller::absent(db, trigger.row.owner).await?, work_of(&trigger.fields), occasion).await
    };
    match started.await {
        Err(refusal) if refusal.status == StatusCode::TOO_MANY_REQUESTS => Ok(false),
        Err(refusal) if refusal.status.is_client_error() => {
            trigger.note_error(db, &refusal.to_string()).await.map(|()| true)
        }
        other => other.map(|_| true),
    }
}
