//! The Base64 lines next to a private key's first or last line, whatever a viewer, grep or diff put before each.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::case_changes;
use crate::view::regex;

/// Room for headers after BEGIN, and for a short line, a checksum and a prefix before END.
const MAX_LINES_FROM_MARKER: usize = 6;
/// Shorter Base64 could be a name, and would hide other text as a mask of its own.
const MIN_LINE: usize = 16;
const FULL_LINE: usize = 40;

static BREAK: LazyLock<Regex> = LazyLock::new(|| regex(r"[\r\n]|\\+[rn]|(-----(?:BEGIN|END) [A-Z0-9 ]+-----)"));
/// Spaces stand for the line breaks of a key that was echoed on one line.
static BASE64: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?:[[:alnum:]+/]{40,} +)+[[:alnum:]+/]+=* *$|[[:alnum:]+/]{40,}(?: +[[:alnum:]+/]{16,})*=*|=?[[:alnum:]+/]+=*",
    )
});
static PATH_GOES_ON: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:[:_-]|\.[[:alnum:]])"));
static ONLY_BREAKS: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?:[\s>]|\\+[rn])*$"));

enum Line<'a> {
    Marker(&'a str),
    Key(Range<usize>),
    /// With the Base64 that it ends in, which may be a key's short last line.
    Other(Option<Range<usize>>),
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let lines = if text.contains("PRIVATE KEY") { lines(text) } else { Vec::new() };
    let keys: Vec<_> = (lines.iter().enumerate())
        .filter_map(|(at, line)| if let Line::Key(range) = line { Some((at, range)) } else { None })
        .collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    for block in keys.chunk_by(|(a, _), (b, _)| b - a <= 2 && !matches!(lines[a + 1], Line::Marker(_))) {
        let (before, after) = (&lines[..block[0].0], &lines[block[block.len() - 1].0 + 1..]);
        let reach = if block.iter().any(|(_, line)| line.len() >= FULL_LINE) { MAX_LINES_FROM_MARKER } else { 2 };
        let ends = leads_to("-----END", after.iter().take(reach));
        if !ends && !leads_to("-----BEGIN", before.iter().rev().take(reach)) {
            continue;
        }
        // Lines with prefixes are proposed one by one, so that they are hidden under other prefixes too.
        for (_, line) in block {
            match found.last_mut() {
                Some(last) if ONLY_BREAKS.is_match(&text[last.end..line.start]) => last.end = line.end,
                _ => found.push((*line).clone()),
            }
        }
        if let (Some(Line::Other(Some(short))), Some(last)) = (after.first(), found.last_mut())
            && (ends || text[short.clone()].ends_with('='))
        {
            last.end = short.end;
        }
    }
    found
}

fn leads_to<'a>(side: &str, mut lines: impl Iterator<Item = &'a Line<'a>>) -> bool {
    let marker = lines.find_map(|line| if let Line::Marker(marker) = line { Some(marker) } else { None });
    marker.is_some_and(|marker| marker.starts_with(side) && marker.contains("PRIVATE KEY"))
}

/// Without those that have no letter or digit. A marker is a line of its own.
fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for found in BREAK.find_iter(text) {
        lines.extend(line(&text[start..found.start()], start));
        lines.extend(found.as_str().starts_with('-').then_some(Line::Marker(found.as_str())));
        start = found.end();
    }
    lines.extend(line(&text[start..], start));
    lines
}

fn line(text: &str, start: usize) -> Option<Line<'static>> {
    let last_letter = text.rfind(char::is_alphanumeric)?;
    let (mut key, mut ending) = (None, None);
    for run in BASE64.find_iter(text).filter(|run| !PATH_GOES_ON.is_match(&text[run.end()..])) {
        let base64 = run.as_str().trim_end();
        let range = start + run.start()..start + run.start() + base64.len();
        let ends_line = run.range().contains(&last_letter);
        let is_random = case_changes(base64) * 4 >= base64.len() && base64.contains(|c: char| !c.is_alphabetic());
        let is_cut = ends_line || text[run.end()..].starts_with(['…', '.']);
        if base64.len() >= FULL_LINE && case_changes(base64) >= 4 || base64.len() >= MIN_LINE && is_random && is_cut {
            key = Some(range);
        } else if ends_line {
            ending = Some(range);
        }
    }
    Some(key.map_or(Line::Other(ending), Line::Key))
}
