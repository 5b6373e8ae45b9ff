//! Looks for masks in every reading of a text, and hides them until none is left.

use std::collections::BTreeSet;

use crate::MARK;
use crate::blot::{Hits, add, blot};
use crate::fold::Folded;
use crate::needles::{Needle, Needles, TooRepetitive};
use crate::page::Page;
use crate::view::View;

/// Hiding can form a mask anew, so it is repeated: first sparing the Markdown, then not.
const CAREFUL_ROUNDS: usize = 3;
const BLUNT_ROUNDS: usize = 2;
/// Less than this, left of a mask without its markup, would hide unrelated text.
const MIN_RENDERED_BYTES: usize = 3;
const MIN_STRIPPED_BYTES: usize = 6;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("The text to hide must have at least one visible character other than █.")]
    NothingToHide,
}

pub struct Masks {
    needles: Option<Needles>,
    count: usize,
}

impl Masks {
    pub fn new(texts: &[String]) -> Result<Self, Error> {
        let mut needles = Vec::new();
        for (mask, text) in texts.iter().enumerate() {
            let needle = |view: &View, min_bytes: usize| {
                let Folded { view, gaps, .. } = Folded::new(view);
                let text = view.text;
                (text.len() >= min_bytes && text.contains(|c| !MARK.contains(c))).then_some(Needle { text, gaps, mask })
            };
            let source = View::of(text);
            let mut spellings = vec![needle(&source, 1).ok_or(Error::NothingToHide)?];
            // A mask copied from the source also hides the same words without that Markdown.
            spellings.extend(needle(&Page::new(text).view, MIN_RENDERED_BYTES));
            spellings.extend(looser_readings(&source).filter_map(|view| needle(&view, MIN_STRIPPED_BYTES)));
            spellings.dedup();
            needles.append(&mut spellings);
        }
        Ok(Self { needles: (!texts.is_empty()).then(|| Needles::new(needles)), count: texts.len() })
    }

    /// Replaces each occurrence with [`MARK`]. If that can't be done with certainty, one mark replaces everything.
    pub fn hide(&self, markdown: &str) -> String {
        let mut text = markdown.to_owned();
        let Some(needles) = &self.needles else { return text };
        for round in 0..=CAREFUL_ROUNDS + BLUNT_ROUNDS {
            let page = Page::new(&text);
            let Ok(hits) = search(needles, &page, |_| {}) else { break };
            if hits.in_source.is_empty() && hits.on_page.is_empty() {
                return text;
            }
            let cuts = if round < CAREFUL_ROUNDS { hits.sparing_syntax(&page) } else { hits.all() };
            text = blot(&text, &cuts);
        }
        MARK.to_owned()
    }

    /// The indexes of the masks that occur, sorted; all of them for text too repetitive to search.
    pub fn found_in(&self, markdown: &str) -> Vec<usize> {
        let Some(needles) = &self.needles else { return Vec::new() };
        let mut found = BTreeSet::new();
        match search(needles, &Page::new(markdown), |mask| _ = found.insert(mask)) {
            Ok(_) => found.into_iter().collect(),
            Err(TooRepetitive) => (0..self.count).collect(),
        }
    }
}

fn search(needles: &Needles, page: &Page, mut found: impl FnMut(usize)) -> Result<Hits, TooRepetitive> {
    let mut hits = Hits::default();
    for (view, ranges) in [(&View::of(page.source), &mut hits.in_source), (&page.view, &mut hits.on_page)] {
        let mut search = |view: &View| {
            needles.search(&Folded::new(view), |mask, range| {
                found(mask);
                add(ranges, range);
            })
        };
        search(view)?;
        looser_readings(view).try_for_each(|view| search(&view))?;
        // Apart from the others, since the letter after a backslash may as well begin a word.
        if let Some(broken) = view.with_real_breaks() {
            search(&broken.without_terminal_codes().unwrap_or(broken))?;
        }
    }
    needles.search(&Folded::new(&page.completed), |mask, range| {
        found(mask);
        add(&mut hits.on_page, range);
    })?;
    Ok(hits)
}

/// Each reading undoes more than the one before. All are searched, since a mask may hold what the next one undoes.
fn looser_readings(view: &View) -> impl Iterator<Item = View> {
    let mut readings: Vec<View> = Vec::new();
    for loosen in [View::without_terminal_codes, View::decoded, View::without_tags, View::without_punctuation] {
        readings.extend(loosen(readings.last().unwrap_or(view)));
    }
    readings.into_iter()
}
