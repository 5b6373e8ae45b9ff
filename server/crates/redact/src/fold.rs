//! One spelling for text that differs only in letter case, Unicode form, invisible characters or white space.

use std::ops::Range;

use caseless::Caseless;
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use crate::view::View;

#[derive(Default)]
pub struct Folded {
    pub view: View,
    /// For each byte, whether white space was dropped before it.
    pub gaps: Vec<bool>,
    in_gap: bool,
}

impl Folded {
    pub fn new(view: &View) -> Self {
        let mut folded = Self::default();
        let mut chars = view.text.char_indices().peekable();
        while let Some((start, first)) = chars.next() {
            let alone = start + first.len_utf8();
            let mut end = alone;
            // A letter's accents are folded with it, because their order doesn't count.
            while let Some((at, c)) = chars.next_if(|&(_, c)| !is_plain(c) && is_attached(c)) {
                end = at + c.len_utf8();
            }
            let origin = view.origin(start..end);
            if end == alone && is_plain(first) {
                folded.push(first.to_ascii_lowercase(), origin);
            } else {
                let visible = view.text[start..end].chars().filter(|&c| !is_invisible(c));
                visible.nfkd().default_case_fold().nfkd().for_each(|c| folded.push(c, origin.clone()));
            }
        }
        folded
    }

    fn push(&mut self, c: char, origin: Range<usize>) {
        let c = match c {
            _ if c.is_whitespace() || c.is_control() => return self.in_gap = true,
            // Turkish pairs İ with i, and I with ı.
            '\u{307}' if self.view.text.ends_with('i') => return,
            'ı' => 'i',
            // What typesetting makes of these.
            '‐'..='–' | '−' => '-',
            '’' | '′' => '\'',
            '∗' => '*',
            _ => c,
        };
        self.view.push_char(c, origin);
        self.gaps.push(std::mem::take(&mut self.in_gap));
        self.gaps.extend(std::iter::repeat_n(false, c.len_utf8() - 1));
    }

    pub fn splits_word(&self, at: usize) -> bool {
        let (before, after) = self.view.text.split_at(at);
        // Scripts from Thai on mostly put no spaces between words.
        let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
        before.ends_with(in_word) && after.starts_with(in_word) && !self.gaps[at]
    }
}

/// The common characters, which have no other form to look up.
fn is_plain(c: char) -> bool {
    c.is_ascii() || ('\u{4e00}'..='\u{9fff}').contains(&c)
}

fn is_attached(c: char) -> bool {
    canonical_combining_class(c) != 0 || is_invisible(c)
}

pub fn is_invisible(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}
