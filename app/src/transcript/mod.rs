//! The event reducer: a page of messages plus the events after it always equals a fresh page.

mod layout;
mod threads;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

pub use layout::Slot;
pub use threads::Thread;

use crate::wire::{Annotation, Delta, Event, Message, MessagePage, Status};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Every message that a page or an event brought, in the window or not, so that a page which was on its way
    /// during an event can't bring back an older state.
    messages: BTreeMap<i64, Message>,
    /// The same for annotations, by position and id.
    annotations: BTreeMap<(i64, String), Annotation>,
    /// The unbroken stretch of positions that is loaded.
    first: i64,
    last: i64,
    last_position: i64,
    cursor: i64,
}

/// What an event changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Applied {
    Nothing,
    /// Only the streaming text at this position grew.
    Text(i64),
    Message(i64),
    /// An annotation of the message at this position.
    Annotation(i64),
    /// Text is missing before this delta. A new stream starts with all of it.
    Gap,
}

impl Transcript {
    pub fn new(page: MessagePage) -> Self {
        let first = page.items.first().map_or(page.last_position + 1, |message| message.position);
        let mut transcript = Self { first, last: first - 1, cursor: page.cursor, ..Self::default() };
        transcript.extend(page);
        transcript
    }

    /// Adds the page before or after the window.
    pub fn extend(&mut self, page: MessagePage) {
        self.last_position = self.last_position.max(page.last_position);
        for message in page.items {
            // Events keep a known message current, so the page's copy is never the better one for long.
            self.messages.entry(message.position).or_insert(message);
        }
        self.remember(page.annotations);
        while self.messages.contains_key(&(self.first - 1)) {
            self.first -= 1;
        }
        self.grow_window();
    }

    pub fn apply(&mut self, id: Option<i64>, event: Event) -> Applied {
        if let Some(id) = id {
            if id <= self.cursor {
                return Applied::Nothing;
            }
            self.cursor = id;
        }
        match event {
            Event::Message(message) => self.replace(*message),
            Event::Text(delta) => self.append(&delta, |message| &mut message.content),
            Event::Reasoning(delta) => self.append(&delta, |message| &mut message.reasoning),
            Event::Annotation(annotation) => {
                let position = annotation.position;
                self.annotations.insert((position, annotation.id.clone()), *annotation);
                Applied::Annotation(position)
            }
            Event::Loading(_)
            | Event::Memory {}
            | Event::Presence(_)
            | Event::Written(_)
            | Event::ToolStart(_)
            | Event::ToolResult(_)
            | Event::Done(_)
            | Event::Conversation(_)
            | Event::Ready {}
            | Event::Reset {}
            | Event::Sidebar {}
            | Event::Model {}
            | Event::Import(_)
            | Event::Ping {} => Applied::Nothing,
        }
    }

    fn replace(&mut self, mut message: Message) -> Applied {
        let position = message.position;
        if let Some(known) = self.messages.remove(&position)
            && (known.status, message.status) == (Status::Streaming, Status::Streaming)
            && known.attempt == message.attempt
        {
            // The feed holds a checkpoint, which deltas may have passed.
            message.content = std::cmp::max_by_key(message.content, known.content, String::len);
            message.reasoning = std::cmp::max_by_key(message.reasoning, known.reasoning, String::len);
        }
        self.messages.insert(position, message);
        self.last_position = self.last_position.max(position);
        self.grow_window();
        Applied::Message(position)
    }

    fn append(&mut self, delta: &Delta, field: fn(&mut Message) -> &mut String) -> Applied {
        let Some(message) = self.messages.get_mut(&delta.position) else { return Applied::Nothing };
        if message.status != Status::Streaming || delta.attempt < message.attempt {
            return Applied::Nothing;
        }
        if delta.attempt > message.attempt {
            message.attempt = delta.attempt;
            message.content.clear();
            message.reasoning.clear();
        }
        let text = field(message);
        let Some(known) = (text.len() as u64).checked_sub(delta.offset) else { return Applied::Gap };
        match delta.text.get(known as usize..) {
            None | Some("") => Applied::Nothing,
            Some(more) => {
                text.push_str(more);
                Applied::Text(delta.position)
            }
        }
    }

    fn grow_window(&mut self) {
        while self.messages.contains_key(&(self.last + 1)) {
            self.last += 1;
        }
    }

    pub fn cursor(&self) -> i64 {
        self.cursor
    }

    pub fn window(&self) -> RangeInclusive<i64> {
        self.first..=self.last
    }

    pub fn last_position(&self) -> i64 {
        self.last_position
    }

    pub fn has_older(&self) -> bool {
        self.first > 1
    }

    pub fn has_newer(&self) -> bool {
        self.last < self.last_position
    }

    pub fn get(&self, position: i64) -> Option<&Message> {
        self.messages.get(&position)
    }

    /// The window, by rising position.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.range(self.first..self.last + 1).map(|(_, message)| message)
    }

    /// The reply that is being written.
    pub fn streaming(&self) -> Option<i64> {
        self.messages
            .values()
            .rev()
            .find(|message| message.status == Status::Streaming && !message.is_waiting())
            .map(|reply| reply.position)
    }

    /// The waiting questions, in the order in which they will be answered.
    pub fn queue(&self) -> Vec<i64> {
        let mut waiting: Vec<_> = self.messages.values().filter(|message| message.status == Status::Pending).collect();
        waiting.sort_by_key(|question| std::cmp::Reverse(question.priority));
        waiting.into_iter().map(|question| question.position).collect()
    }
}

#[cfg(test)]
mod tests;
