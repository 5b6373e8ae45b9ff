//! Learns from refusals which optional parts of a request a model takes, since lists of model names go stale.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::Url;

use super::Refusal;
use crate::{Dialect, FailureKind, Prompt};

/// What a lesson is about. It includes the temperature because a model may refuse one value and take another.
#[derive(PartialEq, Eq, Hash)]
pub struct Subject {
    url: Url,
    model: String,
    temperature: Option<u64>,
}

impl Subject {
    pub fn new(url: &Url, prompt: &Prompt) -> Self {
        Self { url: url.clone(), model: prompt.model.clone(), temperature: prompt.temperature.map(f64::to_bits) }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Allowances {
    pub temperature: bool,
    /// Asking to be shown the model's reasoning.
    pub reasoning: bool,
    /// Two messages of one role in a row, as when several people speak.
    pub repeated_roles: bool,
    pub longest_reply: u32,
}

impl Allowances {
    /// What to try first.
    pub fn of(dialect: Dialect) -> Self {
        let repeated_roles = !matches!(dialect, Dialect::Anthropic | Dialect::Gemini);
        Self { temperature: true, reasoning: true, repeated_roles, longest_reply: u32::MAX }
    }

    /// One narrower set for each part that the refusal names. None allows more than `self`, so resending ends.
    pub(super) fn narrowed_by(self, refusal: &Refusal) -> Vec<Self> {
        static REPLY_LIMIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"max_tokens: [0-9]+ > ([0-9]+)").unwrap());
        let complaint = refusal.failure.message.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        // This one comes from a chat template, which some servers report as their own fault.
        if names(&["alternate", "alternating", "successive", "consecutive"]) {
            return vec![Self { repeated_roles: false, ..self }];
        }
        if !refusal.invalid_request || refusal.failure.kind != FailureKind::Lasting {
            return Vec::new();
        }
        let reply_limit = REPLY_LIMIT.captures(&complaint).and_then(|found| found[1].parse().ok());
        let candidates = [
            reply_limit.map(|limit| Self { longest_reply: self.longest_reply.min(limit), ..self }),
            names(&["temperature"]).then_some(Self { temperature: false, ..self }),
            names(&["reasoning", "thinking", "thoughts"]).then_some(Self { reasoning: false, ..self }),
        ];
        candidates.into_iter().flatten().collect()
    }
}
