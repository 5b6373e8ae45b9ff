//! Finds the masks' folded spellings in folded text.

use std::ops::Range;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use crate::fold::Folded;

/// Only each needle's head goes into the automaton, which would take gigabytes for thousands of long masks.
const HEAD_CHARS: usize = 4;
const MIN_CUT_OFF_CHARS: usize = 6;
/// A needle this long doesn't turn up by chance across other words.
const UNMISTAKABLE_BYTES: usize = 16;
/// Bounds the comparisons, so that repetitive masks in repetitive text can't take quadratic time.
const STEPS_PER_BYTE: usize = 32;
const SPARE_STEPS: usize = 1 << 22;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Needle {
    pub text: String,
    pub gaps: Vec<bool>,
    pub mask: usize,
}

pub struct Needles {
    sorted: Vec<Needle>,
    heads: AhoCorasick,
}

pub struct TooRepetitive;

impl Needles {
    pub fn new(mut sorted: Vec<Needle>) -> Self {
        sorted.sort_unstable();
        sorted.dedup();
        let mut heads: Vec<String> = sorted.iter().map(|n| n.text.chars().take(HEAD_CHARS).collect()).collect();
        heads.dedup();
        let heads = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(heads);
        Self { sorted, heads: heads.expect("a few bytes for each mask fit") }
    }

    /// Gives `found` each mask with the source of each of its occurrences, overlapping ones too.
    pub fn search(&self, folded: &Folded, mut found: impl FnMut(usize, Range<usize>)) -> Result<(), TooRepetitive> {
        let text = folded.view.text.as_bytes();
        let (mut from, mut steps) = (0, 0);
        while let Some(head) = self.heads.find(Input::new(text).range(from..)) {
            let start = head.start();
            from = start + 1;
            let mut candidates = &self.sorted[..];
            for (depth, end) in (from..=text.len()).enumerate() {
                let order = |needle: &Needle| needle.text.as_bytes().get(depth).cmp(&Some(&text[end - 1]));
                candidates = &candidates[candidates.partition_point(|needle| order(needle).is_lt())..];
                candidates = &candidates[..candidates.partition_point(|needle| order(needle).is_eq())];
                if candidates.is_empty() {
                    break;
                }
                let cut_off = is_cut_off(folded, start..end);
                for needle in candidates.iter().take_while(|needle| cut_off || needle.text.len() == end - start) {
                    steps += 1;
                    if fits(needle, folded, start..end) {
                        found(needle.mask, folded.view.origin(start..end));
                    }
                }
                steps += 1;
                if steps > text.len() * STEPS_PER_BYTE + SPARE_STEPS {
                    return Err(TooRepetitive);
                }
            }
        }
        Ok(())
    }
}

fn is_cut_off(folded: &Folded, range: Range<usize>) -> bool {
    folded.view.text.as_bytes()[range.end..].starts_with(b"...") && {
        let chars = folded.view.text[range.clone()].char_indices().take(MIN_CUT_OFF_CHARS + 1);
        let with_spaces: usize = chars.map(|(at, _)| 1 + usize::from(at > 0 && folded.gaps[range.start + at])).sum();
        with_spaces >= MIN_CUT_OFF_CHARS
    }
}

/// Spaced otherwise, a short needle must be whole words: "Tom" is in "T o m", but not in "to make".
fn fits(needle: &Needle, folded: &Folded, range: Range<usize>) -> bool {
    // Folding takes Korean syllables apart, and one with a final consonant is another syllable.
    if folded.view.text[range.end..].starts_with(|c| ('\u{11a8}'..='\u{11c2}').contains(&c)) {
        return false;
    }
    range.len() >= UNMISTAKABLE_BYTES
        || needle.gaps[1..range.len()] == folded.gaps[range.start + 1..range.end]
        || !(folded.splits_word(range.start) || folded.splits_word(range.end))
}
