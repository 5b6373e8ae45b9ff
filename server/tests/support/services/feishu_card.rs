//! How Feishu checks and shows a card of schema 2.0, whose Markdown is CommonMark with tags of its own.

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use serde_json::Value;

use super::Shown;
use super::books::{No, require};
use super::http::{list, text};

fn valid(holds: bool, why: &str) -> Result<(), No> {
    require(holds, 230099, &format!("Failed to create card content: {why}"))
}

pub fn read(card: &Value) -> Result<Shown, No> {
    let elements = list(&card["body"]["elements"]);
    valid(card["schema"] == "2.0" && (1..=200).contains(&elements.len()), "schema or elements")?;
    valid(!card.to_string().contains("<at "), "it holds a mention")?;
    let mut look = Shown { streaming: card["config"]["streaming_mode"] == true, ..Shown::default() };
    let columns = elements.iter().flat_map(|element| list(&element["columns"]));
    for element in elements.iter().chain(columns.flat_map(|column| list(&column["elements"]))) {
        match text(&element["tag"]) {
            "markdown" => markdown(text(&element["content"]), &mut look)?,
            "column_set" => {}
            "button" => {
                let (label, behaviour) = (&element["text"], &element["behaviors"][0]);
                valid(label["tag"] == "plain_text" && behaviour["type"] == "callback", "button")?;
                valid(behaviour["value"].is_object(), "a callback's value must be an object")?;
                valid(!look.streaming, "a card can't answer a press while it streams")?;
                look.buttons.push((text(&label["content"]).into(), behaviour["value"].to_string()));
            }
            other => valid(false, &format!("unsupported tag {other}"))?,
        }
    }
    look.text = look.text.replace('\u{200b}', "").trim_end().into();
    Ok(look)
}

fn markdown(source: &str, look: &mut Shown) -> Result<(), No> {
    let (arena, mut options) = (comrak::Arena::new(), comrak::Options::default());
    (options.extension.strikethrough, options.extension.table) = (true, true);
    let mut bold_from = 0;
    for edge in comrak::parse_document(&arena, source, &options).traverse() {
        let (NodeEdge::Start(node) | NodeEdge::End(node)) = edge;
        match (matches!(edge, NodeEdge::Start(_)), &node.data().value) {
            (true, NodeValue::Text(words)) => look.text += words,
            (true, NodeValue::Code(code)) => look.text += &code.literal,
            (true, NodeValue::SoftBreak | NodeValue::LineBreak) => look.text.push('\n'),
            (false, NodeValue::Paragraph | NodeValue::Heading(_)) => look.text += "\n\n",
            (true, NodeValue::CodeBlock(code)) => {
                look.code_blocks.push(code.literal.strip_suffix('\n').unwrap_or(&code.literal).into());
                look.text += &format!("{}\n", code.literal);
            }
            (true, NodeValue::Strong(_)) => bold_from = look.text.len(),
            (false, NodeValue::Strong(_)) => look.bold.push(look.text[bold_from..].into()),
            (true, NodeValue::Link(link)) => look.links.push(link.url.clone()),
            (true, NodeValue::Image(_)) => valid(false, "an image needs a key")?,
            (true, NodeValue::HtmlBlock(html)) => valid(false, &html.literal)?,
            (true, NodeValue::HtmlInline(tag)) => valid(tag.starts_with("<font color=") || tag == "</font>", tag)?,
            _ => {}
        }
    }
    Ok(())
}
