//! Counts a table's rows and finds its header. Where the header is in doubt, no columns are named.

use crate::wording::{count, names};

const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Rows {
    sample: Vec<Vec<String>>,
    sample_bytes: usize,
    filled: u64,
}

impl Rows {
    pub fn add<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]> + Clone) {
        if cells.clone().all(|cell| cell.trim_ascii().is_empty()) {
            return;
        }
        self.filled += 1;
        if self.sample.len() < SAMPLE_ROWS && self.sample_bytes < SAMPLE_BYTES {
            let row: Vec<_> = cells.map(|cell| String::from_utf8_lossy(cell).trim().to_owned()).collect();
            self.sample_bytes += row.iter().map(|cell| cell.len() + size_of::<String>()).sum::<usize>();
            self.sample.push(row);
        }
    }

    pub fn describe(&self) -> String {
        let width = self.sample.iter().map(Vec::len).max().unwrap_or(0);
        let is_used = |&column: &usize| self.sample.iter().any(|row| !cell(row, column).is_empty());
        let used: Vec<usize> = (0..width).filter(is_used).collect();
        let all = count(self.filled, "row");
        let Some(at) = self.sample.iter().position(|row| !is_title(row, used.len())) else { return all };
        let labels: Vec<_> = used.iter().map(|&column| cell(&self.sample[at], column).to_owned()).collect();
        // A column of row labels often has no name.
        if labels.iter().skip(1).any(String::is_empty) || labels.iter().any(|label| is_figure(label)) {
            return all;
        }
        let body = &self.sample[at + 1..];
        if used.iter().any(|&column| holds_figures(body, column)) {
            format!("{}; columns: {}", count(self.filled - at as u64 - 1, "row"), names(&labels))
        } else if at == 0 && labels.len() > 1 {
            // Words over words may be a header or not.
            format!("{all} counting the first: {}", names(&labels))
        } else {
            all
        }
    }
}

fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

/// A title, a note, or a label and its value, above a wider table.
fn is_title(row: &[String], width: usize) -> bool {
    let filled = row.iter().filter(|cell| !cell.is_empty()).count();
    filled <= 2 && filled * 2 <= width
}

/// A number, an amount or a date.
fn is_figure(cell: &str) -> bool {
    cell.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit())
}

/// Figures from the first cell on: a word there could be the real header, or a second row of it.
fn holds_figures(body: &[Vec<String>], column: usize) -> bool {
    let figures: Vec<bool> =
        body.iter().map(|row| cell(row, column)).filter(|cell| !cell.is_empty()).map(is_figure).collect();
    figures.first() == Some(&true) && figures.iter().filter(|&&figure| figure).count() * 2 > figures.len()
}
