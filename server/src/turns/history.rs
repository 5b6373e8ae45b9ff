//! Chooses what a question's context holds: the newest history that fits.

use std::collections::{HashMap, HashSet};

use cothread_app::wire::AuthorType;
use cothread_llm::{ChatMessage, estimate_tokens};

use super::context::{self, COLUMNS, INSTRUCTIONS, Line, Snapshot};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::models::Model;
use crate::problem::Result;

/// Leaves out what is deleted, replaced, cancelled or empty, and replies that failed or are still being written.
const USABLE: &str = "NOT m.replaced AND m.content <> '' AND (m.trouble IS NULL OR m.trouble <> 'cancelled')
    AND (m.author_type <> 'agent' OR m.status IN ('sent', 'stopped'))";
/// What a message costs besides its text: its role, and the marks around it.
const TOKENS_PER_MESSAGE: usize = 6;

pub struct History {
    cursor: i64,
    /// In the order that the model reads them, the question last.
    lines: Vec<Line>,
    quoted: HashMap<i64, Line>,
    /// The positions of messages that only fit in part, and how many bytes of them are kept.
    cuts: Vec<(i64, usize)>,
    pub tokens: usize,
}

impl History {
    pub async fn fitting(db: &Db, conversation: Id, question: i64, budget: usize) -> Result<Self> {
        // Read first, so that a message edited while the history is read counts as edited since.
        let cursor = sql!("SELECT last_seq FROM conversations WHERE id = $1", conversation).one(db).await?;
        let mut history = Self { cursor, lines: Vec::new(), quoted: HashMap::new(), cuts: Vec::new(), tokens: 0 };

        let select = format!("SELECT {COLUMNS} FROM messages m WHERE m.conversation = $1");
        let older = format!("{select} AND m.position < $2 AND {USABLE} ORDER BY m.position DESC LIMIT $3");
        // Replies to earlier questions may have been written after this one was asked. `+ 0` keeps the planner on
        // the index of replies, and off a scan of every later message.
        let late = format!(
            "{select} AND m.author_type = 'agent' AND m.reply_to >= $2 AND m.reply_to < $3 AND m.position + 0 > $4 AND {USABLE}"
        );
        let mut waiting: Vec<Line> =
            sql!(format!("{select} AND m.position = $2"), conversation, question).all(db).await?;
        history.tokens = estimate_tokens(INSTRUCTIONS);
        let (mut before, mut page) = (question, 32);
        loop {
            let rows: Vec<Line> = sql!(older.clone(), conversation, before, page).all(db).await?;
            let from = rows.last().filter(|_| rows.len() as i64 == page).map_or(0, |line| line.position);
            waiting.extend(rows);
            waiting.extend(sql!(late.clone(), conversation, from, before, question).all::<Line>(db).await?);
            before = from;
            // A reply is read after its question, so one whose question is in a later page waits for that page.
            waiting.sort_by_key(Line::order);
            let settled = waiting.split_off(waiting.partition_point(|line| line.order().0 < before));
            if !settled.into_iter().rev().all(|line| history.add(line, budget)) || before == 0 {
                break;
            }
            let each = history.tokens / history.lines.len().max(1) + 1;
            page = (budget.saturating_sub(history.tokens) / each + 8).min(1000) as i64;
        }
        history.lines.reverse();
        history.drop_strays(db, conversation, question).await?;
        history.quoted = context::quoted_by(db, conversation, &history.lines).await?;
        Ok(history)
    }

    /// Returns whether there may be room for more. The question, which comes first, is always taken whole.
    fn add(&mut self, mut line: Line, budget: usize) -> bool {
        let frame = TOKENS_PER_MESSAGE
            + estimate_tokens(&line.author)
            + estimate_tokens(&line.enclosures())
            + line.quotes().map_or(0, |_| context::QUOTE_CHARS);
        let (mut cost, room) = (estimate_tokens(&line.content), budget.saturating_sub(self.tokens + frame));
        if cost > room && !self.lines.is_empty() {
            // One huge paste must not hide everything before it, so its start stands in for it.
            if cost < budget / 4 || room < budget / 8 {
                return false;
            }
            let kept = line.content.floor_char_boundary(line.content.len() * (room / 2) / cost);
            self.cuts.push((line.position, kept));
            line.content.truncate(kept);
            cost = estimate_tokens(&line.content) + estimate_tokens(context::CUT_MARK);
        }
        self.tokens += cost + frame;
        self.lines.push(line);
        true
    }

    /// Drops replies whose question didn't fit, and questions that were passed in the queue and are still waiting.
    async fn drop_strays(&mut self, db: &Db, conversation: Id, question: i64) -> Result<()> {
        const PASSED: &str = "SELECT question FROM turns WHERE conversation = $1 AND question < $2";
        let answered: HashSet<i64> =
            self.lines.iter().filter(|line| line.is_reply()).filter_map(|line| line.reply_to).collect();
        let passed: HashSet<i64> = sql!(PASSED, conversation, question).all(db).await?.into_iter().collect();
        self.lines.retain(|line| !passed.contains(&line.position) || answered.contains(&line.position));
        let first = self.lines.iter().position(|line| line.author_type != AuthorType::Agent);
        self.lines.drain(..first.unwrap_or(0));
        Ok(())
    }

    pub fn can_shrink(&self) -> bool {
        self.lines.len() > 1
    }

    pub fn compose(&self, model: &Model) -> (Snapshot, Vec<ChatMessage>) {
        let snapshot = Snapshot::new(self.cursor, model, &self.lines, self.cuts.clone());
        let messages = snapshot.messages(&self.lines, &self.quoted);
        (snapshot, messages)
    }
}
