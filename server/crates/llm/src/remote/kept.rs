//! What a model needs back with its calls. Callers store it as opaque text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Call, ChatMessage, Dialect};

#[derive(Default, Serialize, Deserialize)]
pub struct Kept {
    /// From [`origin`].
    pub origin: String,
    /// Gemini's, one for each call. Most are empty.
    pub signatures: Vec<String>,
    pub thoughts: Vec<Thought>,
}

/// A signed or encrypted piece of reasoning in the provider's own form, and its place in the reply.
#[derive(Serialize, Deserialize)]
pub struct Thought {
    pub calls_before: usize,
    pub bytes_before: usize,
    pub value: Value,
}

pub enum Part<'a> {
    Thought(&'a Value),
    Text(&'a str),
    Call(&'a Call),
}

pub fn origin(dialect: Dialect, model: &str) -> String {
    // Stored, so these names must not change.
    let dialect = match dialect {
        Dialect::OpenAiCompatible => "compatible",
        Dialect::OpenAi => "openai",
        Dialect::Anthropic => "anthropic",
        Dialect::Gemini => "gemini",
        Dialect::Ollama => "ollama",
    };
    format!("{dialect} {model}")
}

impl Kept {
    /// `None` unless it was made by this model, for as many calls as the message has.
    pub fn of(message: &ChatMessage, origin: &str) -> Option<Self> {
        let kept: Self = serde_json::from_str(message.kept.as_ref()?).ok()?;
        (kept.origin == origin && kept.signatures.len() == message.calls.len()).then_some(kept)
    }

    pub fn signature(&self, call: usize) -> Option<&str> {
        self.signatures.get(call).map(String::as_str).filter(|signature| !signature.is_empty())
    }

    /// The message's text and calls, with each thought where the model had it.
    pub fn parts<'a>(&'a self, message: &'a ChatMessage) -> Vec<Part<'a>> {
        let (mut parts, mut text_used, mut calls_used) = (Vec::new(), 0, 0);
        let places = self.thoughts.iter().map(|it| (it.bytes_before, it.calls_before, Some(&it.value)));
        for (bytes, calls, thought) in places.chain([(usize::MAX, usize::MAX, None)]) {
            let text_end = message.content.floor_char_boundary(bytes).max(text_used);
            let calls_end = calls.clamp(calls_used, message.calls.len());
            let text = &message.content[text_used..text_end];
            parts.extend((!text.trim().is_empty()).then_some(Part::Text(text)));
            parts.extend(message.calls[calls_used..calls_end].iter().map(Part::Call));
            parts.extend(thought.map(Part::Thought));
            (text_used, calls_used) = (text_end, calls_end);
        }
        parts
    }
}
