//! One message or record of another product, cut into pieces that mean the same in every format.

use std::borrow::Cow;

use super::File;
use crate::left_out::Loss;
use crate::{Message, Role, ToolCall};

#[derive(Default)]
pub struct Draft<'a> {
    pub key: String,
    /// Shared by the records that make up one message.
    pub group: Option<String>,
    pub role: Role,
    pub author: String,
    pub model: Option<String>,
    pub time: Option<i64>,
    pub pieces: Vec<Piece<'a>>,
}

pub enum Piece<'a> {
    Text(Cow<'a, str>),
    Reasoning(Cow<'a, str>),
    /// A call with no output waits for the result with its id.
    Call {
        id: String,
        call: ToolCall,
    },
    Result {
        id: String,
        output: String,
        failed: bool,
        files: Vec<File<'a>>,
    },
    /// A tool's output in a format without ids, where a call may have several outputs, and an output no call.
    Report {
        tool: String,
        output: String,
    },
    File(File<'a>),
    Lost(Loss),
}

impl Piece<'_> {
    pub fn call(id: String, name: String, input: String, output: Option<String>) -> Self {
        let name = if name.trim().is_empty() { "tool".to_owned() } else { name };
        Self::Call { id, call: ToolCall { name, input, output, ..ToolCall::default() } }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text(text) if !text.trim().is_empty())
    }
}

impl<'a> Draft<'a> {
    /// `product` is the author of what the model wrote.
    pub fn new(role: Role, product: &str, pieces: Vec<Piece<'a>>) -> Self {
        let author = if role == Role::User { "User" } else { product }.to_owned();
        Self { role, author, pieces, ..Self::default() }
    }

    pub fn lost(loss: Loss) -> Self {
        Self { pieces: vec![Piece::Lost(loss)], ..Self::default() }
    }

    pub fn has_text(&self) -> bool {
        self.pieces.iter().any(Piece::is_text)
    }

    /// Whether it has anything to show in a message of its own.
    pub fn has_content(&self) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Text(_) => piece.is_text(),
            Piece::File(_) => true,
            Piece::Reasoning(text) => self.role != Role::User && !text.trim().is_empty(),
            Piece::Call { .. } | Piece::Report { .. } => self.role != Role::User,
            Piece::Result { .. } | Piece::Lost(_) => false,
        })
    }

    /// A message with nothing in it yet.
    pub(super) fn heading(&self) -> Message {
        let (key, author) = (self.key.clone(), self.author.clone());
        let model = self.model.clone().filter(|_| self.role != Role::User);
        Message { key, role: self.role, author, model, time: self.time, ..Message::default() }
    }
}
