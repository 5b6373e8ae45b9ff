//! ShareGPT and its relatives in data sets: a list of turns as `from` and `value`, or as `role` and `content`.

use super::blocks;
use super::document::{self, Document, Documents};
use crate::json::{Json, Outline};
use crate::left_out::Loss;
use crate::turns::{Draft, Piece};
use crate::{Role, key};

pub const READER: Documents = Documents { name: "sharegpt", title: |record| record.get("title").trimmed(), read };

pub fn recognises(record: Json) -> bool {
    turns(record).items().any(|turn| speaker(turn).exists())
}

fn turns(record: Json) -> Json {
    let lists = ["conversations", "messages", "conversation", "items"].into_iter().map(|key| record.get(key));
    lists.into_iter().find(|list| list.is_array()).unwrap_or_default()
}

fn speaker(turn: Json) -> Json {
    turn.get("from").or(turn.get("role"))
}

fn content(turn: Json) -> Json {
    turn.get("value").or(turn.get("content")).or(turn.get("text"))
}

fn read(record: Json) -> Result<Document, String> {
    let turns = turns(record);
    if !turns.is_array() {
        return Err("It has no \"conversations\" or \"messages\" array.".to_owned());
    }
    document::check_length(turns.items().count())?;
    // Ids are often counters that start again in each file, so the keys cover every turn too.
    let mut chain = key::hash(&[record.get("id").text().trim().as_bytes()]);
    let mut drafts = Vec::new();
    let model = record.get("model").name();
    for turn in turns.items() {
        let fields =
            [speaker(turn).word().into_owned(), content(turn).text_or_json(), turn.get("tool_calls").text_or_json()];
        chain = key::hash(&[&chain, fields[0].as_bytes(), fields[1].as_bytes(), fields[2].as_bytes()]);
        let time = turn.get("timestamp").or(turn.get("created_at")).time();
        drafts.push(Draft {
            key: key::hex(chain),
            model: turn.get("model").name().or_else(|| model.clone()),
            time,
            ..draft(turn)
        });
    }
    drafts.extend(record.get("system").trimmed().map(|_| Draft::lost(Loss::System)));
    Ok(Document { id: Some(key::hex(chain)), drafts, ..Document::default() })
}

fn draft(turn: Json) -> Draft {
    let content = content(turn);
    let (role, pieces) = match &*speaker(turn).word() {
        "human" | "user" => (Role::User, blocks::read(content)),
        "gpt" | "assistant" | "chatgpt" | "bard" | "bing" | "model" | "bot" | "ai" => (Role::Assistant, reply(turn)),
        "function_call" | "tool_call" => return Draft::new(Role::Assistant, "Assistant", written_calls(content)),
        "observation" | "tool" | "function" | "tool_response" | "function_response" => {
            let result = match turn.get("tool_call_id").trimmed() {
                Some(id) => blocks::result(id, content, false),
                None => Piece::Report { tool: turn.get("name").text(), output: content.text_or_json() },
            };
            return Draft::new(Role::Assistant, "Assistant", vec![result]);
        }
        "system" | "developer" => return Draft::lost(Loss::System),
        _ => return Draft::lost(Loss::Unreadable),
    };
    if pieces.is_empty() && !content.exists() {
        return Draft::lost(Loss::Unreadable);
    }
    let draft = Draft::new(role, "Assistant", pieces);
    Draft { author: turn.get("name").name().unwrap_or(draft.author), ..draft }
}

fn reply(turn: Json) -> Vec<Piece> {
    let reasoning = turn.get("reasoning_content").or(turn.get("reasoning")).string().map(Piece::Reasoning);
    let single = Some(turn.get("function_call")).filter(|call| call.is_object());
    let calls = turn.get("tool_calls").items().chain(single).map(call);
    reasoning.into_iter().chain(blocks::read(content(turn))).chain(calls).collect()
}

fn call<'a>(call: Json) -> Piece<'a> {
    let function = call.get("function").or(call);
    let input = function.get("arguments").or(function.get("parameters")).text_or_json();
    Piece::call(call.get("id").text(), function.get("name").text(), input, None)
}

/// A `function_call` turn has a call, or an array of them, as JSON inside its string.
fn written_calls<'a>(content: Json) -> Vec<Piece<'a>> {
    let written = content.text_or_json();
    let wrapped = format!("{{\"calls\":{written}}}");
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&written).is_ok();
    let outline = Outline::of_object(&wrapped).ok().filter(|_| is_json);
    match outline.as_ref().map(|outline| outline.root().get("calls")) {
        Some(calls) if calls.is_array() => calls.items().map(call).collect(),
        Some(one) if one.get("name").exists() => vec![call(one)],
        _ => vec![Piece::call(String::new(), String::new(), written, None)],
    }
}
