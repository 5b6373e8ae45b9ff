//! Checks one record's JSON, and says where in the file it goes wrong.

use memchr::{memchr, memchr_iter};
use serde::de::IgnoredAny;

use super::Position;
use super::outline::MAX_VALUES;
use crate::MAX_RECORD_BYTES;
use crate::error::Cause;

pub const STRAY_COMMA: &str = "a stray comma";

/// Why one record cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Flaw {
    #[error("It is not a JSON object.")]
    NotJson,
    #[error("It is not valid JSON at column {}: {fault}.", at.column)]
    Syntax { at: Position, fault: String },
    #[error("It ends at column {}, in the middle of its JSON. Write a line break inside a text as \\n.", .0.column)]
    Unfinished(Position),
    #[error("It has more values than the limit of {MAX_VALUES} for one conversation or line.")]
    TooManyValues,
    #[error("It is larger than the limit of {} MiB for one conversation or line.", MAX_RECORD_BYTES >> 20)]
    TooLarge,
}

/// The record as valid JSON. The outer error is the whole file's: a wrong encoding never concerns one record only.
pub fn check(record: &mut [u8], start: Position) -> Result<Result<&str, Flaw>, Cause> {
    replace_lone_surrogates(record);
    let text = match str::from_utf8(record) {
        Ok(text) => text,
        Err(error) if error.error_len().is_some() => {
            return Err(Cause::NotUtf8(start.after(&record[..error.valid_up_to()])));
        }
        // Cut off inside a character. What comes before it tells the rest.
        Err(_) => record.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
    };
    Ok(match serde_json::from_str::<IgnoredAny>(text) {
        // A lost quote or bracket makes a record look huge, so a syntax error comes before the limits.
        Err(error) if !error.is_eof() => {
            Err(Flaw::Syntax { at: start.after(text_before(&error, record)), fault: explain(&error, record) })
        }
        _ if record.len() > MAX_RECORD_BYTES => Err(Flaw::TooLarge),
        Err(_) => Err(Flaw::Unfinished(start.after(record))),
        Ok(_) => Ok(text),
    })
}

/// The parser's message without its place, which counts from the record and not from the file.
pub fn fault_of(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let fault = message.rsplit_once(" at line ").map_or(&*message, |(fault, _)| fault);
    fault.chars().take(200).collect()
}

fn explain(error: &serde_json::Error, record: &[u8]) -> String {
    let before = text_before(error, record);
    match (before.trim_ascii_end().last(), record.get(before.len())) {
        (Some(b','), Some(b',' | b'}' | b']')) | (Some(b'{' | b'['), Some(b',')) => STRAY_COMMA.to_owned(),
        _ => fault_of(error),
    }
}

fn text_before<'a>(error: &serde_json::Error, record: &'a [u8]) -> &'a [u8] {
    let line_start = memchr_iter(b'\n', record).take(error.line().saturating_sub(1)).last().map_or(0, |at| at + 1);
    &record[..(line_start + error.column()).saturating_sub(1).min(record.len())]
}

/// JavaScript writes half an emoji where it cut a string, and a Rust string cannot hold one.
/// The replacement has the same length, so places in the file stay true.
fn replace_lone_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr(b'\\', rest)) {
        at += found;
        match (escaped_unit(json, at), escaped_unit(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 6,
            (Some(0xD800..=0xDFFF), _) => json[at..at + 6].copy_from_slice(br"\uFFFD"),
            _ => {}
        }
        at += 2;
    }
}

fn escaped_unit(json: &[u8], at: usize) -> Option<u32> {
    let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
}
