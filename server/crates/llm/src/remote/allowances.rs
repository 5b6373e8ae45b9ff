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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowances {
    pub temperature: bool,
    /// Asking to be shown the model's reasoning.
    pub reasoning: bool,
    /// Two messages of one role in a row, as when several people speak.
    pub repeated_roles: bool,
    pub longest_reply: u32,
    pub tools: bool,
    pub images: bool,
    /// Asking for usage.
    pub stream_options: bool,
    /// Ids of calls other than nine letters and digits.
    pub long_ids: bool,
    /// A user's message right after a result, as when a turn was stopped.
    pub user_after_result: bool,
    /// Offering tools without switching reasoning off.
    pub reasoning_with_tools: bool,
    /// Asking for reasoning in a form that can be sent back.
    pub encrypted_reasoning: bool,
    /// Sending `reasoning_content` back with calls.
    pub past_reasoning: bool,
    /// Leaving `reasoning_content` off replies that have no calls.
    pub replies_without_reasoning: bool,
    /// Calls with no thought signature, such as another model's.
    pub unsigned_calls: bool,
    /// Sending signatures and thoughts back.
    pub kept: bool,
    /// Whether the refusals told of the model, and not of something in one request. One bad picture must not cost
    /// everyone their images.
    pub worth_remembering: bool,
}

/// Ways to say that a whole feature is missing. Some servers say it with a 404 or a 500.
const UNSUPPORTED: &[&str] = &[
    "not support",
    "n't support",
    "unsupported",
    "only supported",
    "that support",
    "not enabled",
    "requires --",
    "not permitted",
    "unrecognized",
    "unknown field",
    "unknown name",
    "unknown param",
    "unknown variant",
    "not a multimodal",
    "at most 0 image",
    "missing data required",
    "must be a string",
    "不支持",
];
const IMAGES: &[&str] = &["image", "multimodal", "multi-modal", "vision", "content must be a string", "图片", "图像"];
const ONE_IMAGE: &[&str] =
    &["unsupported image", "format", "mime", "media_type", "media type", "size", "dimension", "animated", "格式"];
const TOOLS: &[&str] = &["tool", "function call", "functions", "工具"];
const THOUGHTS: &[&str] =
    &["signature", "encrypted", "thinking block", "redacted_thinking", "reasoning_details", "of type reasoning"];

static REPLY_LIMIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"max_tokens: [0-9]+ > ([0-9]+)").unwrap());
/// A fault in one tool's definition is reported, since answering with no tools at all would hide it.
static ONE_TOOL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"tools[.\[][0-9]|input_schema|invalid schema|json schema").unwrap());

impl Allowances {
    /// What to try first.
    pub fn of(dialect: Dialect) -> Self {
        Self {
            temperature: true,
            reasoning: true,
            repeated_roles: !matches!(dialect, Dialect::Anthropic | Dialect::Gemini),
            longest_reply: u32::MAX,
            tools: true,
            images: true,
            stream_options: true,
            long_ids: true,
            user_after_result: true,
            reasoning_with_tools: true,
            encrypted_reasoning: true,
            past_reasoning: true,
            replies_without_reasoning: true,
            unsigned_calls: true,
            kept: true,
            worth_remembering: true,
        }
    }

    /// One narrower set for each part that the refusal names, the least loss first. None allows more than `self`, so
    /// resending ends.
    pub(super) fn narrowed_by(self, refusal: &Refusal, model: &str) -> Vec<Self> {
        let mut complaint = refusal.failure.message.to_lowercase().replace(['`', '"'], "").replace(" '", " ");
        // A name like `llama3.2-vision` says nothing of what was refused.
        if model.contains(['-', ':', '/']) {
            complaint = complaint.replace(&model.to_lowercase(), "");
        }
        let names = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
        let once = Self { worth_remembering: false, ..self };
        // These come from a chat template, which some servers report as their own fault.
        if names(&["alternate", "alternating", "successive", "consecutive", "after role tool"]) {
            return vec![
                Self { repeated_roles: false, ..self },
                Self { user_after_result: false, ..self },
                Self { tools: false, ..once },
            ];
        }
        let unsupported = names(UNSUPPORTED);
        let invalid = refusal.invalid_request && refusal.failure.kind == FailureKind::Lasting;
        if matches!(refusal.failure.kind, FailureKind::Overflow { .. }) || !(invalid || unsupported) {
            return Vec::new();
        }

        let reply_limit = REPLY_LIMIT.captures(&complaint).and_then(|found| found[1].parse().ok());
        let wants_more = names(&["missing", "must be passed back"]);
        let candidates = [
            reply_limit.map(|limit| Self { longest_reply: self.longest_reply.min(limit), ..self }),
            names(&["temperature"]).then_some(Self { temperature: false, ..self }),
            names(&["stream_options", "include_usage"]).then_some(Self { stream_options: false, ..self }),
            names(&["length of 9", "length 9"]).then_some(Self { long_ids: false, ..self }),
            names(&["reasoning_effort"]).then_some(Self { reasoning_with_tools: false, ..self }),
            (names(&["reasoning_content"]) && wants_more).then_some(Self { replies_without_reasoning: false, ..self }),
            (names(&["reasoning_content"]) && !wants_more).then_some(Self { past_reasoning: false, ..self }),
            (names(&["signature"]) && wants_more).then_some(Self { unsigned_calls: false, ..self }),
            (names(&["encrypted"]) && unsupported).then_some(Self { encrypted_reasoning: false, ..self }),
            names(THOUGHTS).then_some(Self { kept: false, ..once }),
            names(&["reasoning", "thinking", "thoughts"])
                .then_some(Self { reasoning: false, ..if names(THOUGHTS) { once } else { self } }),
            names(IMAGES)
                .then_some(Self { images: false, ..if unsupported && !names(ONE_IMAGE) { self } else { once } }),
            (names(TOOLS) && !ONE_TOOL.is_match(&complaint))
                .then_some(Self { tools: false, ..if unsupported { self } else { once } }),
        ];
        candidates.into_iter().flatten().collect()
    }
}
