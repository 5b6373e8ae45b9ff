//! The plain format: a message a line, each naming its conversation.

mod line;

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::ops::ControlFlow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::format::Reader;
use crate::item::Emit;
use crate::json::{Fields, Flaw, Record};
use crate::key::{self, Hash};
use crate::{Item, Message, Part, Role, Skipped};
use line::Line;

/// Messages are gathered up to this size, so that interleaved conversations still come in long parts.
const HELD_BYTES: usize = 16 << 20;
/// Roughly what a held message takes besides its text.
const MESSAGE_OVERHEAD: usize = 400;

pub fn recognises(fields: &Fields) -> bool {
    line::REQUIRED.iter().filter(|key| fields.get(key).is_some()).count() >= 2
}

pub fn check(fields: &Fields) -> Result<(), String> {
    Line::parse(fields)?;
    line::role_and_time(fields).map(drop)
}

#[derive(Default)]
pub struct Plain {
    /// By the hash of the title. It grows with the file, and a tree does so without doubling.
    conversations: BTreeMap<Hash, Conversation>,
    held: Vec<Part>,
    held_index: HashMap<Hash, usize>,
    held_bytes: usize,
    previous_line: u64,
    records: u64,
}

struct Conversation {
    key: Option<Hash>,
    /// Covers the author and text of every line so far.
    chain: Hash,
}

impl Plain {
    fn hold(&mut self, fields: &Fields) -> Result<(), String> {
        let Line { title, author, text } = Line::parse(fields)?;
        let title_hash = key::hash(&title.split_whitespace().map(str::as_bytes).collect::<Vec<_>>());
        let conversation =
            self.conversations.entry(title_hash).or_insert(Conversation { key: None, chain: title_hash });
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

        let index = *self.held_index.entry(title_hash).or_insert_with(|| {
            self.held_bytes += title.len() + MESSAGE_OVERHEAD;
            let key = format!("plain:{}", key::hex(conversation_key));
            self.held.push(Part { key, title: Some(title), messages: Vec::with_capacity(1) });
            self.held.len() - 1
        });
        self.held_bytes += author.len() + text.len() + MESSAGE_OVERHEAD;
        let message = Message { key: key::hex(own), role, author, model: None, text, reasoning: String::new(), time };
        self.held[index].messages.push(message);
        Ok(())
    }
}

impl Reader for Plain {
    fn record(&mut self, Record { line, json }: Record, emit: Emit) -> ControlFlow<()> {
        self.records += 1;
        let shares_line = std::mem::replace(&mut self.previous_line, line) == line;
        let outcome = match json.and_then(|json| Fields::parse(json).ok_or(Flaw::NotJson)) {
            Ok(fields) => self.hold(&fields).map_err(|reason| (line::title(&fields).ok(), reason)),
            Err(flaw) => Err((None, flaw.to_string())),
        };
        match outcome {
            Ok(()) if self.held_bytes >= HELD_BYTES => self.finish(emit),
            Ok(()) => ControlFlow::Continue(()),
            Err((title, reason)) => {
                let place =
                    if shares_line { format!("line {line}, message {}", self.records) } else { format!("line {line}") };
                emit(Item::Skipped(Skipped { title, place, reason }))
            }
        }
    }

    fn finish(&mut self, emit: Emit) -> ControlFlow<()> {
        self.held_index.clear();
        self.held_bytes = 0;
        take(&mut self.held).into_iter().try_for_each(|part| part.emit(emit))
    }
}
