//! Stores what was read from a file, adding only what the importer's conversations don't hold yet.

use std::collections::{HashMap, HashSet};

use cothread_app::wire::{AuthorType, ImportReport, ImportedConversation, Skipped};
use cothread_transcripts::{Item, Message, Part, Role};

use crate::clock;
use crate::conversations::access::SHARED;
use crate::conversations::titles::{self, MAX_TITLE_CHARS};
use crate::conversations::{self, NewConversation, bookmarks};
use crate::db::{args, for_rows};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::one_line;
use crate::problem::Result;
use crate::viewer::MessageRow;

const MAX_AUTHOR_CHARS: usize = 100;
/// Past this many, skipped parts are counted and not listed, so that a file of junk can't fill memory.
const MAX_SKIPPED: usize = 10_000;

pub struct Importer<'a> {
    hub: &'a Hub,
    owner: Id,
    /// By the file's key for each conversation.
    targets: HashMap<String, Target>,
    unlisted: usize,
    pub report: ImportReport,
}

struct Target {
    id: Id,
    /// Its place in the report.
    entry: usize,
    /// It was imported before and has been shared since, so what is new in the file may not be meant for its readers.
    shared: bool,
    /// The message that the next reply answers.
    question: Option<i64>,
}

impl<'a> Importer<'a> {
    pub fn new(hub: &'a Hub, owner: Id) -> Self {
        let report = ImportReport { conversations: Vec::new(), skipped: Vec::new() };
        Self { hub, owner, targets: HashMap::new(), unlisted: 0, report }
    }

    pub async fn store(&mut self, items: Vec<Item>) -> Result<()> {
        const KNOWN: &str = "SELECT m.conversation, m.import_key, m.position FROM ({rows}) v CROSS JOIN messages m
            WHERE m.conversation = v.column1 AND m.import_key = v.column2";
        let mut parts = Vec::new();
        for item in items {
            match item {
                Item::Part(part) => parts.push(part),
                Item::Skipped(skipped) => self.skip(skipped.title, skipped.place, skipped.reason),
            }
        }
        let mut edit = Edit::begin(self.hub, []).await?;
        self.hold_targets(&mut edit, &parts).await?;
        let target_of = |part: &Part| self.targets[&part.key].id;
        let begun = parts.iter().filter(|part| edit.holds(target_of(part)) && edit.last_position(target_of(part)) > 0);
        let keys = begun.flat_map(|part| part.messages.iter().map(move |message| args![target_of(part), &message.key]));
        let known: Vec<(Id, String, i64)> = for_rows(KNOWN, keys).all(&mut edit.tx).await?;
        let mut known: HashMap<_, _> = known.into_iter().map(|(id, key, position)| ((id, key), position)).collect();

        let mut read = HashMap::new();
        for part in parts {
            let Some(target) = self.targets.get_mut(&part.key).filter(|target| edit.holds(target.id)) else {
                self.skip(part.title, "during the import".into(), "The conversation was deleted meanwhile.".into());
                continue;
            };
            let (entry, mut withheld) = (&mut self.report.conversations[target.entry], 0);
            for message in part.messages {
                let (key, asks) = ((target.id, message.key.clone()), matches!(message.role, Role::User));
                entry.messages += 1;
                let position = match known.get(&key) {
                    Some(position) => *position,
                    None if target.shared => {
                        withheld += 1;
                        continue;
                    }
                    None => {
                        let mut row = row(message, target.question);
                        edit.append(target.id, &mut row, Change::Import, Some(&key.1));
                        if let Some(title) = titles::follow(&mut edit, target.id, row.position, &row.content).await? {
                            entry.title = title;
                        }
                        entry.added += 1;
                        known.insert(key, row.position);
                        read.insert(target.id, row.position);
                        row.position
                    }
                };
                target.question = if asks { Some(position) } else { target.question };
            }
            if withheld > 0 {
                let reason = format!(
                    "It has been shared or locked, so its new messages ({withheld}) were not added. \
                     To add them, make it private, unlock it and import again."
                );
                self.skip(part.title, "imported before".into(), reason);
            }
        }
        bookmarks::read_through(&mut edit.tx, self.owner, read).await?;
        edit.commit().await
    }

    /// Finds or makes each part's conversation, and holds it.
    async fn hold_targets(&mut self, edit: &mut Edit, parts: &[Part]) -> Result<()> {
        let text = format!(
            "SELECT import_key, id, title, locked OR {SHARED} FROM conversations c WHERE import_key IN ({{rows}})"
        );
        // Two imports of one file at the same moment would both make its conversations, so they take turns.
        edit.tx.take_turns_on(self.owner.0).await?;
        let import_key = |part: &Part| format!("{}:{}", self.owner, part.key);
        let mut seen = HashSet::new();
        let unmet: Vec<&Part> =
            parts.iter().filter(|part| !self.targets.contains_key(&part.key) && seen.insert(&part.key)).collect();
        let existing: Vec<(String, (Id, String, bool))> =
            for_rows(text, unmet.iter().map(|part| args![import_key(part)])).all(&mut edit.tx).await?;
        let mut existing: HashMap<_, _> = existing.into_iter().collect();

        let mut new = Vec::new();
        for part in unmet {
            let (id, title, shared) = existing.remove(&import_key(part)).unwrap_or_else(|| {
                let title = part
                    .title
                    .as_deref()
                    .map(|title| shortened(title, MAX_TITLE_CHARS))
                    .filter(|title| !title.is_empty());
                let created_at =
                    part.messages.iter().find_map(|message| message.time).unwrap_or(i64::MAX).min(clock::now());
                let id = Id::random();
                new.push(NewConversation { id, title: title.clone(), import_key: Some(import_key(part)), created_at });
                (id, title.unwrap_or_default(), false)
            });
            self.targets.insert(
                part.key.clone(),
                Target { id, entry: self.report.conversations.len(), shared, question: None },
            );
            self.report.conversations.push(ImportedConversation { id: id.to_string(), title, messages: 0, added: 0 });
        }
        edit.hold(parts.iter().map(|part| self.targets[&part.key].id)).await?;
        conversations::create(edit, self.owner, &new).await
    }

    fn skip(&mut self, title: Option<String>, place: String, reason: String) {
        if self.report.skipped.len() < MAX_SKIPPED {
            return self.report.skipped.push(Skipped { title, place, reason });
        }
        self.unlisted += 1;
        self.report.skipped.truncate(MAX_SKIPPED);
        let reason = format!("{} more parts were skipped.", self.unlisted);
        self.report.skipped.push(Skipped { title: None, place: format!("up to {place}"), reason });
    }
}

fn shortened(text: &str, most_chars: usize) -> String {
    one_line(text).chars().take(most_chars).collect()
}

/// An imported author is a label, never an account.
fn row(message: Message, question: Option<i64>) -> MessageRow {
    let (author_type, reply_to) = match message.role {
        Role::User => (AuthorType::Human, None),
        Role::Assistant => (AuthorType::Agent, question),
    };
    let row = MessageRow::new(author_type, shortened(&message.author, MAX_AUTHOR_CHARS), message.text);
    let created_at = message.time.unwrap_or(row.created_at);
    MessageRow { reply_to, created_at, model: message.model, reasoning: message.reasoning, ..row }
}
