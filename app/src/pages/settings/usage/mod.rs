//! Tokens and cost, by day, person, agent and turn.

mod chart;
mod figures;
mod terms;

use figures::{cost, grouped, table, tokens};
use leptos::prelude::*;
use terms::Setting;

use super::{frame, section};
use crate::boot::is_admin;
use crate::paths;
use crate::texts::agent_pages::agent_pages;
use crate::texts::usage::usage as words;
use crate::texts::{fill, texts, title_or_default};
use crate::widgets::input::disclosure;
use crate::widgets::{button, failed_page, hint, load_all, loaded, progress_bar, time};
use crate::wire::{Progress, SpentBy, SpentIn, SpentOn, UsageReport};

pub fn usage() -> AnyView {
    let (days, setting) = (RwSignal::new(30), RwSignal::new(None));
    let report = load_all(move || vec![format!("/usage?days={}", days.get())]);
    let content = loaded(report, failed_page, move |report| sections(report, days, setting));
    let close = Callback::new(move |()| {
        setting.set(None);
        report.refetch();
    });
    frame(words().usage, (content, move || setting.get().map(|setting| terms::dialog_for(setting, close))).into_any())
}

fn sections(report: UsageReport, period: RwSignal<u32>, setting: RwSignal<Option<Setting>>) -> AnyView {
    let (u, UsageReport { total, days, agents, people, turns, prices, this_month, limit }) = (words(), report);
    let named = |all: Vec<SpentOn>| all.into_iter().map(|on| (on.name.into_any(), on.spent)).collect();
    let figure = |label: &'static str, value: String| view! { <div><dt>{label}</dt><dd>{value}</dd></div> }.into_any();
    let totals = vec![
        figure(u.input, grouped(total.input)),
        figure(u.output, grouped(total.output)),
        figure(u.cost, cost(total.cost)),
    ];
    let mut overview = vec![periods(period), view! { <dl class="totals">{totals}</dl> }.into_any()];
    if tokens(total) == 0 {
        overview.push(hint(u.nothing_used));
    } else {
        overview.push(chart::chart(&days));
        overview.push(disclosure(u.as_table, vec![table(u.by_day, u.day, named(days))]));
    }
    let mut sections = vec![
        section(if is_admin() { u.everyones } else { u.yours }, "", overview.into_any()),
        section(u.this_month, "", allowance(this_month, limit)),
    ];
    let mut add = |title, lead, heading, rows: Vec<_>| {
        sections.extend((!rows.is_empty()).then(|| section(title, lead, table(title, heading, rows))));
    };
    if is_admin() || people.len() > 1 {
        add(u.by_person, "", texts().name, people.into_iter().map(|by| (person(&by, setting), by.spent)).collect());
    }
    add(u.by_agent, "", agent_pages().agent, named(agents));
    add(u.by_turn, u.by_turn_lead, u.turn, turns.into_iter().map(|spent| (turn(&spent), spent.spent)).collect());
    sections.extend(is_admin().then(|| section(u.prices, u.prices_lead, terms::prices(prices, setting))));
    sections.into_any()
}

fn periods(period: RwSignal<u32>) -> AnyView {
    let option = |days: u32| {
        let pressed = move || if period.get() == days { "true" } else { "false" };
        view! { <button type="button" aria-pressed=pressed on:click=move |_| period.set(days)>{fill(words().days, &days.to_string())}</button> }
    };
    let options = Vec::from([7, 30, 90, 365].map(option));
    view! { <div><div class="segments" role="group" aria-label=words().period>{options}</div></div> }.into_any()
}

fn allowance(used: i64, limit: Option<i64>) -> AnyView {
    let u = words();
    let sentence = |text: String| view! { <p>{text}</p> }.into_any();
    let Some(limit) = limit else { return sentence(fill(u.used_freely, &grouped(used))) };
    let mut parts = vec![sentence(fill(&fill(u.used_of, &grouped(used)), &grouped(limit)))];
    parts.push(if used < limit {
        progress_bar(u.used, Progress { done: used as u64, total: limit as u64 })
    } else {
        view! { <p class="error">{u.limit_reached}</p> }.into_any()
    });
    parts.into_any()
}

fn person(by: &SpentBy, setting: RwSignal<Option<Setting>>) -> AnyView {
    let (u, SpentBy { user_id, name, limit, .. }) = (words(), by.clone());
    let Some(id) = user_id else { return u.guests.into_any() };
    let now = limit.map_or(u.no_limit.to_owned(), |limit| fill(u.a_month, &grouped(limit)));
    let limiting = Setting::Limit { id, name: name.clone(), limit };
    let change = is_admin().then(|| button("link", u.set_limit, move || setting.set(Some(limiting.clone()))));
    view! { <span class="stacked">{name}<span class="hint">{now}" "{change}</span></span> }.into_any()
}

fn turn(turn: &SpentIn) -> AnyView {
    let title = format!("{} #{}", title_or_default(&turn.title), turn.position);
    view! {
        <span class="stacked">
            <a href=paths::message(&turn.conversation_id, turn.position)>{title}</a>
            <span class="hint">{format!("{} · {} · ", turn.agent, turn.model)}{time(turn.at.clone())}</span>
        </span>
    }
    .into_any()
}
