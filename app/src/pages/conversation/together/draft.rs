//! The shared draft, above the private composer.

use icondata_lu::{LuNotebookPen, LuX};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::pad::Pad;
use super::{people, sheet};
use crate::pages::conversation::scroll;
use crate::pages::conversation::session::Session;
use crate::texts::together::together;
use crate::widgets::{icon, icon_button, is_live};
use crate::wire::{DraftSending, Message};
use crate::{api, browser};

pub fn toggle(is_open: RwSignal<bool>) -> AnyView {
    let (label, live) = (together().write_together, is_live());
    view! {
        <button
            type="button"
            class="draft-button"
            title=label
            aria-expanded=move || is_open.get().to_string()
            disabled=move || !live.get()
            on:click=move |_| is_open.set(!is_open.get_untracked())
        >
            {icon(LuNotebookPen)}<span>{label}</span>
        </button>
    }
    .into_any()
}

pub fn draft(session: Session, pad: Pad, is_open: RwSignal<bool>) -> AnyView {
    let t = together();
    let close = move || {
        is_open.set(false);
        browser::focus(".draft-button");
    };
    let on_key = move |key: KeyboardEvent| match key.key().as_str() {
        "Enter" if key.ctrl_key() || key.meta_key() => {
            key.prevent_default();
            send(session, pad);
        }
        "Escape" => close(),
        _ => {}
    };
    let heading = (
        icon(LuNotebookPen),
        view! { <h2>{t.draft}</h2> }.into_any(),
        people::company(pad),
        icon_button(LuX, t.close_draft, move |_| close()),
    );
    let send_button = view! {
        <button
            type="button"
            class="primary"
            title="Ctrl+Enter"
            disabled=move || !pad.has_text.get() || pad.task.busy.get()
            on:click=move |_| send(session, pad)
        >
            {t.send_draft}
        </button>
    };
    view! {
        <div class="pad shared-draft" on:keydown=on_key>
            <header>{heading}</header>
            {sheet::sheet(pad, t.draft, t.draft_placeholder)}
            <footer>{(sheet::status(pad, session.locked), send_button.into_any())}</footer>
        </div>
    }
    .into_any()
}

/// Nothing is cleared here: the server's update does that. So after a lost answer it is safe to press again.
fn send(session: Session, pad: Pad) {
    let may_send = pad.has_text.get_untracked() && !pad.task.busy.get_untracked();
    let Some(editor) = untrack(|| pad.editor()).filter(|_| may_send) else { return };
    let Ok(sending) = serde_json::from_str::<DraftSending>(&editor.snapshot(&browser::random_id())) else { return };
    let path = session.path("draft/send");
    scroll::to_end(session);
    browser::focus(".shared-draft textarea");
    pad.task.busy.set(true);
    spawn_local(async move {
        let explain = |error: api::Error| match error.code.as_str() {
            "already_sent" => together().already_sent.to_owned(),
            _ => error.explain(),
        };
        pad.task.error.try_set(api::post::<Message>(&path, &sending).await.err().map(explain));
        pad.task.busy.try_set(false);
    });
}
