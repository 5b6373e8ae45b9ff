//! Controls that act as soon as they are changed.

use icondata_core::Icon;
use icondata_lu::LuX;
use leptos::prelude::*;

use super::{icon, icon_button};
use crate::texts::texts;

pub fn check(label: AnyView, checked: Signal<bool>, change: impl Fn(bool) + 'static) -> AnyView {
    let change: Box<dyn Fn(bool)> = Box::new(change);
    let input = view! { <input type="checkbox" checked=checked.get_untracked() prop:checked=checked on:change=move |event| change(event_target_checked(&event)) /> };
    view! { <label class="check">{input}<span>{label}</span></label> }.into_any()
}

/// Each option is a value and its label.
pub fn select(
    label: String,
    options: Vec<(String, String)>,
    chosen: Signal<String>,
    change: impl Fn(String) + 'static,
) -> AnyView {
    let change: Box<dyn Fn(String)> = Box::new(change);
    let option = |(value, label): (String, String)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || chosen.with(|chosen| *chosen == own)>{label}</option> }
    };
    view! {
        <select aria-label=label on:change=move |event| change(event_target_value(&event))>
            {options.into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// A select in a form, under its label.
pub fn labelled_select(label: &'static str, options: &[(&str, &str)], chosen: RwSignal<String>) -> AnyView {
    let options = options.iter().map(|(value, label)| (value.to_string(), label.to_string())).collect();
    let select = select(label.into(), options, chosen.into(), move |value| chosen.set(value));
    view! { <label class="field"><span>{label}</span>{select}</label> }.into_any()
}

pub fn text_input(label: &'static str, placeholder: Signal<String>, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input autocomplete="off" spellcheck="false" placeholder=placeholder prop:value=text
                on:input=move |event| text.set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

/// Something that was added, with a button that takes it away.
pub fn chip(picture: Icon, content: AnyView, remove: impl Fn() + 'static) -> AnyView {
    let remove = icon_button(LuX, texts().remove, move |_| remove());
    view! { <span class="chip">{icon(picture)}<span>{content}</span>{remove}</span> }.into_any()
}
