//! Puts messages in a shape that providers and chat templates accept.

use crate::{ChatMessage, Failure, Role, estimate_tokens};

/// What a chat template adds around a message.
const TOKENS_PER_TURN: usize = 4;

#[derive(Clone)]
pub struct History {
    pub system: Option<String>,
    /// None is blank, and the first and last are the user's.
    pub turns: Vec<ChatMessage>,
}

impl History {
    pub fn new(messages: Vec<ChatMessage>) -> Result<Self, Failure> {
        let mut system: Option<String> = None;
        let mut turns: Vec<ChatMessage> = Vec::new();
        for message in messages.into_iter().filter(|message| !message.content.trim().is_empty()) {
            match (message.role, &mut system) {
                (Role::System, Some(earlier)) => earlier.extend(["\n\n", &message.content]),
                (Role::System, None) => system = Some(message.content),
                _ => turns.push(message),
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

    /// Joins neighbours of one role, for a model that needs roles to alternate.
    pub fn alternating(mut self) -> Self {
        self.turns.dedup_by(|later, earlier| {
            let same_role = later.role == earlier.role;
            earlier.content.extend(same_role.then_some(["\n\n", later.content.as_str()]).into_iter().flatten());
            same_role
        });
        self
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
