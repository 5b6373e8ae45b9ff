//! Ollama's own API. Its OpenAI-compatible one can't set the window, and hides errors in the middle of a reply.

use reqwest::Url;
use serde_json::{Value, json};

use super::{Chat, Framing, Wire, parse_unless_error, role_and_content, string, without_nulls};
use crate::remote::address::Address;
use crate::remote::failure;
use crate::{Ending, Failure, ListedModel, Piece};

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
        if chat.history.estimated_tokens() > chat.window as usize {
            return Err(Failure::overflow(chat.window));
        }
        Ok(json!({
            "model": chat.model,
            "messages": role_and_content(chat.history.named_messages()),
            "stream": true,
            "truncate": false,
            "shift": false,
            "options": without_nulls(json!({ "num_ctx": chat.window, "temperature": chat.temperature })),
        }))
    }

    fn decode(&self, event: &str, out: &mut Vec<Piece>) -> Result<(), Failure> {
        let event = parse_unless_error(event)?;
        out.push(Piece::Reasoning(string(&event["message"]["thinking"])));
        out.push(Piece::Text(string(&event["message"]["content"])));
        if event["done"] == true {
            out.push(Piece::End(match event["done_reason"].as_str() {
                Some("length") => Ending::Length,
                Some(_) => Ending::Complete,
                None => return Err(failure::cut_short()),
            }));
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
