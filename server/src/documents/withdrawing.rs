//! Takes a message's words out of a document, whatever people have made of it, and leaves theirs.

use std::ops::RangeInclusive;

use super::weave::{Block, Reading, Weave};
use crate::cues;
use crate::problem::Result;

/// A copy of a sentence is known wherever it stands from this many bytes on. A shorter one must fill its line.
const TELLING_BYTES: usize = 24;
const LEAST_BYTES: usize = 8;

/// What happened to a message.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    /// It was deleted or edited, so none of its wording may stay.
    Withdrawn,
    /// It was marked wrong. A line that people have reworded may be their correction, so that stays, under a warning.
    Wrong,
    /// It got another mark, or lost its mark.
    Marked,
}

impl Weave {
    pub fn withdraw(&mut self, positions: &RangeInclusive<i64>, fate: Fate) -> Result<()> {
        let is_concerned = |block: &Block| {
            let cites = block.cites.iter().any(|position| positions.contains(position));
            match fate {
                Fate::Withdrawn => cites || (1..=block.covers).contains(positions.start()),
                Fate::Wrong => cites,
                Fate::Marked => false,
            }
        };
        let concerned: Vec<bool> = self.parts.iter().map(|part| is_concerned(&part.block)).collect();
        if !concerned.contains(&true) {
            return Ok(());
        }
        let reading = self.read();
        let remains = self.remains(&reading, |index, _| index);
        let own = || self.parts.iter().zip(&concerned).filter(|(_, concerned)| **concerned).map(|(part, _)| part);
        let mut erased: Vec<bool> =
            reading.owners.iter().map(|owner| owner.is_some_and(|part| concerned[part])).collect();
        flag_copies(&reading, own().map(|part| &*part.block.text), &mut erased);
        let texts = if fate == Fate::Wrong {
            let warning = match cues::is_chinese(&cues::unlinked(&self.document.content(), false)) {
                true => "*以下内容所依据的消息已被标为有误。*\n\n",
                false => "*The message that this comes from has been marked wrong.*\n\n",
            };
            let first = spare_reworded_lines(&reading, &mut erased).filter(|_| !own().any(|part| part.warned));
            Vec::from_iter(first.map(|at| (at, warning)))
        } else {
            seams(&reading, &erased)
        };
        self.splice(&reading, &erased, &texts)?;

        let mut fates = concerned.into_iter().zip(remains.into_values());
        self.parts.retain_mut(|part| match fates.next() {
            Some((true, remains)) if fate == Fate::Wrong => {
                part.warned = true;
                remains.edited
            }
            Some((true, remains)) => {
                part.block.text.clear();
                remains.span.is_none()
            }
            _ => true,
        });
        Ok(())
    }
}

/// Pasting and undoing make new characters, which count as people's. They are known by their wording.
fn flag_copies<'a>(reading: &Reading, originals: impl Iterator<Item = &'a str>, erased: &mut [bool]) {
    let text: String = reading.letters.iter().map(|letter| letter.value).collect();
    let starts: Vec<usize> = text.char_indices().map(|(at, _)| at).collect();
    for original in originals {
        let lines = original.lines().filter(|line| !cues::is_fence(line)).map(str::trim);
        let sentences = cues::sentences(original).into_iter().map(|sentence| &original[sentence]);
        for wording in lines.chain(sentences).filter(|it| it.len() >= LEAST_BYTES && it.contains(char::is_alphanumeric))
        {
            for (start, _) in text.match_indices(wording) {
                let end = start + wording.len();
                let (before, after) = (text[..start].trim_end_matches([' ', '\t']), &text[end..]);
                let fills_line =
                    (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'));
                let span = starts.partition_point(|at| *at < start)..starts.partition_point(|at| *at < end);
                // Another message may say the same, and that still stands.
                let is_copy = span.clone().all(|at| erased[at] || reading.owners[at].is_none());
                if is_copy && (fills_line || wording.len() >= TELLING_BYTES) {
                    erased[span].fill(true);
                }
            }
        }
    }
}

/// Takes the flags off each line in which people have written. Returns where the first starts.
fn spare_reworded_lines(reading: &Reading, erased: &mut [bool]) -> Option<usize> {
    let (mut start, mut first) = (0, None);
    for line in reading.letters.split_inclusive(|letter| letter.value == '\n') {
        let span = start..start + line.len();
        start = span.end;
        let is_theirs =
            |at: usize| !erased[at] && reading.owners[at].is_none() && !reading.letters[at].value.is_whitespace();
        let is_quoted = |at: usize| erased[at] && !reading.letters[at].value.is_whitespace();
        if span.clone().any(is_theirs) {
            first = first.or(span.clone().any(is_quoted).then_some(span.start));
            erased[span].fill(false);
        }
    }
    first
}

/// What keeps people's words apart where the text between them goes.
fn seams(reading: &Reading, erased: &[bool]) -> Vec<(usize, &'static str)> {
    let (mut start, mut seams) = (0, Vec::new());
    for run in erased.chunk_by(|one, next| one == next) {
        let span = start..start + run.len();
        start = span.end;
        if run[0] && span.start > 0 && reading.letters[span.start - 1].value != '\n' {
            let ends_line = reading.letters[span.clone()].iter().any(|letter| letter.value == '\n');
            seams.push((span.start, if ends_line { "\n\n" } else { " … " }));
        }
    }
    seams
}
