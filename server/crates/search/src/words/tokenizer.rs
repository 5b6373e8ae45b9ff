//! Splits text into terms, the same way for messages, queries and snippets.

use std::borrow::Cow;
use std::ops::Range;

use caseless::Caseless;
use frostem::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

/// Longer words, such as encoded data, are found by their start.
const LONGEST_TERM: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A word, a whole identifier, or a character that stands alone in a script without spaces.
    Word,
    /// Two characters in a script without spaces.
    Pair,
    /// A part of the identifier that came last, such as `conn` in `ERR_CONN_42`.
    Part,
    /// One character in a longer run of a script without spaces.
    Character,
}

pub(crate) struct Token<'a> {
    /// Bytes in the text.
    pub range: Range<usize>,
    pub role: Role,
    /// Such tokens spell out the text once, in order and without punctuation, so phrases are made of them.
    pub is_in_wording: bool,
    /// Normalised and folded.
    pub spelling: &'a str,
    pub stem: &'a str,
}

/// A character after normalisation, with the bytes it came from.
struct Letter {
    value: char,
    source: Range<usize>,
}

pub(crate) fn tokenize(text: &str, visit: impl FnMut(Token)) {
    let mut splitter = Splitter { visit, stemmer: Stemmer::new(Algorithm::English), spelling: String::new() };
    let mut letters = Vec::new();
    let mut offset = 0;
    for chunk in text.split_inclusive([' ', '\n', '。']) {
        letters.clear();
        normalise(chunk, offset, &mut letters);
        splitter.split(&letters);
        offset += chunk.len();
    }
}

fn normalise(chunk: &str, offset: usize, letters: &mut Vec<Letter>) {
    if chunk.is_ascii() {
        letters.extend((offset..).zip(chunk.chars()).map(|(at, value)| Letter { value, source: at..at + 1 }));
        return;
    }
    // Composition never crosses a grapheme, so each can be normalised apart and keep its place in the text.
    for (at, grapheme) in chunk.grapheme_indices(true) {
        let source = offset + at..offset + at + grapheme.len();
        let values = grapheme.nfkc().filter(|value| !is_invisible(*value));
        letters.extend(values.map(|value| Letter { value, source: source.clone() }));
    }
}

struct Splitter<F> {
    visit: F,
    stemmer: Stemmer,
    spelling: String,
}

impl<F: FnMut(Token)> Splitter<F> {
    fn split(&mut self, mut letters: &[Letter]) {
        while let Some(first) = letters.first() {
            let run_of = |belongs: fn(char) -> bool| letters.iter().take_while(|letter| belongs(letter.value)).count();
            let mut length = 1;
            if is_unspaced(first.value) {
                length = run_of(is_unspaced);
                self.unspaced_run(&letters[..length]);
            } else if is_wordlike(first.value) {
                length = run_of(|value| is_wordlike(value) || value == '_' || is_joiner(value));
                let end = letters[..length].iter().rposition(|letter| is_wordlike(letter.value)).unwrap_or_default();
                self.joined_words(&letters[..=end]);
            } else if is_pictograph(first.value) {
                self.emit(&letters[..1], Role::Word);
            }
            letters = &letters[length..];
        }
    }

    fn unspaced_run(&mut self, run: &[Letter]) {
        if run.len() == 1 {
            return self.emit(run, Role::Word);
        }
        for at in 0..run.len() {
            self.emit(&run[at..=at], Role::Character);
            if let Some(pair) = run.get(at..at + 2) {
                self.emit(pair, Role::Pair);
            }
        }
    }

    /// `INC-4821` and `v1.2.3` are names of their own; `follow-up` and `self.count` are two words.
    fn joined_words(&mut self, run: &[Letter]) {
        let has = |wanted: fn(char) -> bool| run.iter().any(|letter| wanted(letter.value));
        let is_name = has(is_joiner) && has(char::is_numeric);
        if is_name {
            self.emit_as(run, Role::Word, false);
        }
        for word in run.split(|letter| is_joiner(letter.value)) {
            let is_letter = |letter: &Letter| letter.value != '_';
            let Some((start, end)) = word.iter().position(is_letter).zip(word.iter().rposition(is_letter)) else {
                continue;
            };
            self.emit_as(&word[start..=end], if is_name { Role::Part } else { Role::Word }, true);
            self.parts(&word[start..=end]);
        }
    }

