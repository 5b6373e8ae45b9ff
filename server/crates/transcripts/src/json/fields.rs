//! An object's members, left unparsed and found however their keys were typed.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

pub struct Fields<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// `None` when the JSON is not an object.
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok().map(Self)
    }

    /// The JSON of a member. The exact key wins over one in another letter case or with spaces around it.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        let loosely = || self.0.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value);
        self.0.get(name).or_else(loosely).map(|value| value.get())
    }

    /// A string's text, or a number or boolean as it was written. `None` for null, an array or an object.
    pub fn scalar(&self, name: &str) -> Option<String> {
        let json = self.get(name)?;
        match json.as_bytes().first()? {
            b'"' => serde_json::from_str(json).ok(),
            b'n' | b'[' | b'{' => None,
            _ => Some(json.to_owned()),
        }
    }

    /// A scalar without the spaces around it, unless that leaves nothing.
    pub fn trimmed(&self, name: &str) -> Option<String> {
        self.scalar(name).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn is_array_or_object(&self, name: &str) -> bool {
        self.get(name).is_some_and(|json| json.starts_with(['[', '{']))
    }
}
