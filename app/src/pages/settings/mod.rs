//! The settings pages.

mod account;
mod archiving;
mod connection_form;
mod connections;
mod gateways;
mod models;
mod people;
mod provider_form;
mod shares;
mod tokens;
mod tools;
mod usage;
mod webhooks;

pub use account::{account, language_choice};
pub use archiving::archiving;
pub use connections::connections;
pub use gateways::gateways;
use leptos::prelude::*;
pub use models::models;
pub use people::people;
pub use shares::shares;
pub use tools::tools;
pub use usage::usage;
pub use webhooks::webhooks;

use super::workspace::{Workspace, top_bar};
use crate::boot::is_admin;
use crate::paths;
use crate::texts::agent_pages::agent_pages;
use crate::texts::{self, sharing, texts};
use crate::widgets::page_title;

fn frame(title: &'static str, content: AnyView) -> AnyView {
    let (t, a) = (texts(), agent_pages());
    let mut tabs = vec![
        (paths::ACCOUNT, t.account),
        (paths::SHARES, sharing().shares),
        (paths::CONNECTIONS, a.connections),
        (paths::WEBHOOKS, texts::webhooks::webhooks().webhooks),
        (paths::USAGE, texts::usage::usage().usage),
    ];
    if is_admin() {
        tabs.extend([(paths::MODELS, t.models), (paths::TOOLS, a.tools), (paths::PEOPLE, t.people)]);
        tabs.push((paths::ARCHIVING, texts::library::library().archiving));
        tabs.push((paths::GATEWAYS, texts::gateways::gateways().gateways));
    }
    tabbed(t.settings, &tabs, title, content)
}

/// One of several pages under a `heading`. Each tab is a path and a label, and `title` is this page's label.
pub fn tabbed(
    heading: &'static str,
    tabs: &[(&'static str, &'static str)],
    title: &'static str,
    content: AnyView,
) -> AnyView {
    Workspace::get().follow_sidebar();
    let tab = |&(path, label): &(&'static str, &'static str)| view! { <a href=path aria-current=(label == title).then_some("page")>{label}</a> };
    view! {
        {page_title(move || title.to_owned())}
        {top_bar(view! { <h1>{heading}</h1> }.into_any())}
        <div class="page">
            <nav class="tabs" aria-label=heading>{tabs.iter().map(tab).collect_view()}</nav>
            {content}
        </div>
    }
    .into_any()
}

pub fn section(title: &'static str, lead: &'static str, content: AnyView) -> AnyView {
    let lead = (!lead.is_empty()).then(|| view! { <p class="quiet">{lead}</p> });
    view! { <section><h2>{title}</h2>{lead}{content}</section> }.into_any()
}
