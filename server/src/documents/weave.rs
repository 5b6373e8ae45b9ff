//! A document's text, in which built characters and people's lie side by side.
//!
//! yrs gives each character a stamp that never changes. A part records the stamps that its block got, so whatever
//! people have done since, it is known which characters are still the block's and whether they are still whole.

use std::collections::BTreeMap;
use std::ops::Range;

use cothread_app::wire::MAX_SHARED_TEXT_LENGTH;
use serde::{Deserialize, Serialize};

use crate::problem::Result;
use crate::together::{Document, Letter, Stamp};

/// The subjects that are not an answer's position.
pub const HEADING: i64 = 0;
pub const PROSE: i64 = -1;

/// In the order that they are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Section {
    Summary,
    Corrections,
    Settled,
    Answers,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Block {
    /// Within a section, the blocks of one subject are kept or replaced together.
    pub subject: i64,
    pub cites: Vec<i64>,
    /// The model wrote it after reading the messages up to here.
    pub covers: i64,
    /// Empty once it was both altered by people and withdrawn, which keeps its subject from coming back.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub section: Section,
    pub block: Block,
    pub start: Stamp,
}

pub struct Weave {
    pub document: Document,
    pub parts: Vec<Part>,
}

/// The text at one moment. An owner is the index of a part, or `None` for people.
pub struct Reading {
    pub letters: Vec<Letter>,
    pub owners: Vec<Option<usize>>,
}

/// What has become of some parts.
pub struct Remains {
    /// From the first of their characters to the last. `None` if people have removed them all.
    pub span: Option<Range<usize>>,
    pub edited: bool,
    text: String,
}

fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

impl Reading {
    /// The UTF-16 offset of each letter, and of the end.
    fn offsets(&self) -> Vec<u32> {
        let mut offsets = vec![0];
        self.letters
            .iter()
            .for_each(|letter| offsets.push(offsets[offsets.len() - 1] + letter.value.len_utf16() as u32));
        offsets
    }
}

impl Weave {
    pub fn read(&self) -> Reading {
        let starts: BTreeMap<Stamp, (usize, u32)> = (self.parts.iter().enumerate())
            .map(|(index, part)| (part.start, (index, part.start.1 + units(&part.block.text))))
            .collect();
        let owner = |letter: &Letter| {
            let (start, (index, end)) = starts.range(..=letter.stamp).next_back()?;
            (start.0 == letter.stamp.0 && letter.stamp.1 < *end).then_some(*index)
        };
        let letters = self.document.letters();
        Reading { owners: letters.iter().map(owner).collect(), letters }
    }

    /// For each group of parts that `group` gives the same key.
    pub fn remains<Key: Ord + Copy>(
        &self,
        reading: &Reading,
        group: impl Fn(usize, &Part) -> Key,
    ) -> BTreeMap<Key, Remains> {
        let keys: Vec<Key> = self.parts.iter().enumerate().map(|(index, part)| group(index, part)).collect();
        let mut all = BTreeMap::new();
        for (key, part) in keys.iter().zip(&self.parts) {
            let remains = all.entry(*key).or_insert(Remains { span: None, edited: false, text: String::new() });
            remains.text += &part.block.text;
            remains.edited |= part.block.text.is_empty();
        }
        for (at, owner) in reading.owners.iter().enumerate() {
            if let Some(remains) = owner.and_then(|owner| all.get_mut(&keys[owner])) {
                remains.span.get_or_insert(at..at).end = at + 1;
            }
        }
        for remains in all.values_mut() {
            let span = remains.span.clone().unwrap_or_default();
            remains.edited |= reading.owners[span.clone()].contains(&None)
                || !reading.letters[span].iter().map(|letter| letter.value).eq(remains.text.chars());
        }
        all
    }

    /// The last message that the model read for the summary, if it wrote that.
    pub fn summed_up_to(&self) -> i64 {
        self.parts.iter().filter(|part| !part.block.text.is_empty()).map(|part| part.block.covers).max().unwrap_or(0)
    }

    pub fn has_written_summary(&self) -> bool {
        self.summed_up_to() > 0
    }

    pub fn has_edited_summary(&self) -> bool {
        let is_summary = |_, part: &Part| (part.section, part.block.subject) == (Section::Summary, PROSE);
        self.remains(&self.read(), is_summary).get(&true).is_some_and(|summary| summary.edited)
    }

