//! The list of conversations, and the ways to everything else.

use icondata_lu::{
    LuBot, LuInbox, LuLayoutGrid, LuLogIn, LuMessagesSquare, LuPlay, LuPlus, LuSearch, LuSettings, LuUpload,
};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Workspace;
use super::entry::entry;
use crate::boot::{is_guest, my_name};
use crate::texts::agent_pages::agent_pages;
use crate::texts::apps::apps;
use crate::texts::runs::runs;
use crate::texts::{review, texts};
use crate::widgets::{avatar, button, hint, icon, load, loaded, named, unread_count};
use crate::wire::{Conversation, ConversationPage, List, Shelf, Tag};
use crate::{api, paths};

const PAGE: &str = "/conversations?limit=50";

pub fn sidebar(workspace: Workspace, open: Memo<Option<String>>) -> AnyView {
    let (t, name, guest) = (texts(), my_name(), is_guest());
    let (me, picture, label) =
        if guest { (paths::SIGN_IN, LuLogIn, t.sign_in) } else { (paths::ACCOUNT, LuSettings, t.settings) };
    let row = |href, picture, label| {
        (!guest).then(|| view! { <a class="row" href=href>{icon(picture)}<span>{label}</span></a> })
    };
    view! {
        <nav class="sidebar" aria-label=t.conversations>
            <a class="brand" href="/">{icon(LuMessagesSquare)}"Cothread"</a>
            {row("/", LuPlus, t.new_conversation)}
            <button type="button" class="row" aria-keyshortcuts="Control+K" on:click=move |_| workspace.searching.set(true)>
                {icon(LuSearch)}<span>{t.search}</span><kbd aria-hidden="true">"Ctrl K"</kbd>
            </button>
            <div class="places">
                {row(paths::LIBRARY, icondata_lu::LuLibrary, crate::texts::library::library().library)}
                {row(paths::TODOS, icondata_lu::LuListTodo, crate::texts::todos::todos().todos)}
                {row(paths::APPS, LuLayoutGrid, apps().apps)}
                {row(paths::RUNS, LuPlay, runs().runs)}
                {row(paths::AGENTS, LuBot, agent_pages().agents)}
                {row(paths::IMPORT, LuUpload, t.import)}
            </div>
            {loaded(load(PAGE), api::Error::line, move |first| lists(workspace, open, first))}
            <div id="outline"></div>
            <a class="row me" href=me>{avatar(&name)}<span>{named(&name, guest)}</span>{icon(picture)}<span class="unseen">{label}</span></a>
        </nav>
    }
    .into_any()
}

fn lists(workspace: Workspace, open: Memo<Option<String>>, first: ConversationPage) -> AnyView {
    let (t, page, shelf) = (texts(), RwSignal::new(first), workspace.shelf);
    Effect::new(move || workspace.pinned.set(page.read().pinned.iter().map(|pinned| pinned.id.clone()).collect()));
    // Reads again as many as are shown. Only the answer to the latest request counts.
    let asked = StoredValue::new(0u32);
    let refresh = move |now: &String, before: Option<&String>, _| {
        let shown = if before == Some(now) { page.with_untracked(|page| page.items.len()) } else { 0 };
        let request = asked.try_update_value(|asked| (*asked += 1, *asked).1);
        let fresh = api::get(&format!("/conversations?limit={}&{now}", shown.clamp(50, 1000)));
        spawn_local(async move {
            if let Ok(fresh) = fresh.await
                && asked.try_get_value() == request
            {
                page.try_set(fresh);
            }
        });
    };
    Effect::watch(move || (workspace.sidebar_stale.track(), shelf.get()).1, refresh, false);
    let more = move || {
        let Some(next) = page.with_untracked(|page| page.next.clone()) else { return };
        let older = api::get::<ConversationPage>(&format!("{PAGE}&before={next}&{}", shelf.read_untracked()));
        workspace.actions.run(async move {
            let older = older.await?;
            page.try_update(|page| {
                if page.next == Some(next) {
                    page.items.extend(older.items);
                    page.next = older.next;
                }
            });
            Ok(())
        });
    };
    let list = move |pinned: bool| {
        let each = move || match (pinned, page.read()) {
            (true, page) => page.pinned.clone(),
            (false, page) => {
                page.items.iter().filter(|item| !(item.pinned && shelf.read().is_empty())).cloned().collect()
            }
        };
        // The count changes often, and is left out so that a row keeps its focus.
        let key = |item: &Conversation| {
            (
                item.id.clone(),
                item.title.clone(),
                item.role as u8,
                [item.shared, item.workspace, item.pinned, item.member, item.purge_at.is_some()],
            )
        };
        let row = move |item: Conversation| {
            let id = item.id.clone();
            let count = move |page: &ConversationPage| {
                page.pinned.iter().chain(&page.items).find(|item| item.id == id).map(|item| item.unread)
            };
            entry(workspace, open, item, Memo::new(move |_| page.with(&count).unwrap_or(0)).into())
        };
        view! { <ul><For each=each key=key children=row /></ul> }
    };
    let has_more = Memo::new(move |_| page.read().next.is_some());
    let none = move || {
        page.read()
            .items
            .is_empty()
            .then(|| hint(if shelf.read().is_empty() { t.no_conversations } else { t.none_here }))
    };
    view! {
        <a class="row" href=paths::INBOX>{icon(LuInbox)}<span>{review().inbox}</span>{move || unread_count(page.read().unseen_notices)}</a>
        <div class="recent">
            {move || (!page.read().pinned.is_empty()).then(|| view! { <h2>{t.pinned}</h2> })}
            {list(true)}
            {shelves(workspace)}
            {list(false)}
            {none}
            {move || has_more.get().then(|| button("link", t.show_more, more))}
        </div>
    }
    .into_any()
}

/// The heading of the list, which also chooses what it lists.
fn shelves(workspace: Workspace) -> AnyView {
    let (t, shelf, tags) = (texts(), workspace.shelf, RwSignal::new(Vec::<Tag>::new()));
    // Loaded when the reader comes near, since most pages never need them.
    let load_tags = move || {
        let listed = api::get::<List<Tag>>("/tags");
        spawn_local(async move {
            drop(
                listed
                    .await
                    .map(|listed| tags.try_maybe_update(|held| (std::mem::replace(held, listed.items) != *held, ()))),
            )
        });
    };
    Effect::new(move || {
        if shelf.read().starts_with("tag=") {
            load_tags();
        }
    });
    let options = move || {
        let shelves = [
            (Shelf::Mine, t.shelf_mine),
            (Shelf::Shared, t.shelf_shared),
            (Shelf::Workspace, t.shelf_workspace),
            (Shelf::Archived, t.shelf_archived),
            (Shelf::Trash, t.shelf_trash),
        ];
        let mut options = vec![(String::new(), t.recent.to_owned())];
        options.extend(
            shelves
                .iter()
                .filter(|_| !is_guest())
                .map(|(shelf, label)| (format!("filter={}", shelf.name()), label.to_string())),
        );
        options.extend(
            tags.read().iter().map(|tag| (format!("tag={}", paths::encode(&tag.name)), format!("#{}", tag.name))),
        );
        options
    };
    let option = move |(value, label): (String, String)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || shelf.read().eq_ignore_ascii_case(&own)>{label}</option> }
    };
    view! {
        <select class="shelves" aria-label=t.which_conversations on:pointerenter=move |_| load_tags() on:focus=move |_| load_tags()
            on:change=move |event| shelf.set(event_target_value(&event))>
            {move || options().into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}
