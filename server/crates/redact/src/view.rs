//! A reading of the source that remembers where each of its bytes came from.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Stands where markup was taken out. Like white space, it parts words but doesn't stop a match.
const SEAM: &str = "\u{1f}";
const ESCAPE: &str = r"\\[[:punct:]]|&#?[[:alnum:]]{1,32};";

pub static LEADING_ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("^(?:{ESCAPE})")));
static ENCODED: LazyLock<Regex> = LazyLock::new(|| {
    regex(&format!(r"(?i-u){ESCAPE}|\\u[0-9a-f]{{4}}|%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){{1,3}}"))
});
/// A terminal's colour and cursor codes, also as programs and JSON spell them.
static TERMINAL_CODE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:\x1b|␛|\^\[|\\+(?:x1[bB]|u001[bB]|u\{1[bB]\}|0?33|e))(?:\[[0-9;:?]*[[:alpha:]]|\(B)"));
static SPELT_BREAK: LazyLock<Regex> = LazyLock::new(|| regex(r"\\+[nrt]"));
static TAG: LazyLock<Regex> = LazyLock::new(|| regex(r"<!--(?s:.*?)-->|</?[a-zA-Z][a-zA-Z0-9-]*(?:\s[^<>]*)?/?>"));
/// `+` is a space in a URL's query.
static PUNCTUATION: LazyLock<Regex> = LazyLock::new(|| regex(r"[*_~`\\$\[\]{}|>+☑☐]+"));

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed and valid")
}

#[derive(Default)]
pub struct View {
    pub text: String,
    /// Narrow, because there is one for each byte of `text`.
    origins: Vec<(u32, u32)>,
}

impl View {
    pub fn of(source: &str) -> Self {
        let mut view = Self::default();
        view.push_verbatim(source, 0);
        view
    }

    pub fn push(&mut self, text: &str, origin: Range<usize>) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), (origin.start as u32, origin.end as u32));
    }

    pub fn push_char(&mut self, c: char, origin: Range<usize>) {
        self.text.push(c);
        self.origins.extend(std::iter::repeat_n((origin.start as u32, origin.end as u32), c.len_utf8()));
    }

    pub fn push_verbatim(&mut self, text: &str, start: usize) {
        self.text.push_str(text);
        self.origins.extend((start as u32..).take(text.len()).map(|at| (at, at + 1)));
    }

    pub fn copy(&mut self, other: &View, range: Range<usize>) {
        self.text.push_str(&other.text[range.clone()]);
        self.origins.extend_from_slice(&other.origins[range]);
    }

    /// The source of a range of `text`, which must not be empty.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let (first, last) = (self.origins[range.start], self.origins[range.end - 1]);
        first.0.min(last.0) as usize..last.1.max(first.1) as usize
    }

    /// `None` when nothing matches.
    pub fn replace(&self, pattern: &Regex, with: impl Fn(&str) -> Cow<str>) -> Option<View> {
        let (mut view, mut done) = (View::default(), 0);
        for found in pattern.find_iter(&self.text) {
            view.copy(self, done..found.start());
            view.push(&with(found.as_str()), self.origin(found.range()));
            done = found.end();
        }
        (done > 0).then(|| {
            view.copy(self, done..self.text.len());
            view
        })
    }

    /// With escapes, entities and percent-encoding undone; twice, since a URL may be quoted in a URL.
    pub fn decoded(&self) -> Option<View> {
        let once = self.replace(&ENCODED, decode)?;
        once.replace(&ENCODED, decode).or(Some(once))
    }

    pub fn without_terminal_codes(&self) -> Option<View> {
        self.replace(&TERMINAL_CODE, |_| "".into())
    }

    /// A colour may start in the middle of a word, or be all that parts two.
    pub fn parted_at_terminal_codes(&self) -> Option<View> {
        self.replace(&TERMINAL_CODE, |_| SEAM.into())
    }

    /// With `\n`, `\r` and `\t` as what they stand for.
    pub fn with_real_breaks(&self) -> Option<View> {
        self.replace(&SPELT_BREAK, |code| if code.ends_with('t') { "\t" } else { "\n" }.into())
    }

    pub fn without_tags(&self) -> Option<View> {
        self.replace(&TAG, |_| "".into())
    }

    /// Without whatever looks like markup, whether or not it parses as such.
    pub fn without_punctuation(&self) -> Option<View> {
        self.replace(&PUNCTUATION, |_| SEAM.into())
    }
}

pub fn decode(code: &str) -> Cow<'_, str> {
    let decoded = if let Some(hex) = code.strip_prefix("\\u") {
        u32::from_str_radix(hex, 16).ok().and_then(char::from_u32).map(|c| c.to_string().into())
    } else if code.starts_with('%') {
        percent_encoding::percent_decode_str(code).decode_utf8().ok()
    } else {
        Some(code.strip_prefix('\\').map_or_else(|| html_escape::decode_html_entities(code), Cow::from))
    };
    decoded.unwrap_or(code.into())
}
