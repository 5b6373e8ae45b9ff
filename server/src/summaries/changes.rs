//! What a change to a message does to the summaries that cover it.

use std::ops::RangeInclusive;
use std::time::Duration;

use cothread_app::wire::STAGE;

use super::{digest, stage};
use crate::clock;
use crate::db::{Db, On, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;

const PAUSE_AFTER_A_CHANGE: Duration = Duration::from_secs(15);

/// Marks them, and gives their first, last and own positions. A stage may run a few replies past its end.
fn outdate_stages() -> String {
    format!(
        "UPDATE stages SET outdated = TRUE WHERE conversation = $1 AND first > $2 - {} AND first <= $3 AND last >= $2
         RETURNING first, last, position",
        STAGE * 2
    )
}

/// For an edit or a deletion: erases the rolling summaries, and turns the stages' into extracts, to be written again
/// later. Returns each such stage's position and new text.
pub async fn withdraw(
    edit: &mut Edit,
    conversation: Id,
    positions: &RangeInclusive<i64>,
) -> Result<Vec<(i64, String)>> {
    const FOLDS: &str = "DELETE FROM folds WHERE conversation = $1 AND through >= $2";
    let (first, last) = positions.clone().into_inner();
    let folds = sql!(FOLDS, conversation, first).run(&mut edit.tx).await?;
    let stages: Vec<(i64, i64, i64)> = sql!(outdate_stages(), conversation, first, last).all(&mut edit.tx).await?;
    if folds > 0 || !stages.is_empty() {
        write_again(edit, conversation).await?;
    }
    // An extract in the summary's place changes too.
    edit.record(conversation, Change::Memory, 0);
    let mut extracts = Vec::new();
    for (first, last, position) in stages {
        let extract = digest::extracted((&mut edit.tx).into(), conversation, first..=last).await?;
        stage::reword(edit, conversation, (first, position), &extract, true).await?;
        extracts.push((position, extract.text));
    }
    Ok(extracts)
}

/// For a reply that is chosen, replaced or marked wrong, or a question that is asked again: no text has to go, but
/// the summaries are written again.
pub async fn outdate(edit: &mut Edit, conversation: Id, position: i64) -> Result<()> {
    const FOLDS: &str = "UPDATE folds SET outdated = TRUE WHERE conversation = $1 AND through >= $2 AND NOT outdated";
    let folds = sql!(FOLDS, conversation, position).run(&mut edit.tx).await?;
    if folds + sql!(outdate_stages(), conversation, position, position).run(&mut edit.tx).await? > 0 {
        write_again(edit, conversation).await?;
        edit.record(conversation, Change::Memory, 0);
    }
    Ok(())
}

/// After a pause, since changes often come in runs. A fork waits until someone continues it.
async fn write_again(edit: &mut Edit, conversation: Id) -> Result<()> {
    const PAUSE: &str = "UPDATE conversations
        SET summarising_until = CASE WHEN summarising_until > $2 THEN summarising_until ELSE $2 END
        WHERE id = $1 AND last_position > COALESCE(forked_through, 0)";
    if sql!(PAUSE, conversation, after_a_pause(edit.site())).run(&mut edit.tx).await? > 0 {
        edit.summarise_at(conversation, 0);
    }
    Ok(())
}

pub fn after_a_pause(site: &Site) -> i64 {
    clock::after(if site.limits.are_on() { PAUSE_AFTER_A_CHANGE } else { Duration::ZERO })
}

/// Whether any of these messages has changed since the feed ended at `cursor`.
pub async fn any_since(on: On<'_>, conversation: Id, cursor: i64, positions: RangeInclusive<i64>) -> Result<bool> {
    const TEXT: &str = "SELECT EXISTS (SELECT 1 FROM changes WHERE conversation = $1 AND seq > $2
        AND kind IN ('text', 'state') AND subject BETWEEN $3 AND $4)";
    Ok(sql!(TEXT, conversation, cursor, *positions.start(), *positions.end()).one(on).await?)
}

/// The same, for edits and deletions alone.
pub async fn any_reworded(db: &Db, conversation: Id, cursor: i64, positions: RangeInclusive<i64>) -> Result<bool> {
    const TEXT: &str = "SELECT EXISTS (SELECT 1 FROM changes c WHERE c.conversation = $1 AND c.seq > $2
        AND c.kind = 'text' AND c.subject BETWEEN $3 AND $4
        AND (SELECT deleted OR edited_seq > $2 FROM messages WHERE conversation = $1 AND position = c.subject))";
    Ok(sql!(TEXT, conversation, cursor, *positions.start(), *positions.end()).one(db).await?)
}
