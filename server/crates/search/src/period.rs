//! The day or month that a query names, as in "what did we ship in March?".

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use regex::Regex;

const MONTHS: &str = "january|february|march|april|may|june|july|august|september|october|november|december";
/// People speak of something for about this many days after it happened.
const DAYS_AFTER: i64 = 7;

static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let (year, number, end) = ("(?<year>(?:19|20)[0-9]{2})", "[0-9]{1,2}", r"(?-u:\b)");
    let day = |name| format!("(?<{name}>{number})(?:st|nd|rd|th)?{end}");
    let (early, late) = (day("early"), day("day"));
    [
        format!("{year}[-/](?<month>{number}){end}(?:[-/](?<day>{number}))?"),
        format!("(?:{year} ?年 ?)?(?<month>{number}) ?月(?: ?(?<day>{number}) ?[日号])?"),
        format!("{end}(?:(?<in>in )|{early} )?(?<month>{MONTHS}){end},? ?(?:{late},? ?)?{year}?"),
    ]
    .map(|form| Regex::new(&form).expect("the forms are valid"))
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Period {
    year: Option<i16>,
    month: i8,
    day: Option<i8>,
}

impl Period {
    pub fn named_in(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        FORMS.iter().flat_map(|form| form.captures_iter(&text)).find_map(|found| {
            let part = |name| found.name(name).map(|part| part.as_str());
            // Alone, these are more often verbs.
            if matches!(found[0].trim_end_matches([',', ' ']), "may" | "march") {
                return None;
            }
            let named = (1..).zip(MONTHS.split('|')).find(|(_, name)| *name == &found["month"]);
            Some(Self {
                year: part("year").and_then(|year| year.parse().ok()),
                month: named.map(|(month, _)| month).or(found["month"].parse().ok()).filter(|month| *month <= 12)?,
                day: part("day").or(part("early")).and_then(|day| day.parse().ok()),
            })
        })
    }

    /// Whether something written at this time may speak of the period.
    pub fn covers(self, created_at: i64) -> bool {
        let Ok(time) = Timestamp::from_millisecond(created_at) else { return false };
        let written = Offset::UTC.to_datetime(time).date();
        let holds = |date: Date| {
            date.month() == self.month
                && self.year.is_none_or(|year| year == date.year())
                && self.day.is_none_or(|day| day == date.day())
        };
        (0..=DAYS_AFTER).any(|days| holds(written.saturating_sub(days.days())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_in_either_language() {
        let period = |year, month, day| Some(Period { year, month, day });
        for text in ["on 5 March, 2024?", "March 5th 2024", "since 2024-03-05", "2024年3月5日的发布"] {
            assert_eq!(Period::named_in(text), period(Some(2024), 3, Some(5)), "{text}");
        }
        assert_eq!(Period::named_in("may we see May 2023"), period(Some(2023), 5, None));
        assert_eq!(Period::named_in("in May"), period(None, 5, None));
        for text in ["it may fail", "the mayor", "INC-2024-77", "等了3个月"] {
            assert_eq!(Period::named_in(text), None, "{text}");
        }
    }

    #[test]
    fn a_period_lasts_into_the_next_week() {
        let december = Period::named_in("December 2023").unwrap();
        let covers =
            |day: &str| december.covers(format!("{day}T12:00Z").parse::<Timestamp>().unwrap().as_millisecond());
        assert_eq!(["2023-11-30", "2023-12-01", "2024-01-07", "2024-01-08"].map(covers), [false, true, true, false]);
    }
}
