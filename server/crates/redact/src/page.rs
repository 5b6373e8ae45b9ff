//! The text that Markdown shows once rendered, traced back to the source.

use std::ops::Range;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{LineColumn, Node, NodeValue};
use comrak::{Arena, Options};

use crate::view::{LEADING_ESCAPE, View, decode};
use crate::{MARK, maths};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Shown,
    /// Not shown, but may hold words, as a link's address does.
    Syntax,
    ListMarker,
}

/// Emphasis, a link, or inline code or maths.
pub struct Span {
    pub whole: Range<usize>,
    pub shown: Range<usize>,
}

pub struct Page<'a> {
    pub source: &'a str,
    pub view: View,
    /// One for each byte of the source.
    pub roles: Vec<Role>,
    pub spans: Vec<Span>,
    /// Where the last shown text ended in the source.
    cursor: usize,
    /// Addresses that the page completes with a scheme, each after a mark that keeps them apart.
    pub completed: View,
}

impl<'a> Page<'a> {
    pub fn new(source: &'a str) -> Self {
        let roles = vec![Role::Syntax; source.len()];
        let mut page =
            Self { source, view: View::default(), roles, spans: Vec::new(), cursor: 0, completed: View::default() };
        let (arena, lines) = (Arena::new(), line_starts(source));
        let offset =
            |at: LineColumn| lines.get(at.line.saturating_sub(1)).map_or(source.len(), |line| line + at.column);
        let mut entered_at = Vec::new();
        for edge in comrak::parse_document(&arena, source, &options()).traverse() {
            let (NodeEdge::Start(node) | NodeEdge::End(node)) = edge;
            let position = node.data().sourcepos;
            let start = source.floor_char_boundary(offset(position.start).saturating_sub(1));
            let range = start..source.ceil_char_boundary(offset(position.end)).max(start);
            if matches!(edge, NodeEdge::Start(_)) {
                entered_at.push(page.view.text.len());
                page.enter(node, range);
            } else if let Some(first) = entered_at.pop() {
                page.leave(node, range, first);
            }
        }
        page
    }

    fn enter(&mut self, node: Node<'_>, range: Range<usize>) {
        let rest = &self.source[range.clone()];
        let after_first_line = || range.start + rest.find(['\n', '\r']).unwrap_or(0)..range.end;
        match &node.data().value {
            NodeValue::Text(text) => {
                // Lines of plain text are one stretch, so that one mark stands for however many are hidden.
                let mut before = node.preceding_siblings().skip(1).map(|node| node.data().value.xml_node_name());
                let joined = (before.next(), before.next()) == (Some("softbreak"), Some("text"));
                let (end_of_last_line, traced) = (self.cursor, self.trace(text, range, true));
                self.show(&traced, joined.then_some(end_of_last_line));
            }
            NodeValue::HtmlInline(tag) if matches!(tag.as_str(), "<br>" | "<br/>" | "<br />") => {
                self.roles[range].fill(Role::Shown);
                self.part_words();
            }
            NodeValue::SoftBreak | NodeValue::LineBreak => self.part_words(),
            NodeValue::HtmlInline(tag) => self.show_literal(tag, range),
            NodeValue::HtmlBlock(block) => self.show_literal(&block.literal, range),
            NodeValue::Code(code) => self.show_literal(&code.literal, range),
            NodeValue::Math(math) => self.show_maths(&math.literal, range),
            NodeValue::MathBlock(block) => self.show_maths(&block.literal, range),
            NodeValue::CodeBlock(block) if block.info.split_whitespace().next() == Some("math") => {
                self.show_maths(&block.literal, after_first_line());
            }
            NodeValue::CodeBlock(block) => {
                self.show_literal(&block.literal, if block.fenced { after_first_line() } else { range });
            }
            NodeValue::Link(link) | NodeValue::Image(link) if node.first_child().is_none() => {
                self.show_literal(&link.url, range);
            }
            NodeValue::Link(link) if !rest.is_empty() => {
                if let Some(scheme @ ("http://" | "mailto:")) = link.url.strip_suffix(rest) {
                    self.completed.push(&format!("\n{MARK}\n{scheme}"), range.start..range.start);
                    self.completed.push_verbatim(rest, range.start);
                }
            }
            NodeValue::Item(_) | NodeValue::TaskItem(_) => {
                let number = rest.bytes().take_while(u8::is_ascii_digit).count();
                self.roles[range.start..range.start + number].fill(Role::ListMarker);
            }
            _ => {}
        }
    }

