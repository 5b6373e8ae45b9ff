//! What is happening to a message, said in place and in plain words, with what can be done about it.

use icondata_lu::{LuCircleAlert, LuClock};
use leptos::prelude::*;

use super::actions::ask_again;
use super::session::Session;
use crate::boot::{is_admin, is_guest, my_id};
use crate::paths;
use crate::texts::{fill, texts, turn};
use crate::widgets::{button, icon, progress_bar};
use crate::wire::{Message, Status, Trouble};

/// Short states sit in the header, where they come and go without moving the text.
pub fn in_header(session: Session, position: i64) -> Option<AnyView> {
    let t = texts();
    let state = |text: &'static str| view! { <span class="state">{text}</span> }.into_any();
    session.with_message(position, |message| match message.status {
        _ if message.deleted => None,
        Status::Pending if message.last_error.is_none() => Some(queued(session, message)),
        Status::Stopped => Some(state(t.stopped)),
        _ if message.edited_at.is_some() => Some(state(t.edited)),
        Status::Sent if message.client_id.is_some() && !message.ask => Some(state(t.to_the_team)),
        _ => None,
    })?
}

fn queued(session: Session, question: &Message) -> AnyView {
    let (t, position) = (texts(), question.position);
    let ahead = session.queue.read().iter().position(|queued| *queued == position).unwrap_or(0);
    let act = move |label, route: &'static str| {
        button("link", label, move || session.act(&format!("messages/{position}/{route}")))
    };
    view! {
        <span class="state queued">
            {icon(LuClock)}
            {if ahead == 0 { t.queued_next.to_owned() } else { fill(t.queued_behind, &ahead.to_string()) }}
            {(session.is_owner() && ahead > 0).then(|| act(t.move_to_front, "front"))}
            {(session.is_owner() || question.is_by(&my_id())).then(|| act(t.cancel, "cancel"))}
        </span>
    }
    .into_any()
}

pub fn under_text(session: Session, position: i64) -> Option<AnyView> {
    let t = texts();
    let note = |content: AnyView| view! { <p class="note">{content}</p> }.into_any();
    let retry =
        move |label| (!session.locked.get()).then(|| button("link", label, move || ask_again(session, position)));
    session.with_message(position, |message| match (message.status, message.trouble) {
        _ if message.deleted => Some(note(t.deleted.into_any())),
        (Status::Streaming, _) => Some(match &message.last_error {
            Some(error) => trouble(t.trying_again, error, ().into_any()),
            None => writing(session, position),
        }),
        (Status::Failed, Some(Trouble::Cancelled)) => Some(note((t.cancelled, retry(t.ask_again)).into_any())),
        // A failure shows on the reply, unless an earlier reply has taken that one's place.
        (Status::Failed, _) if !message.is_reply() && shows_failed_reply(session, position) => None,
        (_, Some(Trouble::Budget)) => Some(limit(turn().over_budget, turn().over_budget_remedy)),
        (_, Some(Trouble::Steps)) => Some(limit(turn().too_many_steps, turn().too_many_steps_remedy)),
        (_, Some(Trouble::Timeout)) => Some(limit(turn().timed_out, turn().timed_out_remedy)),
        (_, Some(Trouble::Allowance)) => {
            Some(trouble(turn().no_allowance, turn().no_allowance_remedy, retry(t.retry).into_any()))
        }
        (Status::Failed, cause) => {
            let settings = (is_admin() && cause == Some(Trouble::Model))
                .then(|| view! { <a href=paths::MODELS>{t.model_settings}</a> });
            let title = if cause == Some(Trouble::TooLong) { t.too_long_for_model } else { t.model_failed };
            Some(trouble(
                title,
                message.last_error.as_deref().unwrap_or_default(),
                (retry(t.retry), settings).into_any(),
            ))
        }
        (_, Some(Trouble::Length)) => Some(note(t.cut_short.into_any())),
        (_, Some(Trouble::Filtered)) => Some(note(t.filtered.into_any())),
        _ => None,
    })?
}

fn shows_failed_reply(session: Session, question: i64) -> bool {
    let is_it =
        |reply: &Message| reply.is_reply() && reply.status == Status::Failed && !reply.replaced && !reply.deleted;
    session.with_transcript(|all| all.messages().any(|reply| reply.reply_to == Some(question) && is_it(reply)))
}

/// One of the agent's own limits ended the turn.
fn limit(title: &'static str, remedy: &str) -> AnyView {
    trouble(
        title,
        remedy,
        (!is_guest()).then(|| view! { <a href=paths::AGENTS>{turn().agent_settings}</a> }).into_any(),
    )
}

fn trouble(title: &'static str, cause: &str, remedies: AnyView) -> AnyView {
    view! {
        <div class="trouble">
            {icon(LuCircleAlert)}
            <div><strong>{title}</strong><p>{cause.to_owned()}</p><p class="remedies">{remedies}</p></div>
        </div>
    }
    .into_any()
}

/// Shows until the first word comes, and again after tools have answered.
fn writing(session: Session, position: i64) -> AnyView {
    let t = texts();
    let is_silent = |reply: &Message| {
        let since = reply.tools.last().map_or(0, |call| call.at as usize);
        reply.content.len() <= since && !reply.tools.iter().any(|call| call.state.is_open())
    };
    let silent = Memo::new(move |_| session.with_text(position, is_silent) == Some(true));
    let waiting = move || match session.model_download.get().filter(|progress| progress.done < progress.total) {
        Some(progress) => progress_bar(t.downloading_starter, progress),
        None => view! { <p class="note thinking">{t.thinking}</p> }.into_any(),
    };
    (move || silent.get().then(waiting)).into_any()
}
