//! Paragraphs and tables, which Word and PowerPoint mark up under the same names.

use std::collections::HashMap;

use super::package::{Node, Package, attribute};
use crate::Error;
use crate::output::Output;
use crate::wording::one_line;

const LIST_MARK: &str = "- ";
/// Word's own limit on a table's columns.
const MAX_SPAN: usize = 63;

/// What starts a paragraph, by the id of its style.
pub type Marks = HashMap<String, String>;

#[derive(Default)]
struct Paragraph {
    mark: String,
    text: String,
}

#[derive(Default)]
struct Writer {
    /// More than one is open in a text box.
    paragraphs: Vec<Paragraph>,
    /// The cells of each open row. More than one is open in a table within a table.
    rows: Vec<Vec<String>>,
    /// How many further columns each open cell covers.
    spans: Vec<usize>,
    /// Goes before the next line.
    label: String,
    in_text: bool,
    /// The run is a superscript, which gets a caret so that 10² does not read as 102.
    raised: bool,
    skipped_depth: usize,
}

/// Writes a part's text, with `heading` before it if it has any, and returns whether it has.
pub fn write(
    package: &mut Package<'_>,
    part: &str,
    marks: &Marks,
    mut heading: Option<&str>,
    out: &mut Output,
) -> Result<bool, Error> {
    let (mut writer, mut any) = (Writer::default(), false);
    package.walk(part, &mut |node| {
        let Some(line) = writer.take(node, marks) else { return Ok(()) };
        any = true;
        if let Some(heading) = heading.take() {
            out.heading(heading)?;
        }
        if line.starts_with('#') { out.heading(&line) } else { out.line(&line) }
    })?;
    Ok(any)
}

impl Writer {
    /// Returns a line when the node ends one.
    fn take(&mut self, node: Node<'_>, marks: &Marks) -> Option<String> {
        match node {
            Node::Open(..) if self.skipped_depth > 0 => self.skipped_depth += 1,
            Node::Close(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
            Node::Open(name, element) => self.open(name, &|name| attribute(element, name), marks),
            Node::Text(text) if self.in_text => self.add(text),
            Node::Close("t") => self.in_text = false,
            Node::Close("p") => {
                let Paragraph { mark, text } = self.paragraphs.pop()?;
                let mark = if self.rows.is_empty() { mark } else { String::new() };
                return self.emit((!text.trim().is_empty()).then(|| mark + text.trim())?);
            }
            Node::Close("tc") => {
                let row = self.rows.last_mut()?;
                row.resize(row.len() + self.spans.pop()?, String::new());
            }
            Node::Close("tr") => {
                let cells: Vec<_> = self.rows.pop()?.iter().map(|cell| one_line(cell)).collect();
                if cells.iter().any(|cell| !cell.is_empty()) {
                    let nested = !self.rows.is_empty();
                    return self.emit(if nested { cells.join(", ") + ";" } else { table_row(&cells) });
                }
            }
            _ => {}
        }
        None
    }

    fn open(&mut self, name: &str, attribute: &dyn Fn(&str) -> Option<String>, marks: &Marks) {
        let id = || attribute("id").unwrap_or_default();
        let columns = || attribute("val").and_then(|span| span.parse::<usize>().ok()).unwrap_or(0).min(MAX_SPAN);
        match name {
            // A second copy for older programs, tracked changes' old state, tab stops and pronunciation guides.
            "Fallback" | "del" | "moveFrom" | "pPrChange" | "tcPrChange" | "tabs" | "tabLst" | "rt" => {
                self.skipped_depth = 1;
            }
            "fld" if attribute("type").as_deref() == Some("slidenum") => self.skipped_depth = 1,
            "p" => self.paragraphs.push(Paragraph::default()),
            "r" => self.raised = false,
            "vertAlign" => self.raised = attribute("val").as_deref() == Some("superscript"),
            "rPr" => self.raised = attribute("baseline").is_some_and(|shift| !shift.starts_with(['0', '-'])),
            "t" => {
                self.in_text = true;
                if std::mem::take(&mut self.raised) {
                    self.add("^");
                }
            }
            "tab" => self.add("\t"),
            "br" | "cr" => self.add("\n"),
            "noBreakHyphen" => self.add("-"),
            "pStyle" => self.mark(attribute("val").and_then(|style| marks.get(&style)).map_or("", String::as_str)),
            "numId" if attribute("val").as_deref() != Some("0") => self.mark(LIST_MARK),
            "footnoteReference" => self.add(&format!("[^{}]", id())),
            "endnoteReference" => self.add(&format!("[^end{}]", id())),
            "footnote" => self.label = format!("[^{}]: ", id()),
            "endnote" => self.label = format!("[^end{}]: ", id()),
            "comment" => self.label = attribute("author").map(|author| author + ": ").unwrap_or_default(),
            "tr" => self.rows.push(Vec::new()),
            "gridBefore" | "tc" => {
                let Some(row) = self.rows.last_mut() else { return };
                row.resize(row.len() + if name == "tc" { 1 } else { columns() }, String::new());
                self.spans.extend((name == "tc").then_some(0));
            }
            "gridSpan" => {
                if let Some(span) = self.spans.last_mut() {
                    *span = columns().saturating_sub(1);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, text: &str) {
        if let Some(paragraph) = self.paragraphs.last_mut() {
            paragraph.text.push_str(text);
        }
    }

    /// The first mark holds, so a numbered heading stays a heading.
    fn mark(&mut self, mark: &str) {
        if let Some(paragraph) = self.paragraphs.last_mut().filter(|paragraph| paragraph.mark.is_empty()) {
            paragraph.mark = mark.into();
        }
    }

    /// Text in a table goes into the open cell, and any other is a line.
    fn emit(&mut self, text: String) -> Option<String> {
        let Some(cell) = self.rows.last_mut().and_then(|row| row.last_mut()) else {
            return Some(std::mem::take(&mut self.label) + &text);
        };
        cell.extend([" ", &text]);
        None
    }
}

fn table_row(cells: &[String]) -> String {
    cells.iter().fold("|".into(), |row, cell| row + " " + &cell.replace('|', "\\|") + " |")
}

/// Styles' ids differ by language, but the names of the built-in ones do not.
pub fn marks(package: &mut Package<'_>, styles: &str) -> Result<Marks, Error> {
    let (mut marks, mut id) = (Marks::new(), String::new());
    package.walk(styles, &mut |node| {
        match node {
            Node::Open("style", element) => id = attribute(element, "styleId").unwrap_or_default(),
            Node::Open("name", element) => {
                let name = attribute(element, "val").unwrap_or_default().to_lowercase();
                let level = name.strip_prefix("heading ").and_then(|level| level.parse::<usize>().ok());
                if let Some(level) = level.or((name == "title").then_some(1)) {
                    marks.insert(id.clone(), "#".repeat(level.clamp(1, 6)) + " ");
                } else if name.starts_with("list bullet") || name.starts_with("list number") {
                    marks.insert(id.clone(), LIST_MARK.into());
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(marks)
}
