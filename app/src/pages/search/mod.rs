//! Search as you type: hits on the left, and the conversation around the chosen one on the right.

mod filters;
mod hits;
mod related;

use filters::Filters;
use gloo_timers::future::TimeoutFuture;
pub use hits::snippet;
use icondata_lu::{LuInfo, LuSearch};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use leptos_router::hooks::use_navigate;
pub use related::related_conversations;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::texts::{count, fill, search, texts};
use crate::widgets::{dialog, icon, notice};
use crate::wire::{Hit, Meaning, Message, MessagePage, SearchResults, WorkspaceStatus};
use crate::{api, markdown, paths};

const MOST_HITS: u32 = 30;
const TYPING_PAUSE_MS: u32 = 70;
const STATUS_PAUSE_MS: u32 = 1500;

/// `open` is the conversation on the page, which the search can be narrowed to.
pub fn search_dialog(open: Option<String>, dismiss: Callback<()>) -> AnyView {
    let (t, label) = (search(), texts().search);
    let (query, filters, chosen) = (RwSignal::new(String::new()), Filters::new(), RwSignal::new(0));
    let found = RwSignal::new(None::<api::Result<Vec<Hit>>>);
    // Enter opens the first hit of what was typed, so it waits if that answer is still on its way.
    let (stale, entered) = (RwSignal::new(false), RwSignal::new(false));
    let status = watch_status();
    // The search runs again when the model is ready and when the index has caught up.
    let ready = Memo::new(move |_| {
        status.read().as_ref().map(|status| (status.meaning == Meaning::Ready, status.index_pending == 0))
    });
    // Running again cancels the request before, so a slow answer never replaces a newer one.
    Effect::new(move || {
        let _ = ready.get();
        let path = format!("/search?limit={MOST_HITS}&q={}{}", paths::encode(&query.read()), filters.parameters());
        let blank = query.read().trim().is_empty();
        spawn_local_scoped_with_cancellation(async move {
            TimeoutFuture::new(TYPING_PAUSE_MS).await;
            // An empty query is sent too: it makes the server load its model while the first word is typed.
            let hits = api::get::<SearchResults>(&path).await.map(|results| hits::grouped(results.items));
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
        // The public address may not be the one that this page came from.
        navigate(&hit.url[hit.url.rfind("/c/").unwrap_or_default()..], Default::default());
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
    let beside = open.clone();
    let hits = move || match found.get() {
        None => view! { <p class="hint">{t.lead}</p>{beside.as_deref().map(related_conversations)} }.into_any(),
        Some(Err(error)) => error.line(),
        Some(Ok(hits)) if hits.is_empty() => {
            let advice = if filters.parameters().is_empty() { t.no_hits } else { t.no_hits_with_filters };
            view! { <p class="hint" aria-hidden="true">{advice}</p> }.into_any()
        }
        Some(Ok(hits)) => hits::list(&hits, chosen, go),
    };
    let announcement = move || match found.read().as_ref() {
        Some(Ok(hits)) => count(hits.len(), t.one_result, t.many_results),
        _ => String::new(),
    };
    let content = view! {
        <div class="search-bar">
            {icon(LuSearch)}
            <input
                role="combobox"
                aria-label=label
                aria-controls="hits"
                aria-expanded=move || hit.read().is_some().to_string()
                aria-activedescendant=move || hit.read().as_ref().map(|_| format!("hit-{}", chosen.get()))
                placeholder=t.placeholder
                autocomplete="off"
                on:input:target=move |event| { stale.set(true); entered.set(false); query.set(event.target().value()); }
                on:keydown=on_key
            />
        </div>
        {filters.row(open)}
        <p class="unseen" role="status">{announcement}</p>
        <div class="search-panes">
            <div class="hits" tabindex="0">{hits}</div>
            {preview(hit)}
        </div>
        <div role="status">{move || status.get().and_then(shortfall).map(|why| notice(LuInfo, why.into_any()))}</div>
    };
    dialog("search", label, dismiss, content.into_any())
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
    let t = search();
    match status.meaning {
        Meaning::Downloading { progress } => Some(fill(t.downloading, &progress.percent().to_string())),
        Meaning::Unavailable { reason } => Some(fill(t.unavailable, &reason)),
        Meaning::Off => Some(t.off.to_owned()),
        Meaning::Idle | Meaning::Loading => Some(t.loading.to_owned()),
        Meaning::Ready => (status.index_pending > 1).then(|| fill(t.behind, &status.index_pending.to_string())),
    }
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
    view! { <section class="preview" tabindex="0" aria-label=search().preview>{messages}</section> }.into_any()
}

fn reveal(selector: &str, place: ScrollLogicalPosition) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(place);
    let element = document().query_selector(selector).ok().flatten();
    element.inspect(|element| element.scroll_into_view_with_scroll_into_view_options(&options));
}
