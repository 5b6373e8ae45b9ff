//! Keeps the keyboard's place when the element that has focus leaves the page.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use leptos::prelude::{document, request_animation_frame};
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlElement, MutationObserver, MutationObserverInit};

/// Focus then goes to the first control of the nearest thing around it that is still there.
pub fn keep_focus() {
    let path: Rc<RefCell<Vec<Element>>> = Rc::default();
    let noted = path.clone();
    let note = move |_: &web_sys::Event| {
        let by_keyboard = document().active_element().filter(|active| active.matches(":focus-visible") == Ok(true));
        noted.replace(std::iter::successors(by_keyboard, |element| element.parent_element()).collect());
    };
    EventListener::new(&document(), "focusin", note).forget();
    let check = Closure::<dyn Fn()>::new(move || {
        if path.borrow().first().is_some_and(|focused| !focused.is_connected()) {
            let around = path.take();
            // A frame later than the views that know a better place.
            request_animation_frame(|| request_animation_frame(|| restore(around)));
        }
    });
    let options = MutationObserverInit::new();
    options.set_child_list(true);
    options.set_subtree(true);
    let observer = MutationObserver::new(check.into_js_value().unchecked_ref());
    let _ = observer.and_then(|observer| observer.observe_with_options(&document(), &options));
}

fn restore(around: Vec<Element>) {
    for place in around.iter().filter(|place| place.is_connected()) {
        if super::focused().is_none()
            && let Ok(Some(control)) = place.query_selector("button:enabled, select")
        {
            let _ = control.unchecked_into::<HtmlElement>().focus();
        }
    }
}
