//! When a schedule is due.

use axum::extract::State;
use cothread_app::wire::{DueTime, List, Schedule};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::civil::DateTime;
use jiff::tz::{self, TimeZone};
use jiff::{Timestamp, ZonedDateTime};

use crate::clock;
use crate::input::{self, Json};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const SHOWN: i64 = 5;

pub struct Timetable {
    cron: Cron,
    zone: TimeZone,
    first: Timestamp,
    last: Timestamp,
    pub most_runs: i64,
}

fn refusal(detail: String) -> Problem {
    Problem::invalid("bad_schedule", detail)
}

/// A time as people write it. A date alone is its start, or with `is_end` its end.
fn moment(given: Option<&str>, zone: &TimeZone, is_end: bool) -> Result<Option<Timestamp>> {
    let Some(given) = given.map(input::fold).filter(|given| !given.is_empty()) else { return Ok(None) };
    let local = || {
        let spelled = given.replace(['/', '年', '月'], "-").replace('日', " ");
        let (date, time) = spelled.trim().split_once([' ', 't']).unwrap_or((spelled.trim(), ""));
        let date = jiff::civil::Date::strptime("%Y-%m-%d", date).ok().filter(|date| date.year() >= 1000)?;
        let time = match time.trim() {
            "" if is_end => jiff::civil::Time::MAX,
            "" => jiff::civil::Time::MIN,
            time => time.parse().or_else(|_| jiff::civil::Time::strptime("%H:%M", time)).ok()?,
        };
        Some(zone.to_timestamp(DateTime::from_parts(date, time)).unwrap_or(Timestamp::MAX))
    };
    let which = if is_end { "end" } else { "start" };
    let unread =
        || refusal(format!("The {which} must be a date with its year first, such as 2030-01-31 or 2030-01-31 07:00."));
    given.parse().ok().or_else(local).map(Some).ok_or_else(unread)
}

impl Timetable {
    pub fn of(schedule: &Schedule) -> Result<Self> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true);
        let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let cron = parser.parse(&input::fold(&input::label("cron line", &schedule.cron, 200)?)).map_err(|error| {
            refusal(format!(
                "The cron line needs a minute, an hour, a day, a month and a weekday, as in 0 7 * * 1-5. {error}"
            ))
        })?;
        let zone = match schedule
            .time_zone
            .as_deref()
            .map(|name| input::shortened(name, 64))
            .filter(|name| !name.is_empty())
        {
            None => TimeZone::UTC,
            Some(name) => TimeZone::get(&name.replace(' ', "_")).map_err(|_| {
                refusal(format!("The server knows no time zone {name}. Give one such as America/Chicago."))
            })?,
        };
        let most_runs = schedule.max_runs.map_or(i64::MAX, i64::from);
        if most_runs == 0 {
            return Err(refusal("The number of runs must be at least 1.".into()));
        }
        let first = moment(schedule.starts_at.as_deref(), &zone, false)?.unwrap_or(Timestamp::MIN);
        let last = moment(schedule.ends_at.as_deref(), &zone, true)?.unwrap_or(Timestamp::MAX);
        Ok(Self { cron, zone, first, last, most_runs })
    }

    fn zoned(&self, at: i64) -> ZonedDateTime {
        Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(self.zone.clone())
    }

    /// The first due time that is later than `after`.
    pub fn next(&self, after: i64) -> Option<i64> {
        // Whole seconds, so that a due time is the same whenever it is worked out.
        let from = (after.div_euclid(1000) + 1).max(self.first.as_second());
        let next = self.cron.find_next_occurrence(&self.zoned(from * 1000), true).ok()?.timestamp();
        (next <= self.last).then(|| next.as_millisecond())
    }

    pub fn first_due(&self) -> Result<i64> {
        self.next(clock::now())
            .ok_or_else(|| refusal("This schedule is never due. Check its days, its start and its end.".into()))
    }

    /// From `due` on, for a schedule that has had `runs`.
    pub fn coming(&self, due: Option<i64>, runs: i64) -> Vec<DueTime> {
        let shown =
            |at| DueTime { at: clock::rfc3339(at), local: self.zoned(at).strftime("%Y-%m-%d %H:%M %Z").to_string() };
        let times = std::iter::successors(due, |at| self.next(*at));
        times.take((self.most_runs - runs).clamp(0, SHOWN) as usize).map(shown).collect()
    }
}

/// Check a schedule, and see its next five times.
#[utoipa::path(post, path = "/schedule-times", tag = "runs", request_body = Schedule, responses((status = 200, body = List<DueTime>)))]
pub(super) async fn schedule_times(
    _: State<Site>,
    _: Caller,
    Json(schedule): Json<Schedule>,
) -> Result<Json<List<DueTime>>> {
    let timetable = Timetable::of(&schedule)?;
    Ok(Json(List { items: timetable.coming(Some(timetable.first_due()?), 0) }))
}

/// List the time zones that a schedule can have.
#[utoipa::path(get, path = "/time-zones", tag = "runs", responses((status = 200, body = List<String>)))]
pub(super) async fn list_time_zones(_: State<Site>, _: Caller) -> Json<List<String>> {
    let is_place =
        |name: &String| name.contains('/') && name.starts_with(char::is_uppercase) && !name.starts_with("Etc/");
    let places = tz::db().available().map(|name| name.to_string()).filter(is_place);
    Json(List { items: ["UTC".to_owned()].into_iter().chain(places).collect() })
}
