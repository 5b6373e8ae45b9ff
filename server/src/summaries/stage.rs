//! The system message that sums up each stage.

use cothread_app::wire::{AuthorType, STAGE, stage_start};

use super::Job;
use super::digest::{self, Digest};
use super::fold::LONGEST_WAIT;
use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::MessageRow;

const AUTHOR: &str = "Summary";
/// Stages that have fallen further behind than this, as when a script posts thousands of messages, get no summary.
const MOST_BEHIND: i64 = 4;

impl Job {
    /// Returns the position at which to look again.
    pub(super) async fn stage(&self) -> Result<i64> {
        const OUTDATED: &str = "SELECT first, last, position FROM stages WHERE conversation = $1 AND outdated
            ORDER BY first DESC LIMIT 1";
        let (db, conversation) = (&self.hub.site.db, self.conversation);
        let first = self.next_stage().await?;
        let end = first + STAGE - 1;
        let later = self.last_position + LONGEST_WAIT;
        if end <= self.settled {
            return Ok(if self.sum_up(first, end).await? { later } else { 0 });
        }
        let Some((first, last, position)) = sql!(OUTDATED, conversation).optional(db).await? else { return Ok(end) };
        if last > self.settled {
            return Ok(self.settled + 1);
        }
        let digest = self.digest(first, last).await?;
        let again = self.is_owed(&digest, last);
        if let Some(mut edit) = self.unless_changed(first, last).await? {
            reword(&mut edit, conversation, (first, position), &digest, again).await?;
            edit.commit().await?;
        }
        Ok(if again { later.min(end) } else { 0 })
    }

    /// Whether the model failed, and the stage is recent enough to be worth another try.
    fn is_owed(&self, digest: &Digest, last: i64) -> bool {
        digest.title.is_none() && self.writer.model.is_capable() && last > self.last_position - STAGE
    }

    /// The start of the first stage that is still to be summed up. Imported and forked history gets no summaries.
    async fn next_stage(&self) -> Result<i64> {
        const PAST: &str = "SELECT COALESCE((SELECT MAX(first) FROM stages WHERE conversation = $1) + $3 - 1, 0),
            COALESCE(forked_through, 0),
            COALESCE((SELECT MAX(position) FROM messages WHERE conversation = $1 AND position > $2 AND import_key || '' <> ''), 0)
            FROM conversations WHERE id = $1";
        let behind = self.last_position - STAGE * MOST_BEHIND;
        let (summed, forked, imported): (i64, i64, i64) =
            sql!(PAST, self.conversation, behind, STAGE).one(&self.hub.site.db).await?;
        Ok(stage_start(summed.max(forked).max(imported).max(behind) + 1))
    }

    async fn digest(&self, first: i64, last: i64) -> Result<Digest> {
        let db = &self.hub.site.db;
        match digest::written(&self.writer, first..=last).await? {
            Some(digest) => Ok(digest),
            None => digest::extracted(db.into(), self.conversation, first..=last).await,
        }
    }

    /// Returns whether it is to be tried again.
    async fn sum_up(&self, first: i64, end: i64) -> Result<bool> {
        // The replies to its last questions belong to it.
        const LAST: &str = "SELECT COALESCE(MAX(position), $2) FROM messages WHERE conversation = $1
            AND position > $2 AND position <= $2 + 10 AND author_type || '' = 'agent' AND reply_to <= $2";
        const STORE: &str = "INSERT INTO stages (conversation, first, last, position, title, outdated)
            VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT DO NOTHING";
        let conversation = self.conversation;
        let last = sql!(LAST, conversation, end).one(&self.hub.site.db).await?;
        let digest = self.digest(first, last).await?;
        let (again, Digest { title, text }) = (self.is_owed(&digest, last), digest);
        let Some(mut edit) = self.unless_changed(first, last).await? else { return Ok(false) };
        // A stage with nothing left in it is recorded with no message.
        let position = if text.is_empty() { 0 } else { edit.last_position(conversation) + 1 };
        if sql!(STORE, conversation, first, last, position, title, again).run(&mut edit.tx).await? > 0 && position > 0 {
            edit.append(
                conversation,
                &mut MessageRow::new(AuthorType::System, AUTHOR.to_owned(), text),
                Change::Text,
                None,
            );
        }
        edit.commit().await.map(|()| again)
    }
}

/// Replaces the summary of the stage that starts at `first`. With nothing left to say, its message is deleted.
pub async fn reword(
    edit: &mut Edit,
    conversation: Id,
    (first, position): (i64, i64),
    digest: &Digest,
    outdated: bool,
) -> Result<()> {
    const STAGE: &str = "UPDATE stages SET title = $3, outdated = $4 WHERE conversation = $1 AND first = $2";
    const MESSAGE: &str = "UPDATE messages SET content = $3, deleted = $4, edited_seq = $5
        WHERE conversation = $1 AND position = $2 AND NOT deleted AND content <> $3";
    sql!(STAGE, conversation, first, digest.title.clone(), outdated).run(&mut edit.tx).await?;
    let message =
        sql!(MESSAGE, conversation, position, &digest.text, digest.text.is_empty(), edit.next_seq(conversation));
    if message.run(&mut edit.tx).await? > 0 {
        edit.record(conversation, Change::Text, position);
    }
    Ok(())
}
