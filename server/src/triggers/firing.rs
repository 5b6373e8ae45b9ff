//! Starts the runs that are due. Each has its occasion's key, so a repeat after a crash or on another node starts none.

use std::time::Duration;

use cothread_app::wire::Cause;

use super::schedule::Timetable;
use super::{SELECT, Trigger, work_of};
use crate::clock;
use crate::db::{Db, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::{Result, contained};
use crate::runs::{self, Occasion};
use crate::turns::Turns;
use crate::viewer::{Caller, collaborates};

const AT_ONCE: usize = 50;
/// Of one schedule or event, so that runs which are slow or wait for an approval don't pile up.
const MOST_UNFINISHED: i64 = 5;
const PUT_OFF: Duration = Duration::from_secs(2);

/// Call for each folded tag that a person adds.
pub async fn tagged(edit: &mut Edit, conversation: Id, tag: &str) -> Result<()> {
    queue(edit, conversation, Cause::Tagged, "t.tag = $5", tag).await
}

async fn queue(edit: &mut Edit, conversation: Id, cause: Cause, has_tag: &str, tag: &str) -> Result<()> {
    let text = format!(
        "INSERT INTO firings (trigger_id, conversation, seq, due) SELECT t.id, $1, $2, $3 FROM triggers t
         WHERE t.cause = $4 AND NOT t.paused AND {has_tag} AND {} ON CONFLICT DO NOTHING",
        collaborates("$1", "t.owner", "$3")
    );
    if !edit.is_run(conversation) {
        sql!(text, conversation, edit.next_seq(conversation), clock::now(), cause, tag).run(&mut edit.tx).await?;
    }
    Ok(())
}

pub async fn fire_due(turns: &Turns) -> Result<()> {
    let schedules = format!("{SELECT} WHERE due IS NOT NULL AND due <= $1 ORDER BY due LIMIT {AT_ONCE}");
    let events =
        format!("SELECT trigger_id, conversation, seq FROM firings WHERE due <= $1 ORDER BY due LIMIT {AT_ONCE}");
    let db = &turns.hub.site.db;
    loop {
        // One that fails is logged, and holds up no other.
        let mut done = 0;
        for trigger in Trigger::load(db, sql!(schedules.clone(), clock::now())).await? {
            done += usize::from(contained(keep_time(turns, &trigger)).await.is_ok());
        }
        for firing in sql!(events.clone(), clock::now()).all(db).await? {
            done += usize::from(contained(follow_event(turns, firing)).await.is_ok());
        }
        if done < AT_ONCE {
            return Ok(());
        }
    }
}

/// The next time is counted from now, so all the times that passed while no server ran come to one run.
async fn keep_time(turns: &Turns, trigger: &Trigger) -> Result<()> {
    const ADVANCE: &str = "UPDATE triggers SET due = CASE WHEN runs < $4 THEN $3 END WHERE id = $1 AND due = $2";
    let (db, due) = (&turns.hub.site.db, trigger.row.due.unwrap_or_default());
    let (next, most_runs) = match Timetable::of(&trigger.fields.schedule.clone().unwrap_or_default()) {
        Ok(timetable) => (timetable.next(clock::now().max(due)), timetable.most_runs),
        Err(problem) => trigger.note_error(db, &problem.to_string()).await.map(|()| (None, 0))?,
    };
    if is_busy(db, trigger).await? {
        let cause = format!("A time was skipped, because {MOST_UNFINISHED} earlier runs had not finished.");
        trigger.note_error(db, &cause).await?;
    } else if trigger.row.runs < most_runs {
        fire(turns, trigger, trigger.occasion(Some(due.to_string()))).await?;
    }
    sql!(ADVANCE, trigger.row.id, due, next, most_runs).run(db).await?;
    Ok(())
}

async fn follow_event(turns: &Turns, (id, conversation, seq): (Id, Id, i64)) -> Result<()> {
    const LATER: &str = "UPDATE firings SET due = $2 WHERE trigger_id = $1 AND due < $2";
    const DONE: &str = "DELETE FROM firings WHERE trigger_id = $1 AND conversation = $2 AND seq = $3";
    let db = &turns.hub.site.db;
    if let Some(trigger) = Trigger::find(db, id).await?.filter(|trigger| !trigger.fields.paused) {
        if is_busy(db, &trigger).await? {
            return Ok(sql!(LATER, id, clock::after(PUT_OFF)).run(db).await.map(drop)?);
        }
        let occasion =
            Occasion { source: Some(conversation), ..trigger.occasion(Some(format!("{conversation} {seq}"))) };
        fire(turns, &trigger, occasion).await?;
    }
    sql!(DONE, id, conversation, seq).run(db).await?;
    Ok(())
}

async fn is_busy(db: &Db, trigger: &Trigger) -> Result<bool> {
    // The sum keeps it from the index of all of the trigger's runs.
    const TEXT: &str = "SELECT COUNT(*) FROM runs WHERE owner = $1 AND status = 'waiting' AND trigger_id + 0 = $2";
    Ok(sql!(TEXT, trigger.row.owner, trigger.row.id).one::<i64>(db).await? >= MOST_UNFINISHED)
}

/// A refusal is noted for its owner. Only a failure of the server's is tried again.
async fn fire(turns: &Turns, trigger: &Trigger, occasion: Occasion) -> Result<()> {
    let db = &turns.hub.site.db;
    let started = async {
        runs::start(turns, &Caller::absent(db, trigger.row.owner).await?, work_of(&trigger.fields), occasion).await
    };
    match started.await {
        Err(refusal) if refusal.status.is_client_error() => trigger.note_error(db, &refusal.to_string()).await,
        other => other.map(drop),
    }
}
