//! The reader's runs, newest first. The address holds the filters and the page.

use icondata_lu::LuZap;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;

use super::brief::{describe, rows};
use super::frame;
use super::task::new_task;
use crate::pages::workspace::Workspace;
use crate::texts::runs::runs;
use crate::widgets::{button, chip, load, load_all, loaded, pager, select};
use crate::wire::{AppPage, RunPage, RunStatus};
use crate::{api, paths};

const STATUSES: [RunStatus; 5] =
    [RunStatus::Waiting, RunStatus::Running, RunStatus::Completed, RunStatus::Failed, RunStatus::Cancelled];

/// The query, which the page and the API share, with `changed` set to a value. Changing a filter starts from the newest.
fn query(now: &ParamsMap, changed: Option<(&str, &str)>) -> String {
    let pair = |name: &str| {
        let value = match changed {
            Some((changed, value)) if changed == name => value,
            Some(_) if name == "before" => "",
            _ => now.get_str(name)?,
        };
        (!value.is_empty()).then(|| format!("{name}={}", paths::encode(value)))
    };
    ["app", "trigger", "status", "before"].into_iter().filter_map(pair).collect::<Vec<_>>().join("&")
}

pub fn history() -> AnyView {
    let (r, workspace, address, tasking) = (runs(), Workspace::get(), use_query_map(), RwSignal::new(false));
    let chosen =
        move |name| Signal::derive(move || address.try_with(|now| now.get(name)).flatten().unwrap_or_default());
    let choose = move |name, value: String| {
        let path = format!("{}?{}", paths::RUNS, query(&address.read_untracked(), Some((name, &value))));
        workspace.go(path.trim_end_matches('?').to_owned());
    };
    let path = move || format!("/runs?limit=50&{}", query(&address.read(), None));
    let list = loaded(load_all(move || vec![path()]), api::Error::line, move |first: RunPage| {
        let (page, now) = (RwSignal::new(first), address.get_untracked());
        workspace.keep_fresh(page, untrack(path), || ());
        let (is_first, none) =
            (now.get_str("before").is_none(), if query(&now, None).is_empty() { r.no_runs } else { r.none_match });
        let (is_empty, next) =
            (Memo::new(move |_| page.read().items.is_empty()), Memo::new(move |_| page.read().next.clone()));
        let turn = Callback::new(move |cursor| choose("before", cursor));
        view! {
            {rows(page, true)}
            {move || is_empty.try_get()?.then(|| view! { <p class="empty quiet">{none}</p> })}
            {move || Some(pager(is_first, next.try_get()?, turn))}
        }
        .into_any()
    });
    let mut statuses = vec![(String::new(), r.any_status.to_owned())];
    statuses.extend(STATUSES.map(describe).map(|(name, label, _)| (name.to_owned(), label.to_owned())));
    let apps = loaded(load("/apps?limit=100"), api::Error::line, move |apps: AppPage| {
        let (mut options, app) = (vec![(String::new(), r.any_app.to_owned())], chosen("app"));
        options.extend(apps.items.into_iter().map(|app| (app.id, app.fields.name)));
        if options.iter().all(|(id, _)| *id != app.get_untracked()) {
            options.push((app.get_untracked(), r.this_app.into()));
        }
        select(r.app.into(), options, app, move |id| choose("app", id))
    });
    let trigger = chosen("trigger");
    let one_trigger = move || chip(LuZap, r.one_trigger.into_any(), move || choose("trigger", String::new()));
    let content = view! {
        <section>
            <div class="sifting">
                {select(r.status.into(), statuses, chosen("status"), move |status| choose("status", status))}
                {apps}
                {move || (!trigger.read().is_empty()).then(one_trigger)}
                {button("primary", r.new_task, move || tasking.set(true))}
            </div>
            {list}
        </section>
        {move || tasking.get().then(|| untrack(|| new_task(Callback::new(move |()| tasking.set(false)))))}
    };
    frame(r.history, content.into_any())
}
