//! What reading yields, whatever the format.

use std::mem::take;
use std::ops::ControlFlow;

use crate::MAX_MESSAGE_BYTES;

const PART_MESSAGES: usize = 1000;
const PART_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Part(Part),
    Skipped(Skipped),
}

/// A conversation, or the next stretch of one: at most 1,000 messages and 4 MiB of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Shared by the parts of one conversation, which arrive in order but need not be adjacent.
    /// At most 80 ASCII characters, and the same in every import and release.
    pub key: String,
    pub title: Option<String>,
    /// Never empty.
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Unique in its conversation. At most 80 ASCII characters, and the same in every import and release.
    pub key: String,
    pub role: Role,
    /// A label to show, not an account.
    pub author: String,
    pub model: Option<String>,
    pub text: String,
    pub reasoning: String,
    /// Milliseconds since the Unix epoch.
    pub time: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

/// Something in the file that was not yielded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub title: Option<String>,
    /// Such as "line 7" or "conversation 3".
    pub place: String,
    pub reason: String,
}

pub(crate) type Emit<'a> = &'a mut dyn FnMut(Item) -> ControlFlow<()>;

impl Part {
    /// Yields the messages in as many parts as the limits on a part call for.
    pub(crate) fn emit(self, emit: Emit) -> ControlFlow<()> {
        let part = |messages| Item::Part(Part { key: self.key.clone(), title: self.title.clone(), messages });
        let (mut stretch, mut bytes) = (Vec::new(), 0);
        for message in self.messages {
            let size = message.text.len() + message.reasoning.len();
            if stretch.len() == PART_MESSAGES || (bytes + size > PART_BYTES && !stretch.is_empty()) {
                emit(part(take(&mut stretch)))?;
                bytes = 0;
            }
            bytes += size;
            stretch.push(message);
        }
        if stretch.is_empty() { ControlFlow::Continue(()) } else { emit(part(stretch)) }
    }
}

pub(crate) fn over_message_limit() -> String {
    format!("longer than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}
