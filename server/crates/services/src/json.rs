//! The services' JSON is read leniently, so that a field that is new or missing never holds up the events behind it.

use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A number, or a string that isn't empty.
pub fn word(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        _ => None,
    }
}

/// As [`word`], for a field of an answer that is no use without it.
pub fn needed(answer: &Value, field: &str) -> crate::Result<String> {
    word(&answer[field]).ok_or_else(|| crate::Error::Lasting(format!("The service's answer has no {field}.")))
}
