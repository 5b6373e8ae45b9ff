//! The one Markdown renderer, for the server and the browser. Its output is safe to put in a page.

mod passages;

use std::fmt::{self, Write};

use comrak::html::{ChildRendering, Context};
use comrak::nodes::{Node, NodeValue};
use comrak::{Arena, Options, html};
pub use passages::{Passages, counts_in_a_passage, plain, squeezed};

use crate::paths;
use crate::wire::Message;

/// Stands between the parts of a rendered message. Text can't render as a comment.
const PART_BREAK: &str = "<!--tools-->";

/// Quotes and lists nested deeper than this are shown as plain text, because browsers give up on them.
const MAX_DEPTH: usize = 100;

/// What only the server adds. Each returns safe HTML, or `None` to leave the source as it is.
pub trait Typesetter {
    fn code(&self, language: &str, source: &str) -> Option<String>;
    fn maths(&self, latex: &str, display: bool) -> Option<String>;
}

/// Whether a typesetter could change how `text` looks.
pub fn may_need_typesetting(text: &str) -> bool {
    ["```", "~~~", "$", "\\(", "\\["].iter().any(|mark| text.contains(mark))
}

pub fn render(text: &str, typesetter: Option<&dyn Typesetter>) -> String {
    let (options, arena) = (options(), Arena::new());
    let root = comrak::parse_document(&arena, text, &options);
    if root.descendants().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        return verbatim(text);
    }
    let mut out = String::with_capacity(text.len() * 5 / 4);
    html::format_document_with_formatter(root, &options, &mut out, &Default::default(), format_node, typesetter)
        .expect("a String takes every write");
    out
}

/// What a message's `html` holds.
pub fn render_parts(message: &Message, typesetter: Option<&dyn Typesetter>) -> String {
    message.parts().into_iter().map(|part| render(part, typesetter)).collect::<Vec<_>>().join(PART_BREAK)
}

/// One of a message's parts, as the server rendered it if it did.
pub fn part(message: &Message, index: usize) -> String {
    match &message.html {
        Some(html) => html.split(PART_BREAK).nth(index).unwrap_or_default().to_owned(),
        None => render(message.parts().get(index).unwrap_or(&""), None),
    }
}

/// `text` as a code block.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// `text`, such that a block that it leaves open doesn't swallow what follows it in a document.
pub fn closed(text: &str) -> String {
    let (arena, text) = (Arena::new(), text.trim_end());
    if !text.contains(['`', '~', '<', '$', '\\']) {
        return text.to_owned();
    }
    let root = comrak::parse_document(&arena, &format!("{text}\n\n# next"), &options());
    match root.last_child().map(|last| last.data().value.clone()) {
        Some(NodeValue::Heading(_)) => text.to_owned(),
        Some(NodeValue::CodeBlock(block)) => {
            format!("{text}\n{}", char::from(block.fence_char).to_string().repeat(block.fence_length))
        }
        _ => fenced(text),
    }
}

