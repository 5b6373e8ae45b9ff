//! What a conversation is made of.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    /// The result of one call.
    Tool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChatMessage {
    pub role: Role,
    pub content: String,
    /// A user's.
    pub images: Vec<Image>,
    /// An assistant's.
    pub calls: Vec<Call>,
    /// The reasoning that led to `calls`.
    pub reasoning: String,
    /// The [`Piece::Kept`](crate::Piece::Kept) that came with `calls`. Only the model that made it gets it back.
    pub kept: Option<String>,
    /// The id of the call that a result answers.
    pub answers: Option<String>,
    /// Whether that call failed.
    pub failed: bool,
}

impl ChatMessage {
    pub fn new(role: Role, content: String) -> Self {
        Self {
            role,
            content,
            images: Vec::new(),
            calls: Vec::new(),
            reasoning: String::new(),
            kept: None,
            answers: None,
            failed: false,
        }
    }

    /// Adds a paragraph to the content.
    pub(crate) fn append(&mut self, text: &str) {
        if !self.content.is_empty() && !text.is_empty() {
            self.content.push_str("\n\n");
        }
        self.content.push_str(text);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// Up to 64 letters, digits, `_` and `-`.
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: serde_json::Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// Never empty, and unique in its reply. A provider may use it again in another.
    pub id: String,
    /// As the model wrote it, so perhaps of no tool that was offered.
    pub name: String,
    /// As the model wrote them, so perhaps not JSON. `{}` if it wrote none.
    pub arguments: String,
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub media_type: &'static str,
    pub bytes: bytes::Bytes,
}

impl Image {
    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes)", self.media_type, self.bytes.len())
    }
}
