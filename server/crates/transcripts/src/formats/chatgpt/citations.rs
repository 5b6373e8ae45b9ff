//! Turns the markers that ChatGPT's own pages draw as citations into Markdown.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::json::Json;
use crate::markdown::escape;

// Recent exports write a marker as START kind SEPARATOR arguments END, and put the rest of the range around cited text.
const START: char = '\u{E200}';
const END: char = '\u{E201}';
const SEPARATOR: char = '\u{E202}';
const CONTROLS: std::ops::RangeInclusive<char> = '\u{E200}'..='\u{E206}';

pub fn resolve(text: String, metadata: Json) -> String {
    if text.is_ascii() {
        return text;
    }
    let sources = Sources::of(metadata);
    // One long link cited over and over could otherwise make the text grow without bound.
    let longest = text.len() + 4 * metadata.raw().len();
    let mut resolved = String::with_capacity(text.len());
    let (mut rest, mut characters, mut utf16_units) = (&*text, 0, 0);
    while let Some(at) = rest.find(|c| c == '【' || CONTROLS.contains(&c)) {
        let (before, from_marker) = rest.split_at(at);
        resolved.push_str(before);
        characters += before.chars().count();
        utf16_units += before.encode_utf16().count();
        let taken = match marker(from_marker) {
            Some(marker) => {
                if resolved.len() <= longest {
                    sources.write(marker, [characters, utf16_units], &mut resolved);
                }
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

/// What to write for each source is worked out once, however often it is cited.
struct Sources<'a> {
    by_marker: HashMap<Cow<'a, str>, Reference>,
    by_offset: HashMap<u64, String>,
}

struct Reference {
    words: Option<String>,
    links: Option<String>,
}

impl<'a> Sources<'a> {
    fn of(metadata: Json<'a>) -> Self {
        let mut by_marker = HashMap::new();
        for source in metadata.get("content_references").items() {
            let reference = || Reference { words: source.get("alt").trimmed(), links: links(source) };
            if let Some(marker) = source.get("matched_text").string() {
                by_marker.entry(marker).or_insert_with(reference);
            }
        }
        let citations = metadata.get("citations").items();
        let cited = |cited: Json| {
            Some((cited.get("start_ix").word().parse::<f64>().ok()? as u64, links(cited.get("metadata"))?))
        };
        Self { by_marker, by_offset: citations.filter_map(cited).collect() }
    }

    /// `offsets` is where the marker starts, in characters and in UTF-16 units: exports count in either.
    fn write(&self, marker: &str, offsets: [usize; 2], text: &mut String) {
        let reference = self.by_marker.get(marker);
        if let Some(words) = shown_words(marker, reference) {
            return text.push_str(&words);
        }
        let cited = offsets.iter().find_map(|&offset| self.by_offset.get(&(offset as u64)));
        if let Some(links) = reference.and_then(|reference| reference.links.as_ref()).or(cited) {
            let space = if text.is_empty() || text.ends_with(char::is_whitespace) { "" } else { " " };
            text.push_str(&format!("{space}({links})"));
        }
    }
}

/// Markers other than citations stand for words of the sentence, such as a place's name.
fn shown_words(marker: &str, reference: Option<&Reference>) -> Option<String> {
    let (kind, arguments) = marker.strip_prefix(START)?.strip_suffix(END)?.split_once(SEPARATOR)?;
    if kind.ends_with("cite") {
        return None;
    }
    reference.and_then(|reference| reference.words.clone()).or_else(|| {
        let entity: serde_json::Value = serde_json::from_str(arguments).ok().filter(|_| kind.ends_with("entity"))?;
        entity[1].as_str().map(|name| name.trim().to_owned())
    })
}

fn links(source: Json) -> Option<String> {
    let pages = [source].into_iter().chain(source.get("items").items()).chain(source.get("fallback_items").items());
    let titled = |page: Json| link(&page.get("url").trimmed()?, page.get("title").trimmed().as_deref());
    let mut links: Vec<_> = pages.filter_map(titled).collect();
    if links.is_empty() {
        links.extend(source.get("safe_urls").items().find_map(|url| link(&url.trimmed()?, None)));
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
