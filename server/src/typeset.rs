//! Highlighted code and MathML for finished messages. Both stay on the server to keep the browser bundle small.

use std::sync::LazyLock;

use cothread_app::markdown::{self, Typesetter};
use cothread_app::wire::{Message, Status};
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};
use syntect::util::LinesWithEndings;

use crate::problem::Result;

/// Past these, text is left plain: highlighting is slow on huge messages and on minified lines.
const MAX_MESSAGE_BYTES: usize = 200_000;
const MAX_LINE_BYTES: usize = 2_000;
const MAX_LATEX_BYTES: usize = 4_000;
/// The converter recurses, at worst once for each byte, and an overflow would end the process.
const STACK_PER_LATEX_BYTE: usize = 128 << 10;
const CACHE_BYTES: u64 = 32 << 20;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static MATHS: LazyLock<Option<LatexToMathML>> = LazyLock::new(|| {
    // Models put a final answer in a box, which the converter doesn't know. The style sheet boxes this colour.
    let macros = vec![("boxed".to_owned(), r"{\color[RGB]{1,2,3}{#1}}".to_owned())];
    LatexToMathML::new(MathCoreConfig { macros, ..Default::default() }).ok()
});
/// The converter leaves some text unescaped, such as an operator's name.
static ONLY_MATHML: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let tags = "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace \
        msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover";
    let attributes = "accent accentunder data-style depth display displaystyle form height largeop linethickness lspace \
        mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy symmetric voffset width";
    let mut cleaner = ammonia::Builder::empty();
    cleaner.tags(tags.split(' ').collect()).generic_attributes(attributes.split(' ').collect());
    cleaner
});
/// By the hash of the Markdown, so an edit needs no invalidation.
static RENDERED: LazyLock<Cache<[u8; 32], String, ByLength>> =
    LazyLock::new(|| Cache::with_weighter(8_000, CACHE_BYTES, ByLength));

/// The few colours of the style sheet, for the scopes that take them. The first match wins.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let groups = [
        ("comment", "comment"),
        ("string markup.inserted", "string"),
        ("constant", "constant"),
        ("keyword.operator", "operator"),
        ("keyword storage entity.name.tag markup.deleted", "keyword"),
        ("entity.name.function support.function variable.function", "function"),
        ("entity.name entity.other support.type support.class markup.heading", "type"),
    ];
    let scopes =
        |(names, class): (&'static str, _)| names.split(' ').flat_map(Scope::new).map(move |name| (name, class));
    groups.into_iter().flat_map(scopes).collect()
});

#[derive(Clone)]
struct ByLength;

impl Weighter<[u8; 32], String> for ByLength {
    fn weight(&self, _: &[u8; 32], html: &String) -> u64 {
        html.len() as u64 + 64
    }
}

pub async fn add_html(mut messages: Vec<Message>) -> Result<Vec<Message>> {
    let mut missing = Vec::new();
    for (index, message) in messages.iter_mut().enumerate() {
        let text = &message.content;
        if message.status != Status::Streaming
            && text.len() <= MAX_MESSAGE_BYTES
            && markdown::may_need_typesetting(text)
        {
            let breaks = message.tools.iter().flat_map(|call| call.at.to_le_bytes());
            let shape: Vec<u8> = text.len().to_le_bytes().into_iter().chain(breaks).collect();
            let key: [u8; 32] = Sha256::new().chain_update(shape).chain_update(text).finalize().into();
            message.html = RENDERED.get(&key);
            if message.html.is_none() {
                missing.push((index, key));
            }
        }
    }
    if missing.is_empty() {
        return Ok(messages);
    }
    let render = move || {
        for (index, key) in missing {
            let html = markdown::render_parts(&messages[index], Some(&Server));
            RENDERED.insert(key, html.clone());
            messages[index].html = Some(html);
        }
        messages
    };
    Ok(tokio::task::spawn_blocking(render).await?)
}

/// A text other than a message, as HTML.
pub async fn render(text: String) -> Result<String> {
    let key: [u8; 32] = Sha256::new().chain_update(usize::MAX.to_le_bytes()).chain_update(&text).finalize().into();
    let render = move || {
        let html = markdown::render(&text, (text.len() <= MAX_MESSAGE_BYTES).then_some(&Server as &dyn Typesetter));
        RENDERED.insert(key, html.clone());
        html
    };
    match RENDERED.get(&key) {
        Some(html) => Ok(html),
        None => Ok(tokio::task::spawn_blocking(render).await?),
    }
}

