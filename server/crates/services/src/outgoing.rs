use bytes::Bytes;
use reqwest::multipart;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::document::web_address;
use crate::{Error, Result};

/// As much of a text as one message holds, in one service's formatting. Made by [`split`](crate::Service::split).
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Part {
    pub(crate) body: Value,
    /// Without markup, for a notification.
    pub(crate) plain: String,
}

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

impl Outgoing {
    pub(crate) fn within_limits(&self) -> Result<Self> {
        let mut message = self.clone();
        message.note = message.note.map(|note| one_line(&note, 200)).filter(|note| !note.is_empty());
        message.link = message.link.and_then(|link| {
            let label = Some(one_line(&link.label, 40)).filter(|label| !label.is_empty())?;
            Some(Link { label, url: web_address(&link.url)? })
        });
        message.buttons.truncate(5);
        for button in &mut message.buttons {
            button.label = one_line(&button.label, 40);
            if button.label.is_empty() || !(1..=64).contains(&button.value.len()) {
                return Err(Error::Lasting("A button needs a label and a value of 1 to 64 bytes.".into()));
            }
        }
        Ok(message)
    }
}

pub(crate) fn one_line(text: &str, most: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= most { line } else { line.chars().take(most - 1).chain(['…']).collect() }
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

impl Upload {
    /// A PNG or JPEG of a size that Telegram and Feishu show in the chat.
    pub(crate) fn is_image(&self) -> bool {
        (self.bytes.starts_with(b"\x89PNG") || self.bytes.starts_with(b"\xff\xd8\xff"))
            && self.bytes.len() <= 10_000_000
    }

    pub(crate) fn form(&self, field: &'static str) -> multipart::Form {
        let part = multipart::Part::stream_with_length(self.bytes.clone(), self.bytes.len() as u64);
        multipart::Form::new().percent_encode_noop().part(field, part.file_name(self.name.clone()))
    }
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
