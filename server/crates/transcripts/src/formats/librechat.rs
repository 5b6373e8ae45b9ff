//! LibreChat's export of a conversation, with its messages in a list or nested in their parents.

use super::blocks;
use super::document::{self, Document, Documents};
use crate::Role;
use crate::json::Json;
use crate::left_out::Loss;
use crate::limits::MAX_NAME_CHARS;
use crate::tree::{self, Node};
use crate::turns::{Draft, File, Piece};

pub const READER: Documents = Documents { name: "librechat", title: |record| record.get("title").trimmed(), read };

pub fn recognises(record: Json) -> bool {
    let first = messages(record).items().next();
    first.map_or(record.get("conversationId").exists() && messages(record).exists(), |first| {
        first.get("isCreatedByUser").exists() || first.get("parentMessageId").exists()
    })
}

fn messages(record: Json) -> Json {
    record.get("messagesTree").or(record.get("messages"))
}

fn read(record: Json) -> Result<Document, String> {
    if !messages(record).is_array() {
        return Err("Its \"messages\" is missing, or is not an array.".to_owned());
    }
    let node = |message| {
        let id = Json::get(message, "messageId").scalar().unwrap_or_default();
        Node { id, parent: message.get("parentMessageId").scalar(), message, ..Node::default() }
    };
    document::check_length(messages(record).items().count())?;
    let mut nodes: Vec<_> = messages(record).items().map(node).collect();
    let mut next = 0;
    while let Some(&Node { message, .. }) = nodes.get(next) {
        let parent = Some(nodes[next].id.clone()).filter(|id| id.len() <= MAX_NAME_CHARS);
        document::check_length(nodes.len() + message.get("children").items().count())?;
        let children = message.get("children").items().filter(|child| child.is_object());
        nodes.extend(children.map(|child| Node { parent: parent.clone(), ..node(child) }));
        next += 1;
    }
    let branches = tree::split_list(&mut nodes, None);
    let mut drafts = document::drafts(&nodes, branches, draft);
    drafts.extend(record.get("options").get("promptPrefix").trimmed().map(|_| Draft::lost(Loss::System)));
    let id = record.get("conversationId").trimmed().filter(|id| id != "new");
    Ok(Document { id, drafts, ..Document::default() })
}

fn draft(message: Json) -> Draft {
    let (by_user, sender) = (message.get("isCreatedByUser"), message.get("sender"));
    if by_user.is_null() && sender.is_null() {
        return Draft::lost(Loss::Unreadable);
    }
    let is_user = by_user.is_true() || (by_user.is_null() && sender.word() == "user");
    if message.get("error").is_true() && !is_user {
        return Draft::lost(Loss::Failure);
    }
    let mut pieces: Vec<_> = message.get("content").items().filter_map(part).collect();
    if !pieces.iter().any(Piece::is_text) {
        pieces.extend(message.get("text").scalar().map(Piece::Text));
    }
    let listed = message.get("files").items().chain(message.get("attachments").items());
    pieces.extend(listed.filter(|listed| !listed.get("filename").or(listed.get("filepath")).is_null()).map(file));
    let mut draft = Draft::new(if is_user { Role::User } else { Role::Assistant }, "Assistant", pieces);
    if let Some(sender) = sender.name().filter(|sender| !sender.eq_ignore_ascii_case("user")) {
        draft.author = sender;
    }
    Draft { model: message.get("model").name(), time: message.get("createdAt").time(), ..draft }
}

fn part(part: Json) -> Option<Piece> {
    match &*part.get("type").word() {
        "think" => part.get("think").get("value").or(part.get("think")).scalar().map(Piece::Reasoning),
        "tool_call" => {
            let call = part.get("tool_call");
            // Assistants nest a call under its type, and agents do not.
            let inner = call.get("function").or(call.get("code_interpreter")).or(call);
            let input = inner.get("args").or(inner.get("arguments")).or(inner.get("input")).text_or_json();
            let output = Some(inner.get("output").or(inner.get("outputs"))).filter(|output| !output.is_null());
            let name = inner.get("name").or(call.get("type")).text();
            Some(Piece::call(call.get("id").text(), name, input, output.map(Json::text_or_json)))
        }
        "image_file" => Some(file(part.get("image_file"))),
        "error" => Some(Piece::Lost(Loss::Failure)),
        "summary" => Some(Piece::Lost(Loss::Context)),
        "agent_update" => None,
        _ => blocks::block(part),
    }
}

fn file(file: Json) -> Piece {
    let is_image = file.get("type").word().starts_with("image") || file.get("width").exists();
    let path = file.get("filepath").string().unwrap_or_default();
    Piece::File(File::at_url(path, if is_image { "Image" } else { "File" }, file.get("filename").trimmed()))
}
