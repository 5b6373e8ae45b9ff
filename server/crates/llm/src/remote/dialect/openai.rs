//! OpenAI's Responses API, the only one where its models show reasoning or use tools while they reason.

use reqwest::Url;
use serde_json::{Value, json};

use super::compatible::Compatible;
use super::{Chat, Wire, parse_unless_error, result_text, string, token_sum, without_nulls};
use crate::history::role_name;
use crate::remote::address::Address;
use crate::remote::draft::{Draft, Fragment};
use crate::remote::failure;
use crate::remote::kept::Part;
use crate::{Ending, Failure, ListedModel};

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
        // Strict, which is the default here, makes every parameter required.
        let tools = chat.tools_as(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.parameters, "strict": false })
        });
        let keeps_reasoning = tools.is_some() && chat.allowed.encrypted_reasoning;
        Ok(without_nulls(json!({
            "model": chat.model,
            "instructions": chat.history.system,
            "input": input(chat),
            "tools": tools,
            "include": keeps_reasoning.then_some(["reasoning.encrypted_content"]),
            "stream": true,
            // OpenAI keeps responses unless told not to.
            "store": false,
            "temperature": chat.temperature,
            "reasoning": chat.allowed.reasoning.then(|| json!({ "summary": "auto" })),
        })))
    }

    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        let usage = &event["response"]["usage"];
        draft.usage(token_sum(usage, &["input_tokens"]), token_sum(usage, &["output_tokens"]));
        match event["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" | "response.refusal.delta" => draft.text(string(&event["delta"])),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                draft.reasoning(string(&event["delta"]));
            }
            "response.reasoning_summary_part.added" if event["summary_index"].as_u64() > Some(0) => {
                draft.reasoning("\n\n".into());
            }
            "response.output_item.done" => read_item(&event["item"], draft),
            "response.completed" => draft.end(Ending::Complete),
            "response.incomplete" => match event["response"]["incomplete_details"]["reason"].as_str() {
                Some("content_filter") => draft.end(Ending::Filtered),
                _ => draft.end(Ending::Length),
            },
            "response.failed" => return Err(failure::from_error(&event["response"]["error"])),
            "error" => return Err(failure::from_error(&event)),
            _ => {}
        }
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        Ok(api(base_url)?.join("/models"))
    }

    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        Compatible.models(listing)
    }
}

fn read_item(item: &Value, draft: &mut Draft) {
    match item["type"].as_str() {
        Some("function_call") if item["status"] != "incomplete" => {
            let (id, name, arguments) = (string(&item["call_id"]), string(&item["name"]), string(&item["arguments"]));
            draft.call(Fragment { id, name, arguments, ..Fragment::default() });
        }
        // Without its id, which would be looked up among responses that were never stored.
        Some("reasoning") if item["encrypted_content"].is_string() => draft.thought(json!({
            "type": "reasoning",
            "summary": item["summary"].as_array().cloned().unwrap_or_default(),
            "encrypted_content": item["encrypted_content"],
        })),
        _ => {}
    }
}

fn input(chat: &Chat) -> Vec<Value> {
    let mut items = Vec::new();
    for step in chat.steps() {
        let message = step.message;
        if !message.images.is_empty() {
            let images = message
                .images
                .iter()
                .map(|it| json!({ "type": "input_image", "image_url": it.data_url(), "detail": "auto" }));
            let text = (!message.content.is_empty()).then(|| json!({ "type": "input_text", "text": message.content }));
            items.push(json!({ "role": "user", "content": images.chain(text).collect::<Value>() }));
            continue;
        }
        items.extend(step.kept.parts(message).into_iter().map(|part| match part {
            Part::Thought(item) => item.clone(),
            Part::Text(text) => json!({ "role": role_name(message.role), "content": text }),
            Part::Call(call) => {
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments })
            }
        }));
        items.extend(step.results().map(|(call, result)| {
            json!({ "type": "function_call_output", "call_id": call.id, "output": result_text(result) })
        }));
    }
    items
}
