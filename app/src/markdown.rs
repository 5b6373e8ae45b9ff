//! The one Markdown renderer, for the server and the browser. Its output is safe to put in a page.

use comrak::nodes::{Node, NodeValue};
use comrak::{Arena, Options, html};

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
    let options = options();
    let arena = Arena::new();
    let root = comrak::parse_document(&arena, text, &options);
    let nodes: Vec<Node<'_>> = root.descendants().collect();
    if nodes.iter().any(|node| node.ancestors().nth(MAX_DEPTH).is_some()) {
        return format!("<p class=\"verbatim\">{}</p>", escape(text));
    }
    let raw = |html: &str| -> Node<'_> { arena.alloc(NodeValue::Raw(html.to_owned()).into()) };
    for node in nodes {
        let replacement = match &node.data().value {
            NodeValue::CodeBlock(block) => {
                let language = block.info.split_whitespace().next().unwrap_or_default();
                match language {
                    "math" => maths(&block.literal, true, typesetter),
                    _ => code(language, &block.literal, typesetter),
                }
            }
            NodeValue::Math(math) => maths(&math.literal, math.display_math, typesetter),
            // Models break lines inside table cells this way.
            NodeValue::HtmlInline(tag) if matches!(tag.as_str(), "<br>" | "<br/>" | "<br />") => "<br>".into(),
            NodeValue::HtmlBlock(block) => format!("<p class=\"verbatim\">{}</p>", escape(block.literal.trim_end())),
            NodeValue::Table(_) => {
                node.insert_before(raw("<div class=\"table\" tabindex=\"0\">"));
                node.insert_after(raw("</div>"));
                continue;
            }
            // An image is only ever a link: loading it could carry text to another server.
            value @ (NodeValue::Link(link) | NodeValue::Image(link)) => {
                if node.first_child().is_none() {
                    node.append(raw(&escape(&link.url)));
                }
                if is_web_address(&link.url) {
                    node.prepend(raw(&link_start(&link.url, matches!(value, NodeValue::Image(_)))));
                    node.append(raw("</a>"));
                }
                String::new()
            }
            _ => continue,
        };
        // A raw node is written as it is, and then its children.
        node.data_mut().value = NodeValue::Raw(replacement);
    }
    let mut out = String::with_capacity(text.len() * 5 / 4);
    html::format_document(root, &options, &mut out).expect("a String takes every write");
    out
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
    ["http", "https", "mailto"].iter().any(|known| scheme.eq_ignore_ascii_case(known)) || url.starts_with("/c/")
}

fn link_start(url: &str, image: bool) -> String {
    let mut href = String::new();
    html::escape_href(&mut href, url, true).expect("a String takes every write");
    let class = if image { " class=\"image\"" } else { "" };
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
    fn prices_are_not_maths() {
        assert_eq!(render("It costs $5 and $10."), "<p>It costs $5 and $10.</p>\n");
    }

    #[test]
    fn tables_scroll_in_a_wrapper_and_keep_line_breaks() {
        let html = render("| a |\n|---|\n| 1<br>2 |");
        assert!(html.starts_with("<div class=\"table\"") && html.contains("1<br>2") && html.ends_with("</div>"));
    }

    #[test]
    fn absurd_nesting_is_shown_as_text() {
        assert!(render(&format!("{} deep", ">".repeat(50_000))).starts_with("<p class=\"verbatim\">&gt;"));
    }
}
