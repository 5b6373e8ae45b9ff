//! The fields of one line.

use unicode_normalization::UnicodeNormalization;

use crate::item::over_message_limit;
use crate::json::Fields;
use crate::time::{self, TimeError};
use crate::{MAX_MESSAGE_BYTES, Role};

pub const REQUIRED: [&str; 3] = ["conversation", "author", "text"];
const MAX_NAME_CHARS: usize = 1000;
const QUOTED_CHARS: usize = 60;

pub struct Line {
    pub title: String,
    pub author: String,
    pub text: String,
}

impl Line {
    pub fn parse(fields: &Fields) -> Result<Self, String> {
        let (title, author) = (title(fields)?, name(fields, "author")?);
        let text = required(fields, "text")?;
        if text.len() > MAX_MESSAGE_BYTES {
            return Err(format!("The message is {}. Split it over several lines.", over_message_limit()));
        }
        Ok(Self { title, author, text })
    }
}

pub fn title(fields: &Fields) -> Result<String, String> {
    name(fields, "conversation")
}

pub fn role_and_time(fields: &Fields) -> Result<(Role, Option<i64>), String> {
    Ok((role(fields)?, time(fields)?))
}

fn role(fields: &Fields) -> Result<Role, String> {
    let Some(role) = optional(fields, "role")? else { return Ok(Role::User) };
    match role.to_lowercase().as_str() {
        "user" | "human" => Ok(Role::User),
        "assistant" | "ai" | "bot" => Ok(Role::Assistant),
        _ => Err(format!("The role {} is not known. Write \"user\" or \"assistant\".", quoted(&role))),
    }
}

fn time(fields: &Fields) -> Result<Option<i64>, String> {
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
fn name(fields: &Fields, key: &str) -> Result<String, String> {
    let value = required(fields, key)?;
    // Table tools write the number 12 as 12.0.
    let is_number = fields.get(key) == Some(&value);
    let name = value.strip_suffix(".0").filter(|_| is_number).unwrap_or(value.trim());
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(format!("\"{key}\" is longer than the limit of {MAX_NAME_CHARS} characters. Shorten it."));
    }
    Ok(name.nfc().collect())
}

fn required(fields: &Fields, key: &str) -> Result<String, String> {
    refuse_array_or_object(fields, key)?;
    fields.scalar(key).filter(|value| !value.trim().is_empty()).ok_or_else(|| {
        format!("\"{key}\" is missing or empty. Each message needs \"conversation\", \"author\" and \"text\".")
    })
}

fn optional(fields: &Fields, key: &str) -> Result<Option<String>, String> {
    refuse_array_or_object(fields, key)?;
    Ok(fields.trimmed(key))
}

fn refuse_array_or_object(fields: &Fields, key: &str) -> Result<(), String> {
    if fields.is_array_or_object(key) {
        return Err(format!("\"{key}\" is an array or an object. Write it as a string."));
    }
    Ok(())
}

fn quoted(value: &str) -> String {
    let shown: String = value.chars().take(QUOTED_CHARS).collect();
    format!("\"{shown}{}\"", if shown.len() < value.len() { "…" } else { "" })
}
