//! Stores what was read from a file, a batch at a time, adding only what the importer's conversations don't hold yet.

use std::collections::{HashMap, HashSet};

use cothread_app::wire::ImportedConversation;
use cothread_transcripts::{Item, Part};

use super::messages::Writer;
use super::report::{Loss, Report};
use super::{annotations, details, files};
use crate::clock;
use crate::conversations::access::SHARED;
use crate::conversations::titles::{self, MAX_TITLE_CHARS};
use crate::conversations::{self, NewConversation};
use crate::db::{args, for_rows};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::shortened;
use crate::problem::Result;

pub const MAX_LABEL_CHARS: usize = 100;

pub struct Importer<'a> {
    hub: &'a Hub,
    owner: Id,
    mirror: bool,
    /// By the file's key for each conversation.
    targets: HashMap<String, Target>,
    pub report: Report,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub id: Id,
    /// Its place in the report.
    pub entry: usize,
    /// It was imported before and has been shared since, so what is new in the file may not be meant for its readers.
    pub closed: bool,
    pub mirrored: bool,
    /// The file is an export of this very conversation, which has all that it holds.
    is_original: bool,
    /// The position of the last message that an earlier import brought.
    pub imported_through: i64,
}

pub fn import_key(owner: Id, part: &Part) -> String {
    format!("{owner}:{}", part.key)
}

impl<'a> Importer<'a> {
    pub fn new(hub: &'a Hub, owner: Id, mirror: bool) -> Self {
        Self { hub, owner, mirror, targets: HashMap::new(), report: Report::default() }
    }

    pub fn has_begun(&self) -> bool {
        !self.targets.is_empty()
    }

    pub async fn store(&mut self, items: Vec<Item>) -> Result<()> {
        let mut parts = Vec::new();
        for item in items {
            match item {
                Item::Part(part) => parts.push(part),
                Item::Skipped(skipped) => self.report.skip(skipped.title, &skipped.place, skipped.reason),
            }
        }
        self.find_originals(&parts).await?;
        parts.retain(|part| !self.passes_over(part));
        let staged = files::stage(&self.hub.site, self.owner, &parts, self.mirror).await?;
        let mut edit = Edit::begin(self.hub, []).await?;
        self.hold_targets(&mut edit, &parts).await?;
        let mut held = Vec::new();
        for part in parts {
            let mut target = self.targets[&part.key];
            if edit.holds(target.id) {
                target.closed |= edit.is_locked(target.id);
                held.push((target, part));
            } else {
                part.messages.iter().for_each(|_| self.report.lose(target.entry, Loss::Deleted));
            }
        }

        let mut writer = Writer::begin(&mut edit, &mut self.report, staged, &held).await?;
        let mut beside = Vec::new();
        for (target, part) in held {
            for message in part.messages {
                writer.write(target, &part.key, message).await?;
            }
            beside.extend(part.annotations.into_iter().map(|annotation| (target, annotation)));
        }
        writer.finish(self.owner).await?;
        annotations::store(&mut edit, &mut self.report, beside).await?;
        edit.commit().await
    }

    /// Importing one's own export where it came from must not double everything.
    async fn find_originals(&mut self, parts: &[Part]) -> Result<()> {
        const OWNED: &str = "SELECT v.column1, c.id, c.title FROM ({rows}) v CROSS JOIN conversations c
            WHERE c.id = v.column2 AND c.trashed_at IS NULL AND c.last_position >= v.column3
                AND (SELECT role FROM members WHERE conversation = c.id AND user_id = v.column4) = 'owner'";
        let exported = |part: &Part| {
            let id: Id = part.key.strip_prefix("cothread:")?.parse().ok()?;
            Some(args![&part.key, id, part.details.as_ref()?.last_position?, self.owner])
        };
        let rows: Vec<_> =
            parts.iter().filter(|part| !self.targets.contains_key(&part.key)).filter_map(exported).collect();
        for (key, id, title) in for_rows(OWNED, rows).all::<(String, Id, String)>(&self.hub.site.db).await? {
            let target = Target { is_original: true, ..self.enter(id, title) };
            self.targets.insert(key, target);
        }
        Ok(())
    }

    fn passes_over(&mut self, part: &Part) -> bool {
        let original = self.targets.get(&part.key).filter(|target| target.is_original);
        original.inspect(|it| self.report.conversations[it.entry].messages += part.messages.len() as u32).is_some()
    }

    /// Gives a conversation its place in the report.
    fn enter(&mut self, id: Id, title: String) -> Target {
        let entry = self.report.conversations.len();
        self.report.conversations.push(ImportedConversation { id: id.to_string(), title, ..Default::default() });
        Target { id, entry, closed: false, mirrored: self.mirror, is_original: false, imported_through: 0 }
    }

    /// Finds or makes each part's conversation, and holds it.
    async fn hold_targets(&mut self, edit: &mut Edit, parts: &[Part]) -> Result<()> {
        let text = format!(
            "SELECT import_key, id, title, {SHARED}, COALESCE((SELECT position FROM messages
                WHERE conversation = c.id AND import_key || '' <> '' ORDER BY position DESC LIMIT 1), 0)
             FROM conversations c WHERE import_key IN ({{rows}})"
        );
        // Two imports of one file at the same moment would both make its conversations, so they take turns.
        edit.tx.take_turns_on(self.owner.0).await?;
        let (mut seen, owner) = (HashSet::new(), self.owner);
        let unmet: Vec<&Part> =
            parts.iter().filter(|part| !self.targets.contains_key(&part.key) && seen.insert(&part.key)).collect();
        let existing: Vec<(String, (Id, String, bool, i64))> =
            for_rows(text, unmet.iter().map(|part| args![import_key(owner, part)])).all(&mut edit.tx).await?;
        let mut existing: HashMap<_, _> = existing.into_iter().collect();

        let (mut new, mut described, mut renamed) = (Vec::new(), Vec::new(), Vec::new());
        for part in unmet {
            let target = match existing.remove(&import_key(owner, part)) {
                Some((id, title, shared, imported_through)) => {
                    let given = title_of(part).filter(|given| self.mirror && *given != title);
                    renamed.extend(given.clone().map(|given| (id, given)));
                    Target {
                        closed: shared && !self.mirror,
                        imported_through,
                        ..self.enter(id, given.unwrap_or(title))
                    }
                }
                None => {
                    let made = conversation(owner, part);
                    let target = self.enter(made.id, made.title.clone().unwrap_or_default());
                    new.push(made);
                    described.extend(part.details.as_deref().map(|details| (target, details)));
                    target
                }
            };
            self.targets.insert(part.key.clone(), target);
        }
        edit.hold(parts.iter().map(|part| self.targets[&part.key].id)).await?;
        conversations::create(edit, owner, &new).await?;
        for (id, title) in renamed {
            if edit.holds(id) && !edit.is_locked(id) {
                titles::rename(edit, id, &title).await?;
            }
        }
        for (target, described) in described {
            details::store(edit, &mut self.report, target, described).await?;
        }
        Ok(())
    }
}

fn title_of(part: &Part) -> Option<String> {
    part.title.as_deref().map(|title| shortened(title, MAX_TITLE_CHARS)).filter(|title| !title.is_empty())
}

fn conversation(owner: Id, part: &Part) -> NewConversation {
    let began = part.details.as_ref().and_then(|details| details.time);
    let began = began.or_else(|| part.messages.iter().find_map(|message| message.time));
    let created_at = began.unwrap_or(i64::MAX).min(clock::now());
    NewConversation { id: Id::random(), title: title_of(part), import_key: Some(import_key(owner, part)), created_at }
}
