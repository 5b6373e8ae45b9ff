//! The conversation page. Its state is the reducer's; these views only draw it.

mod actions;
mod context;
mod outbox;
mod panel;
mod row;
mod scroll;
mod session;
mod share;
mod status;
mod together;

use icondata_lu::{LuCornerDownRight, LuPanelRight, LuUserPlus, LuUsers, LuX};
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use panel::Tab;
use session::Session;

use super::composer::Extras;
use super::workspace::{Managing, Workspace, top_bar};
use crate::texts::{fill, review, texts, title_or_default};
use crate::widgets::{confirm, failed_page, icon, icon_button, load_all, loaded, page_title};
use crate::wire::{Conversation, CurrentModel, List, Member, MessagePage, Role};
use crate::{api, paths};

type Opening = (Conversation, List<Member>, MessagePage, CurrentModel);

#[derive(Clone, Copy, PartialEq)]
enum Overlay {
    Share,
    Context(i64),
    Delete(i64),
}

pub fn conversation() -> AnyView {
    let pathname = use_location().pathname;
    // The address changes a moment before this page is taken away, so the last one that named a conversation holds.
    let address = Memo::new(move |last: Option<&(String, Option<i64>)>| {
        paths::parse_conversation(&pathname.read()).or(last.cloned()).unwrap_or_default()
    });
    let id = Memo::new(move |_| address.read().0.clone());
    let opening = load_all::<Opening>(move || {
        let base = format!("/conversations/{}", id.read());
        let page = session::page_path(&base, address.with_untracked(|address| address.1));
        vec![base.clone(), base + "/members", page, "/model".into()]
    });
    let gone = |error| {
        Workspace::get().follow_sidebar();
        (top_bar(().into_any()), failed_page(error)).into_any()
    };
    loaded(opening, gone, move |(conversation, members, page, model)| {
        let session = Session::new(conversation, members.items, page, address);
        // Its own owner, so that losing access also ends the stream.
        (move || session.lost.get().map_or_else(|| untrack(|| live_page(session, &model)), gone)).into_any()
    })
}

fn live_page(session: Session, model: &CurrentModel) -> AnyView {
    session.follow();
    let stop = Callback::new(move |()| {
        session.streaming.get_untracked().inspect(|reply| session.act(&format!("stop?reply={reply}")));
    });
    let stop = Signal::derive(move || session.streaming.get().map(|_| stop));
    let send = move |content, ask| outbox::send(session, content, ask);
    let extras = Extras {
        above: Some(
            (scroll::ways_down(session), session.together.above_composer(session), reply_chip(session)).into_any(),
        ),
        tools: Some(session.together.composer_button(session)),
        stop,
        typed: Some(Callback::new(move |()| session.together.typed(session))),
    };
    view! {
        {page_title(move || session.conversation.try_with(|open| title_or_default(&open.title)).unwrap_or_default())}
        {top_bar(header(session))}
        <div class="beside">
            <div class="talk">{scroll::transcript(session)}{session.composer.view(model, send, extras)}</div>
            {panel::panel(session)}
        </div>
        {move || session.overlay.get().map(|overlay| untrack(|| overlay_dialog(session, overlay)))}
        <p class="unseen" role="status">{session.announcement}</p>
    }
    .into_any()
}

fn header(session: Session) -> AnyView {
    let t = texts();
    let title = move || title_or_default(&session.conversation.read().title);
    let owns = session.conversation.read_untracked().role == Role::Owner;
    let rename = move |_| session.workspace.managing.set(Some(Managing::Rename(session.conversation.get_untracked())));
    let heading = match owns {
        true => view! { <button type="button" title=t.rename on:click=rename>{title}</button> }.into_any(),
        false => title.into_any(),
    };
    let toggle = move |_| session.panel.update(|tab| *tab = tab.xor(Some(Tab::Annotations)));
    view! {
        <h1>{heading}</h1>
        {session.together.faces(session)}
        <button type="button" id="panel-toggle" class="icon-button" aria-label=review().side_panel title=review().side_panel
            aria-expanded=move || session.panel.read().is_some().to_string() on:click=toggle>{icon(LuPanelRight)}</button>
        <button type="button" class="plain" on:click=move |_| session.overlay.set(Some(Overlay::Share))>
            {icon(if owns { LuUserPlus } else { LuUsers })}
            {if owns { t.share } else { t.people }}
        </button>
    }
    .into_any()
}

fn reply_chip(session: Session) -> AnyView {
    let chip = move |position| {
        let quote = |message: &crate::wire::Message| {
            (fill(texts().replying_to, &message.author.name), message.content.chars().take(120).collect::<String>())
        };
        let (whom, start) = session.with_message(position, quote).unwrap_or_default();
        view! {
            <p class="reply-chip">
                {icon(LuCornerDownRight)}<strong>{whom}</strong><span>{start}</span>
                {icon_button(LuX, texts().cancel, move |_| session.replying_to.set(None))}
            </p>
        }
    };
    (move || session.replying_to.get().map(chip)).into_any()
}

fn overlay_dialog(session: Session, overlay: Overlay) -> AnyView {
    let (t, dismiss) = (texts(), Callback::new(move |()| session.overlay.set(None)));
    match overlay {
        Overlay::Share => share::share_dialog(session, dismiss),
        Overlay::Context(reply) => context::context_dialog(session, reply, dismiss),
        Overlay::Delete(position) => {
            confirm(t.delete_message, t.delete_message_warning.into(), t.delete, dismiss, move || {
                api::delete(session.path(&format!("messages/{position}")))
            })
        }
    }
}
