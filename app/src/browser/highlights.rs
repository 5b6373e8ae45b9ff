//! Tints annotated passages. It changes no element, so selections and streaming text are left alone.

use js_sys::{Array, Function, Map, Reflect, Set};
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::Range;

thread_local! {
    /// Missing in a browser that has no such thing, where the side panel still shows each passage.
    static TINTED: Option<Set> = {
        let global = |name: &str| Reflect::get(&window(), &name.into()).ok();
        let kind = global("Highlight").and_then(|kind| kind.dyn_into::<Function>().ok());
        let highlight = kind.and_then(|kind| Reflect::construct(&kind, &Array::new()).ok());
        let all = global("CSS").and_then(|css| Reflect::get(&css, &"highlights".into()).ok());
        highlight.zip(all).map(|(highlight, all)| {
            all.unchecked_ref::<Map>().set(&"annotated".into(), &highlight);
            highlight.unchecked_into()
        })
    };
}

/// Tinted until it is dropped.
pub struct Tint(Range);

impl Tint {
    pub fn new(range: Range) -> Self {
        TINTED.with(|tinted| tinted.as_ref().map(|tinted| tinted.add(&range)));
        Self(range)
    }

    pub fn covers(&self, x: f64, y: f64) -> bool {
        let Some(lines) = self.0.get_client_rects() else { return false };
        let mut lines = (0..lines.length()).filter_map(|index| lines.get(index));
        lines.any(|line| (line.left()..line.right()).contains(&x) && (line.top()..line.bottom()).contains(&y))
    }
}

impl Drop for Tint {
    fn drop(&mut self) {
        TINTED.with(|tinted| tinted.as_ref().map(|tinted| tinted.delete(&self.0)));
    }
}
