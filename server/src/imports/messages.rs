//! Adds a batch's new messages, and brings those that have grown up to date, as a live transcript's last one does.

use std::collections::{HashMap, HashSet};

use cothread_app::markdown::Passages;
use cothread_app::wire::{Attachment, STAGE, ToolCall, ToolState, ToolUse, stage_start};
use cothread_transcripts::{self as transcripts, Message, Part, Role, Stage};

use super::files::Staged;
use super::report::{Loss, Report};
use super::row::{self, Extent};
use super::store::Target;
use crate::context::MAX_PINNED;
use crate::conversations::bookmarks;
use crate::conversations::titles::{self, MAX_TITLE_CHARS};
use crate::db::{Arg, args, for_rows, list_from, record, sql, stored_list};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::shortened;
use crate::problem::Result;
use crate::tool_calls::{self, Calls};
use crate::{messages, passages};

record! {
    struct Stored {
        position: i64,
        deleted: bool,
        text_bytes: i64,
        reasoning_bytes: i64,
        edited_at: Option<i64>,
        tools: Option<String>,
        attachments: Option<String>,
    }
}

#[derive(Clone, Copy)]
struct Known {
    position: i64,
    deleted: bool,
    /// `None` for one that can't grow: it is deleted, or came in this batch.
    extent: Option<Extent>,
}

pub struct Writer<'a> {
    edit: &'a mut Edit,
    report: &'a mut Report,
    staged: Staged,
    known: HashMap<(Id, String), Known>,
    pins: HashMap<Id, i64>,
    last: HashMap<Id, i64>,
    calls: Calls,
    states: Vec<Vec<Arg>>,
    files: Vec<Vec<Arg>>,
    stages: Vec<Vec<Arg>>,
}

impl<'a> Writer<'a> {
    pub async fn begin(
        edit: &'a mut Edit,
        report: &'a mut Report,
        staged: Staged,
        parts: &[(Target, Part)],
    ) -> Result<Self> {
        const KNOWN: &str = "SELECT m.conversation, m.import_key, m.position, m.deleted,
                CAST(octet_length(m.content) AS BIGINT), CAST(octet_length(m.reasoning) AS BIGINT), m.edited_at,
                m.tools, m.attachments
            FROM ({rows}) v CROSS JOIN messages m WHERE m.conversation = v.column1 AND m.import_key = v.column2";
        let mut keys = HashSet::new();
        for (target, part) in parts.iter().filter(|(target, _)| edit.last_position(target.id) > 0) {
            for message in &part.messages {
                let quoted = message.state.as_ref().and_then(|state| Some(&state.quote.as_ref()?.of));
                keys.extend(
                    [Some(&message.key), message.reply_to.as_ref(), quoted]
                        .into_iter()
                        .flatten()
                        .map(|key| (target.id, key)),
                );
            }
        }
        let keys: Vec<_> = keys.into_iter().map(|(id, key)| args![id, key]).collect();
        let stored: Vec<((Id, String), Stored)> = for_rows(KNOWN, keys).all(&mut edit.tx).await?;
        let known = stored.into_iter().map(|(key, stored)| (key, stored.into())).collect();
        let (pins, last, calls, states, files, stages) = Default::default();
        Ok(Self { edit, report, staged, known, pins, last, calls, states, files, stages })
    }

    pub async fn write(&mut self, target: Target, conversation_key: &str, message: Message) -> Result<()> {
        self.report.conversations[target.entry].messages += 1;
        let known = self.known.get(&(target.id, message.key.clone())).copied();
        let (before, stored) =
            (self.report.follow(target.entry, known.map(|known| known.position)), known.and_then(|it| it.extent));
        if known.is_some() && !stored.is_some_and(|stored| target.mirrored || Extent::of(&message).exceeds(stored)) {
            return Ok(());
        }
        if known.is_none() && before < target.imported_through && !target.closed && !target.mirrored {
            self.report.lose(target.entry, Loss::Course);
        }
        match known {
            _ if target.closed => self.report.lose(target.entry, Loss::Shared),
            // Summaries are written again here, in other words.
            Some(_) if message.role == Role::Summary => {}
            Some(known) => self.update(target, conversation_key, known.position, message).await?,
            None => self.add(target, conversation_key, message).await?,
        }
        Ok(())
    }

    async fn add(&mut self, target: Target, conversation_key: &str, mut message: Message) -> Result<()> {
        let (id, position) = (target.id, self.edit.last_position(target.id) + 1);
        let (key, tools) = (std::mem::take(&mut message.key), std::mem::take(&mut message.tools));
        let stage = message.state.as_mut().and_then(|state| state.stage.take());
        // A deletion finds a summary by the positions that it covers, so one that has moved would keep deleted text.
        if message.role == Role::Summary && !(key == position.to_string() && self.add_stage(id, position, stage)) {
            self.report.lose(target.entry, Loss::Summary);
            return Ok(());
        }
        let earlier = |key: String| self.known.get(&(id, key)).map(|known| (known.position, known.deleted));
        let mut row = row::from(message, earlier);
        if !row.deleted {
            row.tools = self.list_calls(id, position, tools);
            row.attachments = self.list_files(target, position, (conversation_key, &key));
        }
        if row.pinned && !self.may_pin(id).await? {
            row.pinned = false;
            self.report.lose(target.entry, Loss::Pin);
        }
        self.edit.append(id, &mut row, Change::Import, Some(&key));
        if target.imported_through > 0 {
            self.edit.revive(id).await?;
        }
        self.states.extend(row::state(id, &row));
        let entry = &mut self.report.conversations[target.entry];
        if let Some(title) = titles::follow(self.edit, id, position, &row.content).await? {
            entry.title = title;
        }
        entry.added += 1;
        self.known.insert((id, key), Known { position, deleted: row.deleted, extent: None });
        self.last.insert(id, position);
        Ok(())
    }

