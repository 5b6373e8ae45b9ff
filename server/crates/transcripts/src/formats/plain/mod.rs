//! The plain format: a message a line, each naming its conversation.

mod line;

use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Reader;
use crate::conversation::Conversation;
use crate::error::Cause;
use crate::json::{Json, Record};
use crate::key::{self, Hash};
use crate::output::Output;
use crate::{Message, Part, Role};
use line::Line;

/// Messages are gathered up to this size, so that interleaved conversations still come in long parts.
const HELD_BYTES: usize = 16 << 20;
/// Roughly what a held message takes besides its text.
const MESSAGE_OVERHEAD: usize = 400;

pub fn recognises(fields: Json) -> bool {
    line::REQUIRED.iter().filter(|key| fields.get(key).exists()).count() >= 2
}

pub fn check(fields: Json) -> Result<(), String> {
    Line::parse(fields)?;
    line::role_and_time(fields).map(drop)
}

#[derive(Default)]
pub struct Plain {
    /// By the hash of the title. It grows with the file, and a tree does so without doubling.
    conversations: BTreeMap<Hash, Thread>,
    held: Vec<Part>,
    held_index: HashMap<Hash, usize>,
    held_bytes: usize,
}

struct Thread {
    key: Option<Hash>,
    /// Covers the author and text of every line so far.
    chain: Hash,
    /// The key of the latest message from a person.
    question: Option<Hash>,
}

impl Plain {
    fn hold(&mut self, fields: Json) -> Result<(), String> {
        let Line { title, author, text } = Line::parse(fields)?;
        let title_hash = key::hash(&title.split_whitespace().map(str::as_bytes).collect::<Vec<_>>());
        let conversation =
            self.conversations.entry(title_hash).or_insert(Thread { key: None, chain: title_hash, question: None });
        // A file saved again with its accents decomposed is still the same file.
        let composed = (!text.is_ascii() && !is_nfc(&text)).then(|| text.nfc().collect::<String>());
        let hashed_text = composed.as_ref().unwrap_or(&text);
        // Role and time stay out of the chain, so correcting one changes no later key.
        conversation.chain = key::hash(&[&conversation.chain, author.as_bytes(), hashed_text.as_bytes()]);
        let (role, time) = line::role_and_time(fields)?;
        let time_bytes = time.map(i64::to_le_bytes);
        let own = key::hash(&[
            &conversation.chain,
            &[u8::from(role == Role::Assistant)],
            time_bytes.as_ref().map_or(&[], |bytes| bytes),
        ]);
        let conversation_key = *conversation.key.get_or_insert(own);
        let reply_to = conversation.question.filter(|_| role == Role::Assistant).map(key::hex);
        if role == Role::User {
            conversation.question = Some(own);
        }

        let index = *self.held_index.entry(title_hash).or_insert_with(|| {
            self.held_bytes += title.len() + MESSAGE_OVERHEAD;
            let key = format!("plain:{}", key::hex(conversation_key));
            self.held.push(Part { key, title: Some(title), messages: Vec::with_capacity(1), ..Part::default() });
            self.held.len() - 1
        });
        self.held_bytes += author.len() + text.len() + MESSAGE_OVERHEAD;
        let message = Message { key: key::hex(own), role, author, text, time, reply_to, ..Message::default() };
        self.held[index].messages.push(message);
        Ok(())
    }

    fn release(&mut self, out: &mut Output) -> Result<(), Cause> {
        self.held_index.clear();
        self.held_bytes = 0;
        for Part { key, title, messages, .. } in take(&mut self.held) {
            let mut conversation = Conversation::new(key, title, None);
            messages.into_iter().try_for_each(|message| conversation.push(message, out))?;
            conversation.flush(out)?;
        }
        Ok(())
    }
}

impl Reader for Plain {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause> {
        let place = record.place;
        let outcome = match record.outline() {
            Ok(outline) => self.hold(outline.root()).map_err(|reason| (line::title(outline.root()).ok(), reason)),
            Err(flaw) => Err((None, flaw.to_string())),
        };
        match outcome {
            Ok(()) if self.held_bytes >= HELD_BYTES => self.release(out),
            Ok(()) => Ok(()),
            Err((title, reason)) => out.skip(title, place.to_string(), reason),
        }
    }

    fn finish(mut self: Box<Self>, out: &mut Output) -> Result<(), Cause> {
        self.release(out)
    }
}
