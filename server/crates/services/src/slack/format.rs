//! Rich text blocks, in which text is never read as markup. Slack's `mrkdwn` has no way to escape a star.

use serde_json::{Value, json};

use crate::Outgoing;
use crate::document::{Flow, Style};
use crate::split::{Block, Format};

pub const FORMAT: Format = Format {
    write: |blocks| blocks.iter().map(block).collect(),
    // An edit's text holds 4,000 bytes, and a message's blocks about 13,000.
    fits: |part| escape(&part.plain).len() <= 3900 && part.body.to_string().len() <= 9000,
};

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn block(block: &Block) -> Value {
    let kind = match block.flow {
        Flow::Prose => "rich_text_section",
        Flow::Quote => "rich_text_quote",
        Flow::Code(_) => "rich_text_preformatted",
    };
    json!({"type": kind, "elements": block.spans.iter().map(|(text, style)| span(text, style)).collect::<Value>()})
}

fn span(text: &str, style: &Style) -> Value {
    let mut span = match &style.link {
        Some(url) => json!({"type": "link", "url": url, "text": text}),
        None => json!({"type": "text", "text": text}),
    };
    for (name, on) in [("bold", style.bold), ("italic", style.italic), ("strike", style.strike), ("code", style.code)] {
        if on {
            span["style"][name] = true.into();
        }
    }
    span
}

pub fn fields(channel: &str, message: &Outgoing) -> Value {
    let plain = |text: &str| json!({"type": "plain_text", "text": text, "emoji": false});
    let mut blocks = vec![json!({"type": "rich_text", "elements": message.part.body})];
    if let Some(note) = &message.note {
        blocks.push(json!({"type": "context", "elements": [plain(note)]}));
    }
    if let Some(link) = &message.link {
        let link = json!({"type": "link", "url": link.url, "text": link.label});
        blocks.push(json!({"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [link]}]}));
    }
    if !message.buttons.is_empty() {
        let buttons = message.buttons.iter().enumerate().map(|(at, button)| {
            json!({"type": "button", "action_id": at.to_string(), "text": plain(&button.label), "value": button.value})
        });
        blocks.push(json!({"type": "actions", "elements": buttons.collect::<Value>()}));
    }
    json!({
        "channel": channel, "blocks": blocks, "text": escape(&message.part.plain),
        "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false,
    })
}
