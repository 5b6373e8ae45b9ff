//! Search as you type: hits on the left, and the conversation around the chosen one on the right.

use gloo_timers::future::TimeoutFuture;
use icondata_lu::{LuInfo, LuSearch};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use leptos_router::hooks::use_navigate;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::texts::{fill, texts, title_or_default};
use crate::widgets::{dialog, icon, notice, select, time};
use crate::wire::{Hit, List, Meaning, Message, MessagePage, SearchResults, Tag, WorkspaceStatus};
use crate::{api, markdown, paths};

const TYPING_PAUSE_MS: u32 = 70;
const STATUS_PAUSE_MS: u32 = 1500;

/// `open` is the conversation on the page, which the search can be narrowed to.
pub fn search_dialog(open: Option<String>, dismiss: Callback<()>) -> AnyView {
    let t = texts();
    let (query, narrowed, chosen) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(0));
    let found = RwSignal::new(None::<api::Result<Vec<Hit>>>);
    // Enter opens the first hit of what was typed, so it waits if that answer is still on its way.
    let (stale, entered) = (RwSignal::new(false), RwSignal::new(false));
    let (status, tag) = (watch_status(), RwSignal::new(String::new()));
    // The search runs again when the model is ready and when the index has caught up.
    let ready = Memo::new(move |_| {
        status.read().as_ref().map(|status| (status.meaning == Meaning::Ready, status.index_pending == 0))
    });
    let within = open.clone().unwrap_or_default();
    // Running again cancels the request before, so a slow answer never replaces a newer one.
    Effect::new(move || {
        let _ = ready.get();
        let scope = if narrowed.get() { format!("&conversation={within}") } else { String::new() };
        let (path, blank) = (
            format!("/search?q={}&tag={}{scope}", paths::encode(&query.read()), paths::encode(&tag.read())),
            query.read().trim().is_empty(),
        );
        spawn_local_scoped_with_cancellation(async move {
            TimeoutFuture::new(TYPING_PAUSE_MS).await;
            // An empty query is sent too: it makes the server load its model while the first word is typed.
            let hits = api::get::<SearchResults>(&path).await.map(|results| results.items);
            let hits = (!blank).then_some(hits);
            if found.with_untracked(|shown| *shown != hits) {
                chosen.set(0);
                found.set(hits);
            }
            stale.set(false);
        });
    });
    let hit = Memo::new(move |_| found.read().as_ref()?.as_ref().ok()?.get(chosen.get()).cloned());
    let navigate = use_navigate();
    let go = Callback::new(move |hit: Hit| {
        navigate(&paths::message(&hit.conversation_id, hit.position), Default::default());
        dismiss.run(());
    });
    Effect::new(move || {
        if entered.get() && !stale.get() {
            entered.set(false);
            hit.get_untracked().into_iter().for_each(|hit| go.run(hit));
        }
    });
    let on_key = move |key: KeyboardEvent| {
        let count = found.with_untracked(|found| found.iter().flatten().map(Vec::len).sum::<usize>()).max(1);
        match key.key().as_str() {
            "ArrowDown" => chosen.update(|chosen| *chosen = (*chosen + 1) % count),
            "ArrowUp" => chosen.update(|chosen| *chosen = (*chosen + count - 1) % count),
            "Enter" => entered.set(true),
            _ => return,
        }
        key.prevent_default();
        reveal(&format!("#hit-{}", chosen.get_untracked()), ScrollLogicalPosition::Nearest);
    };
    let hits = move || match found.get() {
        None => view! { <p class="hint">{t.search_lead}</p> }.into_any(),
        Some(Err(error)) => error.line(),
        Some(Ok(hits)) if hits.is_empty() => view! { <p class="hint" role="status">{t.no_hits}</p> }.into_any(),
        Some(Ok(hits)) => {
            let options = hits.into_iter().enumerate().map(|(index, hit)| option(index, hit, chosen, go));
            view! { <ul id="hits" role="listbox" aria-label=t.results>{options.collect_view()}</ul> }.into_any()
        }
    };
    let narrowing = open.map(
        |_| view! { <label class="check"><input type="checkbox" bind:checked=narrowed />{t.this_conversation}</label> },
    );
    let content = view! {
        <div class="search-bar">
            {icon(LuSearch)}
            <input
                role="combobox"
                aria-label=t.search
                aria-controls="hits"
                aria-expanded=move || hit.read().is_some().to_string()
                aria-activedescendant=move || hit.read().as_ref().map(|_| format!("hit-{}", chosen.get()))
                placeholder=t.search_placeholder
                autocomplete="off"
                on:input:target=move |event| { stale.set(true); entered.set(false); query.set(event.target().value()); }
                on:keydown=on_key
            />
            {tag_choice(tag)}
            {narrowing}
        </div>
        <div class="search-panes">
            <div class="hits" tabindex="0">{hits}</div>
            {preview(hit)}
        </div>
        <div role="status">{move || status.get().and_then(shortfall).map(|why| notice(LuInfo, why.into_any()))}</div>
    };
    dialog("search", t.search, dismiss, content.into_any())
}

