//! The settings pages.

mod account;
mod models;
mod people;
mod provider_form;
mod shares;
mod tokens;

pub use account::{account, language_choice};
use leptos::prelude::*;
pub use models::models;
pub use people::people;
pub use shares::shares;

use super::workspace::{Workspace, top_bar};
use crate::boot::is_admin;
use crate::paths;
use crate::texts::{sharing, texts};
use crate::widgets::page_title;

fn frame(title: &'static str, content: AnyView) -> AnyView {
    let t = texts();
    Workspace::get().follow_sidebar();
    let tabs = [
        (paths::ACCOUNT, t.account),
        (paths::SHARES, sharing().shares),
        (paths::MODELS, t.models),
        (paths::PEOPLE, t.people),
    ]
    .map(|(path, label)| view! { <a href=path aria-current=(label == title).then_some("page")>{label}</a> });
    view! {
        {page_title(move || title.to_owned())}
        {top_bar(view! { <h1>{t.settings}</h1> }.into_any())}
        <div class="page">
            <nav class="tabs" aria-label=t.settings>{tabs.into_iter().take(if is_admin() { 4 } else { 2 }).collect_view()}</nav>
            {content}
        </div>
    }
    .into_any()
}

fn section(title: &'static str, lead: &'static str, content: AnyView) -> AnyView {
    let lead = (!lead.is_empty()).then(|| view! { <p class="quiet">{lead}</p> });
    view! { <section><h2>{title}</h2>{lead}{content}</section> }.into_any()
}
