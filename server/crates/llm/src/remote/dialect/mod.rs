//! One file for each provider's wire format.

mod anthropic;
mod compatible;
mod gemini;
mod ollama;
mod openai;

use std::borrow::Cow;

use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::allowances::Allowances;
use super::failure;
use crate::history::History;
use crate::{Dialect, Failure, ListedModel, Piece, Prompt};

pub fn wire(dialect: Dialect) -> &'static dyn Wire {
    match dialect {
        Dialect::OpenAiCompatible => &compatible::Compatible,
        Dialect::OpenAi => &openai::OpenAi,
        Dialect::Anthropic => &anthropic::Anthropic,
        Dialect::Gemini => &gemini::Gemini,
        Dialect::Ollama => &ollama::Ollama,
    }
}

pub trait Wire: Sync {
    fn chat_url(&self, base_url: &str, model: &str) -> Result<Url, Failure>;

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure>;

    /// Adds one event's pieces to `out`. An ending comes last.
    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure>;

    fn models_url(&self, base_url: &str) -> Result<Url, Failure>;

    /// `None` if this is not a list of models.
    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>>;

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("authorization", format!("Bearer {key}"))
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn framing(&self) -> Framing {
        Framing::ServerSentEvents
    }

    /// Whether a reply's text may start with a `<think>` block.
    fn may_think_in_text(&self) -> bool {
        false
    }
}

#[derive(PartialEq)]
pub enum Framing {
    ServerSentEvents,
    Lines,
}

/// A prompt, less what the model is known to refuse.
pub struct Chat<'a> {
    model: &'a str,
    history: Cow<'a, History>,
    temperature: Option<f64>,
    ask_for_reasoning: bool,
    window: u32,
    reply_tokens: u32,
    longest_reply: u32,
}

impl<'a> Chat<'a> {
    pub fn new(prompt: &'a Prompt, history: &'a History, allowances: Allowances) -> Self {
        Self {
            model: &prompt.model,
            history: if allowances.repeated_roles {
                Cow::Borrowed(history)
            } else {
                Cow::Owned(history.clone().alternating())
            },
            temperature: prompt.temperature.filter(|_| allowances.temperature),
            ask_for_reasoning: allowances.reasoning,
            window: prompt.window,
            reply_tokens: prompt.reply_tokens,
            longest_reply: allowances.longest_reply,
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(event: &'a str) -> Result<T, Failure> {
    serde_json::from_str(event).map_err(|_| failure::unreadable(event))
}

/// Parses an event that fails by having an `error`.
fn parse_unless_error(event: &str) -> Result<Value, Failure> {
    let event: Value = parse(event)?;
    if event.get(0).unwrap_or(&event)["error"].is_null() { Ok(event) } else { Err(failure::from_error(&event)) }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn tokens(value: &Value) -> Option<u32> {
    value.as_u64().and_then(|count| count.try_into().ok()).filter(|&count| count > 0)
}

fn role_and_content<'a>(messages: impl Iterator<Item = (&'static str, &'a str)>) -> Value {
    messages.map(|(role, content)| json!({ "role": role, "content": content })).collect()
}

/// Leaves out absent fields, since some servers refuse a `null`.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