/// Shown only to someone whose conversations have tags.
fn tag_choice(tag: RwSignal<String>) -> AnyView {
    let (t, tags) = (texts(), RwSignal::new(Vec::new()));
    spawn_local_scoped_with_cancellation(async move {
        drop(api::get("/tags").await.map(|all: List<Tag>| tags.set(all.items)))
    });
    let choice = move || {
        let mut options = vec![(String::new(), t.any_tag.to_owned())];
        options.extend(tags.get().into_iter().map(|tag| (tag.name.clone(), format!("#{}", tag.name))));
        (options.len() > 1).then(|| select(t.tags.into(), options, tag.into(), move |name| tag.set(name)))
    };
    choice.into_any()
}

fn watch_status() -> Memo<Option<WorkspaceStatus>> {
    let status = RwSignal::new(None);
    spawn_local_scoped_with_cancellation(async move {
        loop {
            status.set(api::get("/status").await.ok());
            TimeoutFuture::new(STATUS_PAUSE_MS).await;
        }
    });
    Memo::new(move |_| status.get())
}

/// Why search may miss something now.
fn shortfall(status: WorkspaceStatus) -> Option<String> {
    let t = texts();
    match status.meaning {
        Meaning::Downloading { progress } => Some(fill(t.meaning_downloading, &progress.percent().to_string())),
        Meaning::Unavailable { reason } => Some(fill(t.meaning_unavailable, &reason)),
        Meaning::Off => Some(t.meaning_off.to_owned()),
        Meaning::Idle | Meaning::Loading => Some(t.meaning_loading.to_owned()),
        Meaning::Ready => (status.index_pending > 1).then(|| fill(t.meaning_behind, &status.index_pending.to_string())),
    }
}

fn option(index: usize, hit: Hit, chosen: RwSignal<usize>, go: Callback<Hit>) -> AnyView {
    let (mut pieces, mut from) = (Vec::new(), 0);
    for [start, end] in hit.highlights.iter().map(|range| range.map(|offset| offset as usize)) {
        if let Some((before, matched)) = hit.snippet.get(from..start).zip(hit.snippet.get(start..end)) {
            pieces.push(view! { {before.to_owned()}<mark>{matched.to_owned()}</mark> });
            from = end;
        }
    }
    let (rest, opened) = (hit.snippet[from..].to_owned(), hit.clone());
    view! {
        <li
            id=format!("hit-{index}")
            role="option"
            aria-selected=move || (chosen.get() == index).to_string()
            on:mousemove=move |_| if chosen.get_untracked() != index { chosen.set(index) }
            on:click=move |_| go.run(opened.clone())
        >
            <p class="hit-head"><strong>{title_or_default(&hit.title)}</strong><span>{hit.author}</span>{time(hit.created_at)}</p>
            <p class="snippet">{pieces}{rest}</p>
        </li>
    }
    .into_any()
}

fn preview(hit: Memo<Option<Hit>>) -> AnyView {
    let around = RwSignal::new((Vec::<Message>::new(), 0));
    Effect::new(move || {
        let Some(Hit { conversation_id, position, .. }) = hit.get() else { return around.set((Vec::new(), 0)) };
        spawn_local_scoped_with_cancellation(async move {
            let path = format!("/conversations/{conversation_id}/messages?around={position}&limit=5&html=true");
            around.set((api::get::<MessagePage>(&path).await.map(|page| page.items).unwrap_or_default(), position));
            request_animation_frame(|| reveal(".preview .target", ScrollLogicalPosition::Start));
        });
    });
    let messages = move || {
        let (messages, target) = around.get();
        let shown =
            messages.into_iter().filter(|message| message.position == target || !(message.deleted || message.replaced));
        let draw = |message: Message| {
            let html = message.html.unwrap_or_else(|| markdown::render(&message.content, None));
            view! {
                <article class:target=message.position == target>
                    <strong>{message.author.name}</strong>
                    <div class="prose" inner_html=html></div>
                </article>
            }
        };
        shown.map(draw).collect_view()
    };
    view! { <section class="preview" tabindex="0" aria-label=texts().preview>{messages}</section> }.into_any()
}

fn reveal(selector: &str, place: ScrollLogicalPosition) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(place);
    let element = document().query_selector(selector).ok().flatten();
    element.inspect(|element| element.scroll_into_view_with_scroll_into_view_options(&options));
}
