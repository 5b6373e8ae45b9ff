//! Folding older messages into the rolling summary.

use cothread_app::wire::Folding;

use super::Job;
use super::writing;
use crate::context::folding::{self, Fold};
use crate::context::lines::USABLE;
use crate::db::sql;
use crate::feed::Change;
use crate::problem::Result;

const INSTRUCTIONS: &str = "You keep the running summary of a long conversation between people and an AI. \
    You are given the summary so far, if there is one, and the messages that follow it. Write the new summary: \
    the state of the task. Give its goal, the facts that are settled (with exact names, numbers and identifiers), \
    decisions and their reasons, constraints and preferences, and what is still open. Keep what still holds from the \
    old summary. Where a later message corrects an earlier one, keep only the later.";
/// A longer backlog than this many prompts, as after an import, is folded in one call from a sample.
const READ_IN_FULL: usize = 4;

/// In messages, after a failure.
pub const LONGEST_WAIT: i64 = 20;

impl Job {
    /// Returns the position at which to look again.
    pub(super) async fn fold(&self, rules: Folding) -> Result<i64> {
        const STORE: &str = "INSERT INTO folds (conversation, through, seq, text) VALUES ($1, $2, $3, $4)";
        let (db, conversation) = (&self.hub.site.db, self.conversation);
        if !self.writer.model.is_capable() {
            return Ok(self.last_position + rules.after);
        }
        let (from, so_far) = Fold::before(db, conversation, i64::MAX)
            .await?
            .map(|fold| (fold.through + 1, fold.text))
            .unwrap_or((1, String::new()));
        let lines = folding::unfolded(db, conversation, (from - 1, self.settled + 1), rules.after + 1, Some(1)).await?;
        if lines.len() as i64 <= rules.after {
            return Ok(self.settled + rules.after + 1 - lines.len() as i64);
        }
        let wanted = folding::first_kept(rules, &lines) - 1;
        let room = writing::room(self.writer.model.prompt_budget(), &so_far);
        let through = self.step(from, wanted, room).await?;
        let Some(text) = self.writer.write(INSTRUCTIONS, &so_far, from..=through).await? else {
            // Nothing is forgotten meanwhile. Waiting for as many messages as it is overdue doubles each wait.
            return Ok(self.last_position + (self.last_position - from - rules.after).clamp(2, LONGEST_WAIT));
        };
        if let Some(mut edit) = self.unless_changed(1, through).await? {
            let seq = edit.record(conversation, Change::Memory, 0);
            sql!(STORE, conversation, through, seq, text).run(&mut edit.tx).await?;
            edit.commit().await?;
        }
        Ok(0)
    }

    /// How far toward `wanted` this fold goes.
    async fn step(&self, from: i64, wanted: i64, room: usize) -> Result<i64> {
        let text = format!(
            "SELECT m.position, CAST(octet_length(m.content) AS BIGINT) FROM messages m
             WHERE m.conversation = $1 AND m.position BETWEEN $2 AND $3 AND {USABLE} ORDER BY m.position LIMIT $4"
        );
        let most = (room * READ_IN_FULL / writing::TOKENS_PER_LINE) as i64;
        let sizes: Vec<(i64, i64)> =
            sql!(text, self.conversation, from, wanted, most + 1).all(&self.hub.site.db).await?;
        let costs = sizes.iter().map(|(_, bytes)| (*bytes as usize / 3).clamp(writing::TOKENS_PER_LINE, room / 2));
        let totals: Vec<usize> =
            costs.scan(0, |total, cost| Some(std::mem::replace(total, *total + cost) + cost)).collect();
        let fitting = totals.partition_point(|total| *total <= room).max(1);
        Ok(if totals.last() > Some(&(room * READ_IN_FULL)) || fitting >= sizes.len() {
            wanted
        } else {
            sizes[fitting - 1].0
        })
    }
}
