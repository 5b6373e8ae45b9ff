//! Carries an edit or a deletion to everything that was made from the message: forks, summaries, documents, quotes, files and notices.

use std::ops::RangeInclusive;

use cothread_app::markdown::Passages;

use crate::conversations::titles;
use crate::db::sql;
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::turns::{self, Turns};
use crate::viewer::collaborates;
use crate::{annotations, clock, context, learning, notices, passages, runs, summaries, tool_calls};

/// Holds the conversation and every fork that copied any of `positions`. Returns each with the ones that it has,
/// an original before its forks.
async fn hold_with_forks(
    hub: &Hub,
    conversation: Id,
    positions: RangeInclusive<i64>,
) -> Result<(Edit, Vec<(Id, RangeInclusive<i64>)>)> {
    const FAMILY: &str = "WITH RECURSIVE family (id, through) AS (
            SELECT CAST($1 AS BIGINT), CAST($3 AS BIGINT)
            UNION ALL SELECT c.id, CASE WHEN c.forked_through < f.through THEN c.forked_through ELSE f.through END
            FROM family f CROSS JOIN conversations c WHERE c.forked_from = f.id AND c.forked_through >= $2)
        SELECT id, through FROM family";
    let (first, last) = positions.into_inner();
    let mut family: Vec<(Id, i64)> = sql!(FAMILY, conversation, first, last).all(&hub.site.db).await?;
    loop {
        let mut edit = Edit::begin(hub, family.iter().map(|(id, _)| *id)).await?;
        // Forking holds the original, so once they are all held no new copy can appear.
        let held = std::mem::replace(&mut family, sql!(FAMILY, conversation, first, last).all(&mut edit.tx).await?);
        if held.len() == family.len() {
            family.retain(|(id, _)| edit.holds_even_trashed(*id));
            return Ok((edit, family.into_iter().map(|(id, through)| (id, first..=through)).collect()));
        }
    }
}

/// Leaves tombstones.
pub async fn erase(turns: &Turns, conversation: Id, positions: RangeInclusive<i64>) -> Result<()> {
    let (mut edit, family) = hold_with_forks(&turns.hub, conversation, positions).await?;
    for (id, positions) in &family {
        erase_in(turns, &mut edit, *id, positions).await?;
    }
    edit.commit().await?;
    turns.wake(family.into_iter().map(|(id, _)| id));
    Ok(())
}

/// Returns the edit, for the caller to commit.
pub async fn reword(turns: &Turns, conversation: Id, position: i64, content: &str) -> Result<Edit> {
    const REWORD: &str = "UPDATE messages SET content = $3, edited_at = $4, edited_seq = $5
        WHERE conversation = $1 AND position = $2 AND NOT deleted";
    let text = content.to_owned();
    let passages = tokio::task::spawn_blocking(move || Passages::of(&text)).await?;
    let (mut edit, family) = hold_with_forks(&turns.hub, conversation, position..=position).await?;
    if !edit.holds(conversation) || edit.is_locked(conversation) {
        return Err(if edit.holds(conversation) { Problem::locked() } else { Problem::not_found() });
    }
    let mut reworded = Vec::new();
    for (id, positions) in family {
        // The old wording must go, and the new one is not for someone who has lost access.
        if id != conversation && !owner_reads_a_source(&mut edit, id, conversation, &reworded).await? {
            erase_in(turns, &mut edit, id, &positions).await?;
        } else if sql!(REWORD, id, position, content, clock::now(), edit.next_seq(id)).run(&mut edit.tx).await? > 0 {
            reworded.push(id);
            follow_new_text(&mut edit, id, position, content, &passages).await?;
        } else if id == conversation {
            return Err(Problem::conflict("deleted", "This message was deleted."));
        }
    }
    Ok(edit)
}

/// For a message whose text was just replaced, and whose `edited_seq` is the feed's next number.
pub async fn follow_new_text(edit: &mut Edit, id: Id, position: i64, content: &str, passages: &Passages) -> Result<()> {
    edit.record(id, Change::Text, position);
    titles::follow(edit, id, position, content).await?;
    crate::todos::follow_edit(edit, id, position).await?;
    drop_stale_quotes(edit, id, &(position..=position), passages).await?;
    learning::forget(&mut edit.tx, id, &(position..=position)).await?;
    runs::forget(edit, id, &(position..=position)).await?;
    withdraw_summaries(edit, id, &(position..=position)).await
}

