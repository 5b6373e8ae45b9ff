//! The one way in: a transaction that holds conversations, and tells their readers what it changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Hub;
use crate::clock;
use crate::db::{Arg, Tx, args, for_rows, record, sql, stored_by_name};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::viewer::MessageRow;
use crate::viewer::excerpt::{self, News};

/// What a row of the feed says. Its subject is a message's position, an annotation's or a passage's id, or 0.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// A message was posted, finished, edited or deleted.
    Text,
    /// A message came from an import.
    Import,
    /// A reply ended.
    Done,
    /// Something other than a message's text changed.
    State,
    Annotation,
    /// A tool call started, or got its result. The subject is a [`call_subject`].
    ToolStart,
    ToolResult,
    /// A passage was made, which is to be found by word and by meaning.
    Passage,
    /// A passage was made or erased, which is to be found by word alone.
    Words,
    /// The summary, its corrections or the folding changed.
    Memory,
    /// The title or a setting changed, or someone joined.
    Details,
    /// Someone may have lost access, so every stream is checked before it goes on.
    Access,
}
stored_by_name!(Change);

pub(super) const CALL_BITS: i64 = 16;

pub fn call_subject(position: i64, number: usize) -> i64 {
    position << CALL_BITS | number as i64
}

record! {
    struct Head {
        last_position: i64,
        last_seq: i64,
        title_from: Option<i64>,
        active_at: i64,
        summarise_at: i64,
        locked: bool,
        archived: bool,
        trashed: bool,
        excerpted: bool,
        run: bool,
        changed: bool,
    }
}

/// Holding a conversation's row is what orders its positions, its feed and its turns.
pub struct Edit {
    pub tx: Tx,
    hub: Hub,
    heads: BTreeMap<Id, Head>,
    messages: Vec<Vec<Arg>>,
    changes: Vec<Vec<Arg>>,
    sidebars: BTreeSet<Id>,
    for_excerpts: BTreeMap<Id, News>,
}

impl Edit {
    /// Holds those of `conversations` that have not been purged.
    pub async fn begin(hub: &Hub, conversations: impl IntoIterator<Item = Id>) -> Result<Self> {
        let tx = hub.site.db.write().await?;
        let (heads, messages, changes, sidebars, for_excerpts) = Default::default();
        let mut edit = Self { tx, hub: hub.clone(), heads, messages, changes, sidebars, for_excerpts };
        edit.hold(conversations).await?;
        Ok(edit)
    }

    pub async fn of(hub: &Hub, conversation: Id) -> Result<Self> {
        let edit = Self::begin(hub, [conversation]).await?;
        if edit.holds(conversation) { Ok(edit) } else { Err(Problem::not_found()) }
    }

    /// Holds a conversation that is not locked.
    pub async fn unlocked(hub: &Hub, conversation: Id) -> Result<Self> {
        let edit = Self::of(hub, conversation).await?;
        if edit.is_locked(conversation) { Err(Problem::locked()) } else { Ok(edit) }
    }

    /// Takes the rows in order of id, so that two edits never wait for each other.
    pub async fn hold(&mut self, conversations: impl IntoIterator<Item = Id>) -> Result<()> {
        let text = format!(
            "SELECT id, last_position, last_seq, title_from, updated_at, summarise_at, locked, archived,
                trashed_at IS NOT NULL, excerpted, run, FALSE
             FROM conversations WHERE id IN ({{rows}}) AND NOT purged ORDER BY id {}",
            self.tx.lock_clause()
        );
        let ids: BTreeSet<Id> = conversations.into_iter().collect();
        let rows = for_rows(text, ids.into_iter().map(|id| args![id])).all(&mut self.tx).await?;
        for (id, head) in rows {
            self.heads.entry(id).or_insert(head);
        }
        Ok(())
    }

    /// Whether it is held, and not in the trash.
    pub fn holds(&self, conversation: Id) -> bool {
        self.heads.get(&conversation).is_some_and(|head| !head.trashed)
    }

    pub fn holds_even_trashed(&self, conversation: Id) -> bool {
        self.heads.contains_key(&conversation)
    }

    /// Takes it out of the archive, if it is there.
    pub async fn revive(&mut self, conversation: Id) -> Result<()> {
        if std::mem::take(&mut self.head(conversation).archived) {
            sql!("UPDATE conversations SET archived = FALSE WHERE id = $1", conversation).run(&mut self.tx).await?;
            self.record(conversation, Change::Details, 0);
        }
        Ok(())
    }

    pub fn site(&self) -> &crate::site::Site {
        &self.hub.site
    }

    pub fn is_locked(&self, conversation: Id) -> bool {
        self.heads[&conversation].locked
    }

    pub fn is_run(&self, conversation: Id) -> bool {
        self.heads.get(&conversation).is_some_and(|head| head.run)
    }

    /// The number that the next row of the feed will get.
    pub fn next_seq(&self, conversation: Id) -> i64 {
        self.heads[&conversation].last_seq + 1
    }

    pub fn last_position(&self, conversation: Id) -> i64 {
        self.heads[&conversation].last_position
    }

    /// The position that the automatic title comes from: 0 while it waits for one, `None` once a person named it.
    pub fn title_from(&mut self, conversation: Id) -> &mut Option<i64> {
        &mut self.head(conversation).title_from
    }

