//! One message. A streamed token redraws the text of its own reply and nothing else.

use icondata_lu::{LuChevronLeft, LuChevronRight, LuCornerDownRight, LuListChecks, LuSparkles};
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::body::body;
use super::session::Session;
use super::{actions, files, memory, requests, review, status};
use crate::pages::composer::sends;
use crate::texts::{self, fill, texts};
use crate::transcript::Slot;
use crate::widgets::{Task, avatar, button, icon, icon_button, named, quoted, set_if_changed, time};
use crate::wire::{Message, Rewording, Status};
use crate::{api, browser, paths};

pub fn row(session: Session, slot: Slot) -> AnyView {
    let (t, position, id) = (texts(), slot.position, session.id());
    let fixed = |message: &Message| {
        (message.is_reply(), message.created_at.clone(), message.reply_to, message.author.name.clone())
    };
    let Some((is_reply, created_at, reply_to, name)) = untrack(|| session.with_message(position, fixed)) else {
        return ().into_any();
    };
    let is_summary = untrack(|| session.with_message(position, Message::is_summary)) == Some(true);
    // Buttons are made only for a row that is pointed at or focused, which keeps long pages light.
    let reached = RwSignal::new(false);
    let editing = RwSignal::new(session.rewordings.read_value().contains_key(&position));
    let reach = move || set_if_changed(reached, true);
    let is_target = move || session.target.get() == Some(position);
    let class = move || {
        let is_written = |message: &Message| message.status == Status::Streaming && !message.is_waiting();
        let streaming = session.with_message(position, is_written) == Some(true);
        let flags = [
            (is_reply, " reply"),
            (is_summary, " summary"),
            (slot.threaded, " threaded"),
            (is_target(), " target"),
            (streaming, " streaming"),
        ];
        flags.into_iter().filter(|(on, _)| *on).fold("message".to_owned(), |class, (_, name)| class + name)
    };
    let opened_here = untrack(is_target);
    let face = if is_reply || is_summary {
        view! { <span class="avatar model">{icon(if is_reply { LuSparkles } else { LuListChecks })}</span> }.into_any()
    } else {
        avatar(&name)
    };
    let origin = reply_to.filter(|_| slot.detached).map(|to| {
        view! { <a class="origin" href=paths::message(&id, to)>{icon(LuCornerDownRight)}{fill(t.in_reply_to, &to.to_string())}</a> }
    });
    view! {
        // Focus brings the message that the address names into view before any script runs.
        <li id=format!("m{position}") class=class data-unread=(session.first_unread == Some(position)).then(|| texts::review().new_since) tabindex=opened_here.then_some("-1") autofocus=opened_here
            on:pointerenter=move |_| reach() on:focusin=move |_| reach()>
            {face}
            <header>
                <strong>{move || session.with_message(position, |message| if is_summary { texts::memory().stage_summary.into() } else { named(&message.author.name, message.author.guest) })}</strong>
                {time(created_at)}
                {origin}
                {move || (status::in_header(session, position), review::badges(session, position))}
                <a class="position" href=paths::message(&id, position) title=t.link_to_message>{format!("#{position}")}</a>
            </header>
            <div class="toolbar">{move || reached.get().then(|| actions::toolbar(session, position, editing))}</div>
            {if is_reply { reasoning(session, position) } else { quote(session, position) }}
            {move || if editing.get() { untrack(|| editor(session, position, editing)) } else { body(session, position) }}
            {is_reply.then(|| requests::cards(session, position))}
            {move || (files::list(session, position), status::under_text(session, position), memory::recalled(session, position))}
            {(!slot.versions.is_empty()).then(|| versions(session, position, slot.versions))}
        </li>
    }
    .into_any()
}

fn quote(session: Session, position: i64) -> AnyView {
    let quote = move || {
        let quote = session.with_message(position, |message| message.quote.clone())??;
        Some(quoted(paths::message(&session.id(), quote.position), quote))
    };
    quote.into_any()
}

pub fn reasoning(session: Session, position: i64) -> AnyView {
    let has_any =
        Memo::new(move |_| session.with_text(position, |message| !message.reasoning.is_empty()) == Some(true));
    let folded = move || {
        let text = move || session.with_text(position, |message| message.reasoning.clone());
        view! { <details class="reasoning"><summary>{texts().reasoning}</summary><p class="verbatim">{text}</p></details> }
    };
    (move || has_any.get().then(folded)).into_any()
}

fn editor(session: Session, position: i64, editing: RwSignal<bool>) -> AnyView {
    let (t, task, input) = (texts(), Task::default(), NodeRef::<Textarea>::new());
    input.on_load(move |input| {
        let stored = || untrack(|| session.with_text(position, |message| message.content.clone())).unwrap_or_default();
        input.set_value(session.rewordings.write_value().entry(position).or_insert_with(stored));
        request_animation_frame(move || drop(input.focus()));
    });
    let close = move || {
        editing.try_set(false);
        if !session.is_closed() {
            session.rewordings.write_value().remove(&position);
            browser::focus(&format!("#m{position} .position"));
        }
    };
    let save = move || {
        let rewording = Rewording { content: input.get_untracked().map(|input| input.value()).unwrap_or_default() };
        let path = session.path(&format!("messages/{position}"));
        task.run(async move { api::patch::<Message>(&path, &rewording).await.map(|_| close()) });
    };
    let keep = move |event| drop(session.rewordings.write_value().insert(position, event_target_value(&event)));
    let on_key = move |key: KeyboardEvent| {
        if sends(&key) {
            key.prevent_default();
            save();
        } else if key.key() == "Escape" {
            close();
        }
    };
    view! {
        <div class="editor">
            <textarea aria-label=t.edit node_ref=input on:input=keep on:keydown=on_key></textarea>
            {task.error_line()}
            <div class="buttons">
                <span class="hint">{t.edit_hint}</span>
                {button("plain", t.cancel, close)}
                {button("primary", t.save, save)}
            </div>
        </div>
    }
    .into_any()
}

/// Leafs through a question's replies. Looking is private; choosing is for everyone.
fn versions(session: Session, position: i64, all: Vec<i64>) -> AnyView {
    let (t, index) = (texts(), all.iter().position(|version| *version == position).unwrap_or(0));
    let leaf = |picture, label, step: usize| {
        let other = all[(index + step) % all.len()];
        icon_button(picture, label, move |_| session.peek.set(Some(other)))
    };
    let choose = move || {
        session.act(&format!("messages/{position}/choose"));
    };
    let choice = move || {
        session.with_message(position, |reply| match (reply.replaced, reply.status) {
            (true, Status::Sent | Status::Stopped) if !reply.content.is_empty() && !session.locked.get() => {
                button("link", t.use_this_reply, choose)
            }
            (false, Status::Sent | Status::Stopped) => t.reply_in_use.into_any(),
            _ => ().into_any(),
        })
    };
    view! {
        <div class="versions">
            {leaf(LuChevronLeft, t.previous_reply, all.len() - 1)}
            <span>{format!("{} / {}", index + 1, all.len())}</span>
            {leaf(LuChevronRight, t.next_reply, 1)}
            {choice}
        </div>
    }
    .into_any()
}
