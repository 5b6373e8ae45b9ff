//! Anthropic's Messages API.

use reqwest::Url;
use serde_json::{Value, json};

use super::chat::Step;
use super::{Chat, Wire, arguments_object, parse_unless_error, string, token_sum, tokens, without_nulls};
use crate::history::role_name;
use crate::remote::address::Address;
use crate::remote::draft::{Draft, Fragment};
use crate::remote::kept::Part;
use crate::{Ending, Failure, ListedModel};

const ROUTE: &str = "/messages";

/// The API needs a limit on the reply, and thinking counts towards it. Within these bounds it is the room left.
const LOWEST_LIMIT: u32 = 16_000;
const HIGHEST_LIMIT: u32 = 32_000;

pub struct Anthropic;

impl Wire for Anthropic {
    fn chat_url(&self, base_url: &str, _: &str) -> Result<Url, Failure> {
        Ok(Address::parse(base_url, ROUTE)?.versioned("v1").join(ROUTE))
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        let room = chat.window.saturating_sub(chat.estimated_tokens().try_into().unwrap_or(u32::MAX));
        // No model takes a temperature together with thinking.
        let think = chat.allowed.reasoning && chat.temperature.is_none();
        Ok(without_nulls(json!({
            "model": chat.model,
            "system": chat.history.system,
            "messages": messages(chat),
            "tools": chat.tools_as(|tool| {
                json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters })
            }),
            "stream": true,
            "max_tokens": room.clamp(LOWEST_LIMIT, HIGHEST_LIMIT).max(chat.reply_tokens).min(chat.allowed.longest_reply),
            "temperature": chat.temperature.map(|temperature| temperature.min(1.0)),
            "thinking": think.then(|| json!({ "type": "adaptive", "display": "summarized" })),
        })))
    }

    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        let (index, block, delta) = (event["index"].as_u64(), &event["content_block"], &event["delta"]);
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => read_usage(&event["message"]["usage"], draft),
            "content_block_start" => match block["type"].as_str() {
                Some("thinking" | "redacted_thinking") => draft.thought(block.clone()),
                Some("tool_use") => {
                    let (id, name) = (string(&block["id"]), string(&block["name"]));
                    draft.call(Fragment { index, id, name, ..Fragment::default() });
                }
                _ => {}
            },
            "content_block_delta" => {
                draft.extend_thought(delta, &["thinking", "signature"]);
                draft.call_fragment(Fragment {
                    index,
                    arguments: string(&delta["partial_json"]),
                    ..Fragment::default()
                });
            }
            "message_delta" => read_usage(&event["usage"], draft),
            _ => return Ok(()),
        }
        for content in [block, delta] {
            draft.reasoning(string(&content["thinking"]));
            draft.text(string(&content["text"]));
        }
        draft.end(match delta["stop_reason"].as_str() {
            None => return Ok(()),
            Some("max_tokens" | "model_context_window_exceeded") => Ending::Length,
            Some("refusal") => Ending::Filtered,
            Some(_) => Ending::Complete,
        });
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        let mut url = Address::parse(base_url, ROUTE)?.versioned("v1").join("/models");
        url.query_pairs_mut().append_pair("limit", "1000");
        Ok(url)
    }

    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        let models = listing["data"].as_array()?.iter().map(|model| {
            Some(ListedModel { name: model["id"].as_str()?.into(), window: tokens(&model["max_input_tokens"]) })
        });
        models.collect()
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("x-api-key", key.into())
    }

    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[("anthropic-version", "2023-06-01")]
    }
}

fn read_usage(usage: &Value, draft: &mut Draft) {
    let input = token_sum(usage, &["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]);
    draft.usage(input, token_sum(usage, &["output_tokens"]));
}

/// Results are a user's message, which the API joins with one that follows it.
fn messages(chat: &Chat) -> Vec<Value> {
    let mut messages = Vec::new();
    for step in chat.steps() {
        messages.push(json!({ "role": role_name(step.message.role), "content": content(&step) }));
        let results = step.results().map(|(call, result)| {
            json!({ "type": "tool_result", "tool_use_id": call.id, "content": result.content, "is_error": result.failed })
        });
        if !step.message.calls.is_empty() {
            messages.push(json!({ "role": "user", "content": results.collect::<Value>() }));
        }
    }
    messages
}

fn content(Step { message, kept, .. }: &Step) -> Value {
    if message.images.is_empty() && message.calls.is_empty() {
        return json!(message.content);
    }
    let images = message.images.iter().map(|image| {
        json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": image.base64() } })
    });
    let parts = kept.parts(message).into_iter().map(|part| match part {
        Part::Thought(block) => block.clone(),
        Part::Text(text) => json!({ "type": "text", "text": text }),
        Part::Call(call) => {
            json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call) })
        }
    });
    images.chain(parts).collect()
}
