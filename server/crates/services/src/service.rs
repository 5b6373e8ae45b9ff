#![allow(unused_variables)]
use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;

use crate::*;

/// One bot on one service. Clones share connections, tokens and names, so keep one for each gateway.
#[derive(Clone)]
pub struct Service;

impl Service {
    /// Makes no call. Fails with a sentence that names the field that is missing or malformed.
    pub fn new(settings: &Settings) -> Result<Self> { unimplemented!() }

    /// Tries every secret, and disturbs no running connection.
    pub async fn test(&self) -> Result<Bot> { unimplemented!() }

    /// Receives, and connects again after any failure, until it is dropped. For a webhook it only reports a status.
    pub async fn receive(&self, cursor: Option<String>, inbox: &dyn Inbox) -> Infallible { unimplemented!() }

    /// Checks, decrypts and stores a request to Feishu's webhook, and gives the body to answer with. After a lasting
    /// error answer 401, and after another 503.
    pub async fn webhook(&self, request: Webhook<'_>, inbox: &dyn Inbox) -> Result<Value> { unimplemented!() }

    /// Fills in the names of the sender, the chat and whoever is mentioned. A name that can't be had stays an id.
    pub async fn complete(&self, message: Message) -> Message { unimplemented!() }

    /// A file of more than `limit` bytes is a lasting error.
    pub async fn download(&self, file: &File, limit: u64) -> Result<Bytes> { unimplemented!() }

    /// Cuts Markdown into one part or more, each valid alone. As a text grows its earlier parts seldom change.
    pub fn split(&self, markdown: &str) -> Vec<Part> { unimplemented!() }

    /// The time to leave between two sends or edits in one chat. No call waits for it by itself.
    pub fn pace(&self, direct: bool) -> Duration { unimplemented!() }

    /// `key` is the same for each attempt at one message, so that Feishu can drop a repeat. The others can't.
    pub async fn send(&self, place: &Place, message: &Outgoing, key: &str) -> Result<Sent> { unimplemented!() }

    /// Replaces the whole message. An edit that changes nothing succeeds.
    pub async fn edit(&self, sent: &Sent, message: &Outgoing) -> Result<()> { unimplemented!() }

    /// Succeeds if it is already gone. One that is too old for the service to delete is a lasting error.
    pub async fn delete(&self, sent: &Sent) -> Result<()> { unimplemented!() }

    /// The size of the largest file that the service takes.
    pub fn upload_limit(&self) -> u64 { unimplemented!() }

    pub async fn upload(&self, place: &Place, file: &Upload, key: &str) -> Result<Sent> { unimplemented!() }

    /// Where to write to one person. On Feishu its `chat` is not the one that their messages come with.
    pub async fn direct(&self, user: &str) -> Result<Place> { unimplemented!() }
}

/// Markdown that reads as exactly this text, for a name or title put before [`Service::split`].
pub fn escape(text: &str) -> String { unimplemented!() }
