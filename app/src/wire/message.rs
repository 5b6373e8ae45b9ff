//! Messages, and what can be done to them.

use super::{Annotation, Mark, ToolState, ToolUse, Usage};

/// The longest message, in UTF-8 bytes.
pub const MAX_MESSAGE_BYTES: usize = 2 << 20;
/// The longest quoted passage, in characters.
pub const MAX_QUOTE_CHARS: usize = 10_000;
pub const MAX_ATTACHMENT_BYTES: u64 = 200 << 20;

wire! {
    pub struct Message {
        pub id: String,
        /// Its number in the conversation: from 1, with no gaps.
        pub position: i64,
        pub author_type: AuthorType,
        pub author: Author,
        /// Markdown. Empty once deleted.
        pub content: String,
        /// With `html=true`, for a finished message that holds code or maths: the content, rendered.
        /// `<!--tools-->` stands wherever tools were called.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub html: Option<String>,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub reasoning: String,
        pub created_at: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub edited_at: Option<String>,
        pub reply_to: Option<i64>,
        pub status: Status,
        /// Whether the model was asked to answer this message.
        pub ask: bool,
        pub deleted: bool,
        /// Another reply to the same question was chosen, so this one stays out of later context.
        pub replaced: bool,
        /// For a reply: rises each time its text starts again.
        pub attempt: i64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub model: Option<String>,
        pub last_error: Option<String>,
        /// Why a turn failed or a reply ended early.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub trouble: Option<Trouble>,
        /// For a queued question: higher goes first, then lower position.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub priority: Option<i64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub client_id: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub mark: Option<Mark>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub marked_by: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub quote: Option<Quote>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub attachments: Vec<Attachment>,
        /// For a reply, in the order of the calls. `tools/{number}` gives one in full, from 0.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub tools: Vec<ToolUse>,
        /// It goes into every later context.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub pinned: bool,
        /// For a finished reply.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub context: Option<Usage>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Quote {
        pub position: i64,
        /// A passage of that message, as written or as shown; by default all of it, up to the limit.
        /// It is emptied once the message no longer holds it.
        #[serde(default)]
        pub text: String,
    }

    pub struct Attachment {
        pub id: String,
        pub name: String,
        /// In bytes.
        pub size: i64,
    }

    /// A stretch of the text that was read out of a file.
    pub struct FileText {
        /// What kind of file it is, or why it could not be read.
        pub about: String,
        pub text: String,
        /// Pass as `offset` for more.
        pub next: Option<i64>,
    }

    pub struct Author {
        /// The account. Models and imported authors have none.
        pub id: Option<String>,
        pub name: String,
        /// They have no account, so nobody has vouched for the name.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub guest: bool,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum AuthorType {
        Human,
        Agent,
        System,
    }

    /// A question is `pending`, `dispatching`, `sent` or `failed`; a reply `streaming`, `sent`, `stopped` or `failed`.
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Status {
        Pending,
        Dispatching,
        Streaming,
        Sent,
        Stopped,
        Failed,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Trouble {
        /// Someone took the question out of the queue.
        Cancelled,
        /// The model could not be reached, or refused.
        Model,
        /// The question alone is longer than the model's window.
        TooLong,
        /// The model ended without writing anything.
        Empty,
        /// The reply reached a length limit.
        Length,
        /// The provider's content filter ended the reply.
        Filtered,
        /// The turn used up its agent's token budget.
        Budget,
        /// It reached its agent's limit of steps.
        Steps,
        /// It reached its agent's time limit.
        Timeout,
        /// Its asker's monthly limit, or the conversation's budget for guests, is used up.
        Allowance,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct Draft {
        /// Any string unique to the author. Sending it again returns the first message.
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub client_id: String,
        pub content: String,
        /// False speaks to people and starts no turn.
        #[serde(default = "asks_by_default")]
        pub ask: bool,
        #[serde(default)]
        pub reply_to: Option<i64>,
        #[serde(default)]
        pub quote: Option<Quote>,
        /// The ids of files that the author uploaded to this conversation.
        #[serde(default)]
        pub attachments: Vec<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct Rewording {
        #[cfg_attr(feature = "ssr", schema(min_length = 1))]
        pub content: String,
    }

    pub struct Positions {
        pub items: Vec<i64>,
    }

    pub struct MessagePage {
        /// By rising position.
        pub items: Vec<Message>,
        /// Events continue from here.
        pub cursor: i64,
        /// The oldest and the newest position that the caller can read.
        pub first_position: i64,
        pub last_position: i64,
        /// With `annotations=true`: those beside these messages.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub annotations: Vec<Annotation>,
    }
}

fn asks_by_default() -> bool {
    true
}

impl Message {
    pub fn is_reply(&self) -> bool {
        self.author_type == AuthorType::Agent
    }

    /// For a model's reply, the position of the question that it answers.
    pub fn question(&self) -> Option<i64> {
        self.reply_to.filter(|_| self.is_reply())
    }

    /// Anything but a reply that is being written or has failed.
    pub fn is_finished(&self) -> bool {
        !self.is_reply() || matches!(self.status, Status::Sent | Status::Stopped)
    }

    /// It is paused until its asker answers.
    pub fn is_waiting(&self) -> bool {
        self.tools.iter().any(|call| call.state == ToolState::Waiting)
    }

    pub fn is_summary(&self) -> bool {
        self.author_type == AuthorType::System
    }

    /// Each run of tool calls that no text comes between, as their numbers.
    pub fn tool_runs(&self) -> Vec<std::ops::Range<usize>> {
        let mut next = 0;
        let run = |calls: &[ToolUse]| {
            next += calls.len();
            next - calls.len()..next
        };
        self.tools.chunk_by(|one, other| one.at == other.at).map(run).collect()
    }

    /// The text before each run of tool calls, and that after the last.
    pub fn parts(&self) -> Vec<&str> {
        let (mut parts, mut from) = (Vec::new(), 0);
        for run in self.tool_runs() {
            let to = self.content.floor_char_boundary(self.tools[run.start].at as usize).max(from);
            parts.push(&self.content[from..to]);
            from = to;
        }
        parts.push(&self.content[from..]);
        parts
    }

    pub fn is_by(&self, user_id: &str) -> bool {
        self.author.id.as_deref() == Some(user_id)
    }
}

impl Attachment {
    /// The media type, if it is a picture that browsers show and that can hold no script.
    pub fn image_type(&self) -> Option<&'static str> {
        match self.name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "png" => Some("image/png"),
            "jpg" | "jpeg" => Some("image/jpeg"),
            "gif" => Some("image/gif"),
            "webp" => Some("image/webp"),
            _ => None,
        }
    }

    pub fn readable_size(&self) -> String {
        match self.size {
            ..1_000_000 => format!("{} kB", (self.size + 999) / 1000),
            bytes => format!("{}.{} MB", bytes / 1_000_000, bytes / 100_000 % 10),
        }
    }
}

impl Author {
    /// For where a name stands alone, outside the pages. A guest can call themselves anything.
    pub fn vouched_name(&self) -> String {
        if self.guest { format!("{} (guest)", self.name) } else { self.name.clone() }
    }
}
