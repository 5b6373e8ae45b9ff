//! One conversation in the sidebar.

use icondata_core::Icon;
use icondata_lu::{LuBuilding2, LuLogOut, LuPencil, LuPin, LuPinOff, LuScissors, LuTrash2, LuUndo2, LuUsers};
use leptos::prelude::*;

use super::{Managing, Workspace};
use crate::texts::{sharing, texts, title_or_default};
use crate::widgets::{icon, icon_button, time, unread_count};
use crate::wire::{Bookmark, Conversation, Role};
use crate::{api, paths};

/// The picture, the label and the deed that pin it, or unpin it.
pub fn pin_action(workspace: Workspace, conversation: &Conversation) -> (Icon, &'static str, impl Fn() + use<>) {
    let (path, pinned) = (format!("/conversations/{}/bookmark", conversation.id), conversation.pinned);
    let pin = move || {
        let (path, bookmark) = (path.clone(), Bookmark { pinned: Some(!pinned), read_position: None });
        workspace
            .actions
            .run(async move { api::patch(&path, &bookmark).await.map(|()| workspace.sidebar_stale.notify()) });
    };
    if pinned { (LuPinOff, texts().unpin, pin) } else { (LuPin, texts().pin, pin) }
}

pub fn entry(workspace: Workspace, open: Memo<Option<String>>, item: Conversation, unread: Signal<i64>) -> AnyView {
    let (t, title, id) = (texts(), title_or_default(&item.title), item.id.clone());
    let manage = |picture, label, what: fn(Conversation) -> Managing| {
        let item = item.clone();
        icon_button(picture, label, move |_| workspace.managing.set(Some(what(item.clone()))))
    };
    if let Some(purge_at) = item.purge_at.clone() {
        let restore = move |_| {
            let path = format!("/trash/{id}/restore");
            workspace.actions.run(async move {
                let restored: Conversation = api::post(&path, &()).await?;
                workspace.shelf.set(String::new());
                // The page that said it was gone may still be open.
                crate::browser::load(&paths::conversation(&restored.id));
                Ok(())
            });
        };
        return view! {
            <li class="trashed">
                <span class="stacked"><span>{title}</span><span class="hint">{t.erased_on}" "{time(purge_at)}</span></span>
                <span class="actions">{icon_button(LuUndo2, t.restore, restore)}{manage(LuTrash2, t.purge, Managing::Purge)}</span>
            </li>
        }
        .into_any();
    }
    let (picture, label, pin) = pin_action(workspace, &item);
    let mut actions = vec![icon_button(picture, label, move |_| pin())];
    match item.role {
        Role::Owner => {
            actions.extend([manage(LuPencil, t.rename, Managing::Rename), manage(LuTrash2, t.delete, Managing::Delete)])
        }
        Role::Collaborator | Role::Visitor => {
            actions.extend(item.member.then(|| manage(LuLogOut, t.leave, Managing::Leave)))
        }
    }
    let audience = match item.role {
        Role::Visitor => Some((LuScissors, sharing().excerpt)),
        _ if item.workspace => Some((LuBuilding2, t.shelf_workspace)),
        _ => item.shared.then_some((LuUsers, t.shared)),
    };
    let is_open = Memo::new(move |_| open.read().as_ref() == Some(&id));
    view! {
        <li>
            <a class="row" href=paths::conversation(&item.id) title=title.clone() aria-current=move || is_open.get().then_some("page")>
                <span>{title.clone()}</span>
                {move || unread_count(if is_open.get() { 0 } else { unread.get() })}
                {audience.map(|(picture, label)| view! { {icon(picture)}<span class="unseen">{label}</span> })}
            </a>
            <span class="actions">{actions}</span>
        </li>
    }
    .into_any()
}
