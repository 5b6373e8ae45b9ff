//! Open WebUI's export of chats: each is a tree in `chat.history`, of which the branch last shown is kept.

mod details;

use super::document::{self, Document, Documents};
use super::{blocks, responses};
use crate::json::Json;
use crate::left_out::Loss;
use crate::tree::{self, Node};
use crate::turns::{Draft, File, Piece, add_paragraph};
use crate::{Details, Role};

pub const READER: Documents =
    Documents { name: "openwebui", title: |record| record.get("title").or(chat(record).get("title")).trimmed(), read };

pub fn recognises(record: Json) -> bool {
    chat(record).get("history").get("messages").exists() || record.get("chat").get("messages").exists()
}

/// Early exports have the chat without the row around it.
fn chat(record: Json) -> Json {
    record.get("chat").or(record)
}

fn read(record: Json) -> Result<Document, String> {
    let (chat, history) = (chat(record), chat(record).get("history"));
    document::check_length(history.get("messages").members().count().max(chat.get("messages").items().count()))?;
    let mut nodes = Vec::new();
    for (id, message) in history.get("messages").members() {
        let parent = message.get("parentId").scalar();
        nodes.push(Node { id, parent, children: message.get("childrenIds"), time: message.get("timestamp"), message });
    }
    let current = history.get("currentId").or(record.get("current_message_id")).trimmed();
    let branches = if !nodes.is_empty() {
        tree::split(&nodes, current.as_deref())
    } else if chat.get("messages").is_array() || history.get("messages").is_object() {
        for message in chat.get("messages").items() {
            nodes.push(Node { id: message.get("id").scalar().unwrap_or_default(), message, ..Node::default() });
        }
        tree::split_list(&mut nodes, None)
    } else {
        return Err("It has no messages in \"chat.history\".".to_owned());
    };
    let mut drafts = document::drafts(&nodes, branches, draft);
    drafts.extend(chat.get("params").get("system").or(chat.get("system")).trimmed().map(|_| Draft::lost(Loss::System)));
    let listed = record.get("meta").get("tags").items().chain(chat.get("tags").items());
    let mut tags: Vec<_> = listed.filter_map(|tag| tag.get("name").or(tag).trimmed()).collect();
    tags.sort();
    tags.dedup();
    let (time, archived) =
        (record.get("created_at").or(chat.get("timestamp")).time(), record.get("archived").is_true());
    Ok(Document {
        id: record.get("id").trimmed().or_else(|| chat.get("id").trimmed()),
        details: Details { time, tags, archived, ..Details::default() },
        drafts,
    })
}

fn draft(message: Json) -> Draft {
    let model = message.get("model");
    let (role, author, mut pieces) = match &*message.get("role").word() {
        "user" => (Role::User, message.get("user").get("name"), blocks::read(message.get("content"))),
        "assistant" => (Role::Assistant, message.get("modelName").or(model), reply(message)),
        "system" => return Draft::lost(Loss::System),
        _ => return Draft::lost(Loss::Unreadable),
    };
    pieces.extend(message.get("files").items().map(file).map(Piece::File));
    if message.get("error").is_object() || message.get("error").is_true() {
        pieces.push(Piece::Lost(Loss::Failure));
    }
    let draft = Draft::new(role, "Assistant", pieces);
    let (author, time) = (author.name().unwrap_or(draft.author), message.get("timestamp").time());
    Draft { author, model: model.name(), time, ..draft }
}

/// Recent versions store a reply as output items, and `content` repeats them or is empty.
fn reply(message: Json) -> Vec<Piece> {
    let items = message.get("output").items().flat_map(|item| {
        if item.get("type").word() == "open_webui:code_interpreter" {
            return vec![run_code(item)];
        }
        let mut pieces = responses::read(item).unwrap_or_else(|| vec![Piece::Lost(Loss::UnreadablePart)]);
        pieces.extend(item.get("files").items().map(file).map(Piece::File));
        pieces
    });
    let mut pieces: Vec<_> = items.collect();
    if !pieces.iter().any(Piece::is_text) {
        let from_items = !pieces.is_empty();
        let written = blocks::read(message.get("content")).into_iter().flat_map(details::split);
        pieces.extend(written.filter(|piece| piece.is_text() || !from_items));
    }
    pieces
}

fn run_code(item: Json) -> Piece {
    let result = item.get("output");
    let mut output = result.text();
    for stream in ["stdout", "stderr", "result"] {
        add_paragraph(&mut output, &result.get(stream).text_or_json());
    }
    Piece::call(String::new(), details::CODE_TOOL.into(), item.get("code").text(), result.exists().then_some(output))
}

/// An image may be in its URL. Of a document there is at most the text that was read out of it.
fn file(file: Json) -> File {
    let name = file.get("name").or(file.get("file").get("filename")).trimmed();
    if let Some(text) = file.get("file").get("data").get("content").string().filter(|text| !text.is_empty()) {
        return File::extracted(name, text);
    }
    let is_image = file.get("type").word() == "image" || file.get("content_type").word().starts_with("image/");
    File::at_url(file.get("url").string().unwrap_or_default(), if is_image { "Image" } else { "File" }, name)
}
