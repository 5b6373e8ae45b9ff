//! Learns from refusals which optional parts of a request a model takes, since lists of model names go stale.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::Url;

use super::Refusal;
use crate::{FailureKind, Prompt};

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
    pub longest_reply: u32,
}

impl Default for Allowances {
    fn default() -> Self {
        Self { temperature: true, reasoning: true, longest_reply: u32::MAX }
    }
}

impl Allowances {
    /// One narrower set for each part that the refusal names. None allows more than `self`, so resending ends.
    pub(super) fn narrowed_by(self, refusal: &Refusal) -> Vec<Self> {
        static REPLY_LIMIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"max_tokens: [0-9]+ > ([0-9]+)").unwrap());
        if !refusal.invalid_request || refusal.failure.kind != FailureKind::Lasting {
            return Vec::new();
        }
        let complaint = refusal.failure.message.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let reply_limit = REPLY_LIMIT.captures(&complaint).and_then(|found| found[1].parse().ok());
        let candidates = [
            reply_limit.map(|limit| Self { longest_reply: self.longest_reply.min(limit), ..self }),
            names(&["temperature"]).then_some(Self { temperature: false, ..self }),
            names(&["reasoning", "thinking", "thoughts"]).then_some(Self { reasoning: false, ..self }),
        ];
        candidates.into_iter().flatten().collect()
    }
}
