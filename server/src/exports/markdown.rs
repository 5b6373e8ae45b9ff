//! A conversation as a Markdown document. Messages are Markdown already; names, titles and tools' text are escaped.

use cothread_app::markdown::{closed, fenced};
use cothread_app::wire::{Attachment, ToolCall, ToolUse};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::source::{Entry, Source};
use super::words::Words;

pub const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn escaped(text: &str) -> String {
    let escape = |letter: char| r"\`*_[]<>&|~$".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(escape).collect()
}

pub fn quoted(text: &str) -> String {
    format!("> {}", text.replace("\r\n", "\n").replace(['\n', '\r'], "\n> "))
}

fn paragraph(out: &mut String, text: &str) {
    if !text.is_empty() {
        out.extend([text, "\n\n"]);
    }
}

/// What a reader opens by choice, where the viewer can fold it.
fn folded(summary: &str, content: &str) -> String {
    format!("<details><summary>{}</summary>\n\n{content}\n\n</details>", cothread_app::markdown::escape(summary))
}

pub fn head(source: &Source, words: &Words) -> String {
    let mut out = format!("# {}\n\n", escaped(if source.title.is_empty() { words.untitled } else { &source.title }));
    let tags = source.details.tags.iter().map(|tag| format!("\\#{}", escaped(tag)));
    paragraph(&mut out, &tags.collect::<Vec<_>>().join(" "));
    paragraph(&mut out, if source.excerpt().is_some() { words.excerpt } else { "" });
    if !source.details.notes.trim().is_empty() {
        paragraph(&mut out, &format!("## {}\n\n{}", words.notes, closed(&source.details.notes)));
    }
    out
}

/// `path` says where a file is, if the export has it.
pub fn entry(out: &mut String, entry: &Entry, words: &Words, path: impl Fn(&Attachment) -> Option<String>) {
    let Entry { message, calls, annotations, .. } = entry;
    paragraph(out, &format!("## #{} {}", message.position, escaped(&words.speaker(message))));
    paragraph(out, &format!("*{}*", escaped(&words.about(message))));
    paragraph(out, if message.deleted { words.deleted } else { "" });
    if let Some(quote) = &message.quote {
        paragraph(out, &quoted(&format!("**#{}** {}", quote.position, escaped(&quote.text))));
    }
    if !message.reasoning.is_empty() {
        paragraph(out, &folded(words.reasoning, &closed(&message.reasoning)));
    }
    let mut runs = message.tool_runs().into_iter();
    for part in message.parts() {
        paragraph(out, &closed(part));
        for (brief, whole) in
            runs.next().into_iter().flatten().filter_map(|at| message.tools.get(at).zip(calls.get(at)))
        {
            paragraph(out, &call(brief, whole, words));
        }
    }
    for file in &message.attachments {
        let link = |path: String| format!("[{}]({})", escaped(&file.name), utf8_percent_encode(&path, ESCAPED_IN_PATH));
        let name = path(file).map_or_else(|| escaped(&file.name), link);
        paragraph(out, &format!("{} {name} ({})", words.attached, file.readable_size()));
    }
    for annotation in annotations {
        let (name, about) = (words.name(&annotation.author), words.about_annotation(annotation));
        let passage = annotation.quote.iter().filter(|quote| !quote.is_empty()).map(|quote| quoted(&escaped(quote)));
        let text = if annotation.deleted { words.deleted.to_owned() } else { closed(&annotation.content) };
        let heading = format!("**{}** · {}", escaped(&name), escaped(&about));
        let block = quoted(&[heading].into_iter().chain(passage).chain([text]).collect::<Vec<_>>().join("\n\n"));
        paragraph(out, &if annotation.reply_to.is_some() { quoted(&block) } else { block });
    }
}

fn call(brief: &ToolUse, whole: &ToolCall, words: &Words) -> String {
    let output = whole.output.iter().map(|output| (words.output.to_owned(), output.clone()));
    let blocks = whole.arguments().into_iter().chain(output).map(|(name, text)| {
        format!("{}\n\n{}", escaped(&crate::input::one_line(&name)), fenced(&text)).trim_start().to_owned()
    });
    let summary = [&brief.name, &brief.summary, words.about_call(brief)].into_iter().filter(|part| !part.is_empty());
    folded(&summary.collect::<Vec<_>>().join(" · "), &blocks.collect::<Vec<_>>().join("\n\n"))
}
