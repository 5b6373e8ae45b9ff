//! Finds the key, and the turns that were rolled back.

use std::collections::VecDeque;
use std::ops::Range;

use super::{Codex, draft, event};
use crate::conversation::Conversation;
use crate::formats::transcript::{self, Agent};
use crate::json::Json;
use crate::{Role, key};

#[derive(Default)]
pub struct Survey {
    key: Option<String>,
    title: Option<String>,
    has_content: bool,
    /// The numbers of the records that began the turns still standing.
    questions: Vec<u64>,
    rolled_back: VecDeque<Range<u64>>,
}

impl transcript::Survey for Survey {
    fn record(&mut self, number: u64, record: Json) {
        let payload = record.get("payload").or(record);
        // A fork has its own `session_meta` before the copy of its parent's.
        self.key.get_or_insert_with(|| {
            let fields = match payload.get("id").trimmed() {
                Some(id) => [id, payload.get("timestamp").time().unwrap_or_default().to_string()],
                None => [record.text_or_json(), String::new()],
            };
            key::hex(key::hash(&fields.each_ref().map(String::as_bytes)))
        });
        match &*event(record) {
            "thread_name_updated" => self.title = payload.get("thread_name").trimmed(),
            "thread_rolled_back" => {
                let kept = self.questions.len().saturating_sub(payload.get("num_turns").word().parse().unwrap_or(0));
                if let Some(start) = self.questions.drain(kept..).next() {
                    while self.rolled_back.pop_back_if(|earlier| earlier.start >= start).is_some() {}
                    self.rolled_back.push_back(start..number);
                }
            }
            _ if self.has_content && payload.get("role").word() != "user" => {}
            _ => {
                let Some(draft) = draft(record).filter(|draft| draft.has_content()) else { return };
                self.has_content = true;
                self.questions.extend((draft.role == Role::User).then_some(number));
            }
        }
    }

    fn finish(self: Box<Self>) -> Option<(Conversation, Box<dyn Agent>)> {
        let key = format!("codex:{}", self.key.filter(|_| self.has_content)?);
        Some((Conversation::new(key, self.title, None), Box::new(Codex { rolled_back: self.rolled_back, model: None })))
    }
}
