//! Cards of schema 2.0. Their Markdown has tags that mention people, and is escaped with character references.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::Outgoing;
use crate::document::{Flow, Style};
use crate::json::text;
use crate::outgoing::one_line;
use crate::split::{Block, Format};

pub const ELEMENT: &str = "text";

pub const FORMAT: Format = Format {
    write: |blocks| blocks.iter().map(block).collect::<Vec<_>>().join("\n\n").into(),
    // A request holds 30 KB, and has the card as JSON inside JSON.
    fits: |part| Value::from(part.body.to_string()).to_string().len() <= 18_000,
};

/// A colon starts an emoji's name, and an exclamation mark before a link makes it an image.
static SPECIAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[&<>*_~`\[\]\\#|]|:[[:alpha:]]|!$").unwrap());
static SPECIAL_AT_START: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(?:[ \t]+|[-+=:]|[0-9]+[.)])").unwrap());
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)<(at[\s>])").unwrap());

fn reference(sign: &str) -> String {
    format!("&#{};", sign.as_bytes()[0])
}

fn escape(text: &str) -> String {
    SPECIAL.replace_all(text, |found: &Captures| reference(&found[0]) + &found[0][1..]).into()
}

/// Code can't be escaped, and Feishu doesn't promise to leave a tag in it alone. So a mention gets a zero-width space.
fn code(source: &str, fewest_ticks: usize) -> (String, String) {
    let longest = source.split(|sign| sign != '`').map(str::len).max().unwrap_or_default();
    ("`".repeat(fewest_ticks.max(longest + 1)), MENTION.replace_all(source, "<\u{200b}$1").into())
}

fn link(url: &str, label: &str) -> String {
    let safe = |sign: char| if " ()<>\\`|".contains(sign) { format!("%{:02X}", sign as u8) } else { sign.into() };
    format!("[{label}]({})", url.chars().map(safe).collect::<String>())
}

fn block(block: &Block) -> String {
    if let Flow::Code(language) = block.flow {
        let (fence, source) = code(block.text, 3);
        return format!("{fence}{language}\n{source}\n{fence}");
    }
    let mut lines = vec![Vec::new()];
    for (text, style) in &block.spans {
        for (index, piece) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(Vec::new());
            }
            lines.last_mut().expect("it starts with one").push((piece, *style));
        }
    }
    let quote = if *block.flow == Flow::Quote { "> " } else { "" };
    // Two spaces keep a line's end from being read as a space.
    let lines: Vec<_> = lines.iter().map(|spans| format!("{quote}{}", line(spans))).collect();
    lines.join("  \n").replace("  \n  \n", "\n\n")
}

fn line(spans: &[(&str, &Style)]) -> String {
    let mut line = String::new();
    for (text, style) in spans {
        let (start, words) = (text.len() - text.trim_start().len(), text.trim());
        let marked = if words.is_empty() { String::new() } else { span(words, style) };
        for piece in [&text[..start], &marked, &text[start + words.len()..]] {
            if clash(line.chars().rev(), piece.chars()) || clash(piece.chars(), line.chars().rev()) {
                line += "&#8203;";
            }
            line += piece;
        }
    }
    let escaped =
        SPECIAL_AT_START.replace(line.trim_end(), |found: &Captures| match found[0].split_at(found[0].len() - 1) {
            (_, " " | "\t") => "&#160;".repeat(found[0].len()),
            (number, sign) => format!("{number}{}", reference(sign)),
        });
    escaped.into()
}

/// Whether marks would fail beside their neighbour, as those of `**结论：**先` do. Both are read from where they meet.
fn clash(mut marked: impl Iterator<Item = char>, mut neighbour: impl Iterator<Item = char>) -> bool {
    let is_mark = |sign: &char| "*~`".contains(*sign);
    let (Some(mark), Some(next)) = (marked.next().filter(is_mark), neighbour.next()) else { return false };
    let firm = mark == '`' || marked.find(|sign| *sign != mark).is_some_and(char::is_alphanumeric);
    next != ' ' && (is_mark(&next) || !firm)
}

fn span(words: &str, style: &Style) -> String {
    if style.code {
        let (ticks, source) = code(words, 1);
        let pad = if ticks.len() > 1 { " " } else { "" };
        return format!("{ticks}{pad}{source}{pad}{ticks}");
    }
    let marks = [("*", style.italic), ("**", style.bold), ("~~", style.strike)];
    let marked =
        marks.iter().filter(|mark| mark.1).fold(escape(words), |text, (mark, _)| format!("{mark}{text}{mark}"));
    style.link.iter().fold(marked, |label, url| link(url, &label))
}

/// A card can't answer a press while it streams.
pub fn streams(message: &Outgoing) -> bool {
    message.streaming && message.buttons.is_empty()
}

pub fn content(message: &Outgoing) -> String {
    let note = message.note.iter().map(|note| format!("<font color='grey'>{}</font>", escape(note)));
    let web = message.link.iter().map(|web| link(&web.url, &escape(&web.label)));
    [text(&message.part.body).to_owned()].into_iter().chain(note).chain(web).collect::<Vec<_>>().join("\n\n")
}

pub fn card(message: &Outgoing) -> Value {
    let mut elements = vec![json!({"tag": "markdown", "element_id": ELEMENT, "content": content(message)})];
    if !message.buttons.is_empty() {
        let columns = message.buttons.iter().map(|button| {
            let label = json!({"tag": "plain_text", "content": button.label});
            let press = json!({"type": "callback", "value": {"value": button.value}});
            json!({"tag": "column", "width": "auto", "elements": [{"tag": "button", "text": label, "behaviors": [press]}]})
        });
        elements.push(json!({"tag": "column_set", "flex_mode": "flow", "columns": columns.collect::<Value>()}));
    }
    let summary = one_line(&message.part.plain, 60).replace('<', "‹");
    let config = json!({"update_multi": true, "streaming_mode": streams(message), "summary": {"content": summary}});
    json!({"schema": "2.0", "config": config, "body": {"elements": elements}})
}
