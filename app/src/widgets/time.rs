//! Times, in the reader's zone. The server doesn't know it, so it writes UTC and the browser rewrites that.

use js_sys::{Array, Date, Function, Intl, JSON};
use leptos::html::Time;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};

use crate::boot::boot;

thread_local! {
    /// For today, for this year, and for other years. Making one is slow, so they are kept.
    static FORMATS: [Function; 3] = [
        r#"{"hour":"2-digit","minute":"2-digit","hourCycle":"h23"}"#,
        r#"{"month":"short","day":"numeric","hour":"2-digit","minute":"2-digit","hourCycle":"h23"}"#,
        r#"{"year":"numeric","month":"short","day":"numeric"}"#,
    ]
    .map(|options| {
        let options = JSON::parse(options).unwrap_or_default();
        Intl::DateTimeFormat::new(&Array::of1(&boot().language.tag().into()), options.unchecked_ref()).format()
    });
}

pub fn time(rfc3339: String) -> AnyView {
    let node = NodeRef::<Time>::new();
    let utc = format!("{} UTC", rfc3339.get(..16).unwrap_or_default().replace('T', " "));
    let at = rfc3339.clone();
    Effect::new(move || {
        let Some(element) = node.get() else { return };
        let (then, now) = (Date::new(&at.as_str().into()), Date::new_0());
        let day = |date: &Date| (date.get_month(), date.get_date());
        let age = if then.get_full_year() != now.get_full_year() { 2 } else { usize::from(day(&then) != day(&now)) };
        let local = FORMATS.with(|formats| formats[age].call1(&JsValue::NULL, &then));
        if let Some(local) = local.ok().and_then(|local| local.as_string()) {
            element.set_text_content(Some(&local));
            element.set_class_name("local");
        }
    });
    view! { <time datetime=rfc3339 node_ref=node>{utc}</time> }.into_any()
}

/// In RFC 3339. `None` unless `hours` is a number.
pub fn hours_from_now(hours: &str) -> Option<String> {
    let at = Date::now() + f64::from(hours.parse::<u32>().ok()?) * 3_600_000.0;
    Some(Date::new(&at.into()).to_iso_string().into())
}