fn format_node(
    out: &mut Context<Option<&dyn Typesetter>>,
    node: Node<'_>,
    entering: bool,
) -> Result<ChildRendering, fmt::Error> {
    let typesetter = out.user;
    let html = match (&node.data().value, entering) {
        (NodeValue::CodeBlock(block), true) => match block.info.split_whitespace().next().unwrap_or_default() {
            "math" => maths(&block.literal, true, typesetter),
            language => code(language, &block.literal, typesetter),
        },
        (NodeValue::Math(math), true) => maths(&math.literal, math.display_math, typesetter),
        (NodeValue::MathBlock(block), true) => maths(&block.literal, true, typesetter),
        (NodeValue::HtmlInline(tag), true) if is_line_break(tag) => "<br>".into(),
        (NodeValue::HtmlBlock(block), true) => verbatim(block.literal.trim_end()),
        (NodeValue::TaskItem(task), true) => {
            format!("<li class=\"task\">{} ", if task.symbol.is_some() { '☑' } else { '☐' })
        }
        (NodeValue::Text(text), true) if text.contains('#') && !is_in_link(node) => with_references(text),
        (NodeValue::Table(_), _) => {
            out.write_str(if entering { "<div class=\"table\" tabindex=\"0\">" } else { "" })?;
            let children = html::format_node_default(out, node, entering)?;
            return out.write_str(if entering { "" } else { "</div>" }).map(|()| children);
        }
        // An image is only ever a link: loading it could carry text to another server.
        (value @ (NodeValue::Link(link) | NodeValue::Image(link)), true) => {
            let start = is_web_address(&link.url).then(|| link_start(&link.url, matches!(value, NodeValue::Image(_))));
            start.unwrap_or_default() + &escape(if node.first_child().is_none() { &link.url } else { "" })
        }
        (NodeValue::Link(link) | NodeValue::Image(link), false) if is_web_address(&link.url) => "</a>".into(),
        (NodeValue::Link(_) | NodeValue::Image(_), false) => String::new(),
        (NodeValue::CodeBlock(_) | NodeValue::Math(_) | NodeValue::MathBlock(_), false) => String::new(),
        _ => return html::format_node_default(out, node, entering),
    };
    out.write_str(&html).map(|()| ChildRendering::HTML)
}

fn is_in_link(node: Node<'_>) -> bool {
    node.ancestors().any(|above| matches!(above.data().value, NodeValue::Link(_) | NodeValue::Image(_)))
}

/// Turns each `#12` into a link. The same HTML serves every conversation, so it names only the position.
pub fn with_references(text: &str) -> String {
    let (mut out, mut from) = (String::new(), 0);
    let in_word = |letter: char| letter.is_ascii_alphanumeric() || "_&#/".contains(letter);
    for (at, _) in text.match_indices('#') {
        let rest = &text[at + 1..];
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        // Six digits are more often a colour.
        let is_position = (1..6).contains(&digits.len()) && !digits.starts_with('0');
        if is_position && !text[..at].ends_with(in_word) && !after.starts_with(in_word) {
            out += &escape(&text[from..at]);
            out += &format!("<a class=\"reference\" href=\"#m{digits}\" rel=\"external\">#{digits}</a>");
            from = at + 1 + digits.len();
        }
    }
    out + &escape(&text[from..])
}

/// Models break lines inside table cells this way.
fn is_line_break(tag: &str) -> bool {
    matches!(tag, "<br>" | "<br/>" | "<br />")
}

fn verbatim(text: &str) -> String {
    format!("<p class=\"verbatim\">{}</p>", escape(text))
}

fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.autolink = true;
    options.extension.cjk_friendly_emphasis = true;
    options.extension.math_dollars = true;
    options.extension.math_dollars_block = true;
    options.extension.math_latex = true;
    options.extension.math_latex_block = true;
    options.extension.strikethrough = true;
    options.extension.table = true;
    options.extension.tasklist = true;
    options.render.escape = true;
    options.render.hardbreaks = true;
    options
}

fn code(language: &str, source: &str, typesetter: Option<&dyn Typesetter>) -> String {
    let body = typesetter.and_then(|setter| setter.code(language, source)).unwrap_or_else(|| escape(source));
    // The same HTML serves every reader, so the style sheet picks the button's language.
    format!(
        "<figure class=\"code\"><figcaption><span>{}</span><button type=\"button\" data-copy-code>\
         <span lang=\"en\">Copy</span><span lang=\"zh-Hans\">复制</span></button></figcaption>\
         <pre tabindex=\"0\"><code>{body}</code></pre></figure>",
        escape(language)
    )
}

fn maths(latex: &str, display: bool, typesetter: Option<&dyn Typesetter>) -> String {
    let body = typesetter.and_then(|setter| setter.maths(latex, display));
    let body = body.unwrap_or_else(|| format!("<code>{}</code>", escape(latex.trim())));
    if display { format!("<span class=\"maths\">{body}</span>") } else { body }
}

