//! The way through a list that is shown a page at a time.

use leptos::prelude::*;

use super::button;
use crate::texts::apps::apps;

/// `turn` gets the cursor of the page to show, which for the first is empty.
pub fn pager(is_first: bool, next: Option<String>, turn: Callback<String>) -> AnyView {
    let to = |label, cursor: String| {
        button("plain", label, move || {
            document().query_selector(".page").ok().flatten().inspect(|page| page.set_scroll_top(0));
            turn.run(cursor.clone());
        })
    };
    let newest = (!is_first).then(|| to(apps().newest, String::new()));
    let buttons: Vec<_> = newest.into_iter().chain(next.map(|next| to(apps().older, next))).collect();
    (!buttons.is_empty()).then(|| view! { <p class="buttons">{buttons}</p> }).into_any()
}
