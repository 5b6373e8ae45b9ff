//! The controls for a schedule, with its next times.

use js_sys::{Array, Intl, Object, Reflect};
use leptos::prelude::*;

use super::rhythm::{INTERVALS, LAST_DAY, Rhythm, days_of_month};
use crate::texts::triggers::triggers;
use crate::widgets::input::{Input, disclosure, only_for, options, pick, side_by_side};
use crate::widgets::{Fields, foresight};
use crate::wire::{DueTime, List, Schedule};

fn browser_zone() -> Option<String> {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
}

pub fn controls(now: Option<Schedule>, zones: Vec<String>) -> Vec<AnyView> {
    let g = triggers();
    let now =
        now.unwrap_or_else(|| Schedule { cron: "0 9 * * *".into(), time_zone: browser_zone(), ..Default::default() });
    let rhythm = Rhythm::of(&now.cron);
    let repeat = RwSignal::new(rhythm.repeat.clone());
    let repeats = [
        ("minutes", g.by_minutes),
        ("hourly", g.hourly),
        ("daily", g.daily),
        ("weekdays", g.weekdays),
        ("weekly", g.weekly),
        ("monthly", g.monthly),
        ("cron", g.cron),
    ];
    let intervals = INTERVALS.iter().map(|minutes| (minutes.to_string(), minutes.to_string())).collect();
    let weekdays =
        g.day_names.split(' ').enumerate().map(|(number, name)| (number.to_string(), name.to_owned())).collect();
    let days =
        days_of_month().map(|day| (day.clone(), if day == LAST_DAY { g.last_day.into() } else { day })).collect();
    let time = Input::text(g.time, "time").of_type("time").value(rhythm.time());
    let row = vec![
        pick(g.repeat, "repeat", options(&repeats), repeat),
        only_for(repeat, &["minutes"], vec![pick(g.interval, "interval", intervals, RwSignal::new(rhythm.interval))]),
        only_for(repeat, &["hourly"], vec![Input::whole(g.minute, "minute", 0, 59).value(rhythm.minute).view()]),
        only_for(repeat, &["weekly"], vec![pick(g.weekday, "weekday", weekdays, RwSignal::new(rhythm.weekday))]),
        only_for(repeat, &["monthly"], vec![pick(g.day, "day", days, RwSignal::new(rhythm.day))]),
        only_for(repeat, &["daily", "weekdays", "weekly", "monthly"], vec![time.view()]),
    ];
    // The API takes more forms of a date than the browser's control, which would empty itself of those.
    let bound = |label, name, at: Option<String>| {
        let fits = at.as_ref().is_none_or(|at| at.len() == "2030-01-31T07:00".len());
        Input::text(label, name).of_type(if fits { "datetime-local" } else { "text" }).maybe(at)
    };
    let bounds = vec![
        side_by_side(vec![bound(g.starts, "starts", now.starts_at), bound(g.ends, "ends", now.ends_at)]),
        Input::whole(g.max_runs, "max-runs", 1, u32::MAX).maybe(now.max_runs).view(),
    ];
    let zone = view! {
        <label class="field">
            <span>{g.time_zone}</span>
            <input name="zone" list="zones" placeholder="UTC" autocomplete="off" spellcheck="false" value=now.time_zone />
        </label>
        <datalist id="zones">{zones.into_iter().map(|zone| view! { <option value=zone></option> }).collect_view()}</datalist>
    };
    let next = foresight(Signal::stored("/schedule-times".to_owned()), read, next_times);
    vec![
        view! { <div class="field-row">{row}</div> }.into_any(),
        only_for(repeat, &["cron"], vec![Input::text(g.cron, "cron").value(now.cron).note(g.cron_note).view()]),
        zone.into_any(),
        disclosure(g.bounds, bounds),
        view! { <div class="next-times" role="status"><strong>{g.next_times}</strong>{next}</div> }.into_any(),
    ]
}

fn next_times(times: List<DueTime>) -> AnyView {
    view! { <ol>{times.items.into_iter().map(|due| view! { <li>{due.local}</li> }).collect_view()}</ol> }.into_any()
}

pub fn read(fields: &Fields) -> Schedule {
    let time = fields.given("time").unwrap_or_else(|| format!("0:{}", fields.whole("minute").unwrap_or_default()));
    let mut parts = time.split(':').map(|part| part.parse().unwrap_or_default());
    let rhythm = Rhythm {
        repeat: fields.get("repeat"),
        interval: fields.get("interval"),
        hour: parts.next().unwrap_or_default(),
        minute: parts.next().unwrap_or_default(),
        weekday: fields.get("weekday"),
        day: fields.get("day"),
        expression: fields.get("cron"),
    };
    Schedule {
        cron: rhythm.cron(),
        time_zone: fields.given("zone"),
        starts_at: fields.given("starts"),
        ends_at: fields.given("ends"),
        max_runs: fields.whole("max-runs"),
    }
}
