//! Server-sent events.

use super::{Annotation, Message, Presence, Progress, Status, ToolNews, Written};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Event {
    /// A message was made or changed.
    Message(Box<Message>),
    Text(Delta),
    Reasoning(Delta),
    /// The starter model is being downloaded for a reply.
    Loading(Progress),
    ToolStart(Box<ToolNews>),
    ToolResult(Box<ToolNews>),
    Done(Done),
    /// The title, the settings or the members changed.
    Conversation(Retitled),
    Annotation(Box<Annotation>),
    /// The summary, its corrections or the folding changed.
    Memory {},
    Presence(Presence),
    Written(Written),
    /// The stream has caught up, and what follows is live.
    Ready {},
    /// The cursor is not from this feed, or is too far behind: load the page again.
    Reset {},
    /// The caller's list of conversations, or their inbox, changed.
    Sidebar {},
    /// Another model answers from now on.
    Model {},
    /// How far the caller's import has got.
    Import(Progress),
    Ping {},
}

wire! {
    /// More of a streaming reply.
    pub struct Delta {
        pub position: i64,
        /// A higher attempt replaces the text.
        pub attempt: i64,
        /// Where `text` starts, in UTF-8 bytes.
        pub offset: u64,
        pub text: String,
    }

    pub struct Done {
        pub position: i64,
        pub status: Status,
    }

    pub struct Retitled {
        pub title: String,
    }
}

impl Event {
    pub const NAMES: [&str; 18] = [
        "message",
        "text",
        "reasoning",
        "loading",
        "tool_start",
        "tool_result",
        "done",
        "conversation",
        "annotation",
        "memory",
        "presence",
        "written",
        "ready",
        "reset",
        "sidebar",
        "model",
        "import",
        "ping",
    ];

    pub fn name(&self) -> &'static str {
        match self {
            Self::Message(_) => "message",
            Self::Text(_) => "text",
            Self::Reasoning(_) => "reasoning",
            Self::Loading(_) => "loading",
            Self::ToolStart(_) => "tool_start",
            Self::ToolResult(_) => "tool_result",
            Self::Done(_) => "done",
            Self::Conversation(_) => "conversation",
            Self::Annotation(_) => "annotation",
            Self::Memory {} => "memory",
            Self::Presence(_) => "presence",
            Self::Written(_) => "written",
            Self::Ready {} => "ready",
            Self::Reset {} => "reset",
            Self::Sidebar {} => "sidebar",
            Self::Model {} => "model",
            Self::Import(_) => "import",
            Self::Ping {} => "ping",
        }
    }

    /// Whether it is a row of the feed. Browsers repeat the last id on events that are not.
    pub fn has_id(&self) -> bool {
        matches!(
            self,
            Self::Message(_)
                | Self::Done(_)
                | Self::Conversation(_)
                | Self::Annotation(_)
                | Self::Memory {}
                | Self::ToolStart(_)
                | Self::ToolResult(_)
        )
    }

    /// `None` for a name or data that this version doesn't know.
    pub fn parse(name: &str, data: &str) -> Option<Self> {
        use serde_json::from_str;
        Some(match name {
            "message" => Self::Message(Box::new(from_str(data).ok()?)),
            "text" => Self::Text(from_str(data).ok()?),
            "reasoning" => Self::Reasoning(from_str(data).ok()?),
            "loading" => Self::Loading(from_str(data).ok()?),
            "tool_start" => Self::ToolStart(from_str(data).ok()?),
            "tool_result" => Self::ToolResult(from_str(data).ok()?),
            "done" => Self::Done(from_str(data).ok()?),
            "conversation" => Self::Conversation(from_str(data).ok()?),
            "annotation" => Self::Annotation(Box::new(from_str(data).ok()?)),
            "memory" => Self::Memory {},
            "presence" => Self::Presence(from_str(data).ok()?),
            "written" => Self::Written(from_str(data).ok()?),
            "ready" => Self::Ready {},
            "reset" => Self::Reset {},
            "sidebar" => Self::Sidebar {},
            "model" => Self::Model {},
            "import" => Self::Import(from_str(data).ok()?),
            "ping" => Self::Ping {},
            _ => return None,
        })
    }
}
