//! A message's text as readers see it, which is what they select and quote.

use comrak::Arena;
use comrak::nodes::NodeValue;

/// The words without the Markdown, with a line break between blocks.
pub fn plain(text: &str) -> String {
    shown(text, true)
}

fn shown(text: &str, with_maths: bool) -> String {
    let (arena, mut out) = (Arena::new(), String::new());
    for node in comrak::parse_document(&arena, text, &super::options()).descendants() {
        let value = &node.data().value;
        if value.block() && !out.is_empty() && !out.ends_with('\n') {
            out.push('\n');
        }
        out.push_str(match value {
            NodeValue::Text(text) => text,
            NodeValue::Code(code) => &code.literal,
            NodeValue::CodeBlock(block) if with_maths || block.info != "math" => &block.literal,
            NodeValue::Math(math) if with_maths => &math.literal,
            NodeValue::MathBlock(block) if with_maths => &block.literal,
            NodeValue::HtmlBlock(block) => &block.literal,
            NodeValue::HtmlInline(tag) if !super::is_line_break(tag) => tag,
            NodeValue::Link(link) | NodeValue::Image(link) if node.first_child().is_none() => &link.url,
            NodeValue::HtmlInline(_) | NodeValue::SoftBreak | NodeValue::LineBreak | NodeValue::TableCell => "\n",
            _ => "",
        });
    }
    out.trim().to_owned()
}

/// Browsers differ in the white space that they put in a selection, and a task's box is not in the text.
pub fn counts_in_a_passage(letter: char) -> bool {
    !letter.is_whitespace() && !matches!(letter, '☑' | '☐')
}

pub fn squeezed(text: &str) -> String {
    text.chars().filter(|letter| counts_in_a_passage(*letter)).collect()
}

/// Every passage of one message: as written, as shown, and as selected around typeset maths.
pub struct Passages([String; 3]);

impl Passages {
    pub fn of(text: &str) -> Self {
        Self([text, &shown(text, true), &shown(text, false)].map(squeezed))
    }

    pub fn hold(&self, passage: &str) -> bool {
        let passage = squeezed(passage);
        !passage.is_empty() && self.0.iter().any(|text| text.contains(&passage))
    }
}

#[cfg(test)]
mod tests {
    use super::{Passages, plain};

    #[test]
    fn a_passage_may_be_as_written_or_as_shown() {
        let passages =
            Passages::of("It was **two** [hours](https://example.com) late, $x^2$ or so.\n\n- [x] 先补数\n- `run`");
        for held in ["**two** [hours]", "was two hours late", "late, or so", "so.\n\n☑ 先补数\nrun"] {
            assert!(passages.hold(held), "{held}");
        }
        for other in ["three hours", "", " \n"] {
            assert!(!passages.hold(other), "{other}");
        }
    }

    #[test]
    fn plain_text_keeps_blocks_apart() {
        assert_eq!(plain("# Plan\n*Run* it:\n```sh\nmake\n```"), "Plan\nRun it:\nmake");
    }
}
