//! Runs: their history, each one's page, and one-off tasks.

mod brief;
mod history;
mod page;
mod replay;
mod task;

pub use brief::rows;
pub use history::history;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
pub use page::run;
pub use task::task_fields;

use super::settings::tabbed;
use super::workspace::{Workspace, top_bar};
use crate::texts::runs::runs;
use crate::texts::triggers::triggers;
use crate::widgets::failed_page;
use crate::{api, paths};

pub fn frame(title: &'static str, content: AnyView) -> AnyView {
    let r = runs();
    tabbed(r.runs, &[(paths::RUNS, r.history), (paths::TRIGGERS, triggers().triggers)], title, content)
}

/// The route's `:id`, fit to go into an address of the API.
pub fn path_id() -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |last| params.read().get_str("id").map(paths::encode).or(last.cloned()).unwrap_or_default())
}

/// The page for an app or a run that can't be shown.
pub fn gone(error: api::Error) -> AnyView {
    Workspace::get().follow_sidebar();
    (top_bar(().into_any()), failed_page(error)).into_any()
}
