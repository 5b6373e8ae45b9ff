//! Anthropic's Messages API.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Chat, Wire, parse_unless_error, role_and_content, string, tokens, without_nulls};
use crate::remote::address::Address;
use crate::{Ending, Failure, ListedModel, Piece};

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
        let room = chat.window.saturating_sub(chat.history.estimated_tokens().try_into().unwrap_or(u32::MAX));
        // No model takes a temperature together with thinking.
        let think = chat.ask_for_reasoning && chat.temperature.is_none();
        Ok(without_nulls(json!({
            "model": chat.model,
            "system": chat.history.system,
            "messages": role_and_content(chat.history.named_turns()),
            "stream": true,
            "max_tokens": room.clamp(LOWEST_LIMIT, HIGHEST_LIMIT).max(chat.reply_tokens).min(chat.longest_reply),
            "temperature": chat.temperature.map(|temperature| temperature.min(1.0)),
            "thinking": think.then(|| json!({ "type": "adaptive", "display": "summarized" })),
        })))
    }

    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        let content = match event["type"].as_str().unwrap_or_default() {
            "content_block_start" => &event["content_block"],
            "content_block_delta" | "message_delta" => &event["delta"],
            _ => return Ok(()),
        };
        out.push(Piece::Reasoning(string(&content["thinking"])));
        out.push(Piece::Text(string(&content["text"])));
        out.extend(content["stop_reason"].as_str().map(|reason| match reason {
            "max_tokens" | "model_context_window_exceeded" => Piece::End(Ending::Length),
            "refusal" => Piece::End(Ending::Filtered),
            _ => Piece::End(Ending::Complete),
        }));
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
