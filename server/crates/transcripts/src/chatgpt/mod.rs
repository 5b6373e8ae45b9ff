//! ChatGPT's `conversations.json`: each conversation is a tree, of which the branch last shown is kept.

mod citations;
mod content;
mod tree;

use std::mem::take;

use serde_json::Value;

use crate::conversation::Conversation;
use crate::error::Cause;
use crate::format::Reader;
use crate::json::{Json, Record};
use crate::left_out::{LeftOut, Loss};
use crate::output::Output;
use crate::{Message, Role, key};
use content::{Content, Said, paragraphs};

pub fn recognises(fields: Json) -> bool {
    // The plain format ignores keys it does not know, so one of its lines may have this one too.
    fields.get("mapping").exists() && !fields.get("text").exists()
}

#[derive(Default)]
pub struct ChatGpt {
    conversations: u64,
}

impl Reader for ChatGpt {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause> {
        self.conversations += 1;
        let place = format!("conversation {}", self.conversations);
        let outline = match record.outline() {
            Ok(outline) => outline,
            Err(flaw) => return out.skip(None, place, flaw.to_string()),
        };
        let fields = outline.root();
        let title = fields.get("title").trimmed();
        let Transcript { mut messages, left_out, .. } = match Transcript::of(fields) {
            Ok(transcript) => transcript,
            Err(reason) => return out.skip(title, place, reason),
        };
        let id = match fields.get("conversation_id").trimmed().or_else(|| fields.get("id").trimmed()) {
            Some(id) => key::from_id(&id),
            None => key_by_content(title.as_deref(), &mut messages),
        };
        let mut conversation = Conversation::new(format!("chatgpt:{id}"), title, None);
        conversation.left_out = left_out;
        messages.into_iter().try_for_each(|message| conversation.push(message, out))?;
        conversation.finish(place, out)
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
    fn of(fields: Json) -> Result<Self, String> {
        let branches = tree::split(fields.get("mapping").raw(), fields.get("current_node").scalar().as_deref())?;
        let mut transcript = Self::default();
        let others = branches.others.iter().filter(|json| matches!(content::read(json), Content::Said(_))).count();
        transcript.left_out.add(if branches.broken { Loss::OtherBranchOrCutOff } else { Loss::OtherBranch }, others);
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
            Content::Tool => self.left_out.count(Loss::StrayResult),
            Content::System => self.left_out.count(Loss::System),
            Content::Unreadable => self.left_out.count(Loss::Unreadable),
            Content::Hidden => {}
        }
    }

    fn end_turn(&mut self) {
        // An image with no words after it is the whole reply.
        if let Some((id, image)) = self.images.pop() {
            self.push(&id, image);
        }
        self.reasoning.clear();
    }

    fn push(&mut self, id: &str, Said { role, text, model, time }: Said) {
        let text = paragraphs([text].into_iter().chain(self.images.drain(..).map(|(_, image)| image.text)));
        let reasoning = paragraphs(take(&mut self.reasoning));
        let author = match role {
            Role::User => "User".to_owned(),
            _ => "ChatGPT".to_owned(),
        };
        self.messages.push(Message {
            key: key::from_id(id),
            role,
            author,
            model,
            text,
            reasoning,
            time,
            ..Message::default()
        });
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text_of(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}
