//! Claude.ai's `conversations.json`, and single conversations as its pages load them.

use std::collections::HashSet;

use super::blocks;
use super::document::{self, Document, Documents};
use super::tags::{self, Stretch};
use crate::json::Json;
use crate::left_out::Loss;
use crate::markdown::{code_block, escape};
use crate::tree::{self, Node};
use crate::turns::{Draft, File, Piece};
use crate::{Details, Role};

pub const READER: Documents = Documents { name: "claude", title: |record| record.get("name").trimmed(), read };

/// What the `text` field has in place of each block that is not text.
const NOT_TEXT: &str = "```\nThis block is not supported on your current device yet.\n```";

pub fn recognises(record: Json) -> bool {
    record.get("chat_messages").exists()
}

fn read(record: Json) -> Result<Document, String> {
    let messages = record.get("chat_messages");
    if !messages.is_array() {
        return Err("Its \"chat_messages\" is missing, or is not an array.".to_owned());
    }
    document::check_length(messages.items().count())?;
    let nodes = messages.items().map(|message| {
        let (id, parent) =
            (message.get("uuid").scalar().unwrap_or_default(), message.get("parent_message_uuid").scalar());
        Node { id, parent, message, ..Node::default() }
    });
    let mut nodes: Vec<_> = nodes.collect();
    let leaf = record.get("current_leaf_message_uuid").trimmed().or_else(|| Some(nodes.last()?.id.to_string()));
    let branches = tree::split_list(&mut nodes, leaf.as_deref());
    let model = record.get("model").name();
    Ok(Document {
        id: record.get("uuid").trimmed(),
        details: Details { time: record.get("created_at").time(), ..Details::default() },
        drafts: document::drafts(&nodes, branches, |message| draft(message, &model)),
    })
}

fn draft<'a>(message: Json<'a>, model: &Option<String>) -> Draft<'a> {
    let role = match &*message.get("sender").word() {
        "human" | "user" => Role::User,
        "assistant" => Role::Assistant,
        _ => return Draft::lost(Loss::Unreadable),
    };
    let content = message.get("content");
    let mut pieces = blocks::read(content);
    // The `text` field repeats the blocks, reasoning included.
    if !pieces.iter().any(|piece| piece.is_text() || matches!(piece, Piece::Reasoning(_))) {
        pieces.insert(0, Piece::Text(message.get("text").text().replace(NOT_TEXT, "").into()));
    }
    if role == Role::Assistant {
        pieces = pieces.into_iter().flat_map(without_tags).collect();
    }
    pieces.extend(content.items().filter_map(artifact).chain(files(message)).map(Piece::File));
    let (model, time) = (message.get("model").name().or_else(|| model.clone()), message.get("created_at").time());
    Draft { model, time, ..Draft::new(role, "Claude", pieces) }
}

/// Older replies have their reasoning and artifacts in the text.
fn without_tags(piece: Piece) -> Vec<Piece> {
    let Piece::Text(text) = &piece else { return vec![piece] };
    let shown = |stretch| match stretch {
        Stretch::Text(text) => Piece::Text(text.trim().to_owned().into()),
        Stretch::Element(artifact) => {
            let title = escape(&artifact.attribute("title").unwrap_or("Artifact".into()));
            let code = code_block(&artifact.attribute("language").unwrap_or_default(), artifact.inside);
            Piece::Text(format!("**{title}**\n\n{code}").into())
        }
    };
    let pieces = tags::split(text, "antThinking", |_| true).into_iter().flat_map(|stretch| match stretch {
        Stretch::Text(text) => tags::split(text, "antArtifact", |_| true).into_iter().map(shown).collect(),
        Stretch::Element(thinking) => vec![Piece::Reasoning(thinking.inside.to_owned().into())],
    });
    pieces.collect()
}

/// Each whole version of an artifact is also a file. An edit is only its tool call.
fn artifact(block: Json) -> Option<File> {
    let input = block.get("input");
    let text = block.get("name").word().contains("artifact").then(|| input.get("content").string())??;
    let extension = match (&*input.get("type").word(), &*input.get("language").word()) {
        ("text/markdown", _) => "md",
        ("text/html", _) => "html",
        ("image/svg+xml", _) => "svg",
        ("application/vnd.ant.react", _) => "jsx",
        (_, "python") => "py",
        (_, "javascript") => "js",
        _ => "txt",
    };
    let title = input.get("title").or(input.get("id")).trimmed().unwrap_or("artifact".to_owned());
    Some(File::Text { name: format!("{}.{extension}", title.replace(['/', '\\'], "-")), text })
}

/// The export has the text that Claude read out of a document, and of other files only the name.
fn files(message: Json) -> Vec<File> {
    let mut named = HashSet::new();
    let listed = message.get("attachments").items().chain(message.get("files").or(message.get("files_v2")).items());
    let files = listed.filter_map(|file| {
        let name = file.get("file_name").trimmed();
        let Some(text) = file.get("extracted_content").string().filter(|text| !text.is_empty()) else {
            let kind = if file.get("file_kind").word() == "image" { "Image" } else { "File" };
            return (!named.contains(&name)).then_some(File::Absent { kind, name });
        };
        named.insert(name.clone());
        Some(File::extracted(name, text))
    });
    files.collect()
}
