//! Draws a shared text and its state, for both the draft and the notes.

use leptos::html::Div;
use leptos::prelude::*;

use super::pad::{Pad, Status};
use crate::browser;
use crate::texts::texts;
use crate::texts::together::together;
use crate::widgets::button;
use crate::wire::TextName;

pub fn sheet(pad: Pad, label: &'static str, placeholder: &'static str) -> AnyView {
    let page = NodeRef::<Div>::new();
    Effect::new(move || {
        pad.load();
        let (Some(page), Some(editor)) = (page.get(), pad.editor()) else { return };
        let element = editor.element();
        if let Some(input) = element.last_element_child() {
            let _ = input.set_attribute("aria-label", label).and(input.set_attribute("placeholder", placeholder));
        }
        let _ = page.append_child(&element);
        // Opening the draft is asking to write, unless the reader has moved on while it loaded.
        let has_moved_on = document().active_element().is_some_and(|active| active.tag_name() == "TEXTAREA");
        if pad.name == TextName::Draft && !has_moved_on {
            browser::focus(".shared-draft textarea");
        }
    });
    on_cleanup(move || pad.attendance.closed(pad.name));
    (view! { <div class="pad-page" node_ref=page></div> }, pad.task.error_line()).into_any()
}

pub fn status(pad: Pad, locked: Memo<bool>) -> AnyView {
    let (t, status) = (together(), Memo::new(move |_| pad.status.get()));
    let routine = move || match status.get() {
        Status::Unopened | Status::Loading => texts().loading,
        Status::Saving if !locked.get() => t.saving,
        Status::Saved if !locked.get() => t.saved,
        _ => "",
    };
    let notable = move || match status.get() {
        Status::Unavailable => (t.unavailable, button("link", t.try_again, move || pad.load())).into_any(),
        Status::Offline => t.offline.into_any(),
        Status::Refused => t.not_saved.into_any(),
        _ if locked.get() => t.locked.into_any(),
        _ => ().into_any(),
    };
    view! { <span class="pad-status">{routine}<span role="status">{notable}</span></span> }.into_any()
}
