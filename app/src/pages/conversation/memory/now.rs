//! What the next question's context will start from, and the ways to change it.

use icondata_lu::LuPinOff;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::{folding, gauge, heading, prose, reference};
use crate::api;
use crate::pages::conversation::actions::set_pinned;
use crate::pages::conversation::session::Session;
use crate::texts::{fill, memory, texts};
use crate::widgets::{Task, button, hint, icon_button};
use crate::wire::{MAX_CORRECTIONS_CHARS, Memory, MemoryFields, Pinned};

pub fn now(session: Session) -> AnyView {
    let (t, held, failure) = (memory(), RwSignal::new(None::<Memory>), RwSignal::new(None::<api::Error>));
    Effect::new(move || {
        session.memory.stale.track();
        session.streaming.with(|_| ());
        let fresh = api::get(&session.path("memory"));
        spawn_local_scoped_with_cancellation(async move {
            failure.set(fresh.await.map(|fresh| held.set(Some(fresh))).err())
        });
    });
    let summary = move |memory: Memory| {
        let Memory { folded_through, written_through, .. } = memory;
        let lead = if folded_through == 0 {
            t.nothing_folded.to_owned()
        } else {
            fill(t.stands_for, &folded_through.to_string())
        };
        let extracts =
            (folded_through > written_through).then(|| hint(fill(t.extracts_from, &(written_through + 1).to_string())));
        (
            gauge(memory.tokens, memory.window),
            heading(t.summary, Some(lead)),
            extracts,
            (folded_through > 0).then(|| prose(&memory.summary)),
        )
    };
    let pin = move |Pinned { position, title }| {
        let unpin = (!session.locked.get())
            .then(|| icon_button(LuPinOff, t.unpin, move |_| set_pinned(session, position, false)));
        view! { <li>{reference(position)}<span>{title}</span>{unpin}</li> }
    };
    let pins = move |Memory { pinned, .. }| {
        let lead = pinned.is_empty().then(|| t.no_pins.to_owned());
        view! { {heading(t.pinned, lead)}<ul class="rows">{pinned.into_iter().map(pin).collect_view()}</ul> }
    };
    let arrived = Memo::new(move |_| held.read().is_some());
    let body = move || match arrived.get() {
        false => hint(texts().loading),
        true => untrack(|| {
            (
                move || held.get().map(summary),
                corrections(session, held),
                move || held.get().map(pins),
                folding::folding(session, held),
            )
                .into_any()
        }),
    };
    (move || failure.get().map(api::Error::line), body).into_any()
}

fn corrections(session: Session, held: RwSignal<Option<Memory>>) -> AnyView {
    let (t, task, typed) = (memory(), Task::default(), session.memory.correcting);
    let stored = Memo::new(move |_| held.get().map(|memory| (memory.corrections, memory.version)).unwrap_or_default());
    let on_input = move |event| {
        let version = typed.get_untracked().unwrap_or_else(|| stored.get_untracked()).1;
        typed.set(Some((event_target_value(&event), version)));
    };
    let save = move || {
        // The other person's change is on the page by now, so it has been seen.
        let (text, version) = (typed.get_untracked().map(|(text, _)| text), stored.get_untracked().1);
        let (path, fields) =
            (session.path("memory"), MemoryFields { corrections: text, version: Some(version), folding: None });
        task.run(async move {
            api::patch(&path, &fields).await.map(|saved| (held.try_set(Some(saved)), typed.try_set(None))).map(drop)
        });
    };
    let (is_editing, has_rival) = (
        Memo::new(move |_| typed.read().is_some()),
        Memo::new(move |_| typed.read().as_ref().is_some_and(|typed| typed.1 != stored.read().1)),
    );
    let buttons = move || view! { <div class="buttons">{button("plain", texts().cancel, move || typed.set(None))}{button("primary", texts().save, save)}</div> };
    view! {
        {heading(t.corrections, Some(t.corrections_lead.into()))}
        <div class="editor">
            <textarea aria-label=t.corrections placeholder=t.corrections_placeholder maxlength=MAX_CORRECTIONS_CHARS readonly=session.locked
                prop:value=move || typed.get().unwrap_or_else(|| stored.get()).0 on:input=on_input></textarea>
            {move || has_rival.get().then(|| view! { <p class="hint verbatim" role="alert">{t.theirs}" "{stored.get().0}</p> })}
            {move || held.get().and_then(|memory| memory.corrected_by).map(|name| hint(fill(t.corrected_by, &name)))}
            {task.error_line()}
            {move || is_editing.get().then(buttons)}
        </div>
    }
    .into_any()
}
