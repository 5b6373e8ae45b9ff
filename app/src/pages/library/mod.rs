//! The library of knowledge documents.

mod building;
mod dialogs;
mod document;

pub use document::{document, open_document};
use gloo_timers::future::TimeoutFuture;
use icondata_lu::{LuDownload, LuSearch};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::search::snippet;
use super::workspace::{Workspace, top_bar};
use crate::boot::is_guest;
use crate::texts::library::library as words;
use crate::texts::{count, search, texts};
use crate::widgets::{Task, button, check, failed_page, icon, load, loaded, page_title, time};
use crate::wire::{DocumentEntry, DocumentPage};
use crate::{api, paths};

const PAGE: &str = "/documents?limit=50";
const TYPING_PAUSE_MS: u32 = 120;

pub fn library() -> AnyView {
    let (t, stale, only_published) = (words(), Trigger::new(), RwSignal::new(false));
    Workspace::get().follow_sidebar();
    let (make, progress) = (!is_guest()).then(|| building::many(stale)).unzip();
    let export = move || format!("{}/documents/export?published={}", api::BASE, only_published.get());
    let bar = view! {
        <h1>{t.library}</h1>
        <a class="plain" href=export download rel="external" title=t.export_note>{icon(LuDownload)}<span>{t.export}</span></a>
        {make}
    };
    let list = loaded(load(PAGE), failed_page, move |first| untrack(|| list(first, only_published, stale)));
    view! { {page_title(|| t.library.to_owned())}{top_bar(bar.into_any())}<div class="page library">{progress}{list}</div> }.into_any()
}

fn list(first: DocumentPage, only_published: RwSignal<bool>, stale: Trigger) -> AnyView {
    let (t, page, query, task) = (words(), RwSignal::new(first), RwSignal::new(String::new()), Task::default());
    let path = move || format!("{PAGE}&published={}&q={}", only_published.get(), paths::encode(query.read().trim()));
    // Running again cancels the request before, so a slow answer never replaces a newer one.
    Effect::new(move |before: Option<()>| {
        let path = (stale.track(), path()).1;
        if before.is_some() {
            spawn_local_scoped_with_cancellation(async move {
                TimeoutFuture::new(TYPING_PAUSE_MS).await;
                let failure = api::get(&path).await.map(|fresh| page.set(fresh)).err();
                task.error.set(failure.map(|error| error.explain()));
            });
        }
    });
    let more = move |next: String| {
        button("link", texts().show_more, move || {
            let (older, next) =
                (api::get::<DocumentPage>(&format!("{}&before={next}", untrack(path))), Some(next.clone()));
            task.run(async move {
                let older = older.await?;
                page.try_update(|page| {
                    if page.next == next {
                        page.items.extend(older.items);
                        page.next = older.next;
                    }
                });
                Ok(())
            });
        })
    };
    let state = move || {
        let (shown, searched) = (page.read().items.len(), !query.read_untracked().trim().is_empty());
        let (class, text) = match (shown, searched) {
            (0, true) => ("empty quiet", t.none_found.into()),
            (0, false) => {
                ("empty quiet", if only_published.get_untracked() { t.none_published } else { t.none_yet }.into())
            }
            (_, true) => ("unseen", count(shown, search().one_result, search().many_results)),
            (_, false) => ("unseen", String::new()),
        };
        view! { <p class=class>{text}</p> }
    };
    let key = |it: &DocumentEntry| format!("{it:?}");
    view! {
        <div class="library-filters">
            {icon(LuSearch)}
            <input type="search" aria-label=t.search placeholder=t.search autocomplete="off" maxlength="2000"
                on:input=move |event| query.set(event_target_value(&event)) />
            {check(t.only_published.into_any(), only_published.into(), move |on| only_published.set(on))}
        </div>
        {task.error_line()}
        <ul class="documents"><For each=move || page.read().items.clone() key=key children=entry /></ul>
        <div role="status">{state}</div>
        {move || page.read().next.clone().map(more)}
    }
    .into_any()
}

fn title_of(title: &str) -> String {
    if title.is_empty() { words().untitled } else { title }.to_owned()
}

fn badge(published: bool) -> AnyView {
    published.then(|| view! { <span class="badge">{words().published}</span> }).into_any()
}

fn entry(it: DocumentEntry) -> AnyView {
    let (href, title, text) =
        (paths::document(&it.conversation_id), title_of(&it.title), snippet(&it.snippet, &it.highlights));
    view! { <li><p><a href=href>{title}</a>{badge(it.published)}{time(it.updated_at)}</p>{text}</li> }.into_any()
}
