//! ChatGPT's `conversations.json`: each conversation is a tree, of which the branch last shown is kept.

mod citations;
mod content;

use super::document::{self, Document, Documents};
use crate::Details;
use crate::json::Json;
use crate::tree::{self, Node};

pub const READER: Documents = Documents { name: "chatgpt", title: |record| record.get("title").trimmed(), read };

pub fn recognises(record: Json) -> bool {
    record.get("mapping").exists()
}

fn read(record: Json) -> Result<Document, String> {
    let mapping = record.get("mapping");
    if !mapping.is_object() {
        return Err("Its \"mapping\" of messages is missing, or is not an object.".to_owned());
    }
    document::check_length(mapping.members().count())?;
    let nodes = mapping.members().map(|(id, node)| {
        // A node that is no object is counted as a message that cannot be read.
        let message = if node.is_object() { node.get("message") } else { node };
        let (parent, children) = (node.get("parent").scalar(), node.get("children"));
        Node { id, parent, children, time: message.get("create_time"), message }
    });
    let nodes: Vec<_> = nodes.collect();
    let branches = tree::split(&nodes, record.get("current_node").trimmed().as_deref());
    let (time, archived) = (record.get("create_time").time(), record.get("is_archived").is_true());
    Ok(Document {
        id: record.get("conversation_id").trimmed().or_else(|| record.get("id").trimmed()),
        details: Details { time, archived, ..Details::default() },
        drafts: document::drafts(&nodes, branches, content::read),
    })
}
