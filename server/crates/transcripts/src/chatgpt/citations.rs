//! Turns the markers that ChatGPT's own pages draw as citations into Markdown.

use std::collections::HashMap;

use serde_json::Value;

use super::{list, text_of};
use crate::MAX_MESSAGE_BYTES;

// Recent exports write a marker as START kind SEPARATOR arguments END, and put the rest of the range around cited text.
const START: char = '\u{E200}';
const END: char = '\u{E201}';
const SEPARATOR: char = '\u{E202}';
const CONTROLS: std::ops::RangeInclusive<char> = '\u{E200}'..='\u{E206}';

const MAX_LABEL_CHARS: usize = 200;

pub fn resolve(text: &str, metadata: &Value) -> String {
    let sources = Sources::of(metadata);
    let mut resolved = String::with_capacity(text.len());
    let (mut rest, mut characters, mut utf16_units) = (text, 0, 0);
    while let Some(at) = rest.find(|c| c == '【' || CONTROLS.contains(&c)) {
        // The message will be skipped anyway, and repeated links could make it grow without bound.
        if resolved.len() > MAX_MESSAGE_BYTES {
            break;
        }
        let (before, from_marker) = rest.split_at(at);
        resolved.push_str(before);
        characters += before.chars().count();
        utf16_units += before.encode_utf16().count();
        let taken = match marker(from_marker) {
            Some(marker) => {
                sources.write(marker, [characters, utf16_units], &mut resolved);
                marker
            }
            None => {
                let character = &from_marker[..from_marker.ceil_char_boundary(1)];
                resolved.extend(character.chars().filter(|c| !CONTROLS.contains(c)));
                character
            }
        };
        characters += taken.chars().count();
        utf16_units += taken.encode_utf16().count();
        rest = &from_marker[taken.len()..];
    }
    resolved + rest
}

/// The marker that the text starts with. Brackets without a dagger are ordinary Chinese and Japanese punctuation.
fn marker(text: &str) -> Option<&str> {
    let through = |inside: &str, open: char, close: char| {
        let end = inside.find([open, close]).filter(|&end| inside[end..].starts_with(close))?;
        Some(&text[..open.len_utf8() + end + close.len_utf8()])
    };
    match text.strip_prefix(START) {
        Some(inside) => through(inside, START, END),
        None => through(text.strip_prefix('【')?, '【', '】').filter(|marker| marker.contains('†')),
    }
}

struct Sources<'a> {
    by_marker: HashMap<&'a str, &'a Value>,
    by_offset: HashMap<u64, &'a Value>,
}

impl<'a> Sources<'a> {
    fn of(metadata: &'a Value) -> Self {
        let references = list(&metadata["content_references"]).iter().rev();
        let citations = list(&metadata["citations"]).iter();
        Self {
            by_marker: references.filter_map(|source| Some((source["matched_text"].as_str()?, source))).collect(),
            by_offset: citations.filter_map(|cited| Some((cited["start_ix"].as_u64()?, &cited["metadata"]))).collect(),
        }
    }

    /// `offsets` is where the marker starts, in characters and in UTF-16 units: exports count in either.
    fn write(&self, marker: &str, offsets: [usize; 2], text: &mut String) {
        let reference = self.by_marker.get(marker).copied();
        if let Some(words) = shown_words(marker, reference) {
            return text.push_str(&words);
        }
        let cited = offsets.iter().find_map(|&offset| self.by_offset.get(&(offset as u64)).copied());
        if let Some(links) = reference.and_then(links).or_else(|| links(cited?)) {
            let space = if text.is_empty() || text.ends_with(char::is_whitespace) { "" } else { " " };
            text.push_str(&format!("{space}({links})"));
        }
    }
}

/// Markers other than citations stand for words of the sentence, such as a place's name.
fn shown_words(marker: &str, reference: Option<&Value>) -> Option<String> {
    let (kind, arguments) = marker.strip_prefix(START)?.strip_suffix(END)?.split_once(SEPARATOR)?;
    if kind.ends_with("cite") {
        return None;
    }
    reference.and_then(|reference| text_of(&reference["alt"])).map(str::to_owned).or_else(|| {
        let entity: Value = serde_json::from_str(arguments).ok().filter(|_| kind.ends_with("entity"))?;
        text_of(&entity[1]).map(str::to_owned)
    })
}

fn links(source: &Value) -> Option<String> {
    let pages = [source].into_iter().chain(list(&source["items"])).chain(list(&source["fallback_items"]));
    let mut links: Vec<_> = pages.filter_map(|page| link(text_of(&page["url"])?, text_of(&page["title"]))).collect();
    if links.is_empty() {
        links.extend(list(&source["safe_urls"]).iter().find_map(|url| link(text_of(url)?, None)));
    }
    links.dedup();
    (!links.is_empty()).then(|| links.join(", "))
}

fn link(url: &str, title: Option<&str>) -> Option<String> {
    let host = url.strip_prefix("https://").or(url.strip_prefix("http://"))?.split(['/', '?', '#']).next()?;
    let mut address = String::with_capacity(url.len());
    for character in url.chars() {
        if character.is_ascii_control() || " ()<>\\|".contains(character) {
            address.push_str(&format!("%{:02X}", u32::from(character)));
        } else {
            address.push(character);
        }
    }
    Some(format!("[{}]({address})", escape(title.unwrap_or(host))))
}

/// A page title or file name as one short line that Markdown shows as it is.
pub fn escape(label: &str) -> String {
    let mut escaped = String::new();
    for character in label.chars().take(MAX_LABEL_CHARS) {
        if "\\[]*_`<>|$~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
