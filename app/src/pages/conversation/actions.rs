//! The buttons of a message, and those beside selected text.

use icondata_lu::{
    LuCopy, LuEraser, LuGitFork, LuLayers, LuLink, LuMessageSquarePlus, LuPencil, LuPin, LuPinOff, LuQuote,
    LuRefreshCw, LuReply, LuScissors, LuTrash2,
};
use leptos::prelude::*;

use super::session::Session;
use super::{Overlay, enclosures, memory, review};
use crate::boot::{is_guest, my_id};
use crate::texts::{self, sharing, texts};
use crate::widgets::{Item, copy_button, icon_button, item, menu, selection_bubble};
use crate::wire::{Conversation, Mark, Marking, Message, Status};
use crate::{api, browser, paths};

#[derive(Clone, Copy, Default, PartialEq)]
struct Offered {
    any: bool,
    write: bool,
    again: bool,
    edit: bool,
}

pub fn toolbar(session: Session, position: i64, editing: RwSignal<bool>) -> AnyView {
    let (t, r) = (texts(), texts::review());
    let offered = Memo::new(move |_| {
        let write = !session.locked.get();
        let offer = |message: &Message| Offered {
            any: !message.deleted,
            write,
            again: write && message.question().is_some() && message.status != Status::Streaming,
            edit: write && message.is_by(&my_id()),
        };
        session.with_message(position, offer).unwrap_or_default()
    });
    let text = move || untrack(|| session.with_text(position, |message| message.content.clone())).unwrap_or_default();
    let reply = move |_| {
        session.enclosures.replying_to.set(Some(position));
        session.composer.focus();
    };
    let buttons = move |offered: Offered| {
        let buttons = [
            Some(copy_button(LuCopy, t.copy_text, text)),
            Some(copy_button(LuLink, t.copy_link, move || browser::absolute(&paths::message(&session.id(), position)))),
            offered.write.then(|| icon_button(LuReply, t.reply_in_thread, reply)),
            offered.write.then(|| icon_button(LuQuote, r.quote, move |_| enclosures::quote(session, position))),
            offered
                .write
                .then(|| icon_button(LuMessageSquarePlus, r.annotate, move |_| review::annotate(session, position))),
            offered.again.then(|| icon_button(LuRefreshCw, t.another_reply, move |_| ask_again(session, position))),
            offered.edit.then(|| icon_button(LuPencil, t.edit, move |_| editing.set(true))),
            Some(menu(format!("more-m{position}"), t.more, Box::new(move || more(session, position)))),
        ];
        view! { <span class="actions">{buttons.into_iter().flatten().collect::<Vec<_>>()}</span> }
    };
    (move || Some(offered.get()).filter(|offered| offered.any).map(buttons)).into_any()
}

fn more(session: Session, position: i64) -> Vec<Option<Item>> {
    let (t, r, me) = (texts(), texts::review(), my_id());
    let Some(message) = session.with_message(position, Message::clone) else { return Vec::new() };
    let (write, owns) = (!session.locked.get(), session.is_owner());
    let finished = message.is_finished();
    let mine = session.with_message(message.question().unwrap_or(position), |asked| asked.is_by(&me)) == Some(true);
    let open = move |overlay| move || session.overlay.set(Some(overlay));
    let marks = [(Mark::Verified, r.mark_verified), (Mark::Wrong, r.mark_wrong), (Mark::Decision, r.mark_decision)];
    let marks = marks.map(|(mark, label)| {
        let (picture, label, mark) = match message.mark == Some(mark) {
            true => (LuEraser, r.unmark, None),
            false => (review::look_of(mark).0, label, Some(mark)),
        };
        item(picture, label, move || set_mark(session, position, mark))
            .filter(|_| write && finished && !message.is_summary())
    });
    let (m, pinned, said) = (texts::memory(), message.pinned, finished && !message.is_summary());
    let pin = if pinned { (LuPinOff, m.unpin) } else { (LuPin, m.pin) };
    let others = [
        item(pin.0, pin.1, move || set_pinned(session, position, !pinned))
            .filter(|_| write && said && (pinned || !message.replaced)),
        item(LuLayers, if message.attempt > 0 { m.view_context } else { m.context_here }, move || {
            memory::show(session, Some(position))
        }),
        item(icondata_lu::LuListTodo, texts::todos::todos().make, open(Overlay::Todo(position))).filter(|_| finished),
        item(LuGitFork, t.fork, move || fork(session, position)).filter(|_| finished && !is_guest()),
        item(LuScissors, sharing().share_excerpt, open(Overlay::Excerpt(Some(position)))).filter(|_| said && owns),
        item(LuTrash2, t.delete, open(Overlay::Delete(position))).filter(|_| owns || write && mine),
    ];
    marks.into_iter().chain(others).collect()
}

pub fn beside_selection(session: Session) -> AnyView {
    let on_selection =
        move |act: fn(Session, i64)| move || review::selection().map_or((), |(position, _)| act(session, position));
    let items = move || match session.locked.get() {
        true => Vec::new(),
        false => vec![
            item(LuMessageSquarePlus, texts::review().annotate, on_selection(review::annotate)),
            item(LuQuote, texts::review().quote, on_selection(enclosures::quote)),
        ],
    };
    selection_bubble(review::PROSE, Box::new(items))
}

pub fn ask_again(session: Session, position: i64) {
    session.peek.set(None);
    session.act(&format!("messages/{position}/retry"));
}

fn set_mark(session: Session, position: i64, mark: Option<Mark>) {
    let path = session.path(&format!("messages/{position}/mark"));
    session.workspace.actions.run(async move { api::put::<Message>(&path, &Marking { mark }).await.map(drop) });
}

pub fn set_pinned(session: Session, position: i64, pinned: bool) {
    let path = session.path(&format!("messages/{position}/pin"));
    session.workspace.actions.run(async move {
        if pinned { api::put::<Message>(&path, &()).await.map(drop) } else { api::delete(path).await }
    });
}

fn fork(session: Session, position: i64) {
    let (path, workspace) = (session.path(&format!("messages/{position}/fork")), session.workspace);
    workspace.actions.run(async move {
        api::post::<Conversation>(&path, &()).await.map(|fork| workspace.go(paths::conversation(&fork.id)))
    });
}
