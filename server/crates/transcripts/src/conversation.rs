//! Gathers one conversation's messages into parts, within the limits, and ends with the account of what was left out.

use std::mem::take;

use crate::error::Cause;
use crate::left_out::{LeftOut, Loss};
use crate::limits::{self, MAX_MESSAGE_BYTES};
use crate::output::Output;
use crate::{Annotation, Details, Item, Message, Part, Role};

const PART_RECORDS: usize = 1000;
const PART_BYTES: usize = 4 << 20;

pub struct Conversation {
    part: Part,
    part_bytes: usize,
    imported: bool,
    /// The key of the latest message from a person.
    question: Option<String>,
    pub left_out: LeftOut,
}

impl Conversation {
    pub fn new(key: String, mut title: Option<String>, details: Option<Details>) -> Self {
        title.iter_mut().for_each(limits::shorten);
        let part = Part { key, title, details: details.map(Box::new), ..Part::default() };
        Self { part, part_bytes: 0, imported: false, question: None, left_out: LeftOut::default() }
    }

    pub fn title(&self) -> Option<String> {
        self.part.title.clone()
    }

    pub fn push(&mut self, message: Message, out: &mut Output) -> Result<(), Cause> {
        self.fit(message, out).try_for_each(|message| self.store(message, out))
    }

    /// If the message has to be split, nothing may follow the piece that still waits for a tool's result.
    pub fn push_unfinished(&mut self, message: Message, out: &mut Output) -> Result<(), Cause> {
        let mut pieces = self.fit(message, out);
        for piece in pieces.by_ref() {
            let waits = piece.tools.iter().any(|call| call.output.is_none());
            self.store(piece, out)?;
            if waits {
                break;
            }
        }
        self.left_out.add(Loss::HeldBack, pieces.count());
        Ok(())
    }

    fn fit(&mut self, mut message: Message, out: &mut Output) -> impl Iterator<Item = Message> + use<> {
        match message.role {
            Role::User => self.question = Some(message.key.clone()),
            Role::Assistant if message.reply_to.is_none() => message.reply_to = self.question.clone(),
            Role::Assistant | Role::Summary => {}
        }
        let further = limits::enforce(&mut message, &mut self.left_out, out);
        [message].into_iter().chain(further)
    }

    fn store(&mut self, message: Message, out: &mut Output) -> Result<(), Cause> {
        self.make_room(message.bytes(), out)?;
        self.part.messages.push(message);
        Ok(())
    }

    pub fn annotate(&mut self, mut annotation: Annotation, out: &mut Output) -> Result<(), Cause> {
        limits::shorten(&mut annotation.author);
        for text in [&mut annotation.text].into_iter().chain(&mut annotation.quote) {
            self.left_out.add(Loss::TextEnd, limits::cut(text, MAX_MESSAGE_BYTES).into());
        }
        self.make_room(annotation.text.len() + annotation.quote.as_ref().map_or(0, String::len), out)?;
        self.part.annotations.push(annotation);
        Ok(())
    }

    /// Yields the part so far, even if it is empty.
    pub fn flush(&mut self, out: &mut Output) -> Result<(), Cause> {
        let next = Part { key: self.part.key.clone(), title: self.title(), ..Part::default() };
        (self.part_bytes, self.imported) = (0, true);
        out.emit(Item::Part(std::mem::replace(&mut self.part, next)))
    }

    pub fn is_empty(&self) -> bool {
        !self.imported && self.records() == 0
    }

    pub fn finish(mut self, place: String, out: &mut Output) -> Result<(), Cause> {
        if self.records() > 0 {
            self.flush(out)?;
        }
        match self.left_out.reason(self.imported) {
            Some(reason) => out.skip(take(&mut self.part.title), place, reason),
            None => Ok(()),
        }
    }

    fn records(&self) -> usize {
        self.part.messages.len() + self.part.annotations.len()
    }

    fn make_room(&mut self, bytes: usize, out: &mut Output) -> Result<(), Cause> {
        if self.records() == PART_RECORDS || (self.part_bytes + bytes > PART_BYTES && self.records() > 0) {
            self.flush(out)?;
        }
        self.part_bytes += bytes;
        Ok(())
    }
}
