//! Streams replies from language models: remote ones through [`Client`], and a small local one through [`Starter`].
//! Every difference between providers stays in this crate.

mod estimate;
mod history;
mod message;
mod remote;
mod schema;
mod starter;
mod think;

use std::fmt;
use std::time::Duration;

pub use estimate::estimate_tokens;
pub use message::{Call, ChatMessage, Image, Role, Tool};
pub use remote::Client;
pub use starter::Starter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Chat completions, as most servers and gateways speak it.
    OpenAiCompatible,
    /// OpenAI's own Responses API.
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

#[derive(Clone)]
pub struct Endpoint {
    pub dialect: Dialect,
    /// As people type it: with or without a trailing slash, the API's version or the chat route.
    pub base_url: String,
    pub key: Option<String>,
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("dialect", &self.dialect)
            .field("base_url", &self.base_url)
            .field("key", &self.key.as_ref().map(|_| "hidden"))
            .finish()
    }
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub model: String,
    /// In any order of roles. Blank ones are left out, system ones are joined at the front, and neighbours of one role
    /// are joined for a model that needs it. A result without its call is left out, and a call without its result is
    /// said to have none.
    pub messages: Vec<ChatMessage>,
    /// Without any, or for a model that takes none, earlier calls and results are sent as plain text.
    pub tools: Vec<Tool>,
    pub temperature: Option<f64>,
    /// The model's context window, in tokens.
    pub window: u32,
    /// The room kept in the window for the reply. It is not a limit on the reply.
    pub reply_tokens: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// Never empty.
    Text(String),
    /// Never empty.
    Reasoning(String),
    /// Whole, and after all text.
    Call(Call),
    /// For [`ChatMessage::kept`]. At most once, and only after calls. It may hold the text of the reasoning.
    Kept(String),
    /// At most once. `input` includes cached tokens, and `output` includes reasoning.
    Usage {
        input: u64,
        output: u64,
    },
    /// The model's files are being downloaded.
    Loading(cothread_hub::Progress),
    End(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The model finished its answer, or stopped to call tools.
    Complete,
    Length,
    Filtered,
}

/// The message names the cause in plain words, is of bounded length and never holds the key.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// The same request may work later.
    Passing { retry_after: Option<Duration> },
    /// Only a shorter prompt can work.
    Overflow { window: Option<u32> },
    /// Someone has to change something.
    Lasting,
}

impl Failure {
    fn passing(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Passing { retry_after: None }, message: message.into() }
    }

    fn lasting(message: impl Into<String>) -> Self {
        Self { kind: FailureKind::Lasting, message: message.into() }
    }

    fn overflow(window: u32) -> Self {
        Self {
            kind: FailureKind::Overflow { window: Some(window) },
            message: format!("The conversation is too long for this model, which reads {window} tokens."),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListedModel {
    pub name: String,
    pub window: Option<u32>,
}

/// Ends with exactly one [`Piece::End`] or one `Err`. Work starts at the first poll, and dropping it cancels.
pub type Pieces = futures::stream::BoxStream<'static, Result<Piece, Failure>>;
