//! Markdown as one text with styled stretches, which can be cut anywhere and still be written out valid.
//!
//! It keeps what all three services can show. Headings become bold, lists get their markers as text, tables become code
//! and images become links.

use std::ops::Range;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{ListType, NodeValue};
use comrak::{Arena, Node, Options};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, PartialEq)]
pub enum Flow {
    Prose,
    Quote,
    /// With its language, which is safe in any markup.
    Code(String),
}

/// Code has no other style, as Telegram allows none.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
    pub code: bool,
    pub link: Option<String>,
}

#[derive(Default)]
pub struct Document {
    pub text: String,
    /// A blank line that belongs to neither lies between two blocks.
    pub blocks: Vec<(Range<usize>, Flow)>,
    pub runs: Vec<(Range<usize>, Style)>,
}

/// Markdown that reads as exactly this text, for a name or title put before [`Service::split`](crate::Service::split).
pub fn escape(text: &str) -> String {
    let escaped = text.char_indices().map(|(at, sign)| match sign {
        ' ' if at > 0 && at + 1 < text.len() => sign.to_string(),
        // Not a backslash, which would turn a bracket into maths.
        _ if sign.is_ascii_punctuation() || sign.is_whitespace() => format!("&#{};", sign as u32),
        _ => sign.to_string(),
    });
    escaped.collect()
}

/// Other schemes can mention someone or act inside the service's app.
pub fn web_address(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok().filter(|url| ["http", "https", "mailto"].contains(&url.scheme()))?;
    Some(String::from(url)).filter(|url| url.len() <= 600)
}

impl Document {
    pub fn parse(markdown: &str) -> Self {
        // As on the web.
        let (arena, mut options) = (Arena::new(), Options::default());
        let on = &mut options.extension;
        (on.autolink, on.cjk_friendly_emphasis, on.strikethrough, on.table, on.tasklist) =
            (true, true, true, true, true);
        (on.math_dollars, on.math_dollars_block, on.math_latex, on.math_latex_block) = (true, true, true, true);
        let mut builder = Builder::default();
        for edge in comrak::parse_document(&arena, markdown, &options).traverse() {
            match edge {
                NodeEdge::Start(node) if !builder.in_table => builder.enter(node),
                NodeEdge::End(node) if !builder.in_table => builder.leave(node),
                NodeEdge::End(node) => builder.in_table = !matches!(node.data().value, NodeValue::Table(_)),
                NodeEdge::Start(_) => {}
            }
        }
        builder.document
    }
}

#[derive(Default)]
struct Builder {
    document: Document,
    style: Style,
    outer_styles: Vec<Style>,
    quotes: usize,
    /// The next number of each open list.
    lists: Vec<Option<usize>>,
    /// Of an item that has no line yet.
    marker: Option<String>,
    list_has_lines: bool,
    in_table: bool,
}

impl Builder {
    fn enter(&mut self, node: Node) {
        self.outer_styles.push(self.style.clone());
        match &node.data().value {
            NodeValue::Paragraph => self.line(),
            NodeValue::Heading(_) => {
                self.line();
                self.style.bold = true;
            }
            NodeValue::ThematicBreak(_) => self.line_of("———"),
            NodeValue::HtmlBlock(html) => self.line_of(html.literal.trim_end()),
            NodeValue::CodeBlock(code) => self.code(&code.info, &code.literal),
            NodeValue::MathBlock(maths) => self.code("latex", &maths.literal),
            NodeValue::Table(_) => {
                self.code("", &table(node));
                self.outer_styles.pop();
                self.in_table = true;
            }
            NodeValue::BlockQuote => self.quotes += 1,
            NodeValue::List(list) => self.lists.push((list.list_type == ListType::Ordered).then_some(list.start)),
            NodeValue::Item(_) => self.item(None),
            NodeValue::TaskItem(task) => self.item(Some(if task.symbol.is_some() { "☑" } else { "☐" })),
            NodeValue::Text(text) => self.push(text),
            NodeValue::HtmlInline(tag) if ["<br>", "<br/>", "<br />"].contains(&&**tag) => self.push("\n"),
            NodeValue::HtmlInline(tag) => self.push(tag),
            NodeValue::SoftBreak | NodeValue::LineBreak => self.push("\n"),
            NodeValue::Code(code) => self.inline_code(&code.literal),
            NodeValue::Math(maths) => self.inline_code(&maths.literal),
            NodeValue::Strong(_) => self.style.bold = true,
            NodeValue::Emph(_) => self.style.italic = true,
            NodeValue::Strikethrough(_) => self.style.strike = true,
            NodeValue::Link(link) | NodeValue::Image(link) => {
                self.style.link = self.style.link.take().or_else(|| web_address(&link.url));
                if node.first_child().is_none() {
                    self.push(&link.url);
                }
            }
            _ => {}
        }
    }

