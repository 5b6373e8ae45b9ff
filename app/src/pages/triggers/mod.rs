//! The reader's triggers: all of them, or one app's.

mod editor;
mod rhythm;
mod schedule;

use icondata_lu::{LuArchive, LuCalendarClock, LuCopy, LuPause, LuPencil, LuPlay, LuTag, LuTrash2, LuWebhook};
use leptos::prelude::*;
use rhythm::Rhythm;

use super::runs::frame;
use super::settings;
use super::workspace::Workspace;
use crate::texts::{self, count, fill, texts};
use crate::widgets::{button, confirm, copy_button, entry, failed_page, hint, icon_button, load, loaded};
use crate::wire::{Cause, List, Trigger, TriggerFields, TriggerState};
use crate::{api, paths};

#[derive(Clone)]
enum Doing {
    Creating,
    Changing(Box<Trigger>),
    Deleting(String),
}

pub fn triggers() -> AnyView {
    frame(texts::triggers::triggers().triggers, loaded(load(listing(None)), failed_page, |all| section(None, all)))
}

/// The API's address for what [`section`] shows.
pub fn listing(app_id: Option<&str>) -> String {
    app_id.map_or("/triggers".into(), |id| format!("/triggers?app={id}"))
}

pub fn section(app_id: Option<String>, first: List<Trigger>) -> AnyView {
    let (g, workspace, all, doing) =
        (texts::triggers::triggers(), Workspace::get(), RwSignal::new(first), RwSignal::new(None));
    workspace.keep_fresh(all, listing(app_id.as_deref()), || ());
    let close = Callback::new(move |()| {
        doing.set(None);
        workspace.sidebar_stale.notify();
    });
    let titled = app_id.is_none();
    let dialog = move |doing| match doing {
        Doing::Creating => editor::editor(app_id.clone(), None, close),
        Doing::Changing(trigger) => editor::editor(trigger.fields.app_id.clone(), Some(*trigger), close),
        Doing::Deleting(id) => confirm(g.delete_trigger, g.delete_warning.into(), texts().delete, close, move || {
            api::delete(format!("/triggers/{id}"))
        }),
    };
    let content = view! {
        <ul class="rows triggers">
            <For each=move || all.read().items.clone() key=|trigger| serde_json::to_string(trigger).ok() children=move |trigger| row(trigger, titled, doing) />
        </ul>
        {move || (titled && all.read().items.is_empty()).then(|| hint(g.none))}
        <div>{button(if titled { "primary" } else { "plain" }, g.new_trigger, move || doing.set(Some(Doing::Creating)))}</div>
        {move || doing.get().map(|doing| untrack(|| dialog(doing)))}
    };
    settings::section(g.yours, g.lead, content.into_any())
}

fn row(trigger: Trigger, titled: bool, doing: RwSignal<Option<Doing>>) -> AnyView {
    let (t, g, workspace, fields) = (texts(), texts::triggers::triggers(), Workspace::get(), &trigger.fields);
    let tagged = |words: &str| fields.tag.as_ref().map_or(words.to_owned(), |tag| format!("{words} · #{tag}"));
    let (picture, when) = match (fields.on, &fields.schedule) {
        (Cause::Tagged, _) => (LuTag, tagged(g.on_tagged)),
        (Cause::Archived, _) => (LuArchive, tagged(g.on_archived)),
        (_, Some(schedule)) => {
            let zone = schedule.time_zone.as_deref().unwrap_or("UTC");
            (LuCalendarClock, format!("{} · {zone}", Rhythm::of(&schedule.cron).in_words()))
        }
        (_, None) => (LuWebhook, g.on_webhook.to_owned()),
    };
    let state = match trigger.state {
        TriggerState::Active => trigger.next.first().map(|due| fill(g.next, &due.local)).unwrap_or_default(),
        TriggerState::Paused => g.paused.to_owned(),
        TriggerState::Finished => g.finished.to_owned(),
    };
    let title = if trigger.title.is_empty() { g.app_gone.to_owned() } else { trigger.title.clone() };
    let (name, notes) = if titled { (title, vec![when, state]) } else { (when, vec![state]) };

    let (path, flipped) =
        (format!("/triggers/{}", trigger.id), TriggerFields { paused: !fields.paused, ..fields.clone() });
    let flip = move |_| {
        let (path, flipped) = (path.clone(), flipped.clone());
        workspace
            .actions
            .run(async move { api::put::<Trigger>(&path, &flipped).await.map(|_| workspace.sidebar_stale.notify()) });
    };
    let (flip_picture, flip_label) = if fields.paused { (LuPlay, g.resume) } else { (LuPause, g.pause) };
    let begin = |picture, label, what: Doing| icon_button(picture, label, move |_| doing.set(Some(what.clone())));
    let runs = format!("{}?trigger={}", paths::RUNS, trigger.id);
    let actions = [
        (trigger.runs > 0).then(|| {
            view! { <a class="link" href=runs>{count(trigger.runs as usize, g.one_run, g.runs)}</a> }.into_any()
        }),
        (trigger.state != TriggerState::Finished && !trigger.title.is_empty())
            .then(|| icon_button(flip_picture, flip_label, flip)),
        (!trigger.title.is_empty()).then(|| begin(LuPencil, t.edit, Doing::Changing(Box::new(trigger.clone())))),
        Some(begin(LuTrash2, t.delete, Doing::Deleting(trigger.id.clone()))),
    ];
    let address = trigger.url.map(|url| {
        view! { <div class="redirect"><code class="sample">{url.clone()}</code>{copy_button(LuCopy, g.copy_address, move || url.clone())}</div>{hint(g.address_note)} }
            .into_any()
    });
    let error =
        trigger.last_error.map(|error| view! { <p class="error">{fill(g.could_not_start, &error)}</p> }.into_any());
    entry(picture, name, notes, actions.into_iter().flatten().collect(), address.into_iter().chain(error).collect())
}