struct Server;

impl Typesetter for Server {
    fn code(&self, language: &str, source: &str) -> Option<String> {
        let language = match language.to_ascii_lowercase().as_str() {
            "" | "text" | "plaintext" => return None,
            "shell" | "console" => "bash",
            "csharp" => "cs",
            "golang" => "go",
            "jsx" => "tsx",
            "postgresql" | "mysql" | "sqlite" => "sql",
            _ => language,
        };
        let mut parser = ParseState::new(SYNTAXES.find_syntax_by_token(language)?);
        let mut scopes = ScopeStack::new();
        let (mut html, mut open) = (String::new(), None);
        for line in LinesWithEndings::from(source) {
            if line.len() > MAX_LINE_BYTES {
                return None;
            }
            for (range, step) in ScopeRangeIterator::new(&parser.parse_line(line, &SYNTAXES).ok()?, line) {
                scopes.apply(step).ok()?;
                let class = class_of(&scopes);
                if !range.is_empty() && class != open {
                    html.extend(open.map(|_| "</span>"));
                    html.extend(class.into_iter().flat_map(|class| ["<span class=\"", class, "\">"]));
                    open = class;
                }
                html.push_str(&markdown::escape(&line[range]));
            }
        }
        html.extend(open.map(|_| "</span>"));
        Some(html)
    }

    fn maths(&self, latex: &str, display: bool) -> Option<String> {
        if latex.len() > MAX_LATEX_BYTES {
            return None;
        }
        let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
        let stack = (latex.len() + 2) * STACK_PER_LATEX_BYTE;
        stacker::maybe_grow(stack, stack, || {
            let mathml = MATHS.as_ref()?.convert_with_local_state(latex, display).ok()?.mathml;
            // The content security policy allows no inline styles; the style sheet reads the ones that matter.
            Some(ONLY_MATHML.clean(&mathml.replace(" style=\"", " data-style=\"")).to_string())
        })
    }
}

fn class_of(scopes: &ScopeStack) -> Option<&'static str> {
    let class = |scope: &Scope| CLASSES.iter().find(|(known, _)| known.is_prefix_of(*scope)).map(|(_, class)| *class);
    scopes.as_slice().iter().rev().find_map(class)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(text: &str) -> String {
        markdown::render(text, Some(&Server))
    }

    #[test]
    fn code_is_highlighted_and_escaped() {
        let html = render("```Python\nif a<b: print(\"<i>\") # 注释\n```");
        assert!(html.contains("<span class=\"keyword\">if</span>"), "{html}");
        assert!(html.contains("<span class=\"string\">&quot;&lt;i&gt;&quot;</span>"), "{html}");
    }

    #[test]
    fn every_spelling_of_maths_becomes_mathml() {
        for text in ["$x^2$", "$$x^2$$", "\\(x^2\\)", "\\[\nx^2\n\\]", "$$\nx^2\n$$", "```math\nx^2\n```"] {
            assert!(render(text).contains("<msup><mi>x</mi><mn>2</mn></msup>"), "{text}: {}", render(text));
        }
    }

    #[test]
    fn a_boxed_answer_is_marked_for_the_style_sheet() {
        let html = render(r"\[ \boxed{x = \frac{1}{2}} \]");
        assert!(html.contains("data-style=\"color:#010203") && html.contains("<mfrac>"), "{html}");
    }

    #[test]
    fn text_inside_maths_stays_text() {
        for latex in [
            r"\text{<img src=x>}",
            r"\operatorname{<img/src=x/onerror=alert(1)>}",
            r"\tag{<img src=x>}",
            r"\nope{<img src=x>}",
        ] {
            let html = render(&format!("$$\\begin{{equation}}{latex}\\end{{equation}}$$"));
            assert!(!html.contains("<img"), "{html}");
        }
    }

    #[test]
    fn the_deepest_maths_overflows_no_stack() {
        for (open, close) in [("{", "}"), ("{", ""), ("x^{", "}"), ("^", ""), ("\\sqrt", ""), ("\\left(", "\\right)")] {
            let depth = (MAX_LATEX_BYTES - 2) / (open.len() + close.len());
            let html = render(&format!("```math\n{} y{}\n```", open.repeat(depth - 1), close.repeat(depth - 1)));
            assert!(html.contains('y'), "{open}");
        }
    }
}
