//! The frame around every signed-in page: the sidebar, search, and what pages share.

mod entry;
mod manage;
mod sidebar;

pub use entry::pin_action;
use icondata_lu::{LuPanelLeft, LuWifiOff, LuX};
use leptos::prelude::*;
use leptos_router::components::Outlet;
use leptos_router::hooks::{use_location, use_navigate};
pub use manage::Managing;
use serde::de::DeserializeOwned;

use super::search::search_dialog;
use crate::browser::stream::{self, News};
use crate::texts::texts;
use crate::widgets::{Task, icon, icon_button, set_if_changed};
use crate::wire::{Event, Progress, User};
use crate::{api, browser, paths};

#[derive(Clone, Copy, Default)]
pub struct Workspace {
    /// Actions that have no place of their own for an error show it in a toast.
    pub actions: Task,
    pub managing: RwSignal<Option<Managing>>,
    pub import_progress: RwSignal<Option<Progress>>,
    pub sidebar_stale: Trigger,
    pub model_stale: Trigger,
    /// The ids of the reader's pinned conversations.
    pub pinned: RwSignal<Vec<String>>,
    /// Which conversations the sidebar lists, as the API's query.
    shelf: RwSignal<String>,
    going_to: RwSignal<Option<String>>,
    pub offline: RwSignal<bool>,
    searching: RwSignal<bool>,
    /// The sidebar is not as it starts: folded away on a wide screen, or drawn out on a phone.
    sidebar_toggled: RwSignal<bool>,
}

impl Workspace {
    pub fn get() -> Self {
        expect_context()
    }

    /// Opens a page without loading the document again.
    pub fn go(self, path: String) {
        self.going_to.try_set(Some(path));
    }

    /// Narrows the sidebar to a tag, and brings it into view.
    pub fn list_tag(self, tag: &str) {
        self.shelf.set(format!("tag={}", paths::encode(tag)));
        self.sidebar_toggled.set(has_drawer());
    }

    /// Takes the news that concerns every page, whichever stream it came by.
    pub fn hear(self, news: &News) {
        match news {
            News::Event(_, Event::Sidebar {}) => self.sidebar_stale.notify(),
            News::Event(_, Event::Model {}) => self.model_stale.notify(),
            News::Event(_, Event::Import(progress)) => self.import_progress.set(Some(*progress)),
            News::Event(_, Event::Ready {}) => self.set_offline(false),
            News::Event(..) => {}
            // One break is a restart or a hiccup, and is over before a notice could be read.
            News::Broken(times) => self.set_offline(*times > 1),
        }
    }

    pub fn set_offline(self, offline: bool) {
        if self.offline.get_untracked() != offline {
            // The banner says all that a failed request would, and neither outlasts the outage.
            self.actions.error.set(None);
            self.offline.set(offline);
        }
    }

    /// Reads `path` into `held` again whenever the sidebar is stale, or a signal that `also` reads changes.
    pub fn keep_fresh<T: DeserializeOwned + PartialEq + Send + Sync + 'static>(
        self,
        held: RwSignal<T>,
        path: String,
        also: impl Fn() + 'static,
    ) {
        Effect::new(move |before: Option<()>| {
            self.sidebar_stale.track();
            also();
            if before.is_some() {
                let fresh = api::get(&path);
                leptos::task::spawn_local_scoped_with_cancellation(async move {
                    drop(fresh.await.map(|fresh| set_if_changed(held, fresh)));
                });
            }
        });
    }

    /// Follows the events of a page that shows no conversation, for as long as the calling owner lives.
    pub fn follow_sidebar(self) {
        Effect::new(move || {
            let tell = move |news: News| {
                self.hear(&news);
                if let News::Broken(_) = news {
                    // A stream can't say why it broke. If the session has ended, this leads to signing in.
                    leptos::task::spawn_local(async { drop(api::get::<User>("/me").await) });
                }
            };
            stream::follow(|once| (!once).then(|| format!("{}/events", api::BASE)), tell);
        });
    }
}

pub fn workspace() -> AnyView {
    let (t, workspace, pathname) = (texts(), Workspace::default(), use_location().pathname);
    let Workspace { searching, sidebar_toggled, actions, .. } = workspace;
    provide_context(workspace);
    let open = Memo::new(move |_| paths::parse_conversation(&pathname.read()).map(|(id, _)| id));
    Effect::new(move || {
        let shortcut = window_event_listener(leptos::ev::keydown, move |key| {
            if (key.ctrl_key() || key.meta_key()) && key.key().eq_ignore_ascii_case("k") {
                key.prevent_default();
                searching.update(|searching| *searching = !*searching);
            } else if key.key() == "Escape" {
                close_drawer(sidebar_toggled);
            }
        });
        on_cleanup(|| shortcut.remove());
    });
    let navigate = use_navigate();
    Effect::new(move || workspace.going_to.read().iter().for_each(|path| navigate(path, Default::default())));
    let on_leaving = move |_: &String, _: Option<&String>, _| {
        close_drawer(sidebar_toggled);
        searching.set(false);
        workspace.managing.set(None);
        actions.error.set(None);
    };
    Effect::watch(move || pathname.get(), on_leaving, false);
    let toast = move |error| {
        view! { <div class="toast" role="alert"><span>{error}</span>{icon_button(LuX, t.close, move |_| actions.error.set(None))}</div> }
    };
    view! {
        <div class="workspace" class:toggled=sidebar_toggled>
            <a class="skip" href="#main" rel="external">{t.skip_to_content}</a>
            {sidebar::sidebar(workspace, open)}
            <div class="scrim" on:click=move |_| sidebar_toggled.set(false)></div>
            <main id="main" tabindex="-1"><Outlet /></main>
            {move || searching.get().then(|| search_dialog(open.get_untracked(), Callback::new(move |()| searching.set(false))))}
            {move || workspace.managing.get().map(|managing| manage::dialog_for(workspace, managing, open))}
            {move || actions.error.get().map(toast)}
        </div>
    }
    .into_any()
}

/// Whether the window is so narrow that the style sheet turns the sidebar into a drawer.
fn has_drawer() -> bool {
    browser::viewport().0 <= 760.0
}

fn close_drawer(toggled: RwSignal<bool>) {
    if has_drawer() {
        toggled.set(false);
    }
}

/// The bar at the top of a page.
pub fn top_bar(content: AnyView) -> AnyView {
    let (t, workspace) = (texts(), Workspace::get());
    let toggle = move |_| workspace.sidebar_toggled.update(|toggled| *toggled = !*toggled);
    view! {
        <header class="top-bar">{icon_button(LuPanelLeft, t.toggle_sidebar, toggle)}{content}</header>
        <div role="status">
            {move || workspace.offline.get().then(|| view! { <p class="offline">{icon(LuWifiOff)}{t.reconnecting}</p> })}
        </div>
    }
    .into_any()
}