    fn leave(&mut self, node: Node<'_>, whole: Range<usize>, first: usize) {
        use NodeValue::{Code, Emph, Image, Link, Math, Strikethrough, Strong, TableCell};
        match &node.data().value {
            Emph(_) | Strong(_) | Strikethrough(_) | Link(_) | Image(_) | Code(_) | Math(_)
                if first < self.view.text.len() =>
            {
                self.spans.push(Span { whole, shown: self.view.origin(first..self.view.text.len()) });
            }
            TableCell => self.view.push("\t", self.cursor..self.cursor),
            value if value.block() => self.part_words(),
            _ => {}
        }
    }

    fn part_words(&mut self) {
        self.view.push("\n", self.cursor..self.cursor);
    }

    fn show(&mut self, traced: &View, from: Option<usize>) {
        if !traced.text.is_empty() {
            let origin = traced.origin(0..traced.text.len());
            self.roles[from.unwrap_or(origin.start).min(origin.start)..origin.end].fill(Role::Shown);
            self.view.copy(traced, 0..traced.text.len());
        }
    }

    fn show_literal(&mut self, literal: &str, range: Range<usize>) {
        let traced = self.trace(literal.trim_end_matches('\n'), range, false);
        self.show(&traced, None);
    }

    fn show_maths(&mut self, latex: &str, range: Range<usize>) {
        let typeset = maths::typeset(self.trace(latex, range, false));
        let mut done = 0;
        for origin in (0..typeset.text.len()).map(|at| typeset.origin(at..at + 1)) {
            self.roles[origin.start.max(done).min(origin.end)..origin.end].fill(Role::Shown);
            done = done.max(origin.end);
        }
        self.view.copy(&typeset, 0..typeset.text.len());
    }

    /// Finds each character of `shown` in turn in the source. One that isn't there gets the rest of `range`.
    fn trace(&mut self, shown: &str, range: Range<usize>, escapes: bool) -> View {
        let (mut view, mut at) = (View::default(), range.start.max(self.cursor));
        let end = range.end.max(at);
        let window = &self.source[at..end];
        if let Some(skipped) = if escapes { (window == shown).then_some(0) } else { window.find(shown) } {
            view.push_verbatim(shown, at + skipped);
            self.cursor = at + skipped + shown.len();
            return view;
        }
        for (index, c) in shown.char_indices() {
            let rest = &self.source[at..end];
            let found = rest.char_indices().find_map(|(skipped, here)| {
                let escape = (escapes && matches!(here, '\\' | '&')).then(|| LEADING_ESCAPE.find(&rest[skipped..]));
                let escape = escape.flatten().filter(|code| decode(code.as_str()).chars().eq([c]));
                let same = here == c || here.is_whitespace() && c.is_whitespace() || (here, c) == ('\0', '\u{fffd}');
                // The parser makes up white space, as from tabs, so it isn't looked for further on.
                let length = escape.map(|code| code.len()).or(same.then_some(here.len_utf8()));
                length.or(c.is_whitespace().then_some(0)).map(|length| at + skipped..at + skipped + length)
            });
            let Some(origin) = found else {
                view.push(&shown[index..], at..end);
                at = end;
                break;
            };
            at = origin.end;
            view.push_char(c, origin);
        }
        self.cursor = at;
        view
    }
}

fn line_starts(source: &str) -> Vec<usize> {
    let bytes = source.as_bytes();
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
}

/// Must parse as `app/src/markdown.rs` does.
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
    options
}
