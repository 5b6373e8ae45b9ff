//! Reads a time in any spelling that has only one meaning.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// 1973 to 2200. Narrow enough that seconds, milliseconds and finer units cannot be taken for one another, nor a year
/// or a spreadsheet's day number for any of them.
const EPOCH_SECONDS: std::ops::Range<f64> = 1e8..7.26e9;

const DATES: [&str; 16] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%m.%d.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %B %Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%B %d %Y",
    "%b %d %Y",
    "%Y %b %d",
];
const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%I %p", "%H:%M:%S%.f", "%H:%M"];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

pub enum TimeError {
    /// Day and month could be either way round.
    Ambiguous(Date, Date),
    Unreadable,
}

/// Milliseconds since the epoch. A time without a zone is in UTC.
pub fn parse(text: &str) -> Result<i64, TimeError> {
    match text.parse().ok().and_then(from_epoch).or_else(|| from_iso(text)) {
        Some(time) => Ok(time),
        None => from_spelled(text),
    }
}

pub fn from_epoch(number: f64) -> Option<i64> {
    let seconds = [1.0, 1e3, 1e6, 1e9].iter().map(|unit| number / unit).find(|s| EPOCH_SECONDS.contains(s))?;
    // Rounding to microseconds first keeps a decimal such as .102 from falling to .101.
    Some((seconds * 1e6).round() as i64 / 1000)
}

fn from_iso(text: &str) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    if pieces.offset().is_none() && pieces.time_zone_annotation().is_some() {
        return None;
    }
    let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
    milliseconds(pieces.date(), pieces.time().unwrap_or(Time::midnight()), offset)
}

fn from_spelled(text: &str) -> Result<i64, TimeError> {
    let text = without_filler(text);
    let mut readings = DATES.iter().filter_map(|format| {
        let (fields, length) = BrokenDownTime::parse_prefix(format, &text).ok()?;
        // A two-digit year could as well be the day.
        let date = fields.to_date().ok().filter(|date| date.year() >= 1000)?;
        let (time, offset) = clock(text.get(length..)?.trim_start_matches([' ', 'T']))?;
        Some((date, milliseconds(date, time, offset)?))
    });
    let (date, time) = readings.next().ok_or(TimeError::Unreadable)?;
    match readings.find(|(other, _)| *other != date) {
        Some((other, _)) => Err(TimeError::Ambiguous(date, other)),
        None => Ok(time),
    }
}

/// "Wednesday, January 31st, 2024 at 9:30" becomes "January 31 2024 9:30".
fn without_filler(text: &str) -> String {
    let is_weekday = |word: &str| word.len() >= 3 && WEEKDAYS.iter().any(|day| day.starts_with(&word.to_lowercase()));
    let words = text.split(|c: char| c.is_whitespace() || c == ',');
    let kept = words.filter(|word| !matches!(*word, "" | "at" | "of") && !is_weekday(word)).map(|word| {
        let number = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending));
        number.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(word)
    });
    kept.collect::<Vec<_>>().join(" ")
}

fn clock(text: &str) -> Option<(Time, Offset)> {
    if text.is_empty() {
        return Some((Time::midnight(), Offset::UTC));
    }
    CLOCKS.iter().find_map(|format| {
        let (fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        Some((fields.to_time().ok()?, zone(text.get(length..)?.trim_start())?))
    })
}

/// Abbreviations such as CST and IST each name several zones, so only UTC and offsets are read.
fn zone(text: &str) -> Option<Offset> {
    let offset = ["UTC", "GMT", "Z"].iter().find_map(|utc| text.strip_prefix(utc)).unwrap_or(text);
    if offset.is_empty() {
        return Some(Offset::UTC);
    }
    ["%:z", "%z", "%:::z"].iter().find_map(|format| BrokenDownTime::parse(format, offset).ok()?.offset())
}

fn milliseconds(date: Date, time: Time, offset: Offset) -> Option<i64> {
    Some(offset.to_timestamp(date.to_datetime(time)).ok()?.as_millisecond())
}

/// A time in Cothread's own format: written as RFC 3339, and read in any spelling.
pub mod written {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(time: &Option<i64>, serializer: S) -> Result<S::Ok, S::Error> {
        time.and_then(|time| jiff::Timestamp::from_millisecond(time).ok()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
        let read = |text: String| super::parse(&text).map_err(|_| D::Error::custom("a time cannot be read"));
        Option::<String>::deserialize(deserializer)?.map(read).transpose()
    }
}
