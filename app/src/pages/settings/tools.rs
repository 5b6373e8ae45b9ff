//! What the built-in tools have on this server, and what they may reach (admins).

use icondata_lu::{LuCheck, LuCircleCheck, LuCircleOff};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::{frame, section};
use crate::api;
use crate::texts::agent_pages::agent_pages;
use crate::texts::tool_settings::tool_settings;
use crate::texts::{fill, texts};
use crate::widgets::input::{Input, inputs, tick};
use crate::widgets::{Fields, entry, failed_page, form, load, loaded, notice, rows};
use crate::wire::{NetworkFields, ToolSettings};

pub fn tools() -> AnyView {
    let content = loaded(load("/tool-settings"), failed_page, |settings: ToolSettings| {
        let (s, settings, saved) = (tool_settings(), RwSignal::new(settings), RwSignal::new(false));
        let network = view! {
            <div on:input=move |_| saved.set(false)>{network(settings, saved)}</div>
            <div role="status">{move || saved.get().then(|| notice(LuCheck, s.saved.into_any()))}</div>
        };
        let states = move || states(settings.get());
        (section(s.on_this_server, "", states.into_any()), section(s.network, s.network_lead, network.into_any()))
            .into_any()
    });
    frame(agent_pages().tools, content)
}

fn states(settings: ToolSettings) -> AnyView {
    let s = tool_settings();
    let state = |name: &str, on: bool, notes| {
        let (picture, class, word) = if on { (LuCircleCheck, "badge", s.on) } else { (LuCircleOff, "hint", s.off) };
        entry(picture, name.into(), notes, vec![view! { <span class=class>{word}</span> }.into_any()], Vec::new())
    };
    let sandbox = match (&settings.sandbox_trouble, settings.sandbox_programs.as_slice()) {
        (Some(trouble), _) => vec![s.sandbox_off.into(), trouble.clone()],
        (None, []) => vec![s.sandbox_on.into(), s.only_shell.into()],
        (None, programs) => vec![s.sandbox_on.into(), fill(s.programs, &programs.join(", "))],
    };
    let chromium = if settings.has_chromium { s.chromium_on } else { s.chromium_off };
    let engine = settings.searxng_url.map(|_| "SearXNG").or(settings.has_brave_key.then_some("Brave"));
    let search = engine.map_or(s.search_off.into(), |engine| fill(s.search_on, engine));
    let states = vec![
        state(s.sandbox, settings.sandbox_trouble.is_none(), sandbox),
        state("Chromium", settings.has_chromium, vec![chromium.into()]),
        state(s.web_search, engine.is_some(), vec![search]),
    ];
    rows(states, "")
}

fn network(settings: RwSignal<ToolSettings>, saved: RwSignal<bool>) -> AnyView {
    let (t, s) = (texts(), tool_settings());
    let fields = move || {
        let now = settings.get();
        let fields = inputs(vec![
            Input::lines(s.allowed, "allowed").maybe(Some(now.allowed_addresses.join("\n"))).note(s.allowed_note),
            Input::address(s.searxng, "searxng").maybe(now.searxng_url).note(s.searxng_note),
            Input::secret(s.brave, "brave").placeholder(if now.has_brave_key { t.key_is_stored } else { "" }),
        ]);
        (fields, now.has_brave_key.then(|| tick(s.forget_brave, "forget", "on", false)))
    };
    let save = move |fields: Fields| async move {
        let network = NetworkFields {
            allowed_addresses: fields.words("allowed"),
            searxng_url: fields.given("searxng"),
            brave_key: fields.given("brave").or(fields.has("forget").then(String::new)),
        };
        saved.try_set(false);
        settings.try_set(api::put("/tool-settings", &network).await?);
        // The key that was typed must not stay in the page.
        if let Ok(Some(key)) = document().query_selector("[name=brave]") {
            key.unchecked_into::<HtmlInputElement>().set_value("");
        }
        saved.try_set(true);
        Ok(())
    };
    form(t.save, fields.into_any(), save)
}
