//! The `<details>` blocks in which Open WebUI writes reasoning and tool calls into a reply.

use html_escape::decode_html_entities;

use crate::formats::tags::{self, Element, Stretch};
use crate::turns::Piece;

pub const CODE_TOOL: &str = "code_interpreter";

pub fn split(piece: Piece) -> Vec<Piece> {
    let Piece::Text(text) = &piece else { return vec![piece] };
    // A block without one of these types was written by the model, for the reader.
    let is_known =
        |block: &Element| matches!(block.attribute("type").as_deref(), Some("reasoning" | "tool_calls" | CODE_TOOL));
    let stretches = tags::split(text, "details", is_known);
    if stretches.len() == 1 {
        return vec![piece];
    }
    let pieces = stretches.into_iter().map(|stretch| match stretch {
        Stretch::Text(text) => Piece::Text(text.trim().to_owned().into()),
        Stretch::Element(block) => read(&block),
    });
    pieces.collect()
}

fn read<'a>(block: &Element) -> Piece<'a> {
    let body =
        decode_html_entities(block.inside.split_once("</summary>").map_or(block.inside, |(_, body)| body).trim());
    let attribute = |name| block.attribute(name).map(|value| unquoted(&value));
    match block.attribute("type").as_deref() {
        Some("reasoning") => {
            let lines = body.lines().map(|line| line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line));
            Piece::Reasoning(lines.collect::<Vec<_>>().join("\n").into())
        }
        Some(CODE_TOOL) => {
            let fenced = body.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
            Piece::call(String::new(), CODE_TOOL.into(), fenced.unwrap_or(&body).trim_end().into(), attribute("output"))
        }
        _ => {
            let output = attribute("result").or_else(|| (!body.is_empty()).then(|| unquoted(&body)));
            Piece::call(
                String::new(),
                attribute("name").unwrap_or_default(),
                attribute("arguments").unwrap_or_default(),
                output,
            )
        }
    }
}

/// Arguments and results are written as JSON even when they are strings already.
fn unquoted(value: &str) -> String {
    serde_json::from_str(value).unwrap_or_else(|_| value.to_owned())
}
