//! A conversation as one page that needs no other file, loads nothing and runs nothing.

use async_stream::try_stream;
use base64::prelude::{BASE64_STANDARD, Engine};
use cothread_app::markdown;
use cothread_app::wire::{Annotation, Attachment, ToolCall, ToolUse};
use futures::{Stream, TryStreamExt};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::CHUNK_BYTES;
use super::source::{Entry, Source};
use super::words::Words;
use crate::problem::Result;

const STYLE: &str = concat!(
    include_str!("../../../style/00-tokens.css"),
    include_str!("../../../style/01-base.css"),
    include_str!("../../../style/prose.css"),
    include_str!("../../../style/tools.css"),
    include_str!("page.css"),
);
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

pub fn page(mut source: Source, words: &'static Words) -> impl Stream<Item = Result<String>> {
    try_stream! {
        let mut out = head(&source, words).into_string();
        while let Some(entry) = source.next().await? {
            let class = if entry.message.is_reply() { "reply" } else { "" };
            out += &format!("<article id=\"m{}\" class=\"{class}\">{}", entry.message.position, said(&entry, words).0);
            for file in &entry.message.attachments {
                let ((before, after), mut pieces) = (around_data(file), source.file(file).await?);
                out += &before;
                while let Some(piece) = pieces.try_next().await? {
                    BASE64_STANDARD.encode_string(piece, &mut out);
                    yield std::mem::take(&mut out);
                }
                out += &after;
            }
            out += &html! { @for it in &entry.annotations { (annotation(it, words)) } }.0;
            out += "</article>\n";
            if out.len() >= CHUNK_BYTES {
                yield std::mem::take(&mut out);
            }
        }
        yield out + "</main></body></html>\n";
    }
}

/// It leaves `main` open.
fn head(source: &Source, words: &Words) -> Markup {
    let (title, details) = (if source.title.is_empty() { words.untitled } else { &source.title }, &source.details);
    html! {
        (DOCTYPE)
        (PreEscaped(format!("<html lang=\"{}\">", words.language)))
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            title { (title) }
            style { (PreEscaped(STYLE)) }
        }
        (PreEscaped("<body><main>"))
        h1 { (title) }
        p.hint { @for tag in &details.tags { "#" (tag) " " } @if source.excerpt().is_some() { (words.excerpt) } }
        @if !details.notes.trim().is_empty() {
            aside { header { strong { (words.notes) } } (prose(&details.notes)) }
        }
    }
}

fn prose(text: &str) -> Markup {
    html! { div.prose { (PreEscaped(markdown::render(text, None))) } }
}

fn said(Entry { message, calls, .. }: &Entry, words: &Words) -> Markup {
    let runs = message.tool_runs();
    html! {
        header {
            strong { (words.speaker(message)) }
            span.hint { (words.about(message)) }
            a.hint href={ "#m" (message.position) } { "#" (message.position) }
        }
        @if message.deleted { p.hint { (words.deleted) } }
        @if let Some(quote) = &message.quote {
            blockquote.verbatim { a href={ "#m" (quote.position) } { "#" (quote.position) } " " (quote.text) }
        }
        @if !message.reasoning.is_empty() {
            details.quiet { summary.hint { (words.reasoning) } blockquote.verbatim { (message.reasoning) } }
        }
        div.prose.steps {
            @for index in 0..=runs.len() {
                div.prose { (PreEscaped(markdown::part(message, index))) }
                @for at in runs.get(index).cloned().unwrap_or_default() {
                    @if let Some(whole) = calls.get(at) { (call(&message.tools[at], whole, words)) }
                }
            }
        }
    }
}

fn call(brief: &ToolUse, whole: &ToolCall, words: &Words) -> Markup {
    html! {
        details.tool {
            summary { strong { (brief.name) } code { (brief.summary) } span.error { (words.about_call(brief)) } }
            dl {
                @for (name, text) in whole.arguments() { dt { (name) } dd { pre { (text) } } }
                @if let Some(output) = &whole.output { dt { (words.output) } dd { pre { (output) } } }
            }
        }
    }
}

/// What goes before and after a file's Base64. Only a picture is given its type, so that nothing else can open as a page.
fn around_data(file: &Attachment) -> (String, String) {
    let (name, size) = (markdown::escape(&file.name), file.readable_size());
    match file.image_type() {
        Some(kind) => (
            format!("<figure class=\"file\"><img alt=\"\" src=\"data:{kind};base64,"),
            format!("\"><figcaption class=\"hint\">{name}</figcaption></figure>"),
        ),
        None => (
            format!("<p class=\"file\"><a download=\"{name}\" href=\"data:application/octet-stream;base64,"),
            format!("\">{name}</a> <span class=\"hint\">{size}</span></p>"),
        ),
    }
}

fn annotation(it: &Annotation, words: &Words) -> Markup {
    html! {
        aside.answer[it.reply_to.is_some()] {
            header { strong { (words.name(&it.author)) } span.hint { (words.about_annotation(it)) } }
            @if let Some(quote) = it.quote.as_ref().filter(|quote| !quote.is_empty()) { blockquote.verbatim { (quote) } }
            @if it.deleted { p.hint { (words.deleted) } } @else { (prose(&it.content)) }
        }
    }
}
