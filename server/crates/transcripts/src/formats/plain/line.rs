//! The fields of one line.

use unicode_normalization::UnicodeNormalization;

use crate::json::Json;
use crate::limits::MAX_NAME_CHARS;
use crate::time::{self, TimeError};
use crate::{MAX_MESSAGE_BYTES, Role};

pub const REQUIRED: [&str; 3] = ["conversation", "author", "text"];
const QUOTED_CHARS: usize = 60;

pub struct Line {
    pub title: String,
    pub author: String,
    pub text: String,
}

impl Line {
    pub fn parse(fields: Json) -> Result<Self, String> {
        let (title, author) = (title(fields)?, name(fields, "author")?);
        let text = required(fields, "text")?;
        if text.len() > MAX_MESSAGE_BYTES {
            return Err(format!(
                "The message is longer than the limit of {} MiB. Split it over several lines.",
                MAX_MESSAGE_BYTES >> 20
            ));
        }
        Ok(Self { title, author, text })
    }
}

pub fn title(fields: Json) -> Result<String, String> {
    name(fields, "conversation")
}

pub fn role_and_time(fields: Json) -> Result<(Role, Option<i64>), String> {
    Ok((role(fields)?, time(fields)?))
}

fn role(fields: Json) -> Result<Role, String> {
    let Some(role) = optional(fields, "role")? else { return Ok(Role::User) };
    match role.to_lowercase().as_str() {
        "user" | "human" => Ok(Role::User),
        "assistant" | "ai" | "bot" => Ok(Role::Assistant),
        _ => Err(format!("The role {} is not known. Write \"user\" or \"assistant\".", quoted(&role))),
    }
}

fn time(fields: Json) -> Result<Option<i64>, String> {
    let Some(value) = optional(fields, "time")? else { return Ok(None) };
    time::parse(&value).map(Some).map_err(|error| match error {
        TimeError::Ambiguous(one, other) => {
            format!("The time {} could mean two dates. Write the date as {one} or {other}.", quoted(&value))
        }
        TimeError::Unreadable => {
            format!("The time {} cannot be read. Write it like 2024-01-31T09:30:00Z, or leave it out.", quoted(&value))
        }
    })
}

/// A title or an author, spelled one way however it was typed or saved.
fn name(fields: Json, key: &str) -> Result<String, String> {
    let value = required(fields, key)?;
    // Table tools write the number 12 as 12.0.
    let is_number = fields.get(key).raw() == value;
    let name = value.strip_suffix(".0").filter(|_| is_number).unwrap_or(value.trim());
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(format!("\"{key}\" is longer than the limit of {MAX_NAME_CHARS} characters. Shorten it."));
    }
    Ok(name.nfc().collect())
}

fn required(fields: Json, key: &str) -> Result<String, String> {
    refuse_array_or_object(fields, key)?;
    fields.get(key).scalar().map(String::from).filter(|value| !value.trim().is_empty()).ok_or_else(|| {
        format!("\"{key}\" is missing or empty. Each message needs \"conversation\", \"author\" and \"text\".")
    })
}

fn optional(fields: Json, key: &str) -> Result<Option<String>, String> {
    refuse_array_or_object(fields, key)?;
    Ok(fields.get(key).trimmed())
}

fn refuse_array_or_object(fields: Json, key: &str) -> Result<(), String> {
    let value = fields.get(key);
    if value.is_array() || value.is_object() {
        return Err(format!("\"{key}\" is an array or an object. Write it as a string."));
    }
    Ok(())
}

fn quoted(value: &str) -> String {
    let shown: String = value.chars().take(QUOTED_CHARS).collect();
    format!("\"{shown}{}\"", if shown.len() < value.len() { "…" } else { "" })
}
