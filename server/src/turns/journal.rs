//! Stores a reply's steps as they happen, so that a turn goes on from its last one and no call runs twice.

use std::sync::Arc;

use cothread_app::wire::{Attachment, ToolState, ToolUse};

use super::relay::Step;
use super::{Running, Turns, lease};
use crate::attachments::{self, MAX_PER_MESSAGE};
use crate::db::{args, for_rows, list_from, sql, storable, stored_list};
use crate::feed::{Change, Edit, ReplyText, call_subject};
use crate::id::Id;
use crate::passages::{self, Source};
use crate::problem::{Problem, Result};
use crate::tools::Output;
use crate::usage::Tokens;
use crate::{clock, tool_calls};

const KEPT_BYTES: usize = 2 << 20;
const SEARCHED_BYTES: usize = 32 << 10;

pub(super) struct Journal<'a> {
    turns: &'a Turns,
    running: &'a Arc<Running>,
    pub calls: Vec<ToolUse>,
    pub files: Vec<Attachment>,
    /// How many of the model's answers have called tools.
    pub steps: i64,
}

/// A reply's text and reasoning as of its last stored step. What came later is written again.
pub(super) async fn text_of_steps(edit: &mut Edit, conversation: Id, reply: i64) -> Result<ReplyText> {
    const STEPS: &str = "SELECT text_end, reasoning FROM tool_calls
        WHERE conversation = $1 AND position = $2 AND reasoning IS NOT NULL ORDER BY number";
    const CONTENT: &str = "SELECT content FROM messages WHERE conversation = $1 AND position = $2";
    let steps: Vec<(i64, String)> = sql!(STEPS, conversation, reply).all(&mut edit.tx).await?;
    let Some((end, _)) = steps.last() else { return Ok(ReplyText::default()) };
    let mut content: String = sql!(CONTENT, conversation, reply).one(&mut edit.tx).await?;
    content.truncate(content.floor_char_boundary(*end as usize));
    let thoughts: Vec<&str> =
        steps.iter().map(|(_, reasoning)| reasoning.as_str()).filter(|text| !text.is_empty()).collect();
    Ok(ReplyText { content, reasoning: thoughts.join("\n\n"), ..ReplyText::default() })
}

impl<'a> Journal<'a> {
    pub async fn open(turns: &'a Turns, running: &'a Arc<Running>) -> Result<Self> {
        const TEXT: &str = "SELECT tools, attachments,
                (SELECT COALESCE(MAX(step), 0) FROM tool_calls WHERE conversation = $1 AND position = $2)
            FROM messages WHERE conversation = $1 AND position = $2";
        let (db, conversation, reply) = (&turns.hub.site.db, running.conversation, running.reply.position);
        let (mut calls, mut files, mut steps): (Option<String>, Option<String>, i64) = Default::default();
        if running.is_again {
            (calls, files, steps) = sql!(TEXT, conversation, reply).one(db).await?;
            let tokens = Tokens::of(db, conversation, reply).await?;
            running.unsaved.lock().tokens = tokens;
        }
        Ok(Self { turns, running, calls: list_from(calls.as_deref()), files: list_from(files.as_deref()), steps })
    }

    fn place(&self) -> (Id, i64) {
        (self.running.conversation, self.running.reply.position)
    }

    /// Holds the conversation, and saves the text so far. It fails if the turn has ended or is another worker's.
    async fn begin(&self) -> Result<Edit> {
        let (mut edit, _) = self.turns.hold(self.running).await?.ok_or_else(Problem::not_found)?;
        lease::save(&mut edit, &[self.running]).await?;
        Ok(edit)
    }

    async fn commit(&self, mut edit: Edit) -> Result<()> {
        let (conversation, reply) = self.place();
        tool_calls::list(&mut edit.tx, conversation, reply, &self.calls).await?;
        edit.record(conversation, Change::State, reply);
        edit.commit().await
    }

    pub async fn note_outside(&self, by_recall: bool) -> Result<()> {
        const RECALLED: &str = "UPDATE outside_replies SET by_recall = TRUE WHERE conversation = $1 AND position = $2";
        let (mut edit, (conversation, reply)) = (self.begin().await?, self.place());
        tool_calls::drew_on_outside(&mut edit.tx, conversation, reply).await?;
        if by_recall {
            sql!(RECALLED, conversation, reply).run(&mut edit.tx).await?;
        }
        edit.commit().await
    }

