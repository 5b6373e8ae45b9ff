//! Ollama's own API. Its OpenAI-compatible one can't set the window, and hides errors in the middle of a reply.

use reqwest::Url;
use serde_json::{Value, json};

use super::{
    Chat, Framing, Wire, arguments_object, arguments_text, elements, function_tool, non_empty, parse_unless_error,
    result_text, string, token_sum, without_nulls,
};
use crate::history::role_name;
use crate::remote::address::Address;
use crate::remote::draft::{Draft, Fragment};
use crate::remote::failure;
use crate::{Ending, Failure, Image, ListedModel};

const ROUTE: &str = "/api/chat";

pub struct Ollama;

fn root(base_url: &str) -> Result<Address, Failure> {
    Ok(Address::parse(base_url, ROUTE)?.without("/v1").without("/api"))
}

impl Wire for Ollama {
    fn chat_url(&self, base_url: &str, _: &str) -> Result<Url, Failure> {
        Ok(root(base_url)?.join(ROUTE))
    }

    fn chat_body(&self, chat: &Chat) -> Result<Value, Failure> {
        // Ollama silently drops what doesn't fit. `truncate` and `shift` stop that, but older releases ignore them.
        if chat.estimated_tokens() > chat.window as usize {
            return Err(Failure::overflow(chat.window));
        }
        Ok(without_nulls(json!({
            "model": chat.model,
            "messages": messages(chat),
            "tools": chat.tools_as(function_tool),
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": without_nulls(json!({ "num_ctx": chat.window, "temperature": chat.temperature })),
        })))
    }

    fn decode(&self, event: &str, draft: &mut Draft) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        draft.reasoning(string(&event["message"]["thinking"]));
        draft.text(string(&event["message"]["content"]));
        for call in elements(&event["message"]["tool_calls"]) {
            let (id, name) = (string(&call["id"]), string(&call["function"]["name"]));
            let arguments = arguments_text(&call["function"]["arguments"]);
            draft.call(Fragment { id, name, arguments, ..Fragment::default() });
        }
        if event["done"] == true {
            draft.usage(token_sum(&event, &["prompt_eval_count"]), token_sum(&event, &["eval_count"]));
            draft.end(match event["done_reason"].as_str() {
                Some("length") => Ending::Length,
                Some(_) => Ending::Complete,
                None => return Err(failure::cut_short()),
            });
        }
        Ok(())
    }

    fn models_url(&self, base_url: &str) -> Result<Url, Failure> {
        Ok(root(base_url)?.join("/api/tags"))
    }

    /// Gives no windows: Ollama sets memory aside for the one it is asked for, so a model's largest is a poor default.
    fn models(&self, listing: &Value) -> Option<Vec<ListedModel>> {
        let models = listing["models"].as_array()?.iter();
        models.map(|model| Some(ListedModel { name: model["name"].as_str()?.into(), window: None })).collect()
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }

    fn may_think_in_text(&self) -> bool {
        true
    }
}

fn messages(chat: &Chat) -> Vec<Value> {
    let mut messages =
        Vec::from_iter(chat.history.system.iter().map(|text| json!({ "role": "system", "content": text })));
    for step in chat.steps() {
        let message = step.message;
        let calls = message.calls.iter().map(
            |call| json!({ "id": call.id, "function": { "name": call.name, "arguments": arguments_object(call) } }),
        );
        messages.push(without_nulls(json!({
            "role": role_name(message.role),
            "content": message.content,
            "images": non_empty(message.images.iter().map(Image::base64)),
            "thinking": Some(&message.reasoning).filter(|text| !text.is_empty() && !message.calls.is_empty()),
            "tool_calls": non_empty(calls),
        })));
        messages.extend(step.results().map(|(call, result)| {
            json!({ "role": "tool", "tool_call_id": call.id, "tool_name": call.name, "content": result_text(result) })
        }));
    }
    messages
}
