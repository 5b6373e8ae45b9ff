//! The buttons of a message.

use icondata_lu::{LuCopy, LuLayers, LuLink, LuPencil, LuRefreshCw, LuReply, LuTrash2};
use leptos::prelude::*;

use super::Overlay;
use super::session::Session;
use crate::boot::my_id;
use crate::texts::texts;
use crate::widgets::{copy_button, icon_button};
use crate::wire::{Message, Status};
use crate::{browser, paths};

#[derive(Clone, Copy, Default, PartialEq)]
struct Offered {
    any: bool,
    again: bool,
    context: bool,
    edit: bool,
    delete: bool,
}

pub fn toolbar(session: Session, position: i64, editing: RwSignal<bool>) -> AnyView {
    let (t, me) = (texts(), my_id());
    let offered = Memo::new(move |_| {
        let question = session.with_message(position, Message::question).flatten();
        let asked_by_me = question.and_then(|question| session.with_message(question, |question| question.is_by(&me)));
        let offer = |message: &Message| Offered {
            any: !message.deleted,
            again: question.is_some() && message.status != Status::Streaming,
            context: message.attempt > 0,
            edit: message.is_by(&me),
            delete: session.is_owner() || message.is_by(&me) || asked_by_me == Some(true),
        };
        session.with_message(position, offer).unwrap_or_default()
    });
    let text = move || untrack(|| session.with_text(position, |message| message.content.clone())).unwrap_or_default();
    let reply = move |_| {
        session.replying_to.set(Some(position));
        session.composer.focus();
    };
    let open = move |overlay| move |_| session.overlay.set(Some(overlay));
    let buttons = move |offered: Offered| {
        let buttons = [
            Some(copy_button(LuCopy, t.copy_text, text)),
            Some(copy_button(LuLink, t.copy_link, move || browser::absolute(&paths::message(&session.id(), position)))),
            Some(icon_button(LuReply, t.reply_in_thread, reply)),
            offered.again.then(|| icon_button(LuRefreshCw, t.another_reply, move |_| ask_again(session, position))),
            offered.context.then(|| icon_button(LuLayers, t.view_context, open(Overlay::Context(position)))),
            offered.edit.then(|| icon_button(LuPencil, t.edit, move |_| editing.set(true))),
            offered.delete.then(|| icon_button(LuTrash2, t.delete, open(Overlay::Delete(position)))),
        ];
        view! { <span class="actions">{buttons.into_iter().flatten().collect::<Vec<_>>()}</span> }
    };
    (move || Some(offered.get()).filter(|offered| offered.any).map(buttons)).into_any()
}

pub fn ask_again(session: Session, position: i64) {
    session.peek.set(None);
    session.act(&format!("messages/{position}/retry"));
}
