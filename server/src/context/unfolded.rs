//! Loads the messages between the summary and the question, in the order that a model reads them.

use std::collections::HashMap;

use super::folding::{self, Settings};
use super::lines::{self, Line, USABLE, columns};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::models::Model;
use crate::problem::Result;

/// How far past a question to look for replies to folded ones.
const LONGEST_QUEUE: i64 = 1000;

pub struct Unfolded {
    /// In the order that the model reads them.
    pub recent: Vec<i64>,
    /// Those, the question, and the messages that they reply to.
    pub known: HashMap<i64, Line>,
    pub folded_through: i64,
}

impl Unfolded {
    pub async fn load(
        db: &Db,
        conversation: Id,
        mut through: i64,
        question: i64,
        settings: &Settings,
        model: &Model,
    ) -> Result<Self> {
        const PASSED: &str = "SELECT question FROM turns WHERE conversation = $1 AND question < $2";
        // While a fold is on its way or has failed, messages stay whole for a time. Then an extract stands in.
        let patience = settings.folding.after * if model.is_capable() { 2 } else { 1 };
        let mut lines = folding::unfolded(db, conversation, (through, question), patience + 1, None).await?;
        if lines.len() as i64 > patience {
            through = folding::first_kept(settings.folding, &lines) - 1;
            lines.retain(|line| line.position > through);
        }
        // Replies to earlier questions may have been written after this one was asked, even to folded ones. `+ 0` and
        // `|| ''` each keep the planner on the index that bounds the search.
        let select = format!("SELECT {} FROM messages m WHERE m.conversation = $1 AND {USABLE}", columns(None));
        let late = format!(
            "{select} AND m.author_type = 'agent' AND m.reply_to > $2 AND m.reply_to < $3 AND m.position + 0 > $3
             UNION ALL {select} AND m.position > $3 AND m.position <= $3 + {LONGEST_QUEUE} AND m.author_type || '' = 'agent' AND m.reply_to + 0 <= $2"
        );
        if through > 0 || !lines.is_empty() {
            lines.extend(sql!(late, conversation, through, question).all::<Line>(db).await?);
            // Questions that were passed in the queue, and are still waiting for their first reply.
            let mut passed: Vec<i64> = sql!(PASSED, conversation, question).all(db).await?;
            passed.retain(|position| lines.iter().all(|line| line.question() != Some(*position)));
            lines.retain(|line| !passed.contains(&line.position));
        }
        // A reply is never parted from its question.
        let questions = lines.iter().filter_map(Line::question).filter(|position| *position <= through);
        let outside: Vec<i64> = questions.chain([question]).collect();
        let (asked, others): (Vec<Line>, Vec<Line>) = lines::at(conversation, outside)
            .all::<Line>(db)
            .await?
            .into_iter()
            .partition(|line| line.position == question);
        lines.extend(others.into_iter().filter(|line| line.usable));
        lines.sort_by_key(Line::order);
        lines.dedup_by_key(|line| line.position);

        let recent = lines.iter().map(|line| line.position).collect();
        lines.extend(asked);
        let answered: Vec<i64> = lines.iter().filter_map(Line::answers).collect();
        let answered: Vec<Line> = lines::at(conversation, answered).all(db).await?;
        let known = answered.into_iter().chain(lines).map(|line| (line.position, line)).collect();
        Ok(Self { recent, known, folded_through: through })
    }
}
