//! Chat completions. Most tokens pass through here, so chunks are read into structs that skip all other fields.

mod request;

use reqwest::Url;
use serde::Deserialize;
use serde_json::Value;

use super::{Chat, Wire, arguments_text, elements, parse, string, token_sum, tokens};
use crate::remote::address::Address;
use crate::remote::draft::{Draft, Fragment};
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel};

const ROUTE: &str = "/chat/completions";

/// Where OpenRouter, vLLM, Groq, Mistral and llama.cpp put a model's window.
const WINDOW_FIELDS: &[&str] =
    &["/context_length", "/max_model_len", "/context_window", "/max_context_length", "/meta/n_ctx"];

pub struct Compatible;

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<Value>,
    usage: Option<Value>,
    /// Older vLLM sends an error's fields at the top.
    message: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    /// From a server that answers all at once.
    message: Option<Delta>,
    finish_reason: Option<String>,
    /// Where Moonshot puts it.
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Value>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    /// OpenRouter's form of signed and encrypted reasoning.
    reasoning_details: Option<Value>,
    refusal: Option<String>,
    tool_calls: Option<Value>,
    extra_content: Option<Value>,
}

impl Wire for Compatible {
    fn chat_url(&self, base_url: &str, _: &str) -> Result<Url, Failure> {
        Ok(Address::parse(base_url, ROUTE)?.versioned("v1").join(ROUTE))
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        Ok(request::body(chat))
    }

    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure> {
        // No failure after a finish reason counts, so this one only ends the reading.
        if event == "[DONE]" {
            return Err(failure::cut_short());
        }
        let chunk: Chunk = parse(event)?;
        if chunk.error.is_some() || (chunk.message.is_some() && chunk.choices.is_none()) {
            return Err(failure::from_error(&parse(event)?));
        }
        chunk.usage.iter().for_each(|usage| read_usage(usage, draft));
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        choice.usage.iter().for_each(|usage| read_usage(usage, draft));
        if let Some(delta) = choice.delta.or(choice.message) {
            read_delta(delta, draft);
        }
        if let Some(error) = choice.error {
            return Err(failure::from_error(&error));
        }
        draft.end(match choice.finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some("length" | "model_length" | "max_tokens") => Ending::Length,
            Some("content_filter" | "sensitive") => Ending::Filtered,
            Some(reason @ ("error" | "abort" | "network_error" | "insufficient_system_resource")) => {
                return Err(failure::stopped_early(reason));
            }
            Some(_) => Ending::Complete,
        });
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        Ok(Address::parse(base_url, ROUTE)?.versioned("v1").join("/models"))
    }

    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        let models = listing.get("data").unwrap_or(listing).as_array()?.iter().map(|model| {
            let window = WINDOW_FIELDS.iter().find_map(|field| tokens(model.pointer(field)?));
            Some(ListedModel { name: model["id"].as_str()?.into(), window })
        });
        models.collect()
    }

    /// OpenAI's limit. Kimi needs its own ids back, which look like `functions.search:0`.
    fn takes_id(&self, id: &str) -> bool {
        (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
    }

    /// Usage comes in a chunk of its own.
    fn continues_after_ending(&self) -> bool {
        true
    }

    fn may_think_in_text(&self) -> bool {
        true
    }
}

fn read_usage(usage: &Value, draft: &mut Draft) {
    let [input, output, total] =
        ["prompt_tokens", "completion_tokens", "total_tokens"].map(|it| token_sum(usage, &[it]));
    // Gemini and xAI count reasoning only in the total.
    draft.usage(input, if input > 0 { output.max(total.saturating_sub(input)) } else { output });
}

fn read_delta(delta: Delta, draft: &mut Draft) {
    // Some servers send the same reasoning under both names.
    draft.reasoning(delta.reasoning.filter(|it| !it.is_empty()).or(delta.reasoning_content).unwrap_or_default());
    match delta.content {
        Some(Value::String(text)) => draft.text(text),
        // Mistral's reasoning models send typed parts.
        Some(Value::Array(parts)) => {
            for part in parts {
                elements(&part["thinking"]).for_each(|thought| draft.reasoning(string(&thought["text"])));
                draft.text(string(&part["text"]));
            }
        }
        _ => {}
    }
    draft.text(delta.refusal.unwrap_or_default());

    for detail in delta.reasoning_details.iter().flat_map(elements) {
        let continues = |last: &Value| last["type"] == detail["type"] && last["index"] == detail["index"];
        if detail["type"] != "reasoning.encrypted" && draft.last_thought().is_some_and(continues) {
            draft.extend_thought(detail, &["text", "summary", "signature"]);
        } else {
            draft.thought(detail.clone());
        }
    }
    let signature = |extra: &Value| string(&extra["google"]["thought_signature"]);
    for call in delta.tool_calls.iter().flat_map(elements) {
        draft.call_fragment(Fragment {
            index: call["index"].as_u64(),
            id: string(&call["id"]),
            name: string(&call["function"]["name"]),
            arguments: arguments_text(&call["function"]["arguments"]),
            signature: signature(&call["extra_content"]),
        });
    }
    if let Some(extra) = &delta.extra_content {
        draft.call_fragment(Fragment { signature: signature(extra), ..Fragment::default() });
    }
}
