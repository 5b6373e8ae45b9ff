//! What agents are given: the API's answers without what would only fill their context.

use cothread_app::wire::{Annotation, AuthorType, Mark, Message, Quote, Status, ToolUse};
use serde::Serialize;

#[derive(Serialize)]
pub struct Said {
    position: i64,
    author: String,
    author_type: AuthorType,
    created_at: String,
    content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_to: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deleted: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    replaced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<Mark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<Quote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    annotations: Vec<Note>,
}

#[derive(Serialize)]
struct Note {
    id: String,
    author: String,
    content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    quote: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_to: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    resolved: bool,
}

/// It has `most` characters of the message's text, from `offset` on.
pub fn said(message: Message, annotations: &[Annotation], offset: usize, most: usize) -> Said {
    let (position, end, length) = (message.position, offset.saturating_add(most), message.content.chars().count());
    let note = |it: &Annotation| Note {
        id: it.id.clone(),
        author: it.author.vouched_name(),
        content: it.content.clone(),
        quote: it.quote.clone(),
        reply_to: it.reply_to.clone(),
        resolved: it.resolved,
    };
    Said {
        position,
        author: message.author.vouched_name(),
        author_type: message.author_type,
        created_at: message.created_at,
        content: message.content.chars().skip(offset).take(most).collect(),
        cut: (end < length).then(|| {
            format!("It has {length} characters. For more, read with position {position}, limit 1 and offset {end}.")
        }),
        reply_to: message.reply_to,
        status: Some(message.status).filter(|status| *status != Status::Sent),
        deleted: message.deleted,
        replaced: message.replaced,
        mark: message.mark,
        quote: message.quote,
        attachments: message.attachments.into_iter().map(|file| file.name).collect(),
        tools: message.tools.into_iter().map(|ToolUse { name, summary, .. }| format!("{name}: {summary}")).collect(),
        annotations: annotations.iter().filter(|it| it.position == position).map(note).collect(),
    }
}
