//! Puts messages in a shape that providers and chat templates accept.

use std::collections::HashSet;
use std::mem::take;

use serde_json::{Map, Value, json};

use crate::{Call, ChatMessage, Failure, Role};

const LONGEST_NAME: usize = 64;

#[derive(Clone)]
pub struct History {
    pub system: Option<String>,
    /// None is empty. The first is the user's, and the last is not the assistant's. A message with calls is followed
    /// by one result for each, in their order, and no result stands elsewhere. Arguments are JSON objects.
    pub turns: Vec<ChatMessage>,
}

impl History {
    pub fn new(messages: Vec<ChatMessage>) -> Result<Self, Failure> {
        let mut system = ChatMessage::new(Role::System, String::new());
        let mut turns: Vec<ChatMessage> = Vec::new();
        // Each unanswered call's id, and the place held for its result.
        let mut waiting: Vec<(String, usize)> = Vec::new();
        for mut message in messages {
            if message.content.trim().is_empty() {
                message.content.clear();
            }
            match message.role {
                Role::System => system.append(&message.content),
                Role::User if message.content.is_empty() && message.images.is_empty() => {}
                Role::User => {
                    turns.push(ChatMessage { images: message.images, ..ChatMessage::new(Role::User, message.content) });
                }
                Role::Assistant if message.content.is_empty() && message.calls.is_empty() => {}
                Role::Assistant => {
                    message.images.clear();
                    message.calls.iter_mut().for_each(make_acceptable);
                    let ids: Vec<_> = message.calls.iter().map(|call| call.id.clone()).collect();
                    turns.push(message);
                    waiting.retain(|(id, _)| !ids.contains(id));
                    for id in ids {
                        waiting.push((id, turns.len()));
                        // Dropping the call instead would hide that it may have run, and break its signature.
                        turns.push(result("No result was recorded.".into(), true));
                    }
                }
                Role::Tool => {
                    if let Some(found) = waiting.iter().position(|(id, _)| Some(id) == message.answers.as_ref()) {
                        turns[waiting.remove(found).1] = result(message.content, message.failed);
                    }
                }
            }
        }

        let (Some(first), Some(last)) = (turns.first().map(|it| it.role), turns.last().map(|it| it.role)) else {
            return Err(Failure::lasting("There is no message to answer."));
        };
        if first == Role::Assistant {
            turns.insert(0, ChatMessage::new(Role::User, "(Earlier messages are not shown.)".into()));
        }
        if last == Role::Assistant {
            turns.push(ChatMessage::new(Role::User, "Continue.".into()));
        }
        Ok(Self { system: Some(system.content).filter(|text| !text.is_empty()), turns })
    }

    /// Every turn but the results, each with the results of its calls.
    pub fn steps(&self) -> impl Iterator<Item = (&ChatMessage, &[ChatMessage])> {
        self.turns.chunk_by(|_, next| next.role == Role::Tool).filter_map(<[_]>::split_first)
    }

    /// Joins neighbours of one role, for a model that needs roles to alternate.
    pub fn alternating(mut self) -> Self {
        self.turns.dedup_by(|later, earlier| {
            let joined = later.role == earlier.role && later.role != Role::Tool;
            if joined {
                earlier.append(&later.content);
                earlier.images.append(&mut later.images);
                // The earlier one has no calls, or their results would stand between the two.
                (earlier.calls, earlier.reasoning) = (take(&mut later.calls), take(&mut later.reasoning));
                earlier.kept = later.kept.take();
            }
            joined
        });
        self
    }

    /// For a model that lets only the assistant speak after a result.
    pub fn with_results_acknowledged(mut self) -> Self {
        for turn in take(&mut self.turns) {
            if turn.role == Role::User && self.turns.last().is_some_and(|last| last.role == Role::Tool) {
                self.turns.push(ChatMessage::new(Role::Assistant, "(Results received.)".into()));
            }
            self.turns.push(turn);
        }
        self
    }

    /// Tells of calls and results in plain text.
    pub fn without_calls(self) -> Self {
        let mut turns = Vec::new();
        for (turn, results) in self.steps() {
            let mut said =
                ChatMessage { images: turn.images.clone(), ..ChatMessage::new(turn.role, turn.content.clone()) };
            let mut heard = ChatMessage::new(Role::User, String::new());
            for (Call { name, arguments, .. }, result) in turn.calls.iter().zip(results) {
                said.append(&format!("(I used the tool {name} with {arguments})"));
                let outcome = if result.failed { "failed" } else { "returned" };
                heard.append(&format!("(The tool {name} {outcome}:)\n{}", result.content));
            }
            turns.push(said);
            turns.extend((!results.is_empty()).then_some(heard));
        }
        Self { turns, ..self }
    }

    pub fn without_images(mut self) -> Self {
        for turn in &mut self.turns {
            for _ in take(&mut turn.images) {
                turn.append("(An image is attached here, but you can't see it.)");
            }
        }
        self
    }

    /// Replaces ids that repeat or don't suit. An id depends only on earlier ones, so later steps leave it as it is.
    pub fn with_ids_that(mut self, suit: impl Fn(&str) -> bool) -> Self {
        let mut used = HashSet::new();
        for call in self.turns.iter_mut().flat_map(|turn| &mut turn.calls) {
            let mut number = used.len();
            while !suit(&call.id) || !used.insert(call.id.clone()) {
                // Nine letters and digits suit every provider.
                call.id = format!("c{number:08}");
                number += 1;
            }
        }
        self
    }

    /// The text as role and content, under the names that nearly every format uses.
    pub fn named_messages(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let turns = self.turns.iter().map(|turn| (role_name(turn.role), &*turn.content));
        self.system.iter().map(|system| ("system", &**system)).chain(turns)
    }
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool",
    }
}

/// Whether every provider takes this character in a name or an id.
pub fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn result(content: String, failed: bool) -> ChatMessage {
    let content = if content.is_empty() { "(No output.)".into() } else { content };
    ChatMessage { failed, ..ChatMessage::new(Role::Tool, content) }
}

/// Providers refuse to be sent some things that their own models write.
fn make_acceptable(call: &mut Call) {
    call.name = call.name.chars().map(|it| if is_plain(it) { it } else { '_' }).take(LONGEST_NAME).collect();
    if call.name.is_empty() {
        call.name = "unnamed".into();
    }
    if call.arguments.trim().is_empty() {
        call.arguments = "{}".into();
    } else if serde_json::from_str::<Map<String, Value>>(&call.arguments).is_err() {
        call.arguments = json!({ "invalid_json": call.arguments }).to_string();
    }
}
