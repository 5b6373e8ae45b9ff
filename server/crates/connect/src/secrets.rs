use regex::Regex;
use serde_json::Value;

use crate::Error;

const MARK: &str = "[hidden]";

/// Finds secrets in what a service sends back: as they are, or escaped for JSON, a URL or HTML.
#[derive(Clone)]
pub struct Secrets(Option<Regex>);

impl Secrets {
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut secrets: Vec<_> = secrets.into_iter().filter(|secret| !secret.is_empty()).collect();
        // One secret may begin with another.
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let patterns: Vec<String> = secrets.iter().map(|secret| secret.chars().map(spellings).collect()).collect();
        let pattern = (!patterns.is_empty()).then(|| Regex::new(&patterns.join("|"))).transpose();
        pattern.map(Self).map_err(|_| Error::new("The connection's token or secret is too long to use."))
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.as_ref().map_or(text.into(), |pattern| pattern.replace_all(text, MARK)).into_owned()
    }

    pub fn hide_in_json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.hide(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.hide_in_json(item)).collect(),
            Value::Object(map) => {
                map.into_iter().map(|(key, item)| (self.hide(&key), self.hide_in_json(item))).collect()
            }
            other => other,
        }
    }

    pub fn appear_in(&self, bytes: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|pattern| pattern.is_match(&String::from_utf8_lossy(bytes)))
    }
}

fn spellings(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let (plain, code) = (regex::escape(&character.to_string()), u32::from(character));
    format!(r"(?:\\*{plain}|(?i:%(?:25)*{code:02x}|\\+u{code:04x}|&#x0*{code:x};|&#0*{code};))")
}
