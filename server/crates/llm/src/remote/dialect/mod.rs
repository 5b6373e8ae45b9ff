//! One file for each provider's wire format.

mod anthropic;
mod chat;
mod compatible;
mod gemini;
mod ollama;
mod openai;

use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::chat::Chat;
use super::draft::Draft;
use super::failure;
use crate::history::is_plain;
use crate::{Call, ChatMessage, Dialect, Failure, ListedModel, Tool};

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

    /// Adds one event to the reply.
    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure>;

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

    /// Whether a call in the history may have this id.
    fn takes_id(&self, id: &str) -> bool {
        (1..=64).contains(&id.len()) && id.chars().all(is_plain)
    }

    /// Whether events that matter may follow the one that gives the ending.
    fn continues_after_ending(&self) -> bool {
        false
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

fn token_sum(usage: &Value, fields: &[&str]) -> u64 {
    fields.iter().filter_map(|field| tokens(&usage[field])).map(u64::from).sum()
}

fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn non_empty<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

/// Arguments arrive as text or as an object.
fn arguments_text(arguments: &Value) -> String {
    if arguments.is_string() || arguments.is_null() { string(arguments) } else { arguments.to_string() }
}

/// The history's arguments always parse.
fn arguments_object(call: &Call) -> Value {
    Value::Object(serde_json::from_str(&call.arguments).unwrap_or_default())
}

/// For a format that has no other way to mark a failure.
fn result_text(result: &ChatMessage) -> String {
    format!("{}{}", if result.failed { "Error: " } else { "" }, result.content)
}

fn function_tool(Tool { name, description, parameters }: &Tool) -> Value {
    json!({ "type": "function", "function": { "name": name, "description": description, "parameters": parameters } })
}

/// Leaves out absent fields, since some servers refuse a `null`.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
