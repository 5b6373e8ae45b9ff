//! Google's Gemini API.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Chat, Wire, parse_unless_error, string, tokens, without_nulls};
use crate::remote::address::Address;
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel, Piece, Role};

const ROUTE: &str = "/models";

pub struct Gemini;

fn api(base_url: &str) -> Result<Address, Failure> {
    // Google's guides also give the address of its OpenAI-compatible layer.
    Ok(Address::parse(base_url, ROUTE)?.without("/openai").versioned("v1beta"))
}

fn bare_name(model: &str) -> &str {
    model.strip_prefix("models/").unwrap_or(model)
}

impl Wire for Gemini {
    fn chat_url(&self, base_url: &str, model: &str) -> Result<Url, Failure> {
        let mut url = api(base_url)?.join(ROUTE);
        // As one escaped segment, a model's name can't lead to another route.
        if let Ok(mut path) = url.path_segments_mut() {
            path.push(&format!("{}:streamGenerateContent", bare_name(model)));
        }
        url.query_pairs_mut().append_pair("alt", "sse");
        Ok(url)
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        let contents = chat.history.turns.iter().map(|turn| {
            json!({ "role": if turn.role == Role::User { "user" } else { "model" }, "parts": [{ "text": turn.content }] })
        });
        Ok(without_nulls(json!({
            "systemInstruction": chat.history.system.as_ref().map(|text| json!({ "parts": [{ "text": text }] })),
            "contents": contents.collect::<Value>(),
            "generationConfig": without_nulls(json!({
                "temperature": chat.temperature,
                "thinkingConfig": chat.ask_for_reasoning.then(|| json!({ "includeThoughts": true })),
            })),
        })))
    }

    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        let candidate = &event["candidates"][0];
        for part in candidate["content"]["parts"].as_array().into_iter().flatten() {
            let text = string(&part["text"]);
            out.push(if part["thought"] == true { Piece::Reasoning(text) } else { Piece::Text(text) });
        }
        out.push(Piece::End(match candidate["finishReason"].as_str() {
            None if event["promptFeedback"]["blockReason"].is_string() => Ending::Filtered,
            None | Some("FINISH_REASON_UNSPECIFIED") => return Ok(()),
            Some("STOP") => Ending::Complete,
            Some("MAX_TOKENS") => Ending::Length,
            Some("SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII") => {
                Ending::Filtered
            }
            Some(reason) => return Err(failure::stopped_early(reason)),
        }));
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        let mut url = api(base_url)?.join(ROUTE);
        url.query_pairs_mut().append_pair("pageSize", "1000");
        Ok(url)
    }

    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        let chats = |model: &&Value| {
            model["supportedGenerationMethods"].as_array().is_none_or(|it| it.contains(&json!("generateContent")))
        };
        let models = listing["models"].as_array()?.iter().filter(chats).map(|model| {
            let name = bare_name(model["name"].as_str()?).into();
            Some(ListedModel { name, window: tokens(&model["inputTokenLimit"]) })
        });
        models.collect()
    }

    fn key_header(&self, key: &str) -> (&'static str, String) {
        ("x-goog-api-key", key.into())
    }
}