    async fn update(&mut self, target: Target, conversation_key: &str, position: i64, message: Message) -> Result<()> {
        const TEXT: &str = "UPDATE messages SET content = $3, edited_seq = $4
            WHERE conversation = $1 AND position = $2 AND content <> $3";
        const REST: &str =
            "UPDATE messages SET reasoning = $3, tools = $4, attachments = COALESCE($5, attachments), edited_at = $6
            WHERE conversation = $1 AND position = $2";
        const FORMER_FILES: &str = "UPDATE attachments SET expires_at = 0 WHERE conversation = $1 AND position = $2";
        let (id, Message { key, text, reasoning, tools, state, .. }) = (target.id, message);
        let (tools, files) =
            (self.list_calls(id, position, tools), self.list_files(target, position, (conversation_key, &key)));
        if files.is_some() {
            sql!(FORMER_FILES, id, position).run(&mut self.edit.tx).await?;
            passages::erase(self.edit, id, &(position..=position), None).await?;
        }
        sql!(REST, id, position, reasoning, tools, files, state.and_then(|state| state.edited))
            .run(&mut self.edit.tx)
            .await?;
        if sql!(TEXT, id, position, &text, self.edit.next_seq(id)).run(&mut self.edit.tx).await? > 0 {
            messages::follow_new_text(self.edit, id, position, &text, &Passages::of(&text)).await?;
        } else {
            self.edit.record(id, Change::State, position);
        }
        self.known.insert((id, key), Known { position, deleted: false, extent: None });
        self.report.conversations[target.entry].updated += 1;
        Ok(())
    }

    fn list_calls(&mut self, conversation: Id, position: i64, calls: Vec<transcripts::ToolCall>) -> Option<String> {
        let mut briefs = Vec::new();
        for (number, transcripts::ToolCall { name, input, output, failed, at, request }) in
            calls.into_iter().enumerate()
        {
            let state = match output {
                _ if failed => ToolState::Failed,
                Some(_) => ToolState::Done,
                None => ToolState::Unanswered,
            };
            let request = request.and_then(|request| serde_json::from_value(*request).ok());
            briefs.push(ToolUse { request, ..tool_calls::brief(&name, &input, at, state) });
            self.calls.add(conversation, position, number, ToolCall { name, input, output });
        }
        stored_list(&briefs)
    }

    fn list_files(&mut self, target: Target, position: i64, (conversation, message): (&str, &str)) -> Option<String> {
        if self.staged.is_empty() {
            return None;
        }
        let mut listed = Vec::new();
        for file in self.staged.remove(&(conversation.to_owned(), message.to_owned()))? {
            let Some(file) = file else {
                self.report.lose(target.entry, Loss::DamagedFile);
                continue;
            };
            self.files.push(args![file.id, target.id, position, file.listed.size, file.is_text, &file.listed.name]);
            self.report.conversations[target.entry].files += 1;
            listed.push(file.listed);
        }
        stored_list(&listed)
    }

    fn add_stage(&mut self, conversation: Id, position: i64, stage: Option<Stage>) -> bool {
        let Some(Stage { first, last, title }) = stage else { return false };
        let fits = first == stage_start(first) && (first..position.min(first + STAGE * 2)).contains(&last);
        let title = title.map(|title| shortened(&title, MAX_TITLE_CHARS));
        self.stages.extend(fits.then(|| args![conversation, first, last, position, title]));
        fits
    }

    async fn may_pin(&mut self, conversation: Id) -> Result<bool> {
        const COUNT: &str = "SELECT COUNT(*) FROM messages WHERE conversation = $1 AND pinned";
        let so_far = match self.pins.get(&conversation) {
            Some(count) => *count,
            None => sql!(COUNT, conversation).one(&mut self.edit.tx).await?,
        };
        self.pins.insert(conversation, so_far + 1);
        Ok(so_far < MAX_PINNED as i64)
    }

    pub async fn finish(self, owner: Id) -> Result<()> {
        const FILES: &str = "UPDATE attachments
            SET conversation = v.column2, position = v.column3, size = v.column4, is_text = v.column5, name = v.column6,
                expires_at = NULL
            FROM ({rows}) v WHERE id = v.column1 AND conversation = 0";
        const STAGES: &str =
            "INSERT INTO stages (conversation, first, last, position, title) {rows} ON CONFLICT DO NOTHING";
        self.edit.write_messages().await?;
        for statement in
            [for_rows(row::RESTORE, self.states), for_rows(FILES, self.files), for_rows(STAGES, self.stages)]
        {
            statement.run(&mut self.edit.tx).await?;
        }
        self.calls.store(&mut self.edit.tx).await?;
        bookmarks::read_through(&mut self.edit.tx, owner, self.last).await
    }
}

impl From<Stored> for Known {
    fn from(Stored { position, deleted, text_bytes, reasoning_bytes, edited_at, tools, attachments }: Stored) -> Self {
        let tools: Vec<ToolUse> = list_from(tools.as_deref());
        let extent = Extent {
            text: text_bytes as usize,
            reasoning: reasoning_bytes as usize,
            edited_at,
            calls: tools.len(),
            results: tools.iter().filter(|call| call.state != ToolState::Unanswered).count(),
            files: list_from::<Attachment>(attachments.as_deref()).len(),
        };
        Self { position, deleted, extent: (!deleted).then_some(extent) }
    }
}
