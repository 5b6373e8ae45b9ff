//! Telegram's HTML.

use serde_json::{Value, json};

use crate::Outgoing;
use crate::document::{Flow, Style};
use crate::json::text;
use crate::split::{Block, Format};

pub const FORMAT: Format = Format {
    write: |blocks| blocks.iter().map(block).collect::<Vec<_>>().join("\n\n").into(),
    // A message holds 4,096 UTF-16 units, and formatting after the 100th tag is dropped.
    fits: |part| text(&part.body).encode_utf16().count() <= 3600 && text(&part.body).matches("</").count() <= 90,
};

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn link(url: &str, html: &str) -> String {
    format!("<a href=\"{}\">{html}</a>", escape(url).replace('"', "&quot;"))
}

fn block(block: &Block) -> String {
    let spans = || block.spans.iter().map(|(text, style)| span(text, style)).collect::<String>();
    match block.flow {
        Flow::Prose => spans(),
        Flow::Quote => format!("<blockquote>{}</blockquote>", spans()),
        Flow::Code(language) if language.is_empty() => format!("<pre>{}</pre>", spans()),
        Flow::Code(language) => format!("<pre><code class=\"language-{language}\">{}</code></pre>", spans()),
    }
}

fn span(text: &str, style: &Style) -> String {
    let tags = [("code", style.code), ("s", style.strike), ("i", style.italic), ("b", style.bold)];
    let html = tags.iter().filter(|tag| tag.1).fold(escape(text), |html, (tag, _)| format!("<{tag}>{html}</{tag}>"));
    style.link.iter().fold(html, |html, url| link(url, &html))
}

pub fn fields(message: &Outgoing) -> Value {
    let note = message.note.iter().map(|note| format!("<i>{}</i>", escape(note)));
    let web = message.link.iter().map(|web| link(&web.url, &escape(&web.label)));
    let lines: Vec<_> = [text(&message.part.body).to_owned()].into_iter().chain(note).chain(web).collect();
    let mut fields =
        json!({"text": lines.join("\n\n"), "parse_mode": "HTML", "link_preview_options": {"is_disabled": true}});
    if !message.buttons.is_empty() {
        let row = message.buttons.iter().map(|button| json!({"text": button.label, "callback_data": button.value}));
        fields["reply_markup"] = json!({"inline_keyboard": [row.collect::<Value>()]});
    }
    fields
}
