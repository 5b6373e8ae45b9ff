//! Lists of things that people manage.

use icondata_core::Icon;
use leptos::prelude::*;

use super::{hint, icon};

/// `none` says what to do when there are no rows.
pub fn rows(rows: Vec<AnyView>, none: &'static str) -> AnyView {
    if rows.is_empty() { hint(none) } else { view! { <ul class="rows">{rows}</ul> }.into_any() }
}

/// A row with a name, lines of notes under it, actions beside it, and further controls below.
pub fn entry(picture: Icon, name: String, notes: Vec<String>, actions: Vec<AnyView>, below: Vec<AnyView>) -> AnyView {
    let notes = notes.into_iter().filter(|note| !note.is_empty()).map(hint).collect_view();
    view! {
        <li class="managed">
            {icon(picture)}
            <div class="stacked"><strong>{name}</strong>{notes}</div>
            <div class="managed-actions">{actions}</div>
            {(!below.is_empty()).then(|| view! { <div class="managed-below">{below}</div> })}
        </li>
    }
    .into_any()
}
