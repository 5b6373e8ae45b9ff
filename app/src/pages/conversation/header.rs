//! The bar above a conversation, and the lines that say what state it is in.

use icondata_core::Icon;
use icondata_lu::{
    LuArchive, LuArchiveRestore, LuBookOpen, LuDownload, LuFlag, LuGitFork, LuLayoutGrid, LuListChecks, LuLock,
    LuLockOpen, LuLogOut, LuPanelRight, LuPlay, LuRadioTower, LuReplace, LuTag, LuTrash2, LuUserPlus, LuUsers,
};
use leptos::prelude::*;

use super::Overlay;
use super::panel::Tab;
use super::session::Session;
use crate::boot::is_guest;
use crate::pages::apps::Building;
use crate::pages::library::open_document;
use crate::pages::workspace::{Managing, pin_action};
use crate::paths;
use crate::texts::apps::apps;
use crate::texts::library::library;
use crate::texts::runs::runs;
use crate::texts::{equipment, fill, gateways, memory, review, sharing, texts, title_or_default, transfer};
use crate::widgets::{Item, button, icon, item, menu};
use crate::wire::{ConversationFields, Role};

pub fn header(session: Session) -> AnyView {
    let (t, owns) = (texts(), Memo::new(move |_| session.conversation.read().role == Role::Owner));
    let title = move || title_or_default(&session.conversation.read().title);
    let rename = move |_| session.workspace.managing.set(Some(Managing::Rename(session.conversation.get_untracked())));
    let heading = move || match owns.get() {
        true => view! { <button type="button" title=t.rename on:click=rename>{title}</button> }.into_any(),
        false => title.into_any(),
    };
    let tag = move |tag: String| {
        let label = format!("#{tag}");
        view! { <button type="button" class="badge" on:click=move |_| session.workspace.list_tag(&tag)>{label}</button> }
    };
    let toggle = move |_| {
        session.review.focus.set(None);
        session.panel.update(|tab| *tab = tab.xor(Some(Tab::Annotations)));
    };
    let sharing = move || if owns.get() { (LuUserPlus, sharing().share) } else { (LuUsers, t.people) };
    view! {
        <h1>{heading}</h1>
        <span class="tags">{move || session.conversation.read().tags.iter().take(3).cloned().map(tag).collect_view()}</span>
        {session.together.faces(session)}
        <button type="button" id="panel-toggle" class="icon-button" aria-label=review().side_panel title=review().side_panel
            aria-expanded=move || session.panel.read().is_some().to_string() on:click=toggle>{icon(LuPanelRight)}</button>
        <button type="button" class="plain" on:click=move |_| session.overlay.set(Some(Overlay::Share))>
            {move || icon(sharing().0)}<span>{move || sharing().1}</span>
        </button>
        {menu("more-here".into(), t.conversation_actions, Box::new(move || more(session)))}
    }
    .into_any()
}

fn more(session: Session) -> Vec<Option<Item>> {
    let (t, mut now, owns) = (texts(), session.conversation.get(), session.is_owner());
    now.pinned = session.workspace.pinned.read().contains(&now.id);
    let manage = |what: Managing| move || session.workspace.managing.set(Some(what.clone()));
    let switch = |(picture, label), fields: ConversationFields| {
        item(picture, label, move || session.change(fields.clone())).filter(|_| owns)
    };
    let build = |picture, label, building| {
        item(picture, label, move || session.overlay.set(Some(Overlay::Build(building)))).filter(|_| !is_guest())
    };
    let archiving = if now.archived { (LuArchiveRestore, t.unarchive) } else { (LuArchive, t.archive) };
    let locking = if now.locked { (LuLockOpen, t.unlock) } else { (LuLock, t.lock) };
    let (picture, label, pin) = pin_action(session.workspace, &now);
    vec![
        item(LuListChecks, memory().catch_up, move || session.panel.set(Some(Tab::CatchUp))),
        item(LuTag, t.edit_tags, manage(Managing::Tag(now.clone()))).filter(|_| owns || !now.locked),
        item(picture, label, pin),
        item(LuBookOpen, library().knowledge_document, move || open_document(session.workspace, session.id())),
        item(LuDownload, transfer().export, manage(Managing::Export(now.clone()))),
        build(LuLayoutGrid, apps().save_as_app, Building::New),
        build(LuReplace, apps().save_into_app, Building::Existing),
        item(LuFlag, equipment().end, move || session.overlay.set(Some(Overlay::End)))
            .filter(|_| !now.locked && !is_guest()),
        switch(archiving, ConversationFields { archived: Some(!now.archived), ..Default::default() }),
        switch(locking, ConversationFields { locked: Some(!now.locked), ..Default::default() }).filter(|_| !now.run),
        item(LuTrash2, t.delete, manage(Managing::Delete(now.clone()))).filter(|_| owns),
        item(LuLogOut, t.leave, manage(Managing::Leave(now.clone()))).filter(|_| !owns && now.member),
    ]
}

fn banner(picture: Icon, content: AnyView, action: Option<AnyView>) -> AnyView {
    view! { <p class="banner">{icon(picture)}<span>{content}</span>{action}</p> }.into_any()
}

pub fn banners(session: Session) -> AnyView {
    let (t, conversation) = (texts(), session.conversation.read());
    let origin = conversation.forked_from.as_ref().map(|origin| {
        let name = format!("{} #{}", title_or_default(&origin.title), origin.position);
        let link =
            view! { <a href=paths::message(&origin.conversation_id, origin.position)>{fill(t.forked_from, &name)}</a> };
        banner(LuGitFork, link.into_any(), None)
    });
    let unarchive = move || session.change(ConversationFields { archived: Some(false), ..Default::default() });
    let unarchive = session.is_owner().then(|| button("link", t.unarchive, unarchive));
    let channel = conversation.channel.as_ref().map(|it| banner(LuRadioTower, gateways::about(it).into_any(), None));
    let document = button("link", library().open_document, move || open_document(session.workspace, session.id()));
    let actions = Some((document, unarchive).into_any());
    (channel, origin, conversation.archived.then(|| banner(LuArchive, t.is_archived.into_any(), actions))).into_any()
}

/// Stands in for the composer.
pub fn locked_notice(session: Session) -> AnyView {
    if session.conversation.read().run {
        let link = view! { <a class="link" href=paths::run(&session.id())>{runs().open_run}</a> }.into_any();
        return banner(LuPlay, runs().is_a_run.into_any(), (!is_guest()).then_some(link));
    }
    let t = texts();
    let unlock = move || session.change(ConversationFields { locked: Some(false), ..Default::default() });
    let unlock = (session.conversation.read().role == Role::Owner).then(|| button("link", t.unlock, unlock));
    banner(LuLock, t.is_locked.into_any(), unlock)
}
