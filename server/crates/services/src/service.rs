use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use tokio::time::Instant;

use crate::feishu::{self, Feishu};
use crate::slack::{self, Slack};
use crate::telegram::{self, Telegram};
use crate::{
    Bot, Error, File, Inbox, Kind, Message, Outgoing, Part, Place, Result, Sent, Settings, Status, Upload, Webhook,
    http,
};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// One bot on one service. Clones share connections, tokens and names, so keep one for each gateway.
#[derive(Clone)]
pub struct Service(Adapter);

#[derive(Clone)]
enum Adapter {
    Slack(Arc<Slack>),
    Telegram(Arc<Telegram>),
    Feishu(Arc<Feishu>),
}

/// Boxed, so that a caller's future doesn't hold room for all three.
macro_rules! call {
    ($service:ident.$method:ident($($argument:expr),*)) => {
        match &$service.0 {
            Adapter::Slack(slack) => Box::pin(slack.$method($($argument),*)).await,
            Adapter::Telegram(telegram) => Box::pin(telegram.$method($($argument),*)).await,
            Adapter::Feishu(feishu) => Box::pin(feishu.$method($($argument),*)).await,
        }
    };
}

impl Service {
    /// Makes no call. Fails with a sentence that names the field that is missing or malformed.
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self(match settings.kind {
            Kind::Slack => Adapter::Slack(Slack::new(settings)?.into()),
            Kind::Telegram => Adapter::Telegram(Telegram::new(settings)?.into()),
            Kind::Feishu => Adapter::Feishu(Feishu::new(settings)?.into()),
        }))
    }

    /// Tries every secret that can be tried, and disturbs no running connection.
    pub async fn test(&self) -> Result<Bot> {
        call!(self.test())
    }

    /// Receives, and connects again after any failure, until it is dropped. For a webhook it only reports a status.
    pub async fn receive(&self, mut cursor: Option<String>, inbox: &dyn Inbox) -> Infallible {
        let mut wait = FIRST_WAIT;
        loop {
            let started = Instant::now();
            let ended = match &self.0 {
                Adapter::Slack(slack) => Box::pin(slack.listen(inbox)).await,
                Adapter::Telegram(telegram) => Box::pin(telegram.listen(&mut cursor, inbox)).await,
                Adapter::Feishu(feishu) => Box::pin(feishu.listen(inbox)).await,
            };
            if started.elapsed() > LONGEST_WAIT {
                wait = FIRST_WAIT;
            }
            let asked = if let Err(Error::RateLimited(asked)) = ended { asked } else { Duration::ZERO };
            if let Err(error) = ended {
                inbox.report(Status::Failed(error)).await;
            }
            tokio::time::sleep(wait.max(asked)).await;
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    /// Checks, decrypts and stores a request to Feishu's webhook, and gives the body to answer with. After a lasting
    /// error answer 401, and after another 503.
    pub async fn webhook(&self, request: Webhook<'_>, inbox: &dyn Inbox) -> Result<Value> {
        match &self.0 {
            Adapter::Feishu(feishu) => Box::pin(feishu.webhook(request, inbox)).await,
            _ => Err(feishu::not_feishus()),
        }
    }

    /// Fills in the names of the sender, the chat and whoever is mentioned. A name that can't be had stays an id.
    pub async fn complete(&self, mut message: Message) -> Message {
        match &self.0 {
            Adapter::Slack(slack) => Box::pin(slack.complete(&mut message)).await,
            Adapter::Feishu(feishu) => Box::pin(feishu.complete(&mut message)).await,
            Adapter::Telegram(_) => {}
        }
        message
    }

    /// A file of more than `limit` bytes is a lasting error.
    pub async fn download(&self, file: &File, limit: u64) -> Result<Bytes> {
        http::within(file.size.unwrap_or_default(), limit)?;
        call!(self.download(&file.source, limit))
    }

    /// Cuts Markdown into one part or more, each valid alone. As a text grows its earlier parts seldom change.
    pub fn split(&self, markdown: &str) -> Vec<Part> {
        let format = match self.0 {
            Adapter::Slack(_) => &slack::FORMAT,
            Adapter::Telegram(_) => &telegram::FORMAT,
            Adapter::Feishu(_) => &feishu::FORMAT,
        };
        crate::split::split(markdown, format)
    }

    /// The time to leave between two sends or edits in one chat. No call waits for it by itself.
    pub fn pace(&self, direct: bool) -> Duration {
        Duration::from_millis(match self.0 {
            // Edits are limited to 50 a minute.
            Adapter::Slack(_) => 1200,
            Adapter::Telegram(_) if direct => 1000,
            Adapter::Telegram(_) => 3000,
            Adapter::Feishu(_) => 250,
        })
    }

    /// `key` is the same for each attempt at one message, so that Feishu can drop a repeat. The others can't.
    pub async fn send(&self, place: &Place, message: &Outgoing, key: &str) -> Result<Sent> {
        call!(self.send(place, &message.within_limits()?, key))
    }

    /// Replaces the whole message. An edit that changes nothing succeeds.
    pub async fn edit(&self, sent: &Sent, message: &Outgoing) -> Result<()> {
        call!(self.edit(sent, &message.within_limits()?))
    }

    /// Succeeds if it is already gone. One that is too old for the service to delete is a lasting error.
    pub async fn delete(&self, sent: &Sent) -> Result<()> {
        call!(self.delete(sent))
    }

    /// The size of the largest file that the service takes.
    pub fn upload_limit(&self) -> u64 {
        match self.0 {
            Adapter::Slack(_) => 1_000_000_000,
            Adapter::Telegram(_) => 50_000_000,
            Adapter::Feishu(_) => 30_000_000,
        }
    }

    /// No service takes an empty file.
    pub async fn upload(&self, place: &Place, file: &Upload, key: &str) -> Result<Sent> {
        http::within(file.bytes.len() as u64, self.upload_limit())?;
        if file.bytes.is_empty() {
            return Err(Error::Lasting("The file is empty.".into()));
        }
        let name = file.name.trim().replace(|sign: char| sign.is_control() || "\"/\\".contains(sign), "_");
        let file = Upload { name: if name.is_empty() { "file".into() } else { name }, bytes: file.bytes.clone() };
        call!(self.upload(place, &file, key))
    }
}
