use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// As much of a text as one message holds, in one service's formatting. Made by [`split`](crate::Service::split).
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Part(pub(crate) String);

/// One message. What doesn't fit its limit is cut or left out.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Outgoing {
    pub part: Part,
    /// A line of plain text below it, such as a tool's activity: 200 characters.
    pub note: Option<String>,
    pub link: Option<Link>,
    /// Five at most.
    pub buttons: Vec<Button>,
    /// More text will follow by edits. The last edit must have this off.
    pub streaming: bool,
}

impl From<Part> for Outgoing {
    fn from(part: Part) -> Self {
        Self { part, note: None, link: None, buttons: Vec::new(), streaming: false }
    }
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Link {
    /// 40 characters.
    pub label: String,
    pub url: String,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Button {
    /// 40 characters.
    pub label: String,
    /// Comes back in a [`Press`](crate::Press). More than 64 bytes is an error.
    pub value: String,
}

/// Goes as an image if its bytes are one that the service shows.
#[derive(Clone, Debug)]
pub struct Upload {
    pub name: String,
    pub bytes: Bytes,
}

/// What edits or deletes a message or file that the bot sent. It never changes, so store it once.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Sent {
    pub chat: String,
    pub id: String,
    pub(crate) form: Form,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Message,
    /// Slack gives the id of a file, not of the message that shows it.
    File,
    /// Feishu's card that streams, and the millisecond when it was made.
    Card {
        id: String,
        made: u64,
    },
}
