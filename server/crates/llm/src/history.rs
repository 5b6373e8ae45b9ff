//! Puts messages in the one shape that every provider and chat template accepts.

use crate::{ChatMessage, Failure, Role, estimate_tokens};

/// What a chat template adds around a message.
const TOKENS_PER_TURN: usize = 4;

pub struct History {
    pub system: Option<String>,
    /// None is blank, roles alternate, and the first and last are the user's.
    pub turns: Vec<ChatMessage>,
}

impl History {
    pub fn new(messages: Vec<ChatMessage>) -> Result<Self, Failure> {
        let mut system: Option<String> = None;
        let mut turns: Vec<ChatMessage> = Vec::new();
        for message in messages.into_iter().filter(|message| !message.content.trim().is_empty()) {
            let earlier = match message.role {
                Role::System => system.as_mut(),
                role => turns.last_mut().filter(|last| last.role == role).map(|last| &mut last.content),
            };
            match (earlier, message.role) {
                (Some(earlier), _) => earlier.extend(["\n\n", &message.content]),
                (None, Role::System) => system = Some(message.content),
                (None, _) => turns.push(message),
            }
        }

        let (Some(first), Some(last)) = (turns.first().map(|it| it.role), turns.last().map(|it| it.role)) else {
            return Err(Failure::lasting("There is no message to answer."));
        };
        let from_user = |content: &str| ChatMessage { role: Role::User, content: content.into() };
        if first == Role::Assistant {
            turns.insert(0, from_user("(Earlier messages are not shown.)"));
        }
        if last == Role::Assistant {
            turns.push(from_user("Continue."));
        }
        Ok(Self { system, turns })
    }

    /// The turns as role and content, under the names that nearly every format uses.
    pub fn named_turns(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.turns.iter().map(|turn| (if turn.role == Role::User { "user" } else { "assistant" }, &*turn.content))
    }

    /// The same, led by the system message.
    pub fn named_messages(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.system.iter().map(|system| ("system", &**system)).chain(self.named_turns())
    }

    pub fn estimated_tokens(&self) -> usize {
        self.named_messages().map(|(_, content)| estimate_tokens(content) + TOKENS_PER_TURN).sum()
    }
}
