//! The items of OpenAI's Responses API, which Codex and Open WebUI store.

use super::blocks;
use crate::json::Json;
use crate::turns::{File, Piece};

/// `None` for an item that is no part of the conversation.
pub fn read(item: Json) -> Option<Vec<Piece>> {
    let kind = item.get("type").word();
    let id = || item.get("call_id").or(item.get("id")).text();
    Some(match &*kind {
        "message" => blocks::read(item.get("content")),
        "reasoning" => {
            let (summary, content) = (item.get("summary"), item.get("content"));
            let passages = if summary.items().next().is_some() { summary } else { content }.items();
            passages.filter_map(|passage| passage.get("text").scalar()).map(Piece::Reasoning).collect()
        }
        "image_generation_call" => {
            let call = Piece::call(id(), "image_generation".into(), item.get("revised_prompt").text(), Some("".into()));
            let image = item.get("result").string().map(|data| File::encoded(None, "image/png", data, 0));
            [call].into_iter().chain(image.map(Piece::File)).collect()
        }
        _ if kind.ends_with("_call") => {
            let name = item.get("name").trimmed().unwrap_or_else(|| kind.trim_end_matches("_call").to_owned());
            let input = item.get("arguments").or(item.get("input")).or(item.get("action")).or(item.get("queries"));
            // The provider runs a call that has no `call_id`, and no result follows it.
            let output = item.get("call_id").is_null().then(|| item.get("output").text_or_json());
            vec![Piece::call(id(), name, input.text_or_json(), output)]
        }
        _ if kind.ends_with("_output") => {
            let output = item.get("output").or(item.get("tools"));
            let failed = output.get("success").word() == "false" || item.get("status").word() == "failed";
            vec![blocks::result(id(), output.get("content").or(output), failed)]
        }
        _ => return None,
    })
}