    /// Makes a section say `blocks`. What people wrote, changed or removed stays as they left it.
    pub fn rewrite(&mut self, (section, mut blocks): (Section, Vec<Block>)) -> Result<()> {
        let reading = self.read();
        let old = self.remains(&reading, |_, part| (part.section, part.block.subject));
        let is_elsewhere =
            |block: &Block| old.iter().any(|(key, it)| it.edited && key.1 == block.subject && key.0 != section);
        if blocks.iter().all(|block| block.subject == HEADING || block.subject > 0 && is_elsewhere(block)) {
            blocks.clear();
        }
        // What people add after a block stays with it, so new ones go just before the next that was built.
        let next_built = |from: usize| {
            let is_built = |at: &usize| reading.owners[*at].is_some_and(|part| self.parts[part].section >= section);
            (from..reading.letters.len()).find(is_built).unwrap_or(reading.letters.len())
        };
        let (mut cursor, mut added) = (next_built(0), Vec::new());
        let mut kept: Vec<i64> =
            old.iter().filter(|(key, it)| key.0 == section && it.edited).map(|(key, _)| key.1).collect();
        if blocks.is_empty() && kept.iter().any(|subject| old[&(section, *subject)].span.is_some()) {
            kept.push(HEADING);
        }
        for new in blocks.chunk_by(|one, next| one.subject == next.subject) {
            let (subject, text) = (new[0].subject, new.iter().map(|block| &*block.text).collect::<String>());
            let before = old.get(&(section, subject));
            let span = before.and_then(|before| before.span.clone());
            // An edited block stays even if it is no longer wanted, and so do its neighbours' places.
            let earlier = old.range((section, subject.min(1))..(section, subject)).filter(|(_, it)| it.edited);
            let earlier = earlier.filter_map(|(_, it)| Some(it.span.as_ref()?.end)).max();
            cursor = earlier.map_or(cursor, |end| next_built(cursor.max(end)));
            cursor = cursor.max(span.as_ref().map_or(0, |span| span.start));
            let is_theirs =
                old.iter().any(|(key, it)| it.edited && key.1 == subject && (subject > 0 || key.0 == section));
            if before.is_some_and(|before| before.text == text) {
                kept.push(subject);
            } else if !is_theirs {
                added.extend(new.iter().map(|block| (cursor, block.clone())));
            }
            cursor = span.map_or(cursor, |span| next_built(cursor.max(span.end)));
        }

        let is_stale = |part: &Part| part.section == section && !kept.contains(&part.block.subject);
        let erased: Vec<bool> =
            reading.owners.iter().map(|it| it.is_some_and(|part| is_stale(&self.parts[part]))).collect();
        let staying = reading.letters.iter().zip(&erased).filter(|(_, erased)| !**erased);
        let mut length: u32 = staying.map(|(letter, _)| letter.value.len_utf16() as u32).sum();
        added.retain(|(_, block)| {
            let longer = length + units(&block.text) + 2;
            length = if longer <= MAX_SHARED_TEXT_LENGTH { longer } else { length };
            length == longer
        });
        let (mut texts, mut places) = (Vec::new(), Vec::new());
        for (at, block) in &added {
            let starts_line = *at == 0 || reading.letters[at - 1].value == '\n';
            if !starts_line && texts.last().is_none_or(|(last, _)| last != at) {
                texts.push((*at, "\n\n"));
            }
            places.push(texts.len());
            texts.push((*at, &block.text));
        }
        let stamps = self.splice(&reading, &erased, &texts)?;
        self.parts.retain(|part| !is_stale(part));
        let part = |((_, block), place): ((usize, Block), usize)| Part { section, block, start: stamps[place] };
        self.parts.extend(added.into_iter().zip(places).map(part));
        Ok(())
    }

    /// Puts each of `texts` before a letter, by rising index, and erases the letters that are flagged. Returns where
    /// each text's stamps start.
    pub fn splice(&self, reading: &Reading, erased: &[bool], texts: &[(usize, &str)]) -> Result<Vec<Stamp>> {
        let (offsets, mut inserted) = (reading.offsets(), 0);
        let insert = |(at, text): &(usize, &str)| {
            let stamp = self.document.insert(offsets[*at] + inserted, text);
            inserted += units(text);
            stamp
        };
        let stamps = texts.iter().map(insert).collect();
        self.document
            .erase(reading.letters.iter().zip(erased).filter(|(_, erased)| **erased).map(|(letter, _)| *letter))?;
        Ok(stamps)
    }
}
