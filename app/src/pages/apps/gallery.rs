//! The apps that someone can run.

use icondata_lu::{LuLock, LuPlus, LuSearch, LuUsers};
use leptos::prelude::*;

use super::editor::{self, Draft};
use crate::pages::workspace::{Workspace, top_bar};
use crate::paths;
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::{bar_button, check, failed_page, icon, load_all, loaded, page_title, pager};
use crate::wire::{App, AppPage};

pub fn gallery() -> AnyView {
    let (a, workspace, creating) = (apps(), Workspace::get(), RwSignal::new(false));
    workspace.follow_sidebar();
    let (words, mine, before) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(String::new()));
    let found = load_all(move || vec![listing(&words.read(), mine.get(), &before.read())]);
    let cards = loaded(found, failed_page, move |page: AppPage| {
        let none = if words.read_untracked().is_empty() { a.no_apps } else { a.none_found };
        view! {
            <div role="status">{page.items.is_empty().then(|| view! { <p class="empty quiet">{none}</p> })}</div>
            <ul class="gallery">{page.items.into_iter().map(card).collect_view()}</ul>
            {pager(before.read_untracked().is_empty(), page.next, Callback::new(move |cursor| before.set(cursor)))}
        }
        .into_any()
    });
    let search = search_box(move |typed| (words.set(typed), before.set(String::new())).1);
    let only_mine =
        check(a.only_mine.into_any(), mine.into(), move |only| (mine.set(only), before.set(String::new())).1);
    let dismiss = Callback::new(move |()| creating.set(false));
    let saved = Callback::new(move |app: App| workspace.go(paths::app(&app.id)));
    view! {
        {page_title(|| a.apps.to_owned())}
        {top_bar(view! { <h1>{a.apps}</h1>{bar_button(LuPlus, a.new_app, move || creating.set(true))} }.into_any())}
        <div class="page broad">
            <section><p class="quiet">{a.lead}</p><div class="sifting">{search}{only_mine}</div>{cards}</section>
        </div>
        {move || creating.get().then(|| untrack(|| editor::in_dialog(a.new_app, Draft::default(), saved, dismiss)))}
    }
    .into_any()
}

/// The API's address for a page of apps.
pub fn listing(words: &str, mine: bool, before: &str) -> String {
    let given = [("q", words.trim()), ("before", before)].into_iter().filter(|(_, value)| !value.is_empty());
    given.fold(format!("/apps?limit=48&mine={mine}"), |path, (name, value)| {
        format!("{path}&{name}={}", paths::encode(value))
    })
}

pub fn search_box(typed: impl Fn(String) + 'static) -> AnyView {
    let (label, typed): (_, Box<dyn Fn(String)>) = (apps().search, Box::new(typed));
    view! {
        <label class="field sought">
            {icon(LuSearch)}
            <input type="search" aria-label=label placeholder=label maxlength="200" on:input=move |event| typed(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

fn card(app: App) -> AnyView {
    view! {
        <li>
            <a href=paths::app(&app.id)>
                <strong>{app.fields.name.clone()}</strong>
                <span class="quiet">{app.fields.description.clone()}</span>
                {byline(&app)}
            </a>
        </li>
    }
    .into_any()
}

/// Who can run it, whose it is, and its version.
pub fn byline(app: &App) -> AnyView {
    let (picture, audience) = if app.shared { (LuUsers, texts().shared) } else { (LuLock, apps().private) };
    let words = format!("{audience} · {} · {}", app.owner, fill(apps().version, &app.version.to_string()));
    view! { <span class="notice">{icon(picture)}<span>{words}</span></span> }.into_any()
}
