//! Google's Gemini API.

use reqwest::Url;
use serde_json::{Value, json};

use super::{
    Chat, Wire, arguments_object, arguments_text, elements, parse_unless_error, string, token_sum, tokens,
    without_nulls,
};
use crate::remote::address::Address;
use crate::remote::draft::{Draft, Fragment};
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel, Role};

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
        // `parameters` would take only a small part of JSON Schema.
        let functions = chat.tools_as(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
        });
        Ok(without_nulls(json!({
            "systemInstruction": chat.history.system.as_ref().map(|text| json!({ "parts": [{ "text": text }] })),
            "contents": contents(chat),
            "tools": functions.map(|functions| json!([{ "functionDeclarations": functions }])),
            "generationConfig": without_nulls(json!({
                "temperature": chat.temperature,
                "thinkingConfig": chat.allowed.reasoning.then(|| json!({ "includeThoughts": true })),
            })),
        })))
    }

    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        let candidate = &event["candidates"][0];
        for part in elements(&candidate["content"]["parts"]) {
            match part.get("functionCall").filter(|call| call.is_object()) {
                Some(call) => draft.call(Fragment {
                    index: None,
                    id: string(&call["id"]),
                    name: string(&call["name"]),
                    arguments: call.get("args").map_or_else(|| "{}".into(), arguments_text),
                    signature: string(&part["thoughtSignature"]),
                }),
                None if part["thought"] == true => draft.reasoning(string(&part["text"])),
                None => draft.text(string(&part["text"])),
            }
        }
        let usage = &event["usageMetadata"];
        let output = token_sum(usage, &["candidatesTokenCount", "thoughtsTokenCount"]);
        draft.usage(token_sum(usage, &["promptTokenCount"]), output);
        draft.end(match candidate["finishReason"].as_str() {
            None if event["promptFeedback"]["blockReason"].is_string() => Ending::Filtered,
            None | Some("FINISH_REASON_UNSPECIFIED") => return Ok(()),
            Some("STOP") => Ending::Complete,
            Some("MAX_TOKENS") => Ending::Length,
            Some("SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII") => {
                Ending::Filtered
            }
            Some(reason) => return Err(failure::stopped_early(reason)),
        });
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

fn contents(chat: &Chat) -> Vec<Value> {
    let mut contents = Vec::new();
    for step in chat.steps() {
        let message = step.message;
        let images =
            message.images.iter().map(|it| json!({ "inlineData": { "mimeType": it.media_type, "data": it.base64() } }));
        let text = (!message.content.is_empty()).then(|| json!({ "text": message.content }));
        let calls = message.calls.iter().enumerate().map(|(at, call)| {
            without_nulls(json!({
                "functionCall": { "id": call.id, "name": call.name, "args": arguments_object(call) },
                "thoughtSignature": step.kept.signature(at),
            }))
        });
        let role = if message.role == Role::User { "user" } else { "model" };
        contents.push(json!({ "role": role, "parts": images.chain(text).chain(calls).collect::<Value>() }));

        let results = step.results().map(|(call, result)| {
            let field = if result.failed { "error" } else { "output" };
            json!({ "functionResponse": { "id": call.id, "name": call.name, "response": { field: result.content } } })
        });
        if !message.calls.is_empty() {
            contents.push(json!({ "role": "user", "parts": results.collect::<Value>() }));
        }
    }
    contents
}
