//! Proposes likely secrets.

mod assigned;
mod formats;
mod lookalikes;
mod placed;
mod private_keys;
mod weak;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::fold::is_invisible;
use crate::page::Page;
use crate::view::{View, regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Key,
    Password,
    Email,
    Phone,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub kind: Kind,
    pub text: String,
}

/// Chinese commas and the like are left, since they end a value as ASCII ones don't.
static OTHER_FORMS: LazyLock<Regex> = LazyLock::new(|| regex(r"[^\x00-\x7f\u{4e00}-\u{9fff}，；。、…]"));

/// Distinct, in order of appearance. Each text is a valid mask that hides its secret.
pub fn find_secrets(markdown: &str) -> Vec<Secret> {
    let (source, page) = (View::of(markdown), Page::new(markdown).view);
    let parted = source.parted_at_terminal_codes();
    let [source, page] = [source, page].map(|view| view.without_terminal_codes().unwrap_or(view));
    let (decoded, untagged, broken) = (source.decoded(), page.without_tags(), source.with_real_breaks());
    let mut found: Vec<(Range<usize>, usize, Secret)> = Vec::new();
    let readings = [Some(source), Some(page), decoded, untagged, broken, parted];
    for (reading, view) in readings.into_iter().flatten().enumerate() {
        let plain = view.replace(&OTHER_FORMS, |c| c.chars().filter(|&c| !is_invisible(c)).nfkc().collect());
        let view = plain.unwrap_or(view);
        let text = &view.text;
        let blocks = private_keys::find(text).into_iter().map(|range| (Kind::Key, range));
        for (kind, range) in blocks.chain(formats::find(text)).chain(placed::find(text)).chain(assigned::find(text)) {
            found.push((view.origin(range.clone()), reading, Secret { kind, text: view.text[range].to_owned() }));
        }
    }
    found.sort_by_key(|(origin, reading, _)| (origin.start, Reverse(origin.end), *reading));
    let (mut secrets, mut seen) = (Vec::new(), HashSet::new());
    let (mut widest, mut widest_reading) = (0..0, 0);
    for (origin, reading, secret) in found {
        if origin.end > widest.end {
            (widest, widest_reading) = (origin, reading);
        } else if reading != widest_reading {
            // The same secret again, or the part of it up to some markup.
            continue;
        }
        if seen.insert(secret.text.to_lowercase()) {
            secrets.push(secret);
        }
    }
    secrets
}

/// The first group that took part, so that each alternative of a pattern can have its own.
fn value<'a>(captures: &regex::Captures<'a>) -> Option<regex::Match<'a>> {
    captures.iter().skip(1).flatten().next()
}

/// Frequent in random text, rare in names.
fn case_changes(text: &str) -> usize {
    text.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_uppercase() != pair[1].is_ascii_uppercase()).count()
}
