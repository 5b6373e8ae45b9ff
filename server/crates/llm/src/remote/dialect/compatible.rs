//! Chat completions. Most tokens pass through here, so chunks are read into structs that skip all other fields.

use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Chat, Wire, parse, role_and_content, string, tokens, without_nulls};
use crate::remote::address::Address;
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel, Piece};

const ROUTE: &str = "/chat/completions";

/// Where OpenRouter, vLLM, Groq, Mistral and llama.cpp put a model's window.
const WINDOW_FIELDS: &[&str] =
    &["/context_length", "/max_model_len", "/context_window", "/max_context_length", "/meta/n_ctx"];

pub struct Compatible;

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    error: Option<Value>,
    /// Older vLLM sends an error's fields at the top.
    message: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    /// From a server that answers all at once.
    message: Option<Delta>,
    finish_reason: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Value>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    refusal: Option<String>,
}

impl Wire for Compatible {
    fn chat_url(&self, base_url: &str, _: &str) -> Result<Url, Failure> {
        Ok(Address::parse(base_url, ROUTE)?.versioned("v1").join(ROUTE))
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        Ok(without_nulls(json!({
            "model": chat.model,
            "messages": role_and_content(chat.history.named_messages()),
            "stream": true,
            "temperature": chat.temperature,
        })))
    }

    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure> {
        // A finish reason would have ended the reply before this.
        if event == "[DONE]" {
            return Err(failure::cut_short());
        }
        let chunk: Chunk = parse(event)?;
        if chunk.error.is_some() || (chunk.message.is_some() && chunk.choices.is_none()) {
            return Err(failure::from_error(&parse(event)?));
        }
        let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
        if let Some(delta) = choice.delta.or(choice.message) {
            read_delta(delta, out);
        }
        if let Some(error) = choice.error {
            return Err(failure::from_error(&error));
        }
        out.push(Piece::End(match choice.finish_reason.as_deref() {
            None | Some("") => return Ok(()),
            Some("length" | "model_length" | "max_tokens") => Ending::Length,
            Some("content_filter" | "sensitive") => Ending::Filtered,
            Some(reason @ ("error" | "abort" | "network_error" | "insufficient_system_resource")) => {
                return Err(failure::stopped_early(reason));
            }
            Some(_) => Ending::Complete,
        }));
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

    fn may_think_in_text(&self) -> bool {
        true
    }
}

fn read_delta(delta: Delta, out: &mut Vec<Piece>) {
    // Some servers send the same reasoning under both names.
    out.extend(delta.reasoning.filter(|it| !it.is_empty()).or(delta.reasoning_content).map(Piece::Reasoning));
    match delta.content {
        Some(Value::String(text)) => out.push(Piece::Text(text)),
        // Mistral's reasoning models send typed parts.
        Some(Value::Array(parts)) => {
            for part in parts {
                let thoughts = part["thinking"].as_array().into_iter().flatten();
                out.extend(thoughts.map(|thought| Piece::Reasoning(string(&thought["text"]))));
                out.push(Piece::Text(string(&part["text"])));
            }
        }
        _ => {}
    }
    out.extend(delta.refusal.map(Piece::Text));
}
