//! Turns messages into what a visitor gets. The preview and every route of a link go through here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use cothread_app::markdown::Passages;
use cothread_app::wire::{Attachment, Author, AuthorType, Message, Quote, Status};
use cothread_redact::{Masks, Secret, find_secrets};
use serde::{Deserialize, Serialize};

use crate::clock;
use crate::headline::headline;
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::viewer::MessageRow;

pub const MAX_MASKS: usize = 5000;
/// A model's name would tell an outsider which provider the team uses.
const MODEL_NAME: &str = "AI";

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub title: Option<String>,
    pub masks: Vec<String>,
    /// Likely secrets that the owner chose to show.
    pub reveal: Vec<String>,
    pub files: Vec<String>,
}

impl Rules {
    /// Adds masks for those of `secrets` that are neither hidden nor revealed yet, and returns whether there were any.
    pub fn hide<'a>(&mut self, secrets: impl IntoIterator<Item = &'a Secret>) -> bool {
        let mut settled: HashSet<&String> = self.masks.iter().chain(&self.reveal).collect();
        let new = secrets.into_iter().map(|secret| &secret.text).filter(|text| settled.insert(text));
        let new: Vec<String> = new.cloned().collect();
        let any = !new.is_empty();
        self.masks.extend(new);
        any
    }
}

/// The likely secrets in every part of a message that a visitor could get.
pub fn secrets_in(row: &MessageRow) -> Vec<Secret> {
    [&row.content, &row.author_name].into_iter().flat_map(|text| find_secrets(text)).collect()
}

/// Whether a message can enter an excerpt now. A secret can straddle two deltas, so a reply must be finished.
pub fn is_shareable(row: &MessageRow) -> bool {
    let finished = row.author_type != AuthorType::Agent || matches!(row.status, Status::Sent | Status::Stopped);
    finished && row.author_type != AuthorType::System && !row.deleted && !row.replaced && !row.content.is_empty()
}

/// A message of an excerpt.
pub struct Entry {
    pub row: MessageRow,
    pub withheld: bool,
    pub waiting: bool,
}

impl Entry {
    fn is_shown(&self) -> bool {
        !self.withheld && !self.waiting
    }

    /// The other messages that these answer or quote.
    pub fn referred_to(entries: &[Self]) -> Vec<i64> {
        let mut known: HashSet<i64> = entries.iter().map(|entry| entry.row.position).collect();
        let referred = entries.iter().flat_map(|entry| [entry.row.reply_to, entry.row.quote_position]);
        referred.flatten().filter(|position| known.insert(*position)).collect()
    }
}

pub struct Lens {
    pub(super) masks: Masks,
    title: Option<String>,
    files: HashSet<String>,
}

impl Lens {
    pub(super) async fn new(Rules { title, masks, files, .. }: Rules) -> Result<Self> {
        let masks = tokio::task::spawn_blocking(move || Masks::new(&masks)).await?;
        let masks = masks.map_err(|error| Problem::invalid("bad_mask", error.to_string()))?;
        Ok(Self { masks, title, files: files.into_iter().collect() })
    }

    pub fn hide(&self, text: &str) -> String {
        self.masks.hide(text)
    }

    pub(super) fn has_title(&self) -> bool {
        self.title.is_some()
    }

    /// `first` is the excerpt's first message as it is shown. Cutting it after masking leaves no half of a secret.
    pub(super) fn title(&self, first: Option<&Message>) -> String {
        self.hide(&self.title.clone().or(first.map(|first| headline(&first.content))).unwrap_or_default())
    }

    /// `referred` holds those of the messages that `wanted` refer to that are in the excerpt.
    pub(super) async fn show(
        self: Arc<Self>,
        conversation: Id,
        wanted: Vec<Entry>,
        referred: Vec<Entry>,
    ) -> Result<Vec<Message>> {
        let show = move || {
            let all = wanted.iter().chain(&referred).map(|entry| (entry.row.position, entry)).collect();
            let mut quoted = HashMap::new();
            wanted.iter().map(|entry| self.message(conversation, entry, &all, &mut quoted)).collect()
        };
        Ok(tokio::task::spawn_blocking(show).await?)
    }

    /// Names every field, so that a new one is not passed on by accident. `quoted` saves masking a source twice.
    fn message(
        &self,
        conversation: Id,
        entry: &Entry,
        excerpt: &HashMap<i64, &Entry>,
        quoted: &mut HashMap<i64, Passages>,
    ) -> Message {
        let (row, shown) = (&entry.row, entry.is_shown());
        let name = if row.author_type == AuthorType::Agent { MODEL_NAME } else { &row.author_name };
        let quote = row.quote_position.zip(row.quote_text.as_ref()).filter(|(position, text)| {
            // A passage may hold part of a secret, which no mask would match, so it must survive in its masked source.
            let source = excerpt.get(position).filter(|source| shown && source.is_shown());
            source.is_some_and(|source| {
                let masked = || Passages::of(&self.hide(&source.row.content));
                quoted.entry(*position).or_insert_with(masked).hold(&self.hide(text))
            })
        });
        let files = row.attachments().into_iter().filter(|file| shown && self.files.contains(&file.id));
        Message {
            id: format!("{conversation}-{}", row.position),
            position: row.position,
            author_type: row.author_type,
            author: Author {
                id: None,
                name: if shown { self.hide(name) } else { String::new() },
                guest: row.author_guest,
            },
            content: if shown { self.hide(&row.content) } else { String::new() },
            html: None,
            reasoning: String::new(),
            created_at: clock::rfc3339(row.created_at),
            edited_at: None,
            reply_to: row.reply_to.filter(|position| excerpt.contains_key(position)),
            status: if shown && row.status == Status::Stopped { Status::Stopped } else { Status::Sent },
            ask: false,
            deleted: !shown,
            replaced: entry.waiting,
            attempt: 0,
            model: None,
            last_error: None,
            trouble: None,
            priority: None,
            client_id: None,
            mark: None,
            marked_by: None,
            tools: Vec::new(),
            pinned: false,
            context: None,
            quote: quote.map(|(position, text)| Quote { position, text: self.hide(text) }),
            attachments: files.map(|file| self.file(file)).collect(),
        }
    }

    /// An exact size, less that of the masked text, would give the length of what is hidden.
    fn file(&self, Attachment { id, name, size }: Attachment) -> Attachment {
        Attachment { id, name: self.hide(&name), size: (size / 1024 + 1) * 1024 }
    }
}