    fn leave(&mut self, node: Node) {
        self.style = self.outer_styles.pop().unwrap_or_default();
        match node.data().value {
            NodeValue::BlockQuote => self.quotes -= 1,
            NodeValue::Item(_) | NodeValue::TaskItem(_) => self.lone_marker(),
            NodeValue::List(_) => {
                self.lists.pop();
                self.list_has_lines &= !self.lists.is_empty();
            }
            _ => {}
        }
    }

    fn item(&mut self, tick: Option<&str>) {
        self.lone_marker();
        let number = self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
        let signs: Vec<_> = number.map(|number| format!("{number}.")).into_iter().chain(tick.map(Into::into)).collect();
        let sign = if signs.is_empty() { "•".into() } else { signs.join(" ") };
        self.marker = Some(format!("{}{sign} ", "    ".repeat(self.lists.len().clamp(1, 6) - 1)));
    }

    fn lone_marker(&mut self) {
        if self.marker.is_some() {
            self.line();
        }
    }

    fn line(&mut self) {
        let flow = if self.quotes > 0 { Flow::Quote } else { Flow::Prose };
        if self.document.blocks.last().is_some_and(|last| last.1 == flow) {
            self.push(if self.list_has_lines { "\n" } else { "\n\n" });
        } else {
            self.block(flow);
        }
        self.list_has_lines = !self.lists.is_empty();
        if let Some(marker) = self.marker.take() {
            self.push(&marker);
        }
    }

    fn line_of(&mut self, text: &str) {
        self.line();
        self.push(text);
    }

    fn block(&mut self, flow: Flow) {
        let Document { text, blocks, .. } = &mut self.document;
        if !text.is_empty() {
            *text += "\n\n";
        }
        blocks.push((text.len()..text.len(), flow));
    }

    fn code(&mut self, info: &str, source: &str) {
        self.lone_marker();
        let language = info.chars().take_while(|sign| sign.is_ascii_alphanumeric() || "+#_-".contains(*sign));
        self.block(Flow::Code(language.take(30).collect()));
        self.push(source);
    }

    fn inline_code(&mut self, source: &str) {
        if self.style.link.is_none() {
            self.style = Style { code: true, ..Style::default() };
        }
        self.push(source);
    }

    fn push(&mut self, words: &str) {
        let Document { text, blocks, runs } = &mut self.document;
        let start = text.len();
        text.extend(words.chars().filter(|sign| !sign.is_control() || ['\n', '\t'].contains(sign)));
        if let Some((block, _)) = blocks.last_mut() {
            block.end = text.len();
        }
        match runs.last_mut() {
            Some((run, style)) if run.end == start && *style == self.style => run.end = text.len(),
            _ if start == text.len() => {}
            _ => runs.push((start..text.len(), self.style.clone())),
        }
    }
}

/// In columns. One long cell doesn't widen every row.
fn table(table: Node) -> String {
    let rows: Vec<Vec<_>> = table.children().map(|row| row.children().map(cell).collect()).collect();
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    let widths: Vec<_> = (0..).map_while(widest).map(|width| width.min(30)).collect();
    let pad = |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width.saturating_sub(cell.width())));
    let line = |row: &Vec<_>| row.iter().zip(&widths).map(pad).collect::<Vec<_>>().join(" | ").trim_end().to_owned();
    let mut lines: Vec<_> = rows.iter().map(line).collect();
    lines.insert(lines.len().min(1), widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-+-"));
    lines.join("\n")
}

fn cell(cell: Node) -> String {
    let mut text = String::new();
    for edge in cell.traverse() {
        let (NodeEdge::Start(node) | NodeEdge::End(node)) = edge;
        match (matches!(edge, NodeEdge::Start(_)), &node.data().value) {
            (true, NodeValue::Text(words)) => text += words,
            (true, NodeValue::Code(code)) => text += &code.literal,
            (true, NodeValue::Math(maths)) => text += &maths.literal,
            (true, NodeValue::HtmlInline(tag)) => text += if tag.starts_with("<br") { " " } else { tag },
            (false, NodeValue::Link(link)) if !text.ends_with(&link.url) => text += &format!(" ({})", link.url),
            _ => {}
        }
    }
    text
}
