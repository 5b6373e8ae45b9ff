//! How Slack checks and shows a message.

use std::collections::HashSet;

use serde_json::Value;

use super::Shown;
use super::books::{No, require};
use super::http::{Call, list, text};

fn valid(holds: bool, why: &str) -> Result<(), No> {
    require(holds, 0, &format!("invalid_blocks: {why}"))
}

pub fn read(call: &Call) -> Result<Shown, No> {
    let (fallback, blocks) = (call.text("text"), call.json("blocks"));
    require(fallback.len() <= 4000, 0, "msg_too_long")?;
    require(!fallback.trim().is_empty(), 0, "no_text")?;
    require(!fallback.contains("<!") && !fallback.contains("<@"), 0, "the text holds a mention")?;
    require(call.json("link_names") != true && call.text("parse") != "full", 0, "@channel would be a mention")?;
    require(call.text("blocks").chars().count() <= 13_000, 0, "msg_blocks_too_long")?;
    valid(list(&blocks).len() <= 50, "more than 50")?;
    let (mut look, mut lines) = (Shown::default(), Vec::new());
    for block in list(&blocks) {
        let elements = list(&block["elements"]);
        valid(!elements.is_empty(), "no elements")?;
        let mut actions = HashSet::new();
        for element in elements {
            match (text(&block["type"]), text(&element["type"])) {
                ("rich_text", "rich_text_section" | "rich_text_quote") => lines.push(rich(element, &mut look)?),
                ("rich_text", "rich_text_preformatted") => {
                    let code = rich(element, &mut look)?;
                    look.code_blocks.push(code.clone());
                    lines.push(code);
                }
                ("context", _) => lines.push(plain(element, 3000)?),
                ("actions", "button") => {
                    valid(actions.insert(text(&element["action_id"])), "an action_id is used twice")?;
                    valid(elements.len() <= 25 && text(&element["value"]).len() <= 2000, "buttons")?;
                    look.buttons.push((plain(&element["text"], 75)?, text(&element["value"]).into()));
                }
                _ => valid(false, "unknown type")?,
            }
        }
    }
    look.text = if lines.is_empty() { fallback } else { lines.join("\n") };
    Ok(look)
}

fn plain(object: &Value, most: usize) -> Result<String, No> {
    let words = text(&object["text"]);
    valid(object["type"] == "plain_text" && (1..=most).contains(&words.chars().count()), "plain_text")?;
    Ok(words.into())
}

fn rich(section: &Value, look: &mut Shown) -> Result<String, No> {
    let mut line = String::new();
    valid(!list(&section["elements"]).is_empty(), "an empty section")?;
    for element in list(&section["elements"]) {
        let words = text(&element["text"]);
        valid(!words.is_empty(), "an empty text")?;
        match text(&element["type"]) {
            "text" => {}
            "link" => {
                valid(url::Url::parse(text(&element["url"])).is_ok(), "url")?;
                look.links.push(text(&element["url"]).into());
            }
            other => valid(false, &format!("an element of type {other}"))?,
        }
        if element["style"]["bold"] == true {
            look.bold.push(words.into());
        }
        line += words;
    }
    Ok(line)
}
