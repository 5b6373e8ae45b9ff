//! An index of where each value is in one record's checked JSON.
//!
//! Unlike a parsed tree it copies nothing, keeps the order of keys, and takes any depth of nesting.

use std::borrow::Cow;
use std::iter::successors;

use memchr::memchr2;

use super::Flaw;

pub const MAX_VALUES: usize = 4_000_000;

pub struct Outline<'a> {
    text: &'a str,
    /// In the order of the text. A member of an object is two: its key, then its value.
    values: Vec<Extent>,
}

#[derive(Clone, Copy)]
struct Extent {
    start: u32,
    end: u32,
    /// The index of the first value that is not inside this one.
    next: u32,
    has_escapes: bool,
}

/// A value, or the lack of one: looking into the wrong kind of value finds nothing.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(Option<(&'a Outline<'a>, u32)>);

impl<'a> Outline<'a> {
    pub fn of_object(text: &'a str) -> Result<Self, Flaw> {
        let bytes = text.as_bytes();
        let (mut values, mut open, mut at) = (Vec::<Extent>::with_capacity(64), Vec::new(), 0);
        while let Some(&byte) = bytes.get(at) {
            let (start, mut has_escapes) = (at as u32, false);
            at += 1;
            match byte {
                b' ' | b'\t' | b'\n' | b'\r' | b',' | b':' => continue,
                b'}' | b']' => {
                    let (index, next): (usize, _) = (open.pop().ok_or(Flaw::NotJson)?, values.len() as u32);
                    values[index] = Extent { end: at as u32, next, ..values[index] };
                    continue;
                }
                b'{' | b'[' => open.push(values.len()),
                b'"' => loop {
                    at += bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)).ok_or(Flaw::NotJson)? + 1;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    (at, has_escapes) = (at + 1, true);
                },
                _ => at += bytes[at..].iter().take_while(|byte| !b",]} \t\n\r".contains(byte)).count(),
            }
            if values.len() == MAX_VALUES {
                return Err(Flaw::TooManyValues);
            }
            values.push(Extent { start, end: at as u32, next: values.len() as u32 + 1, has_escapes });
        }
        let outline = Self { text, values };
        if !outline.values.is_empty() && outline.root().is_object() { Ok(outline) } else { Err(Flaw::NotJson) }
    }

    pub fn root(&self) -> Json<'_> {
        Json(Some((self, 0)))
    }
}

impl<'a> Json<'a> {
    /// The value as it is written, which is empty if there is none.
    pub fn raw(self) -> &'a str {
        let Some((outline, index)) = self.0 else { return "" };
        let Extent { start, end, .. } = outline.values[index as usize];
        &outline.text[start as usize..end as usize]
    }

    /// Whether the key is there at all, even with null.
    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn is_null(self) -> bool {
        matches!(self.raw(), "" | "null")
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn is_true(self) -> bool {
        self.word() == "true"
    }

    /// The first of the two that is not null.
    pub fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    /// A member. The exact key wins over one in another letter case or with spaces around it.
    pub fn get(self, name: &str) -> Self {
        let mut loosely = Self::default();
        for (key, value) in self.members() {
            if key == name {
                return value;
            } else if key.trim_ascii().eq_ignore_ascii_case(name) {
                loosely = value;
            }
        }
        loosely
    }

    pub fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut inside = if self.is_object() { self } else { Self::default() }.inside();
        std::iter::from_fn(move || Some((inside.next()?.string()?, inside.next()?)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        if self.is_array() { self } else { Self::default() }.inside()
    }

    pub fn string(self) -> Option<Cow<'a, str>> {
        let ((outline, index), raw) = (self.0?, self.raw());
        if outline.values[index as usize].has_escapes {
            return serde_json::from_str(raw).ok().map(Cow::Owned);
        }
        raw.strip_prefix('"')?.strip_suffix('"').map(Cow::Borrowed)
    }

    /// A string's text, or a number or boolean as it was written.
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        match self.raw().as_bytes().first()? {
            b'"' => self.string(),
            b'n' | b'[' | b'{' => None,
            _ => Some(self.raw().into()),
        }
    }

    /// A scalar, or else nothing.
    pub fn text(self) -> String {
        self.scalar().unwrap_or_default().into_owned()
    }

    /// A string's text, or any other value as JSON that is the same however the file was spaced or escaped.
    pub fn text_or_json(self) -> String {
        let Some((outline, index)) = self.0.filter(|_| self.is_object() || self.is_array()) else { return self.text() };
        let whole = outline.values[index as usize];
        let (mut json, mut at) = (String::with_capacity(self.raw().len()), whole.start);
        let punctuation = |from: u32, to: u32| outline.text[from as usize..to as usize].split_ascii_whitespace();
        for index in index..whole.next {
            let (string, extent) = (Self(Some((outline, index))), outline.values[index as usize]);
            if string.raw().starts_with('"') {
                json.extend(punctuation(at, extent.start));
                let respelled =
                    string.raw().contains("\\u").then(|| serde_json::Value::from(string.text()).to_string());
                json.push_str(respelled.as_deref().unwrap_or(string.raw()));
                at = extent.end;
            }
        }
        json.extend(punctuation(at, whole.end));
        json
    }

    /// A scalar without the spaces around it, unless that leaves nothing.
    pub fn trimmed(self) -> Option<String> {
        self.scalar().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// A trimmed scalar that is short enough to copy onto every message.
    pub fn name(self) -> Option<String> {
        let mut name = self.trimmed()?;
        crate::limits::shorten(&mut name);
        Some(name)
    }

    /// A scalar to compare with known words: trimmed and in lower case.
    pub fn word(self) -> Cow<'a, str> {
        let word = self.scalar().unwrap_or_default();
        let is_plain = !word.bytes().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_whitespace());
        if is_plain { word } else { word.trim().to_ascii_lowercase().into() }
    }

    pub fn time(self) -> Option<i64> {
        crate::time::parse(self.scalar()?.trim()).ok()
    }

    fn inside(self) -> impl Iterator<Item = Self> {
        let end = self.0.map_or(0, |(outline, index)| outline.values[index as usize].next);
        let within = move |outline, index| (index < end).then_some((outline, index));
        let first = self.0.and_then(|(outline, index)| within(outline, index + 1));
        successors(first, move |&(outline, index): &(&'a Outline<'a>, u32)| {
            within(outline, outline.values[index as usize].next)
        })
        .map(|place| Self(Some(place)))
    }
}
