//! The text of a reply while it streams. It is not in the feed.

use bytes::Bytes;
use cothread_app::wire::{Delta, Event, Message, Progress, Status};
use parking_lot::Mutex;

use super::events;

pub struct LiveReply {
    pub position: i64,
    pub attempt: i64,
    pub text: Mutex<ReplyText>,
}

/// Both texts only ever grow.
#[derive(Clone, Default)]
pub struct ReplyText {
    pub content: String,
    pub reasoning: String,
    pub loading: Option<Progress>,
    /// The turn has ended, and what is here is what will be stored.
    pub frozen: bool,
}

/// How much of a reply a group of readers has been sent.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sent {
    reply: (i64, i64),
    content: usize,
    reasoning: usize,
    loading: Option<Progress>,
}

impl LiveReply {
    pub fn so_far(&self) -> Sent {
        let text = self.text.lock();
        let reply = (self.position, self.attempt);
        Sent { reply, content: text.content.len(), reasoning: text.reasoning.len(), loading: text.loading }
    }

    /// The events that take a reader from `from` to `to`. A mark in another reply counts as nothing sent.
    pub fn events_between(&self, from: Sent, to: Sent) -> Bytes {
        let own = |sent: Sent| if sent.reply == (self.position, self.attempt) { sent } else { Sent::default() };
        let (from, to) = (own(from), own(to));
        let text = self.text.lock();
        let delta = |whole: &str, start: usize, end: usize| {
            let (position, attempt) = (self.position, self.attempt);
            (start < end).then(|| Delta { position, attempt, offset: start as u64, text: whole[start..end].to_owned() })
        };
        let changes = [
            to.loading.filter(|_| to.loading != from.loading).map(Event::Loading),
            delta(&text.reasoning, from.reasoning, to.reasoning).map(Event::Reasoning),
            delta(&text.content, from.content, to.content).map(Event::Text),
        ];
        let mut out = Vec::new();
        changes.iter().flatten().for_each(|event| events::write(&mut out, None, event));
        out.into()
    }

    /// Brings a checkpointed copy of this reply up to date.
    pub fn overlay(&self, message: &mut Message) {
        if (message.position, message.attempt, message.status) == (self.position, self.attempt, Status::Streaming) {
            let text = self.text.lock();
            message.content.clone_from(&text.content);
            message.reasoning.clone_from(&text.reasoning);
        }
    }
}

impl Sent {
    pub fn bytes(self) -> usize {
        self.content + self.reasoning
    }
}
