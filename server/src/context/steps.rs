//! A reply's tool calls and their results, as a model gets them back.

use cothread_app::wire::{ContextMessage, ContextRole, Layer, ToolCall};
use cothread_llm::{Call, ChatMessage, Role, estimate_tokens};

use super::room::{cost, fair_share, fitting};
use crate::db::{Db, args, for_rows, list_from, record};
use crate::id::Id;
use crate::problem::Result;
use crate::tool_calls::SKILL;
use crate::viewer::outside::{self, Readers};

/// Of one result: in its own turn, and in later ones. A skill's instructions are cut only to fit.
pub const RESULT_TOKENS: usize = 5000;
pub const PAST_RESULT_TOKENS: usize = 1000;
const LEAST_RESULT_TOKENS: usize = 60;
const CUT_MARK: &str = "\n[The middle of this result is left out. People can see all of it.]\n";

record! {
    pub struct Called {
        pub position: i64,
        step: i64,
        id: String,
        name: String,
        input: String,
        output: String,
        failed: bool,
        sources: Option<String>,
        text_end: i64,
        reasoning: Option<String>,
        kept: Option<String>,
    }
}

/// The calls of these replies, in order. Imported ones, which no model here has made, are left out.
pub async fn load(db: &Db, readers: Readers, conversation: Id, replies: Vec<i64>) -> Result<Vec<Called>> {
    let text = format!(
        "SELECT t.position, t.step, t.call_id, t.name, t.input,
            CASE WHEN t.output IS NULL THEN 'This call was stopped before it had a result.'
                WHEN length(t.output) > 36000 AND t.name <> '{SKILL}'
                THEN substr(t.output, 1, 24000) || substr(t.output, CAST(length(t.output) - 11999 AS INTEGER))
                ELSE t.output END,
            t.failed OR t.output IS NULL, t.sources, t.text_end, t.reasoning, t.kept
         FROM ({{rows}}) v CROSS JOIN tool_calls t
         WHERE t.conversation = v.column1 AND t.position = v.column2 AND t.step IS NOT NULL ORDER BY t.position, t.number"
    );
    let mut calls: Vec<Called> =
        for_rows(text, replies.into_iter().map(|reply| args![conversation, reply])).all(db).await?;
    for call in calls.iter_mut().filter(|call| call.sources.is_some()) {
        call.output += &outside::quoted(db, readers, &list_from(call.sources.as_deref())).await?;
    }
    Ok(calls)
}

/// Keeps the start and the end, where a command says what went wrong.
fn cut(text: &str, tokens: usize) -> String {
    if estimate_tokens(text) <= tokens {
        return text.to_owned();
    }
    let room = tokens.saturating_sub(estimate_tokens(CUT_MARK));
    let backwards: String = text.chars().rev().take(room * 2).collect();
    let end = &text[text.len() - fitting(&backwards, room / 3).len()..];
    format!("{}{CUT_MARK}{end}", fitting(text, room * 2 / 3))
}

/// One reply's steps, with each result cut to `each` tokens, or further so that all fit in `room`. Also returns
/// the part of its `text` that came after them.
pub fn replay<'a>(calls: &[Called], text: &'a str, each: usize, room: usize) -> (Vec<ChatMessage>, &'a str) {
    let most = |call: &Called| if call.name == SKILL { usize::MAX } else { each };
    let fixed = |call: &Called| cost(&call.input) + cost(call.reasoning.as_deref().unwrap_or_default());
    let left = room.saturating_sub(calls.iter().map(fixed).sum());
    let share = fair_share(calls.iter().map(|call| estimate_tokens(&call.output).min(most(call))), left);
    let (mut messages, mut start) = (Vec::new(), 0);
    for step in calls.chunk_by(|call, next| call.step == next.step) {
        let end = text.floor_char_boundary(step[0].text_end as usize).max(start);
        let asked =
            |call: &Called| Call { id: call.id.clone(), name: call.name.clone(), arguments: call.input.clone() };
        messages.push(ChatMessage {
            calls: step.iter().map(asked).collect(),
            reasoning: step[0].reasoning.clone().unwrap_or_default(),
            kept: step[0].kept.clone(),
            ..ChatMessage::new(Role::Assistant, text[start..end].trim().to_owned())
        });
        messages.extend(step.iter().map(|call| ChatMessage {
            answers: Some(call.id.clone()),
            failed: call.failed,
            ..ChatMessage::new(Role::Tool, cut(&call.output, most(call).min(share).max(LEAST_RESULT_TOKENS)))
        }));
        start = end;
    }
    (messages, text[start..].trim_start_matches('\n'))
}

pub const PICTURE_TOKENS: usize = 1500;

pub fn tokens_of(message: &ChatMessage) -> usize {
    let calls: usize = message.calls.iter().map(|call| cost(&call.arguments) + estimate_tokens(&call.name)).sum();
    cost(&message.content) + calls + estimate_tokens(&message.reasoning) + message.images.len() * PICTURE_TOKENS
}

/// A message of the prompt, with where it came from.
pub struct Part {
    pub layer: Layer,
    pub message: ChatMessage,
    pub position: Option<i64>,
    pub since: Option<cothread_app::wire::Since>,
}

impl Part {
    pub fn describe(self) -> ContextMessage {
        let (tokens, Self { layer, message, position, since }) = (tokens_of(&self.message) as u32, self);
        let role = match message.role {
            Role::System => ContextRole::System,
            Role::User => ContextRole::User,
            Role::Assistant => ContextRole::Assistant,
            Role::Tool => ContextRole::Tool,
        };
        let call = |call: Call| ToolCall { name: call.name, input: call.arguments, output: None };
        let calls = message.calls.into_iter().map(call).collect();
        ContextMessage { layer, role, content: message.content, tokens, position, since, calls }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_result_keeps_its_start_and_its_end() {
        let short = cut(&format!("开头 {} 结尾", "中间 middle ".repeat(5000)), 300);
        assert!(short.starts_with("开头") && short.ends_with("结尾") && short.contains(CUT_MARK));
        assert!(estimate_tokens(&short) <= 302);
    }
}
