//! What reading yields, whatever the format. With serde these are also the records of Cothread's own format.

use serde::{Deserialize, Serialize};

use crate::Content;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Part(Part),
    Skipped(Skipped),
}

/// A conversation, or the next stretch of one: at most 1,000 messages and annotations, and about 4 MiB.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// Shared by the parts of one conversation, which arrive in order but need not be adjacent.
    /// At most 80 ASCII characters, and the same in every import and release.
    pub key: String,
    pub title: Option<String>,
    /// Comes with a conversation's first part.
    pub details: Option<Box<Details>>,
    pub messages: Vec<Message>,
    /// They come after the messages that they are beside.
    pub annotations: Vec<Annotation>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    #[serde(with = "crate::time::written", skip_serializing_if = "is_default")]
    pub time: Option<i64>,
    /// How long it was when it was exported.
    #[serde(skip_serializing_if = "is_default")]
    pub last_position: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub archived: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub notes: String,
    /// People's corrections to the summary.
    #[serde(skip_serializing_if = "is_default")]
    pub corrections: String,
    #[serde(skip_serializing_if = "is_default")]
    pub corrected_by: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub folding: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Unique in its conversation. At most 80 ASCII characters, and the same in every import and release, and when
    /// the file has grown.
    #[serde(rename = "id")]
    pub key: String,
    pub role: Role,
    /// A label to show, not an account.
    pub author: String,
    /// Milliseconds since the Unix epoch.
    #[serde(default, with = "crate::time::written", skip_serializing_if = "is_default")]
    pub time: Option<i64>,
    /// The key of an earlier message. For a model's message, the question that it answers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply_to: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// Markdown. It may be empty if there are tool calls, reasoning or attachments.
    #[serde(default)]
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub reasoning: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub tools: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub attachments: Vec<Attachment>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<Box<State>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    User,
    Assistant,
    /// The summary of a stage, which only Cothread's own format has.
    Summary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    /// Usually JSON.
    #[serde(default)]
    pub input: String,
    /// Missing while there is no result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: bool,
    /// How many bytes of the message's text came before the call.
    #[serde(default)]
    pub at: usize,
    /// In Cothread's own format: what its asker was asked first, and their answer, as the API gives it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request: Option<Box<serde_json::Value>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    /// In Cothread's own format: the `id` of its `file` records, or its path in the archive, from the JSON's folder.
    pub file: String,
    #[serde(skip)]
    pub content: Content,
}

/// What only a message of Cothread's has. The names of statuses, troubles and marks are the API's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    #[serde(skip_serializing_if = "is_default")]
    pub guest: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub ask: bool,
    /// Missing for `sent`.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub trouble: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub last_error: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub deleted: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub replaced: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: bool,
    #[serde(with = "crate::time::written", skip_serializing_if = "is_default")]
    pub edited: Option<i64>,
    #[serde(skip_serializing_if = "is_default")]
    pub mark: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub marked_by: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub quote: Option<Quote>,
    #[serde(skip_serializing_if = "is_default")]
    pub stage: Option<Stage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    /// The key of an earlier message.
    pub of: String,
    pub text: String,
}

/// The positions that a summary covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub first: i64,
    pub last: i64,
    pub title: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    /// Unique in its conversation. At most 80 ASCII characters.
    #[serde(rename = "id")]
    pub key: String,
    /// The key of the message that it is beside.
    pub message: String,
    /// The key of the first annotation of its thread.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reply_to: Option<String>,
    pub author: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub guest: bool,
    #[serde(default, with = "crate::time::written", skip_serializing_if = "is_default")]
    pub time: Option<i64>,
    #[serde(default, with = "crate::time::written", skip_serializing_if = "is_default")]
    pub edited: Option<i64>,
    pub text: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub quote: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub occurrence: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resolved_by: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub deleted: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl ToolCall {
    pub(crate) fn bytes(&self) -> usize {
        self.input.len() + self.output.as_ref().map_or(0, String::len)
    }
}

impl Message {
    /// Roughly the memory that it holds.
    pub fn bytes(&self) -> usize {
        let tools = self.tools.iter().map(ToolCall::bytes);
        let files = self.attachments.iter().map(|file| file.content.bytes_in_memory());
        self.text.len() + self.reasoning.len() + tools.chain(files).sum::<usize>()
    }
}

/// Something in the file that was not yielded.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    pub title: Option<String>,
    /// Such as "line 7" or "conversation 3".
    pub place: String,
    pub reason: String,
}
