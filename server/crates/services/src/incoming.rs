use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Where events go. A service is told that an event arrived only after `store` has succeeded, and repeats it otherwise.
pub trait Inbox: Send + Sync {
    /// Must be quick, since Slack and Feishu wait 3 s, and must pass over a key that it has seen. `cursor` is
    /// Telegram's: keep the latest, and give it to the next [`receive`](crate::Service::receive).
    fn store(&self, event: Event, cursor: Option<String>) -> BoxFuture<'_, Result<(), String>>;

    /// Called when the connection comes up, and each time that it fails.
    fn report(&self, status: Status) -> BoxFuture<'_, ()>;
}

pub(crate) async fn store(inbox: &dyn Inbox, event: Event, cursor: Option<String>) -> Result<(), Error> {
    inbox.store(event, cursor).await.map_err(|why| Error::Passing(format!("An event could not be stored: {why}")))
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Status {
    Connected(Bot),
    /// Another attempt follows by itself.
    Failed(Error),
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Bot {
    /// As a sender's id.
    pub id: String,
    /// What follows the `@` in a mention.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "type")]
pub enum Event {
    Message(Message),
    Press(Press),
    /// A Telegram group has become a supergroup, with another id.
    Moved {
        key: String,
        from: String,
        to: String,
    },
}

impl Event {
    /// The same for every delivery of one event, and unique for one bot.
    pub fn key(&self) -> &str {
        match self {
            Self::Message(Message { key, .. }) | Self::Press(Press { key, .. }) | Self::Moved { key, .. } => key,
        }
    }
}

/// Slack's and Feishu's events hold ids where people expect names, and there is no time to ask before acknowledging. So
/// store a message as it comes, and pass it through [`complete`](crate::Service::complete) before using it.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Message {
    pub key: String,
    /// The service's id of the message.
    pub id: String,
    /// The service's time in microseconds. Events can arrive out of order; sort a chat's by this.
    pub order: i64,
    pub place: Place,
    pub direct: bool,
    /// A group's name. `None` if the service won't tell.
    pub chat_name: Option<String>,
    pub sender: Sender,
    /// It names the bot, or on Telegram answers one of its messages or is a command for it.
    pub mentions_bot: bool,
    /// Markdown, with mentions as `@Name`. A mention of the bot at the start is left out, as is the `@bot` of
    /// `/new@bot`.
    pub text: String,
    pub files: Vec<File>,
    /// Telegram sends each file of an album as a message, and they share this.
    pub album: Option<String>,
}

/// Where a message is, and where to send one.
#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq, Serialize)]
pub struct Place {
    pub chat: String,
    /// Slack: the `id` of the thread's first message, so any message's `id` starts a thread. Telegram: a forum's topic.
    /// Feishu: the `id` of a topic's first message.
    pub thread: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Sender {
    pub id: String,
    /// The id, if the service won't tell.
    pub name: String,
    /// Any bot, this one included.
    pub is_bot: bool,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct File {
    /// What [`download`](crate::Service::download) finds it by. It holds no secret.
    pub source: String,
    pub name: String,
    pub size: Option<u64>,
}

/// Someone pressed a [`Button`](crate::Button).
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Press {
    pub key: String,
    pub chat: String,
    /// The presser's id.
    pub user: String,
    pub value: String,
}

/// A request to Feishu's webhook, with its `X-Lark-Request-Timestamp`, `X-Lark-Request-Nonce` and `X-Lark-Signature`.
#[derive(Clone, Copy)]
pub struct Webhook<'a> {
    pub timestamp: Option<&'a str>,
    pub nonce: Option<&'a str>,
    pub signature: Option<&'a str>,
    pub body: &'a [u8],
}
