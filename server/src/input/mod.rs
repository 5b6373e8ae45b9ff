//! Reads requests, and answers bad ones with a problem document.

mod json;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use cothread_app::Language;
pub use json::{Json, MAX_JSON_BYTES, body};
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::clock::{self, NEVER};
use crate::db::storable;
use crate::id::Id;
use crate::problem::{Problem, Result};

pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|bad| Problem::new(bad.status(), "bad_request", bad.body_text()))
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|_| Problem::not_found())
    }
}

/// The one that the reader chose in Settings, else their browser's.
pub fn language(headers: &HeaderMap) -> Language {
    let accepted = headers.get(header::ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    Language::negotiate(cookie_value(headers, Language::COOKIE).as_deref().unwrap_or(accepted))
}

pub fn cookie_value(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let found = lines.flat_map(cookie::Cookie::split_parse).flatten().find(|cookie| cookie.name() == name)?;
    Some(found.value().to_owned())
}

/// `text` on one line, with single spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    storable(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
}

/// A label that can't be refused: on one line, and cut to its limit.
pub fn shortened(text: &str, most_chars: usize) -> String {
    one_line(text).chars().take(most_chars).collect()
}

/// Names that differ only in case, width or spacing are the same name.
pub fn fold(name: &str) -> String {
    one_line(&name.nfkc().collect::<String>()).to_lowercase()
}

/// A name or title: one line that is neither empty nor too long.
pub fn label(what: &str, text: &str, most_chars: usize) -> Result<String> {
    let line = one_line(text);
    match line.chars().count() {
        0 => Err(Problem::invalid("empty", format!("The {what} is empty."))),
        count if count > most_chars => {
            Err(Problem::invalid("too_long", format!("The {what} has {count} characters; the limit is {most_chars}.")))
        }
        _ => Ok(line),
    }
}

pub fn client_id(id: &str) -> Result<String> {
    const MOST_BYTES: usize = 512;
    let detail = || Problem::invalid("bad_request", format!("`client_id` must have from 1 to {MOST_BYTES} bytes."));
    (1..=MOST_BYTES).contains(&id.len()).then(|| storable(id.to_owned())).ok_or_else(detail)
}

/// An `expires_at`. With none, it never comes.
pub fn expiry(given: Option<&str>) -> Result<i64> {
    let Some(given) = given else { return Ok(NEVER) };
    let refusal = |cause| Problem::invalid("bad_expiry", format!("`expires_at` {cause}."));
    let at = given.trim().parse::<jiff::Timestamp>();
    let at = at.map_err(|_| refusal("must be a date and a time with its zone, such as 2030-01-31T18:00:00Z"))?;
    Some(at.as_millisecond()).filter(|at| *at > clock::now()).ok_or_else(|| refusal("is in the past"))
}

/// A page size from 1 to `most`.
pub fn limit(asked: Option<i64>, default: i64, most: i64) -> Result<i64> {
    let limit = asked.unwrap_or(default);
    let detail = || Problem::invalid("bad_request", format!("`limit` is {limit}; it must be from 1 to {most}."));
    (1..=most).contains(&limit).then_some(limit).ok_or_else(detail)
}

/// Reads a page's `next`, which is a time and an id. With none, the page starts at the newest.
pub fn page_mark(before: Option<&str>) -> Result<(i64, Id)> {
    let parse = |mark: &str| mark.split_once('_').and_then(|(at, id)| at.parse().ok().zip(id.parse().ok()));
    let mark = before.map_or(Some((i64::MAX, Id(0))), parse);
    mark.ok_or_else(|| Problem::invalid("bad_request", "`before` is not a page's `next`."))
}

/// Cuts rows, of which one more than `limit` was asked for, to a page. Returns its last if another page follows.
pub fn cut_page<T>(rows: &mut Vec<T>, limit: i64) -> Option<&T> {
    let more = rows.len() as i64 > limit;
    rows.truncate(limit as usize);
    rows.last().filter(|_| more)
}

/// A field's text without the space around it, unless it was left blank.
pub fn filled(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// Refuses a number outside its range.
pub fn within<T: PartialOrd + std::fmt::Display>(
    what: &str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<()> {
    let detail = || format!("The {what} must be from {} to {}, not {value}.", range.start(), range.end());
    if range.contains(&value) { Ok(()) } else { Err(Problem::invalid("bad_request", detail())) }
}

/// Refuses a list that is longer than its limit.
pub fn at_most(what: &str, count: usize, most: usize) -> Result<()> {
    let detail = || Problem::invalid("too_long", format!("There are {count} {what}; the limit is {most}."));
    (count <= most).then_some(()).ok_or_else(detail)
}
