//! The browser's own facilities. Nothing here may be called while the server renders.

pub mod clipboard;
pub mod highlights;
pub mod morph;
pub mod passages;
pub mod refocus;
mod seats;
pub mod storage;
pub mod stream;
pub mod upload;

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use leptos::prelude::{document, on_cleanup, request_animation_frame, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DomRect, Element, HtmlDocument, HtmlElement, KeyboardEvent};

/// Loads a page from the server, dropping all state.
pub fn load(path: &str) {
    let _ = window().location().set_href(path);
}

/// Keeps a preference where the server can read it, and loads the page again with it.
pub fn prefer(cookie: &str, value: &str) {
    let line = format!("{cookie}={value}; path=/; max-age=34560000; samesite=lax");
    let _ = document().unchecked_into::<HtmlDocument>().set_cookie(&line);
    let _ = window().location().reload();
}

pub fn focus(selector: &str) {
    let element = document().query_selector(selector).ok().flatten();
    let _ = element.map(|element| element.unchecked_into::<HtmlElement>().focus());
}

pub fn focused() -> Option<HtmlElement> {
    document().active_element().filter(|active| active.tag_name() != "BODY").map(JsCast::unchecked_into)
}

/// Gives focus back to where it is now, if it is nowhere once the calling owner is cleaned up.
pub fn lend_focus() {
    let opener = focused().map(send_wrapper::SendWrapper::new);
    on_cleanup(|| {
        request_animation_frame(|| drop(opener.filter(|_| focused().is_none()).map(|opener| opener.focus())))
    });
}

pub fn viewport() -> (f64, f64) {
    let size = |size: Result<JsValue, JsValue>| size.ok().and_then(|size| size.as_f64()).unwrap_or_default();
    (size(window().inner_width()), size(window().inner_height()))
}

pub fn is_touch_screen() -> bool {
    window().match_media("(pointer: coarse)").ok().flatten().is_some_and(|query| query.matches())
}

/// Puts a fixed element beside `anchor`, on the preferred side if it fits there, and inside the window.
pub fn place(element: &HtmlElement, anchor: &DomRect, above: bool) {
    const GAP: f64 = 6.0;
    let ((width, height), own) = (viewport(), element.get_bounding_client_rect());
    let (over, under) = (anchor.top() - own.height() - GAP, anchor.bottom() + GAP);
    let top = if over > GAP && (above || under + own.height() > height - GAP) { over } else { under };
    let left = anchor.left() + (anchor.width() - own.width()) / 2.0;
    for (side, at, most) in [("top", top, height - own.height()), ("left", left, width - own.width())] {
        let _ = element.style().set_property(side, &format!("{}px", at.min(most - GAP).max(GAP) as i32));
    }
}

/// Listens to the whole document, for events that don't bubble too, until the calling owner is cleaned up.
pub fn listen(name: &'static str, hear: impl FnMut(&web_sys::Event) + 'static) {
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    let listener = send_wrapper::SendWrapper::new(EventListener::new_with_options(&document(), name, options, hear));
    on_cleanup(|| drop(listener));
}

pub fn absolute(path: &str) -> String {
    window().location().origin().unwrap_or_default() + path
}

pub fn random_id() -> String {
    let part = || (js_sys::Math::random() * (1u64 << 52) as f64) as u64;
    format!("{:x}{:x}", part(), part())
}

/// The nearest element around an event's target that matches `selector`.
pub fn closest(event: &web_sys::Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// Keeps keys that belong to an input method from every handler and form on the page.
pub fn shield_input_methods() {
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    let shield = |event: &web_sys::Event| {
        let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
        // Safari ends the composition first, so only the key code tells that this Enter confirmed it.
        let confirmed = key.key_code() == 229 && !key.is_composing() && key.key() == "Enter";
        if confirmed {
            key.prevent_default();
        }
        if confirmed || key.is_composing() {
            key.stop_propagation();
        }
    };
    EventListener::new_with_options(&window(), "keydown", options, shield).forget();
}
