//! A message's content as the model APIs write it, which most products store as it is: a string, or typed blocks.

use crate::json::Json;
use crate::left_out::Loss;
use crate::turns::{File, Piece, add_paragraph};

pub fn read(content: Json) -> Vec<Piece> {
    match content.scalar() {
        Some(text) => vec![Piece::Text(text)],
        None if content.is_object() => block(content).into_iter().collect(),
        None => content.items().filter_map(block).collect(),
    }
}

pub fn block(block: Json) -> Option<Piece> {
    let kind = block.get("type").word();
    match &*kind {
        "text" | "input_text" | "output_text" | "refusal" | "voice_note" => {
            let text = block.get("text").or(block.get("refusal"));
            text.get("value").or(text).scalar().map(Piece::Text)
        }
        "thinking" => block.get("thinking").scalar().map(Piece::Reasoning),
        "tool_use" | "server_tool_use" | "mcp_tool_use" => {
            let name = block.get("name");
            Some(Piece::call(block.get("id").or(name).text(), name.text(), block.get("input").text_or_json(), None))
        }
        _ if kind.ends_with("tool_result") => {
            // Claude.ai once paired a call and its result by name alone.
            let id = block.get("tool_use_id").or(block.get("name")).text();
            Some(result(id, block.get("content"), block.get("is_error").is_true()))
        }
        "image" | "image_url" | "input_image" | "document" | "input_file" => file(block).map(Piece::File),
        "redacted_thinking" | "token_budget" => None,
        _ if block.is_null() => None,
        _ => Some(Piece::Lost(Loss::UnreadablePart)),
    }
}

pub fn result(id: String, content: Json, failed: bool) -> Piece {
    let (mut output, mut files) = (String::new(), Vec::new());
    let is_blocks = content.is_array() && content.items().all(|block| block.get("type").exists());
    if !is_blocks && !content.get("text").exists() {
        output = content.text_or_json();
    }
    for block in content.items().filter(|_| is_blocks).chain(content.get("text").exists().then_some(content)) {
        match block.get("text").scalar() {
            Some(text) => add_paragraph(&mut output, &text),
            None if block.get("type").word().contains("image") => files.extend(file(block)),
            None => add_paragraph(&mut output, &block.text_or_json()),
        }
    }
    Piece::Result { id, output, failed, files }
}

fn file(block: Json) -> Option<File> {
    let kind = if block.get("type").word().contains("image") { "Image" } else { "File" };
    let (source, name) = (block.get("source"), block.get("title").or(block.get("filename")).trimmed());
    match (&*source.get("type").word(), source.get("data").string()) {
        ("text", Some(text)) => Some(File::Text { name: name.unwrap_or("document.txt".to_owned()), text }),
        (_, Some(data)) => Some(File::encoded(name, &source.get("media_type").word(), data, 0)),
        _ => {
            let url = block.get("image_url").or(block.get("file_data"));
            match url.get("url").or(url).string() {
                Some(url) => Some(File::at_url(url, kind, name)),
                None if block.get("image_url").exists() => None,
                None => Some(File::Absent { kind, name }),
            }
        }
    }
}