    fn parts(&mut self, word: &[Letter]) {
        let starts_hump = |at: usize, run: &[Letter]| {
            let next_is_lower = run.get(at + 1).is_some_and(|next| next.value.is_lowercase());
            // The last capital of `HTTPServer` starts a part; that of `URLs` does not.
            let ends_acronym = run[at - 1].value.is_uppercase() && next_is_lower && at + 2 < run.len();
            run[at].value.is_uppercase() && (run[at - 1].value.is_lowercase() || ends_acronym)
        };
        for run in word.split(|letter| letter.value == '_') {
            let mut start = 0;
            for end in (1..=run.len()).filter(|at| *at == run.len() || starts_hump(*at, run)) {
                if end - start < word.len() {
                    self.emit(&run[start..end], Role::Part);
                }
                start = end;
            }
        }
    }

    fn emit(&mut self, letters: &[Letter], role: Role) {
        self.emit_as(letters, role, matches!(role, Role::Word | Role::Character));
    }

    fn emit_as(&mut self, letters: &[Letter], role: Role, is_in_wording: bool) {
        self.spelling.clear();
        for letter in letters {
            if self.spelling.len() >= LONGEST_TERM {
                break;
            }
            fold(letter.value, &mut self.spelling);
        }
        let spelling = self.spelling.as_str();
        let is_english = spelling.bytes().all(|byte| byte.is_ascii_lowercase());
        let stem = if is_english { self.stemmer.stem(spelling) } else { Cow::Borrowed(spelling) };
        let range = letters[0].source.start..letters[letters.len() - 1].source.end;
        (self.visit)(Token { range, role, is_in_wording, spelling, stem: &stem });
    }
}

/// Folds case, and drops the accents that people leave out when they type.
fn fold(value: char, spelling: &mut String) {
    match value {
        _ if value.is_ascii() || is_unspaced(value) => spelling.push(value.to_ascii_lowercase()),
        'ё' | 'Ё' => spelling.push('е'),
        '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => {
            spelling.extend([value].into_iter().default_case_fold().nfd().filter(|part| !is_combining_mark(*part)));
        }
        _ => spelling.extend([value].into_iter().default_case_fold()),
    }
}

fn is_wordlike(value: char) -> bool {
    if value.is_ascii() {
        return value.is_ascii_alphanumeric();
    }
    (value.is_alphanumeric() || is_combining_mark(value)) && !is_unspaced(value)
}

fn is_joiner(value: char) -> bool {
    matches!(value, '-' | '.')
}

/// Han, kana, Hangul, Bopomofo, Thai, Lao, Myanmar and Khmer.
pub(crate) fn is_unspaced(value: char) -> bool {
    matches!(u32::from(value),
        0x0e01..=0x0eff | 0x1000..=0x109f | 0x1100..=0x11ff | 0x1780..=0x17d3 | 0x3005..=0x3007 | 0x3041..=0x30fa
        | 0x30fc..=0x312f | 0x31f0..=0x31ff | 0x3400..=0x9fff | 0xac00..=0xd7ff | 0xf900..=0xfaff | 0x20000..=0x3ffff)
}

fn is_pictograph(value: char) -> bool {
    matches!(u32::from(value), 0x2600..=0x27bf | 0x1f300..=0x1f3fa | 0x1f400..=0x1faff)
}

/// The soft hyphen, joiners and variation selectors.
fn is_invisible(value: char) -> bool {
    matches!(u32::from(value), 0xad | 0x200c | 0x200d | 0x2060 | 0xfe00..=0xfe0f | 0xe0100..=0xe01ef)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(text: &str) -> Vec<String> {
        let mut stems = Vec::new();
        tokenize(text, |token| stems.push(token.stem.to_owned()));
        stems
    }

    #[test]
    fn stems_english_and_folds_other_spellings() {
        assert_eq!(stems("Running _jobs_, follow-up."), ["run", "job", "follow", "up"]);
        assert_eq!(stems("ＡＰＩ cafe\u{301} STRASSE Отчёт ｶﾞ co\u{ad}de"), stems("api café Straße отчет ガ code"));
    }

    #[test]
    fn keeps_identifiers_whole_and_in_parts() {
        assert_eq!(stems("ERR_CONN_42."), ["err_conn_42", "err", "conn", "42"]);
        assert_eq!(stems("INC-4821"), ["inc-4821", "inc", "4821"]);
        assert_eq!(stems("getHTTPPort URLs"), ["gethttpport", "get", "http", "port", "url"]);
    }

    #[test]
    fn gives_characters_and_pairs_where_there_are_no_spaces() {
        assert_eq!(stems("跑ETL任务，好"), ["跑", "etl", "任", "任务", "务", "好"]);
    }

    #[test]
    fn ranges_point_at_the_original_bytes() {
        let text = "ＡＰＩ cafe\u{301}\0ﬁle";
        let mut sources = Vec::new();
        tokenize(text, |token| sources.push(&text[token.range]));
        assert_eq!(sources, ["ＡＰＩ", "cafe\u{301}", "ﬁle"]);
    }
}
