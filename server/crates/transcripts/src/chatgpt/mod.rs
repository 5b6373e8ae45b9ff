//! ChatGPT's `conversations.json`: each conversation is a tree, of which the branch last shown is kept.

mod citations;
mod content;
mod left_out;
mod tree;

use std::mem::take;
use std::ops::ControlFlow;

use serde_json::Value;

use crate::format::Reader;
use crate::item::Emit;
use crate::json::{Fields, Flaw, Record};
use crate::{Item, MAX_MESSAGE_BYTES, Message, Part, Role, Skipped, key};
use content::{Content, Said, paragraphs};
use left_out::LeftOut;

pub fn recognises(fields: &Fields) -> bool {
    // The plain format ignores keys it does not know, so one of its lines may have this one too.
    fields.get("mapping").is_some() && fields.get("text").is_none()
}

#[derive(Default)]
pub struct ChatGpt {
    conversations: u64,
}

impl Reader for ChatGpt {
    fn record(&mut self, record: Record, emit: Emit) -> ControlFlow<()> {
        self.conversations += 1;
        let place = format!("conversation {}", self.conversations);
        let skipped = |title, reason| Item::Skipped(Skipped { title, place, reason });
        let fields = match record.json.and_then(|json| Fields::parse(json).ok_or(Flaw::NotJson)) {
            Ok(fields) => fields,
            Err(flaw) => return emit(skipped(None, flaw.to_string())),
        };
        let title = fields.trimmed("title");
        let Transcript { mut messages, left_out, .. } = match Transcript::of(&fields) {
            Ok(transcript) => transcript,
            Err(reason) => return emit(skipped(title, reason)),
        };
        let reason = left_out.reason(messages.len());
        let id = match fields.trimmed("conversation_id").or_else(|| fields.trimmed("id")) {
            Some(id) => key::from_id(&id),
            None => key_by_content(title.as_deref(), &mut messages),
        };
        Part { key: format!("chatgpt:{id}"), title: title.clone(), messages }.emit(emit)?;
        reason.map_or(ControlFlow::Continue(()), |reason| emit(skipped(title, reason)))
    }
}

/// Without a conversation id the node ids may be mere counters, so the messages' keys cover their content too.
fn key_by_content(title: Option<&str>, messages: &mut [Message]) -> String {
    for message in &mut *messages {
        let time = message.time.unwrap_or_default().to_le_bytes();
        message.key = key::hex(key::hash(&[message.key.as_bytes(), message.text.as_bytes(), &time]));
    }
    let first = messages.first().map_or("", |message| &message.key);
    key::hex(key::hash(&[title.unwrap_or_default().as_bytes(), first.as_bytes()]))
}

#[derive(Default)]
struct Transcript {
    messages: Vec<Message>,
    left_out: LeftOut,
    /// Reasoning and generated images wait here for the reply that they lead to.
    reasoning: Vec<String>,
    images: Vec<(String, Said)>,
}

impl Transcript {
    fn of(fields: &Fields) -> Result<Self, String> {
        let mapping = fields.get("mapping").ok_or("It has no \"mapping\" of messages.")?;
        let branches = tree::split(mapping, fields.scalar("current_node").as_deref())?;
        let mut transcript = Self::default();
        transcript.left_out.broken_links = branches.broken;
        transcript.left_out.other_branches =
            branches.others.iter().filter(|json| matches!(content::read(json), Content::Said(_))).count();
        for (id, json) in branches.active {
            transcript.add(id, content::read(json));
        }
        transcript.end_turn();
        Ok(transcript)
    }

    fn add(&mut self, id: String, content: Content) {
        match content {
            Content::Said(said) => {
                if said.role == Role::User {
                    self.end_turn();
                }
                self.push(&id, said);
            }
            Content::Reasoning(text) if text.is_empty() => {}
            Content::Reasoning(text) => self.reasoning.push(text),
            Content::GeneratedImages(images) => self.images.push((id, images)),
            Content::Tool => self.left_out.tool_messages += 1,
            Content::System => self.left_out.system_messages += 1,
            Content::Unreadable => self.left_out.unreadable += 1,
            Content::Hidden => {}
        }
    }

    fn end_turn(&mut self) {
        // An image with no words after it is the whole reply.
        if let Some((id, image)) = self.images.pop() {
            self.push(&id, image);
        }
        self.left_out.reasoning_unanswered += take(&mut self.reasoning).len();
    }

    fn push(&mut self, id: &str, Said { role, text, model, time }: Said) {
        let text = paragraphs([text].into_iter().chain(self.images.drain(..).map(|(_, image)| image.text)));
        let mut reasoning = paragraphs(take(&mut self.reasoning));
        if text.len() > MAX_MESSAGE_BYTES {
            self.left_out.too_long += 1;
            return;
        }
        if reasoning.len() > MAX_MESSAGE_BYTES {
            self.left_out.reasoning_too_long += 1;
            reasoning = String::new();
        }
        let author = match role {
            Role::User => "User".to_owned(),
            Role::Assistant => "ChatGPT".to_owned(),
        };
        self.messages.push(Message { key: key::from_id(id), role, author, model, text, reasoning, time });
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text_of(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}
