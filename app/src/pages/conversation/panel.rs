//! The side panel, which is a drawer on a phone.

use icondata_lu::LuX;
use leptos::prelude::*;

use super::annotations::annotations;
use super::memory;
use super::session::Session;
use crate::browser;
use crate::texts::together::together;
use crate::texts::{self, review, texts};
use crate::widgets::icon_button;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Annotations,
    Context,
    Notes,
    CatchUp,
}

/// Whether the window is so narrow that the style sheet lays the panel over the messages.
pub fn covers_messages() -> bool {
    browser::viewport().0 <= 1000.0
}

pub fn panel(session: Session) -> AnyView {
    let (is_open, shown) =
        (Memo::new(move |_| session.panel.read().is_some()), Memo::new(move |_| session.panel.get()));
    let tab = move |tab: Tab, label: &'static str| {
        let pressed = move || (shown.get() == Some(tab)).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| session.panel.set(Some(tab))>{label}</button> }
    };
    let close = move || session.panel.set(None);
    let body = move || match shown.get() {
        Some(Tab::Notes) => untrack(|| session.together.notes(session)),
        Some(Tab::Annotations) => untrack(|| annotations(session)),
        Some(Tab::Context) => untrack(|| memory::context_tab(session)),
        Some(Tab::CatchUp) => untrack(|| memory::catch_up(session)),
        None => ().into_any(),
    };
    let frame = move || {
        Effect::new(|| {
            browser::lend_focus();
            if browser::focused().is_none_or(|active| active.closest(".panel, .outline") == Ok(None)) {
                browser::focus(".panel");
            }
        });
        view! {
            <aside class="panel" tabindex="-1" aria-label=review().side_panel on:keydown=move |key| if key.key() == "Escape" && !key.default_prevented() { close() }>
                <header>
                    <div class="segments">{tab(Tab::Annotations, review().annotations)}{tab(Tab::Context, texts::memory().context)}{tab(Tab::Notes, together().notes)}</div>
                    {icon_button(LuX, texts().close, move |_| close())}
                </header>
                <div class="panel-body">{body}</div>
            </aside>
        }
    };
    (move || is_open.get().then(frame)).into_any()
}
