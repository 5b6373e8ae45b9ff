//! Takes a message's words out of a document, whatever people have made of it, and leaves theirs.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::weave::{Block, Part, Reading, Weave};
use crate::cues;
use crate::problem::Result;
use crate::together::Letter;

/// A copy of a sentence is known wherever it stands from this many bytes on. A shorter one must fill its line.
const TELLING_BYTES: usize = 24;
const LEAST_BYTES: usize = 8;
/// Stands in a stored block for a character that was withdrawn.
const BLANK: char = '\0';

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

const WARNINGS: [&str; 2] =
    ["*The message that this comes from has been marked wrong.*\n\n", "*以下内容所依据的消息已被标为有误。*\n\n"];

impl Weave {
    /// `standing` are the blocks that the messages would give now.
    pub fn withdraw(&mut self, positions: &RangeInclusive<i64>, fate: Fate, standing: &[&Block]) -> Result<()> {
        let reading = self.read();
        let altered = self.altered(&reading);
        let concerned = self.concerned(positions, fate, &altered);
        if !concerned.contains(&true) {
            return Ok(());
        }
        let divide = |(part, concerned): (&Part, &bool)| match (concerned, fate) {
            (false, _) => (String::new(), part.block.text.clone()),
            (true, Fate::Withdrawn) => divided(&part.block, standing),
            (true, _) => (part.block.text.clone(), String::new()),
        };
        let (gone, left): (Vec<String>, Vec<String>) = self.parts.iter().zip(&concerned).map(divide).unzip();
        let left_units: Vec<Vec<u16>> = left.iter().map(|text| text.encode_utf16().collect()).collect();
        // One that people have altered is never built again, so it keeps the lines that still stand.
        let goes = |(owner, letter): (&Option<usize>, &Letter)| {
            owner.is_some_and(|part| {
                let unit = left_units[part].get((letter.stamp.1 - self.parts[part].start.1) as usize);
                concerned[part] && (!altered[part] || unit.is_none_or(|unit| *unit == BLANK as u16))
            })
        };
        let mut erased: Vec<bool> = reading.owners.iter().zip(&reading.letters).map(goes).collect();
        flag_copies(&reading, gone.iter().map(String::as_str), &mut erased);
        let warned_at = if fate == Fate::Wrong { spare_reworded_lines(&reading, &mut erased) } else { None };
        let is_warned = self.parts.iter().any(|part| is_warning(part) && cites(&part.block, positions));
        let warning = WARNINGS[usize::from(cues::is_chinese(&cues::unlinked(&self.document.content(), false)))];
        let texts = match (fate, warned_at) {
            (Fate::Withdrawn, _) => seams(&reading, &erased),
            (_, at) => Vec::from_iter(at.filter(|_| !is_warned).map(|at| (at, warning))),
        };
        let stamps = self.splice(&reading, &erased, &texts)?;

        let spared: HashSet<usize> =
            reading.owners.iter().zip(&erased).filter_map(|(owner, erased)| owner.filter(|_| !erased)).collect();
        let first = self.parts.iter().zip(&concerned).find(|(_, concerned)| **concerned).map(|(part, _)| part);
        let warning = first.zip(stamps.first()).filter(|_| fate == Fate::Wrong).map(|(first, start)| Part {
            section: first.section,
            block: Block {
                subject: first.block.subject,
                cites: vec![*positions.start()],
                covers: 0,
                text: warning.into(),
            },
            start: *start,
        });
        let mut fates = left.into_iter().enumerate();
        self.parts.retain_mut(|part| match (fates.next().filter(|(index, _)| concerned[*index]), fate) {
            (None, _) => true,
            (Some(_), Fate::Marked) => false,
            (Some((index, _)), Fate::Wrong) => altered[index] || spared.contains(&index),
            (Some((index, left)), Fate::Withdrawn) => {
                part.block.text = if left.trim_matches(BLANK).is_empty() { String::new() } else { left };
                altered[index]
            }
        });
        self.parts.extend(warning);
        Ok(())
    }

    /// For each part, whether people have taken out any of its characters.
    fn altered(&self, reading: &Reading) -> Vec<bool> {
        let mut letters = vec![0; self.parts.len()];
        reading.owners.iter().flatten().for_each(|part| letters[*part] += 1);
        let is_altered = |(part, letters): (&Part, usize)| part.block.text.chars().count().max(1) > letters;
        self.parts.iter().zip(letters).map(is_altered).collect()
    }

    fn concerned(&self, positions: &RangeInclusive<i64>, fate: Fate, altered: &[bool]) -> Vec<bool> {
        let is_curated = self.parts.iter().zip(altered).any(|(part, altered)| *altered && part.block.covers > 0);
        let entries = self.parts.iter().filter(|part| part.block.subject > 0 && cites(&part.block, positions));
        let exchange: Vec<i64> = entries.flat_map(|part| part.block.cites.iter().copied()).collect();
        // A line of the model's may rest on any message that it read. Where the summary can't simply be written again,
        // it is judged by what it cites.
        let may_rest_on = |block: &Block| {
            let is_label =
                block.text.starts_with('#') || block.text.starts_with("**") && block.text.trim_end().ends_with("**");
            let is_near = block.cites.iter().any(|it| exchange.contains(it)) || block.cites.is_empty() && !is_label;
            (1..=block.covers).contains(positions.start()) && (is_near || fate == Fate::Withdrawn && !is_curated)
        };
        let is_concerned = |(part, altered): (&Part, &bool)| match fate {
            Fate::Marked => is_warning(part) && cites(&part.block, positions),
            Fate::Wrong if is_warning(part) => false,
            _ => cites(&part.block, positions) || !altered && may_rest_on(&part.block),
        };
        self.parts.iter().zip(altered).map(is_concerned).collect()
    }
}

fn cites(block: &Block, positions: &RangeInclusive<i64>) -> bool {
    block.cites.iter().any(|position| positions.contains(position))
}

fn is_warning(part: &Part) -> bool {
    WARNINGS.contains(&part.block.text.as_str())
}

/// An entry's lines that no longer stand, and its text with those blanked, so that the rest keep their stamps.
fn divided(block: &Block, standing: &[&Block]) -> (String, String) {
    let now = standing.iter().filter(|now| now.subject > 0 && now.subject == block.subject);
    let lines: HashSet<&str> = now.flat_map(|now| now.text.lines()).collect();
    let (mut gone, mut left) = (String::new(), String::new());
    for line in block.text.split_inclusive('\n') {
        if lines.contains(line.trim_end_matches('\n').trim_start_matches(BLANK)) {
            left += line;
        } else {
            gone += line.trim_start_matches(BLANK);
            left.extend(std::iter::repeat_n(BLANK, line.encode_utf16().count()));
        }
    }
    (gone, left)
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
