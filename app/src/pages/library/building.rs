//! Making many documents at once.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use crate::api;
use crate::texts::library::library;
use crate::texts::{fill, title_or_default};
use crate::widgets::input::{group, tick};
use crate::widgets::{Fields, button, dialog, form, hint, labelled_select, load_all, loaded, progress_bar};
use crate::wire::{ConversationPage, DocumentBuilds, List, Progress, Role, Tag};

const BUILDS: &str = "/document-builds";
const POLL_MS: u32 = 800;
const TICKED: &str = "";

/// The button with its dialog, and the progress. `stale` is told as documents are made.
pub fn many(stale: Trigger) -> (AnyView, AnyView) {
    let (t, open, asked, progress) = (library(), RwSignal::new(false), Trigger::new(), RwSignal::new(None::<Progress>));
    // Also at the start, since the work goes on while the page is closed.
    Effect::new(move || {
        asked.track();
        spawn_local_scoped_with_cancellation(async move {
            loop {
                if let Ok(now) = api::get::<Progress>(BUILDS).await {
                    let now = (now.total > 0).then_some(now);
                    if progress.get_untracked() != now {
                        progress.set(now);
                        stale.notify();
                    }
                }
                if progress.get_untracked().is_none() {
                    break;
                }
                TimeoutFuture::new(POLL_MS).await;
            }
        });
    });
    let started = Callback::new(move |now| {
        progress.set(Some(now));
        asked.notify();
        open.set(false);
    });
    let chooser = move || {
        let dismiss = Callback::new(move |()| open.set(false));
        open.get().then(|| {
            untrack(|| dialog("medium", t.make_many, dismiss, (hint(t.make_lead), choices(started)).into_any()))
        })
    };
    let bar = move || progress.get().map(|progress| progress_bar(t.making, progress));
    ((button("primary", t.make_many, move || open.set(true)), chooser).into_any(), bar.into_any())
}

fn choices(started: Callback<Progress>) -> AnyView {
    let data = load_all(|| vec!["/conversations?limit=100".into(), "/tags".into()]);
    loaded(data, api::Error::line, move |(recent, tags): (ConversationPage, List<Tag>)| {
        let (t, from, nothing) = (library(), RwSignal::new(TICKED.to_owned()), RwSignal::new(false));
        let tags: Vec<_> = tags.items.iter().map(|tag| (format!("#{}", tag.name), fill(t.tagged, &tag.name))).collect();
        let mut options = vec![(TICKED, t.those_ticked), ("all", t.all_conversations)];
        options.extend(tags.iter().map(|(value, label)| (&**value, &**label)));
        let whole = recent.items.iter().filter(|it| it.role != Role::Visitor);
        let ticks = group(
            t.recent_conversations,
            whole.map(|it| tick(&title_or_default(&it.title), "id", &it.id, false)).collect(),
        );
        let fields = view! {
            {labelled_select(t.from_which, &options, from)}
            <div hidden=move || *from.read() != TICKED>{ticks}</div>
            {move || nothing.get().then(|| view! { <p class="error" role="alert">{t.nothing_to_make}</p> })}
        };
        form(t.make_many, fields.into_any(), move |fields: Fields| async move {
            let from = from.get_untracked();
            let conversation_ids = (from == TICKED).then(|| fields.all("id"));
            let wanted = DocumentBuilds { conversation_ids, tag: from.strip_prefix('#').map(str::to_owned) };
            let progress: Progress = api::post(BUILDS, &wanted).await?;
            nothing.try_set(progress.total == 0);
            if progress.total > 0 {
                started.try_run(progress);
            }
            Ok(())
        })
    })
}