fn is_web_address(url: &str) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    ["http", "https", "mailto"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
        || url.starts_with("/c/")
        || url.starts_with("/library/")
}

fn link_start(url: &str, image: bool) -> String {
    let mut href = String::new();
    html::escape_href(&mut href, url, true).expect("a String takes every write");
    let to_message = url.find("/c/").and_then(|at| paths::parse_conversation(&url[at..])?.1).is_some();
    let class = match (image, to_message) {
        (true, _) => " class=\"image\"",
        (false, true) => " class=\"reference\"",
        (false, false) => "",
    };
    format!("<a{class} href=\"{href}\" title=\"{href}\" target=\"_blank\" rel=\"noopener noreferrer nofollow\">")
}

pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    html::escape(&mut out, text).expect("a String takes every write");
    out
}

#[cfg(test)]
mod tests {
    fn render(text: &str) -> String {
        super::render(text, None)
    }

    #[test]
    fn emphasis_closes_beside_cjk_punctuation() {
        assert_eq!(render("**结论：**先补数"), "<p><strong>结论：</strong>先补数</p>\n");
        assert_eq!(render("这是**“重点”**内容"), "<p>这是<strong>“重点”</strong>内容</p>\n");
    }

    #[test]
    fn markup_stays_text() {
        for text in [
            "<img src=x onerror=\"document.title='ran'\">",
            "a <img src=x onerror=alert(1)> b",
            "```<img src=x>\n<img src=x>\n```",
            "$<img src=x>$",
            "[](<https://example.com/\\<img src=x\\>>)",
        ] {
            assert!(!render(text).contains("<img"), "{text}: {}", render(text));
        }
    }

    #[test]
    fn only_web_addresses_become_links() {
        for url in ["javascript:void(0)", "JaVaScRiPt:x", "data:text/html,x", "sandbox:/file", "/api/v1/me", "//host"] {
            assert_eq!(render(&format!("[a]({url})")), "<p>a</p>\n");
        }
        assert!(render("[a *b*](https://example.com/?a=\"b)").contains("href=\"https://example.com/?a=%22b\""));
    }

    #[test]
    fn an_image_is_a_link_to_open_by_choice() {
        let html = render("![chart](https://example.com/c.png?q=secret)");
        assert!(html.contains("<a class=\"image\"") && html.contains(">chart</a>") && !html.contains("<img"), "{html}");
    }

    #[test]
    fn positions_and_message_links_become_references() {
        let references = |text| render(text).matches("class=\"reference\"").count();
        assert_eq!(
            render("见#12，<b>"),
            "<p>见<a class=\"reference\" href=\"#m12\" rel=\"external\">#12</a>，&lt;b&gt;</p>\n"
        );
        assert_eq!(references("(#1, #20) and https://example.com/c/1f/m/3"), 3);
        assert_eq!(references("`#1` a#2 #3d #0 #112233 [#4](https://example.com) https://example.com/c/1f"), 0);
    }

    #[test]
    fn an_open_block_is_closed() {
        assert_eq!(super::closed("a\n\n~~~~rust\nlet b"), "a\n\n~~~~rust\nlet b\n~~~~");
        assert_eq!(super::closed("<!-- ``` open"), "````\n<!-- ``` open\n````");
        assert_eq!(super::closed("```\na\n```\n"), "```\na\n```");
    }

    #[test]
    fn prices_are_not_maths() {
        assert_eq!(render("It costs $5 and $10."), "<p>It costs $5 and $10.</p>\n");
    }

    #[test]
    fn tables_scroll_in_a_wrapper_and_keep_line_breaks() {
        let html = render("| a |\n|---|\n| 1<br>2 |");
        assert!(
            html.starts_with("<div class=\"table\"") && html.contains("1<br>2") && html.trim_end().ends_with("</div>")
        );
    }

    #[test]
    fn absurd_nesting_is_shown_as_text() {
        assert!(render(&format!("{} deep", ">".repeat(50_000))).starts_with("<p class=\"verbatim\">&gt;"));
    }
}
