//! Replaces occurrences with marks, sparing the Markdown that runs through them.

use std::ops::Range;

use crate::MARK;
use crate::page::{Page, Role};

/// Ranges of the source, by where the mask was seen.
#[derive(Default)]
pub struct Hits {
    pub in_source: Vec<Range<usize>>,
    pub on_page: Vec<Range<usize>>,
}

impl Hits {
    pub fn all(&self) -> Vec<Range<usize>> {
        merged([&self.in_source[..], &self.on_page[..]].concat())
    }

    /// What to replace so that tables, lists, fences and half-covered spans keep their delimiters.
    pub fn sparing_syntax(self, page: &Page) -> Vec<Range<usize>> {
        let (all, mut cuts) = (self.all(), Vec::new());
        for (hits, words_in_syntax_matched) in [(self.in_source, true), (self.on_page, false)] {
            for hit in merged(hits) {
                if !page.roles[hit.clone()].contains(&Role::Shown) {
                    cuts.push(hit);
                    continue;
                }
                for (at, c) in page.source[hit.clone()].char_indices().map(|(at, c)| (hit.start + at, c)) {
                    let is_word = words_in_syntax_matched && !c.is_ascii_punctuation() && !c.is_whitespace();
                    if page.roles[at] == Role::Shown || page.roles[at] == Role::Syntax && is_word {
                        add(&mut cuts, at..at + c.len_utf8());
                    }
                }
            }
        }
        for span in &page.spans {
            let hit = all.get(all.partition_point(|hit| hit.end < span.shown.end));
            let Some(hit) = hit.filter(|hit| hit.start <= span.shown.start) else { continue };
            // A mark is punctuation, which emphasis can't start or end with in the middle of a word.
            let (before, after) = (&page.source[..span.whole.start], &page.source[span.whole.end..]);
            let in_word = |c: char| c.is_ascii_alphanumeric();
            if *hit != span.shown || before.ends_with(in_word) || after.starts_with(in_word) {
                cuts.push(span.whole.clone());
            }
        }
        merged(cuts)
    }
}

pub fn blot(source: &str, cuts: &[Range<usize>]) -> String {
    let (mut out, mut done) = (String::with_capacity(source.len()), 0);
    for cut in cuts {
        out.extend([&source[done..cut.start], MARK]);
        done = cut.end;
    }
    out + &source[done..]
}

/// Joins `range` to the last one if it continues it.
pub fn add(ranges: &mut Vec<Range<usize>>, range: Range<usize>) {
    match ranges.last_mut() {
        Some(last) if (last.start..=last.end).contains(&range.start) => last.end = last.end.max(range.end),
        _ => ranges.push(range),
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut merged = Vec::new();
    ranges.into_iter().for_each(|range| add(&mut merged, range));
    merged
}
