//! Codex's rollout of a session. Its `response_item` records are the conversation, and its events repeat them.

mod survey;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use super::transcript::Agent;
use super::{responses, tags};
use crate::error::Cause;
use crate::json::Json;
use crate::left_out::Loss;
use crate::output::Output;
use crate::turns::{Draft, Piece, Turns};
use crate::{Role, key};
pub use survey::Survey;

const CONTEXT: [&str; 11] = [
    "environment_context",
    "user_instructions",
    "skill",
    "turn_aborted",
    "subagent_notification",
    "recommended_plugins",
    "codex_internal_context",
    "goal_context",
    "agent_message_board_notification",
    "user_action",
    "hook_prompt",
];

pub fn recognises(record: Json) -> bool {
    let is_wrapped =
        matches!(&*record.get("type").word(), "session_meta" | "response_item" | "event_msg" | "turn_context");
    // Early rollouts have bare items under a heading.
    let is_heading = ["id", "timestamp", "instructions"].iter().all(|key| record.get(key).exists());
    (is_wrapped && record.get("payload").exists()) || is_heading || record.get("record_type").word() == "state"
}

struct Codex {
    /// Ranges of record numbers, in order.
    rolled_back: VecDeque<Range<u64>>,
    model: Option<String>,
}

impl Agent for Codex {
    fn record(&mut self, number: u64, record: Json, turns: &mut Turns, out: &mut Output) -> Result<(), Cause> {
        let payload = record.get("payload");
        if record.get("type").word() == "turn_context" {
            self.model = payload.get("model").name().or(self.model.take());
        }
        if matches!(&*event(record), "task_complete" | "turn_complete") {
            turns.end_turn();
            turns.stop_waiting();
        }
        let Some(draft) = draft(record) else { return Ok(()) };
        while self.rolled_back.pop_front_if(|range| range.end <= number).is_some() {}
        if self.rolled_back.front().is_some_and(|range| range.contains(&number)) {
            turns.left_out().add(Loss::OtherBranch, draft.has_text().into());
            return Ok(());
        }
        if payload.get("phase").word() == "final_answer" {
            turns.stop_waiting();
        }
        let time = record.get("timestamp").or(payload.get("timestamp")).time();
        // Most items have no id, and a rollout only grows at its end.
        turns.add(Draft { key: key::numbered("record", number), model: self.model.clone(), time, ..draft }, out)
    }
}

fn event(record: Json) -> Cow<str> {
    if record.get("type").word() == "event_msg" { record.get("payload").get("type").word() } else { "".into() }
}

fn draft(record: Json) -> Option<Draft> {
    let item = match record.get("payload") {
        payload if record.get("type").word() == "response_item" => payload,
        payload if payload.exists() => return None,
        _ => record,
    };
    let Some(mut pieces) = responses::read(item) else {
        // Other items are bookkeeping, unless they seem to say something.
        return ["content", "call_id"].iter().any(|key| item.get(key).exists()).then(|| Draft::lost(Loss::Unreadable));
    };
    let role = match &*item.get("role").word() {
        "user" => Role::User,
        "" | "assistant" => Role::Assistant,
        _ => return Some(Draft::lost(Loss::System)),
    };
    if role == Role::User {
        pieces = pieces.into_iter().filter_map(typed).collect();
    }
    Some(Draft::new(role, "Codex", pieces))
}

/// Codex sends what it adds to the context in the person's name.
fn typed(piece: Piece) -> Option<Piece> {
    let Piece::Text(text) = &piece else { return Some(piece) };
    let text = text.trim();
    if tags::opens_with(text, &CONTEXT) || text.starts_with("# AGENTS.md instructions") {
        Some(Piece::Lost(Loss::Context))
    } else if tags::opens_with(text, &["user_shell_command"]) {
        Some(Piece::Lost(Loss::Command))
    } else {
        let frames_image = tags::opens_with(text, &["image", "/image"]) && text.find('>') == Some(text.len() - 1);
        (!frames_image).then_some(piece)
    }
}
