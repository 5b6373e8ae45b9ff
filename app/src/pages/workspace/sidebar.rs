//! The list of conversations, and the ways to everything else.

use icondata_lu::{LuLogOut, LuMessagesSquare, LuPencil, LuPlus, LuSearch, LuSettings, LuTrash2, LuUpload, LuUsers};
use leptos::prelude::*;

use super::{Managing, Workspace};
use crate::boot::my_name;
use crate::texts::{texts, title_or_default};
use crate::widgets::{avatar, button, icon, icon_button, load, loaded};
use crate::wire::{Conversation, ConversationPage, Role};
use crate::{api, paths};

const PAGE: &str = "/conversations?limit=50";

pub fn sidebar(workspace: Workspace, open: Memo<Option<String>>) -> AnyView {
    let (t, name) = (texts(), my_name());
    view! {
        <nav class="sidebar" aria-label=t.conversations>
            <a class="brand" href="/">{icon(LuMessagesSquare)}"Cothread"</a>
            <a class="row" href="/">{icon(LuPlus)}<span>{t.new_conversation}</span></a>
            <button type="button" class="row" aria-keyshortcuts="Control+K" on:click=move |_| workspace.searching.set(true)>
                {icon(LuSearch)}<span>{t.search}</span><kbd aria-hidden="true">"Ctrl K"</kbd>
            </button>
            <a class="row" href=paths::IMPORT>{icon(LuUpload)}<span>{t.import}</span></a>
            <div class="recent">
                <h2>{t.recent}</h2>
                {loaded(load(PAGE), api::Error::line, move |first| list(workspace, open, first))}
            </div>
            <a class="row me" href=paths::ACCOUNT>
                {avatar(&name)}<span>{name}</span>{icon(LuSettings)}<span class="unseen">{t.settings}</span>
            </a>
        </nav>
    }
    .into_any()
}

fn list(workspace: Workspace, open: Memo<Option<String>>, first: ConversationPage) -> AnyView {
    let t = texts();
    let page = RwSignal::new(first);
    // Reads again as many as are shown. Only the answer to the latest request counts.
    let asked = StoredValue::new(0u32);
    let refresh = move |(): &(), _: Option<&()>, _| {
        let limit = page.with_untracked(|page| page.items.len()).clamp(50, 1000);
        let request = asked.try_update_value(|asked| {
            *asked += 1;
            *asked
        });
        leptos::task::spawn_local(async move {
            if let Ok(fresh) = api::get(&format!("/conversations?limit={limit}")).await
                && asked.try_get_value() == request
            {
                page.try_set(fresh);
            }
        });
    };
    Effect::watch(move || workspace.sidebar_stale.track(), refresh, false);
    let more = move || {
        let Some(next) = page.with_untracked(|page| page.next.clone()) else { return };
        workspace.actions.run(async move {
            let older: ConversationPage = api::get(&format!("{PAGE}&before={next}")).await?;
            page.try_update(|page| {
                if page.next == Some(next) {
                    page.items.extend(older.items);
                    page.next = older.next;
                }
            });
            Ok(())
        });
    };
    let has_more = Memo::new(move |_| page.read().next.is_some());
    view! {
        <ul>
            <For
                each=move || page.read().items.clone()
                key=|item| (item.id.clone(), item.title.clone(), item.shared)
                children=move |item| entry(workspace, open, item)
            />
        </ul>
        {move || page.read().items.is_empty().then(|| view! { <p class="hint">{t.no_conversations}</p> })}
        {move || has_more.get().then(|| button("link", t.show_more, more))}
    }
    .into_any()
}

fn entry(workspace: Workspace, open: Memo<Option<String>>, item: Conversation) -> AnyView {
    let (t, title, id) = (texts(), title_or_default(&item.title), item.id.clone());
    let manage = |picture, label, what: fn(Conversation) -> Managing| {
        let item = item.clone();
        icon_button(picture, label, move |_| workspace.managing.set(Some(what(item.clone()))))
    };
    let actions = match item.role {
        Role::Owner => vec![manage(LuPencil, t.rename, Managing::Rename), manage(LuTrash2, t.delete, Managing::Delete)],
        Role::Collaborator | Role::Visitor => vec![manage(LuLogOut, t.leave, Managing::Leave)],
    };
    view! {
        <li>
            <a
                class="row"
                href=paths::conversation(&item.id)
                title=title.clone()
                aria-current=move || (open.read().as_ref() == Some(&id)).then_some("page")
            >
                <span>{title.clone()}</span>
                {item.shared.then(|| view! { {icon(LuUsers)}<span class="unseen">{t.shared}</span> })}
            </a>
            <span class="actions">{actions}</span>
        </li>
    }
    .into_any()
}
