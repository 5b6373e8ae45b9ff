//! Reads what `write` writes.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;

use super::VERSION;
use crate::conversation::Conversation;
use crate::error::Cause;
use crate::formats::Reader;
use crate::json::{Json, Record, fault_of};
use crate::left_out::Loss;
use crate::output::Output;
use crate::span::Span;
use crate::{Annotation, Content, Details, Message, key};

pub fn recognises(record: Json) -> bool {
    record.get("cothread").exists() && record.get("type").word() == "conversation"
}

pub fn check_version(record: Json) -> Result<(), Cause> {
    match record.get("cothread").word().parse::<f64>() {
        Ok(version) if version > VERSION.into() && recognises(record) => Err(Cause::NewerVersion(version)),
        _ => Ok(()),
    }
}

#[derive(Default)]
pub struct Native {
    conversations: u64,
    open: Option<Conversation>,
    /// The open conversation's files by id. One with a damaged piece is `None`.
    files: HashMap<String, Option<Span>>,
    /// The files written since the last message. Any other id starts afresh: two messages may each bring one file.
    unlisted: HashSet<String>,
}

/// Why one record is skipped.
type Outcome = Result<(), String>;

impl Reader for Native {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause> {
        let place = record.place;
        let outcome = match record.outline() {
            Ok(outline) => self.read(outline.root(), out)?,
            Err(flaw) => Err(flaw.to_string()),
        };
        outcome.or_else(|reason| out.skip(self.open.as_ref().and_then(Conversation::title), place.to_string(), reason))
    }

    fn finish(mut self: Box<Self>, out: &mut Output) -> Result<(), Cause> {
        self.end(out)
    }
}

impl Native {
    fn end(&mut self, out: &mut Output) -> Result<(), Cause> {
        (self.files, self.unlisted) = Default::default();
        let Some(mut conversation) = self.open.take() else { return Ok(()) };
        if conversation.is_empty() {
            conversation.flush(out)?;
        }
        conversation.finish(format!("conversation {}", self.conversations), out)
    }

    fn read(&mut self, record: Json, out: &mut Output) -> Result<Outcome, Cause> {
        let kind = record.get("type").word();
        if kind == "conversation" {
            self.end(out)?;
            return Ok(self.begin(record));
        }
        let Some(conversation) = &mut self.open else {
            return Ok(Err("It belongs to no conversation that could be read.".to_owned()));
        };
        Ok(match &*kind {
            "file" => self.add_piece(record, out)?,
            "message" => match parse(record, "message").map(with_message_keys) {
                Ok(mut message) => {
                    self.unlisted = HashSet::new();
                    let listed = message.attachments.len();
                    message.attachments.retain_mut(|file| {
                        let content = match self.files.get(&file.file) {
                            Some(spooled) => spooled.clone().map(Content::on_disk),
                            None => out.file_beside(&file.file),
                        };
                        content.map(|content| file.content = content).is_some()
                    });
                    conversation.left_out.add(Loss::AbsentFile, listed - message.attachments.len());
                    Ok(conversation.push(message, out)?)
                }
                Err(reason) => Err(reason),
            },
            "annotation" => match parse(record, "annotation").map(with_annotation_keys) {
                Ok(annotation) => Ok(conversation.annotate(annotation, out)?),
                Err(reason) => Err(reason),
            },
            _ => Err("Its \"type\" is not conversation, file, message or annotation.".to_owned()),
        })
    }

    /// Malformed details are reported, and cost the conversation only its details.
    fn begin(&mut self, record: Json) -> Outcome {
        self.conversations += 1;
        let id = record.get("id").trimmed().ok_or("The conversation has no \"id\".")?;
        let details = parse::<Details>(record, "conversation");
        let key = format!("cothread:{}", key::from_id(&id));
        self.open = Some(Conversation::new(key, record.get("title").trimmed(), details.clone().ok()));
        details.map(drop).map_err(|reason| reason + " Its messages are imported without its tags, notes and settings.")
    }

    fn add_piece(&mut self, record: Json, out: &mut Output) -> Result<Outcome, Cause> {
        let Some(id) = record.get("id").scalar() else { return Ok(Err("The file has no \"id\".".to_owned())) };
        let Some(bytes) = record.get("data").string().and_then(|data| BASE64_STANDARD.decode(&*data).ok()) else {
            self.unlisted.insert(id.to_string());
            self.files.insert(id.into_owned(), None);
            return Ok(Err("The file's \"data\" is not base64.".to_owned()));
        };
        let piece = out.spool.append(bytes.as_slice())?;
        let file = match self.files.get(&*id) {
            Some(earlier) if self.unlisted.contains(&*id) => earlier.as_ref().and_then(|start| start.join(&piece)),
            _ => Some(piece),
        };
        self.unlisted.insert(id.to_string());
        self.files.insert(id.into_owned(), file);
        Ok(Ok(()))
    }
}

fn parse<T: DeserializeOwned>(record: Json, kind: &str) -> Result<T, String> {
    serde_json::from_str(record.raw()).map_err(|error| format!("The {kind} is malformed: {}.", fault_of(&error)))
}

fn with_message_keys(mut message: Message) -> Message {
    let quoted = message.state.as_mut().and_then(|state| state.quote.as_mut()).map(|quote| &mut quote.of);
    [&mut message.key].into_iter().chain(&mut message.reply_to).chain(quoted).for_each(|id| *id = key::from_id(id));
    message
}

fn with_annotation_keys(mut annotation: Annotation) -> Annotation {
    let ids = [&mut annotation.key, &mut annotation.message].into_iter().chain(&mut annotation.reply_to);
    ids.for_each(|id| *id = key::from_id(id));
    annotation
}
