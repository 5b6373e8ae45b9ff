//! OpenAI's Responses API, the only one where its models show reasoning or use tools while they reason.

use reqwest::Url;
use serde_json::{Value, json};

use super::compatible::Compatible;
use super::{Chat, Wire, parse_unless_error, role_and_content, string, without_nulls};
use crate::remote::address::Address;
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel, Piece};

const ROUTE: &str = "/responses";

pub struct OpenAi;

fn api(base_url: &str) -> Result<Address, Failure> {
    Ok(Address::parse(base_url, ROUTE)?.without("/chat/completions").versioned("v1"))
}

impl Wire for OpenAi {
    fn chat_url(&self, base_url: &str, _: &str) -> Result<Url, Failure> {
        Ok(api(base_url)?.join(ROUTE))
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        Ok(without_nulls(json!({
            "model": chat.model,
            "instructions": chat.history.system,
            "input": role_and_content(chat.history.named_turns()),
            "stream": true,
            // OpenAI keeps responses unless told not to.
            "store": false,
            "temperature": chat.temperature,
            "reasoning": chat.ask_for_reasoning.then(|| json!({ "summary": "auto" })),
        })))
    }

    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        out.push(match event["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" | "response.refusal.delta" => Piece::Text(string(&event["delta"])),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                Piece::Reasoning(string(&event["delta"]))
            }
            "response.reasoning_summary_part.added" if event["summary_index"].as_u64() > Some(0) => {
                Piece::Reasoning("\n\n".into())
            }
            "response.completed" => Piece::End(Ending::Complete),
            "response.incomplete" => match event["response"]["incomplete_details"]["reason"].as_str() {
                Some("content_filter") => Piece::End(Ending::Filtered),
                _ => Piece::End(Ending::Length),
            },
            "response.failed" => return Err(failure::from_error(&event["response"]["error"])),
            "error" => return Err(failure::from_error(&event)),
            _ => return Ok(()),
        });
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        Ok(api(base_url)?.join("/models"))
    }

    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        Compatible.models(listing)
    }
}