/// Whether a fork's owner can read the new wording: where it was written, or in the fork that theirs was made from.
async fn owner_reads_a_source(edit: &mut Edit, fork: Id, original: Id, reworded: &[Id]) -> Result<bool> {
    let text = format!(
        "SELECT {}, f.forked_from, {} FROM conversations f CROSS JOIN members o
         WHERE f.id = $2 AND o.conversation = $2 AND o.role = 'owner'",
        collaborates("$1", "o.user_id", "$3"),
        collaborates("f.forked_from", "o.user_id", "$3")
    );
    let (reads_original, parent, reads_parent): (bool, Id, bool) =
        sql!(text, original, fork, clock::now()).one(&mut edit.tx).await?;
    Ok(reads_original || reads_parent && reworded.contains(&parent))
}

async fn erase_in(turns: &Turns, edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    const ERASE: &str = "UPDATE messages SET deleted = TRUE, content = '', reasoning = '', last_error = NULL,
            trouble = NULL, edited_at = NULL, mark = NULL, marked_by = NULL, quote_position = NULL, quote_text = NULL,
            attachments = NULL, tools = NULL, pinned = FALSE, context = NULL, edited_seq = $4
        WHERE conversation = $1 AND position BETWEEN $2 AND $3 AND NOT deleted
        RETURNING position, CASE WHEN author_type = 'agent' THEN reply_to END";
    const FILES: &str = "UPDATE attachments SET expires_at = 0 WHERE conversation = $1 AND position BETWEEN $2 AND $3";
    let (first, last) = positions.clone().into_inner();
    turns.end_within(edit, conversation, positions).await?;
    turns.sandboxes.release(conversation);
    let erased: Vec<(i64, Option<i64>)> =
        sql!(ERASE, conversation, first, last, edit.next_seq(conversation)).all(&mut edit.tx).await?;
    sql!(FILES, conversation, first, last).run(&mut edit.tx).await?;
    tool_calls::erase(&mut edit.tx, conversation, positions).await?;
    passages::erase(edit, conversation, positions, None).await?;
    learning::forget(&mut edit.tx, conversation, positions).await?;
    runs::forget(edit, conversation, positions).await?;
    context::forget_snapshots(edit, conversation, positions).await?;
    notices::withdraw(edit, conversation, positions, Id(0)).await?;
    crate::todos::forget(edit, conversation, positions).await?;
    drop_stale_quotes(edit, conversation, positions, &Passages::of("")).await?;
    for (position, question) in erased {
        edit.record(conversation, Change::Text, position);
        if let Some(question) = question {
            turns::fall_back_to_earlier_reply(edit, conversation, question).await?;
        }
        titles::follow(edit, conversation, position, "").await?;
    }
    withdraw_summaries(edit, conversation, positions).await
}

async fn withdraw_summaries(edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    for (stage, extract) in summaries::withdraw(edit, conversation, positions).await? {
        drop_stale_quotes(edit, conversation, &(stage..=stage), &Passages::of(&extract)).await?;
    }
    crate::documents::follow(edit, conversation, positions.clone(), crate::documents::Fate::Withdrawn).await
}

async fn drop_stale_quotes(
    edit: &mut Edit,
    conversation: Id,
    positions: &RangeInclusive<i64>,
    passages: &Passages,
) -> Result<()> {
    const QUOTES: &str = "SELECT position, quote_text FROM messages
        WHERE conversation = $1 AND quote_position BETWEEN $2 AND $3 AND quote_text <> ''";
    const EMPTY: &str = "UPDATE messages SET quote_text = '' WHERE conversation = $1 AND position = $2";
    let quotes: Vec<(i64, String)> =
        sql!(QUOTES, conversation, *positions.start(), *positions.end()).all(&mut edit.tx).await?;
    for (position, _) in quotes.into_iter().filter(|(_, quote)| !passages.hold(quote)) {
        sql!(EMPTY, conversation, position).run(&mut edit.tx).await?;
        edit.record(conversation, Change::State, position);
    }
    annotations::drop_stale_quotes(edit, conversation, positions, passages).await
}