    pub async fn add(&mut self, Step { calls, reasoning, kept }: Step) -> Result<()> {
        const INSERT: &str = "INSERT INTO tool_calls
            (conversation, position, number, name, input, step, call_id, text_end, reasoning, kept, asked_at) {rows}";
        // Each step has its own attempts.
        const PROGRESS: &str = "UPDATE turns SET attempts = 1 WHERE conversation = $1 AND question = $2";
        let (mut edit, (conversation, reply)) = (self.begin().await?, self.place());
        let (end, mut first, mut rows) =
            (self.running.reply.text.lock().content.len(), Some((reasoning, kept)), Vec::new());
        self.steps += 1;
        for call in calls {
            let ((reasoning, kept), number) = (first.take().unzip(), self.calls.len() as i64);
            let (name, input) = (storable(call.name), storable(call.arguments));
            self.calls.push(tool_calls::brief(&name, &input, end, ToolState::Queued));
            rows.push(args![
                conversation,
                reply,
                number,
                name,
                input,
                self.steps,
                call.id,
                end as i64,
                reasoning,
                kept.flatten(),
                clock::now()
            ]);
        }
        for_rows(INSERT, rows).run(&mut edit.tx).await?;
        sql!(PROGRESS, conversation, self.running.question).run(&mut edit.tx).await?;
        self.commit(edit).await
    }

    pub async fn input(&self, number: usize) -> Result<String> {
        const TEXT: &str = "SELECT input FROM tool_calls WHERE conversation = $1 AND position = $2 AND number = $3";
        let (conversation, reply) = self.place();
        Ok(sql!(TEXT, conversation, reply, number as i64).one(&self.turns.hub.site.db).await?)
    }

    pub async fn start(&mut self, number: usize) -> Result<()> {
        let (mut edit, (conversation, reply)) = (self.begin().await?, self.place());
        self.calls[number].state = ToolState::Running;
        edit.record(conversation, Change::ToolStart, call_subject(reply, number));
        self.commit(edit).await
    }

    pub async fn finish(&mut self, number: usize, mut output: Output) -> Result<()> {
        const RESULT: &str = "UPDATE tool_calls SET output = $4, failed = $5, sources = $6, file = $7, ended_at = $8
            WHERE conversation = $1 AND position = $2 AND number = $3";
        let (mut edit, (conversation, reply)) = (self.begin().await?, self.place());
        if output.text.len() > KEPT_BYTES {
            output.text.truncate(output.text.floor_char_boundary(KEPT_BYTES));
            output.text += &format!("\n[Only the first {} MiB were kept.]", KEPT_BYTES >> 20);
        }
        let left_out = self.attach(&mut edit, output.files).await?;
        let text = storable(output.text + &left_out);
        sql!(
            RESULT,
            conversation,
            reply,
            number as i64,
            &text,
            output.failed,
            stored_list(&output.sources),
            output.read_from,
            clock::now()
        )
        .run(&mut edit.tx)
        .await?;
        let call = &mut self.calls[number];
        if output.searchable && !output.failed {
            let source = Source { conversation, position: reply, file: None, name: &call.name, embedded: 1 };
            passages::add(&mut edit, source, &text[..text.floor_char_boundary(SEARCHED_BYTES)]).await?;
        }
        if output.outside {
            tool_calls::drew_on_outside(&mut edit.tx, conversation, reply).await?;
        }
        if call.state != ToolState::Running {
            edit.record(conversation, Change::ToolStart, call_subject(reply, number));
        }
        call.state = if output.failed { ToolState::Failed } else { ToolState::Done };
        edit.record(conversation, Change::ToolResult, call_subject(reply, number));
        self.commit(edit).await
    }

    /// A file replaces the reply's earlier one of that name. Returns a note of those that it has no room for.
    async fn attach(&mut self, edit: &mut Edit, files: Vec<Attachment>) -> Result<String> {
        const EXPIRE: &str = "UPDATE attachments SET expires_at = 0 WHERE id = $1 AND conversation = $2";
        const LIST: &str = "UPDATE messages SET attachments = $3 WHERE conversation = $1 AND position = $2";
        let ((conversation, reply), mut note) = (self.place(), String::new());
        for file in files {
            if let Some(index) = self.files.iter().position(|earlier| earlier.name == file.name) {
                let earlier: Id = self.files.remove(index).id.parse()?;
                sql!(EXPIRE, earlier, conversation).run(&mut edit.tx).await?;
                passages::erase(edit, conversation, &(reply..=reply), Some(earlier)).await?;
            } else if self.files.len() == MAX_PER_MESSAGE {
                note += &format!("\n[{} was not kept: a reply holds {MAX_PER_MESSAGE} files at most.]", file.name);
                continue;
            }
            attachments::attach(&mut edit.tx, conversation, reply, std::slice::from_ref(&file)).await?;
            self.files.push(file);
            sql!(LIST, conversation, reply, stored_list(&self.files)).run(&mut edit.tx).await?;
        }
        Ok(note)
    }
}