    /// Has its summaries looked at once it reaches `position`; with 0, at once.
    pub fn summarise_at(&mut self, conversation: Id, position: i64) {
        let head = self.head(conversation);
        (head.summarise_at, head.changed) = (position, true);
    }

    /// Adds a row to the feed, and returns its number.
    pub fn record(&mut self, conversation: Id, change: Change, subject: i64) -> i64 {
        let head = self.head(conversation);
        head.last_seq += 1;
        head.changed = true;
        let seq = head.last_seq;
        if head.excerpted && matches!(change, Change::Text | Change::Import | Change::State | Change::Access) {
            self.for_excerpts(conversation).positions.insert(subject);
        }
        self.changes.push(args![conversation, seq, change, subject]);
        seq
    }

    /// What the commit will carry to the conversation's excerpts.
    pub fn for_excerpts(&mut self, conversation: Id) -> &mut News {
        self.for_excerpts.entry(conversation).or_default()
    }

    /// Takes note of messages, from the first to `last`, that the caller copied into a new conversation.
    pub async fn copied(&mut self, conversation: Id, last: i64) -> Result<()> {
        const RECORD: &str = "INSERT INTO changes (conversation, seq, kind, subject)
            SELECT conversation, position, $2, position FROM messages WHERE conversation = $1";
        let head = self.head(conversation);
        (head.last_position, head.last_seq, head.summarise_at, head.changed) = (last, last, last + 1, true);
        sql!(RECORD, conversation, Change::Import).run(&mut self.tx).await?;
        Ok(())
    }

    /// Gives `message` the next position. It is written at the commit, together with the others.
    pub fn append(&mut self, conversation: Id, message: &mut MessageRow, change: Change, import_key: Option<&str>) {
        let head = self.head(conversation);
        head.last_position += 1;
        head.active_at = head.active_at.max(message.created_at.min(clock::now()));
        message.position = head.last_position;
        if change == Change::Import {
            // History costs no model call until someone continues it.
            head.summarise_at = head.last_position + 1;
        }
        self.record(conversation, change, message.position);
        self.messages.push(args![
            conversation,
            message.position,
            message.author_type,
            message.author_id,
            &message.author_name,
            message.author_guest,
            message.client_id.clone(),
            import_key,
            message.reply_to,
            message.status,
            message.ask,
            message.attempt,
            message.model.clone(),
            message.created_at,
            message.quote_position,
            message.quote_text.clone(),
            message.attachments.clone(),
            message.tools.clone(),
            &message.content,
            &message.reasoning,
        ]);
    }

    /// Takes back the ending of a reply that starts again, so that a replay of the feed ends it once.
    pub async fn reopen(&mut self, conversation: Id, reply: i64) -> Result<()> {
        const TEXT: &str =
            "UPDATE changes SET kind = 'state' WHERE conversation = $1 AND subject = $2 AND kind = 'done'";
        sql!(TEXT, conversation, reply).run(&mut self.tx).await?;
        Ok(())
    }

    /// After the commit, tells these people that their list of conversations changed.
    pub fn refresh_sidebars(&mut self, users: impl IntoIterator<Item = Id>) {
        self.sidebars.extend(users);
    }

    /// The same, for everyone with an account.
    pub fn refresh_every_sidebar(&mut self) {
        self.sidebars.extend(self.hub.accounts_online());
    }

    /// Writes the appended messages ahead of the commit, for a statement that must see them.
    pub async fn write_messages(&mut self) -> Result<()> {
        const MESSAGES: &str = "INSERT INTO messages (conversation, position, author_type, author_id, author_name,
            author_guest, client_id, import_key, reply_to, status, ask, attempt, model, created_at, quote_position,
            quote_text, attachments, tools, content, reasoning) {rows}";
        for_rows(MESSAGES, std::mem::take(&mut self.messages)).run(&mut self.tx).await?;
        Ok(())
    }

    pub async fn commit(mut self) -> Result<()> {
        const CHANGES: &str = "INSERT INTO changes (conversation, seq, kind, subject) {rows}";
        const HEADS: &str = "UPDATE conversations
            SET last_position = v.column2, last_seq = v.column3, title_from = v.column4, updated_at = v.column5,
                summarise_at = v.column6
            FROM ({rows}) v WHERE id = v.column1";
        self.write_messages().await?;
        self.heads.retain(|id, head| head.changed || self.for_excerpts.contains_key(id));
        let heads = self.heads.iter().map(|(id, head)| {
            args![*id, head.last_position, head.last_seq, head.title_from, head.active_at, head.summarise_at]
        });
        for statement in [for_rows(CHANGES, self.changes), for_rows(HEADS, heads)] {
            statement.run(&mut self.tx).await?;
        }
        for (id, news) in self.for_excerpts {
            excerpt::follow(&mut self.tx, &self.hub.site.vault, id, self.heads[&id].last_seq, news).await?;
        }
        self.tx.commit().await?;
        self.hub.changed(self.heads.into_keys());
        self.hub.refresh_sidebars(self.sidebars);
        Ok(())
    }

    fn head(&mut self, conversation: Id) -> &mut Head {
        self.heads.get_mut(&conversation).expect("only a held conversation is changed")
    }
}
