//! Cuts a document into parts by measuring each as its service will receive it.

use std::ops::Range;

use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;

use crate::Part;
use crate::document::{Document, Flow, Style};

/// No service takes more bytes in one message.
const MOST: usize = 20_000;
/// The best first.
const BREAKS: [&[&str]; 4] = [&["\n\n"], &["\n"], &[". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "；", "、"]];

/// Never blank, and none of its spans is empty.
pub struct Block<'a> {
    pub flow: &'a Flow,
    pub text: &'a str,
    pub spans: Vec<(&'a str, &'a Style)>,
}

pub struct Format {
    pub write: fn(&[Block]) -> Value,
    /// Must leave room for a note, a link and buttons.
    pub fits: fn(&Part) -> bool,
}

pub fn split(markdown: &str, format: &Format) -> Vec<Part> {
    let document = Document::parse(markdown);
    let text = &document.text;
    if text.trim().is_empty() {
        return split("…", format);
    }
    let part = |range| {
        let blocks = slice(&document, range);
        let plain = blocks.iter().map(|block| block.text).collect::<Vec<_>>().join("\n\n");
        Part { body: (format.write)(&blocks), plain }
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let fits = |end| (format.fits)(&part(start..text.floor_char_boundary(end)));
        let mut end = text.len();
        if end - start > MOST || !fits(end) {
            let (mut fitting, mut too_long) = (text.ceil_char_boundary(start + 1), end.min(start + MOST));
            while fitting + 1 < too_long {
                let middle = fitting.midpoint(too_long);
                *if fits(middle) { &mut fitting } else { &mut too_long } = middle;
            }
            end = best_break(&document, start..text.floor_char_boundary(fitting));
        }
        parts.extend(Some(part(start..end)).filter(|part| !part.plain.is_empty()));
        start = end;
    }
    parts
}

/// In the second half of what fits, so that no part is small.
fn best_break(document: &Document, fits: Range<usize>) -> usize {
    let half = document.text.ceil_char_boundary(fits.start.midpoint(fits.end) + 1).min(fits.end);
    let tail = &document.text[half..fits.end];
    let blocks = &document.blocks[..document.blocks.partition_point(|(block, _)| block.start <= fits.end)];
    let block = blocks.last().map(|(block, _)| block.start).filter(|start| *start >= half);
    let after = |signs: &[&str]| signs.iter().filter_map(|sign| Some(half + tail.rfind(sign)? + sign.len())).max();
    let grapheme = || tail.grapheme_indices(true).next_back().map(|(at, _)| half + at);
    block.or_else(|| BREAKS.into_iter().find_map(after)).or_else(grapheme).unwrap_or(fits.end)
}

fn overlaps<T>(items: &[(Range<usize>, T)], with: Range<usize>) -> impl Iterator<Item = (Range<usize>, &T)> {
    let from = items[items.partition_point(|(range, _)| range.end <= with.start)..].iter();
    let overlapping = from.take_while(move |(range, _)| range.start < with.end);
    overlapping.map(move |(range, item)| (range.start.max(with.start)..range.end.min(with.end), item))
}

fn slice(document: &Document, range: Range<usize>) -> Vec<Block<'_>> {
    let blocks = overlaps(&document.blocks, range).filter_map(|(range, flow)| {
        let whole = Some(&document.text[range.clone()]).filter(|text| !text.trim().is_empty())?;
        let (start, text) = match flow {
            Flow::Code(_) => (range.start, whole.strip_suffix('\n').unwrap_or(whole)),
            _ => (range.end - whole.trim_start_matches('\n').len(), whole.trim_start_matches('\n').trim_end()),
        };
        let spans =
            overlaps(&document.runs, start..start + text.len()).map(|(run, style)| (&document.text[run], style));
        Some(Block { flow, text, spans: spans.collect() })
    });
    blocks.collect()
}
