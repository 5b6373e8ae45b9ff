//! What the API gives, as the records of Cothread's own format. A message's key there is its position.

use cothread_app::wire::{self, AuthorType, Status, ToolState};
use cothread_transcripts::{Annotation, Attachment, Message, Quote, Role, State, ToolCall, write};
use serde::Serialize;

use super::source::{Entry, Source};

fn milliseconds(rfc3339: &str) -> Option<i64> {
    rfc3339.parse().ok().map(jiff::Timestamp::as_millisecond)
}

fn name_of(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}

pub fn begin(out: &mut Vec<u8>, source: &Source) {
    // Imported, an excerpt must not pass for the start of the whole, nor for an excerpt with other masks.
    let id = match source.excerpt() {
        Some(share) => format!("excerpt-{}", &crate::secrets::hash_token(&share.to_string())[..16]),
        None => source.id().to_string(),
    };
    write::begin(out, &id, Some(&*source.title).filter(|title| !title.is_empty()), &source.details);
}

/// `place` says where in the export a file's bytes are.
pub fn message(Entry { message, calls, stage, .. }: Entry, place: impl Fn(&wire::Attachment) -> String) -> Message {
    let state = State {
        guest: message.author.guest,
        ask: message.ask,
        status: match message.status {
            Status::Failed | Status::Stopped => name_of(message.status),
            Status::Streaming => name_of(Status::Stopped),
            Status::Pending | Status::Dispatching | Status::Sent => None,
        },
        trouble: name_of(message.trouble),
        last_error: message.last_error,
        deleted: message.deleted,
        replaced: message.replaced,
        pinned: message.pinned,
        edited: message.edited_at.as_deref().and_then(milliseconds),
        mark: name_of(message.mark),
        marked_by: message.marked_by,
        quote: message.quote.map(|quote| Quote { of: quote.position.to_string(), text: quote.text }),
        stage,
    };
    let call = |(wire::ToolCall { name, input, output }, brief): (_, wire::ToolUse)| ToolCall {
        name,
        input,
        output,
        failed: brief.state == ToolState::Failed,
        at: brief.at as usize,
        request: brief.request.and_then(|request| serde_json::to_value(request).ok()).map(Box::new),
    };
    let file = |file: wire::Attachment| Attachment { file: place(&file), name: file.name, ..Default::default() };
    Message {
        key: message.position.to_string(),
        role: match message.author_type {
            AuthorType::Human => Role::User,
            AuthorType::Agent => Role::Assistant,
            AuthorType::System => Role::Summary,
        },
        author: message.author.name,
        time: milliseconds(&message.created_at),
        reply_to: message.reply_to.map(|position| position.to_string()),
        model: message.model,
        text: message.content,
        reasoning: message.reasoning,
        tools: calls.into_iter().zip(message.tools).map(call).collect(),
        attachments: message.attachments.into_iter().map(file).collect(),
        state: (state != State::default()).then(|| Box::new(state)),
    }
}

pub fn annotations(out: &mut Vec<u8>, annotations: Vec<wire::Annotation>) {
    for it in annotations {
        let annotation = Annotation {
            key: it.id,
            message: it.position.to_string(),
            reply_to: it.reply_to,
            author: it.author.name,
            guest: it.author.guest,
            time: milliseconds(&it.created_at),
            edited: it.edited_at.as_deref().and_then(milliseconds),
            text: it.content,
            quote: it.quote,
            occurrence: it.occurrence as u32,
            resolved_by: it.resolved_by,
            deleted: it.deleted,
        };
        write::annotation(out, &annotation);
    }
}
