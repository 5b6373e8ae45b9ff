//! What a paused reply asks of its asker, and what they answered.

use icondata_lu::{LuClock, LuShieldCheck, LuShieldX, LuUsers};
use leptos::prelude::*;

use super::session::Session;
use super::tools::{Whole, entries};
use crate::api;
use crate::boot::my_id;
use crate::pages::status_bar::authorise;
use crate::texts::{fill, texts, turn};
use crate::widgets::{Task, button, hint, icon, notice, time};
use crate::wire::{Decision, Message, Request, RequestKind, ToolState, Verdict};

/// The requests that wait for an answer, each with the number of its call.
pub fn open(reply: &Message) -> Vec<(usize, Request)> {
    let waiting = reply.tools.iter().enumerate().filter(|(_, call)| call.state == ToolState::Waiting);
    waiting.filter_map(|(number, call)| Some((number, *call.request.clone()?))).collect()
}

pub fn title(request: &Request) -> String {
    let t = turn();
    match (request.asker_id == my_id(), request.kind) {
        (true, RequestKind::Authorise) => fill(t.needs_authorising, &request.connection),
        (true, _) => t.needs_approval.to_owned(),
        (false, RequestKind::Authorise) => fill(t.awaits_authorising, &request.asker),
        (false, _) => fill(t.awaits_approval, &request.asker),
    }
}

pub fn cards(session: Session, position: i64) -> AnyView {
    let open = Memo::new(move |_| session.with_message(position, open).unwrap_or_default());
    let card = move |(number, request)| untrack(|| card(session, position, number, request));
    (move || open.get().into_iter().map(card).collect_view()).into_any()
}

fn card(session: Session, position: i64, number: usize, request: Request) -> AnyView {
    let (t, task, title, mine) = (turn(), Task::default(), title(&request), request.asker_id == my_id());
    let decide = move |approve| {
        let path = session.path(&format!("messages/{position}/tools/{number}/decision"));
        if !task.busy.get_untracked() {
            task.run(async move { api::post(&path, &Decision { approve }).await });
        }
    };
    let (content, answers) = match request.kind {
        _ if !mine => (hint(format!("{} · {}", request.connection, request.action)), Vec::new()),
        RequestKind::Authorise => {
            let go = button("primary", t.authorise, move || authorise(task, &request.connection_id));
            (hint(t.authorise_lead), vec![button("plain", t.skip, move || decide(false)), go])
        }
        RequestKind::Write | RequestKind::Read => {
            let input = Whole::load(session, position, number, Signal::stored(true));
            // Nobody can approve what they have not been shown.
            let approve = view! {
                <button type="button" class="primary" disabled=move || !input.is_shown() on:click=move |_| decide(true)>{t.approve}</button>
            };
            (deed(&request, input), vec![button("plain", t.decline, move || decide(false)), approve.into_any()])
        }
    };
    let stop = move || {
        let stop = move || session.act(&format!("stop?reply={position}"));
        (!session.locked.get()).then(|| button("link", t.stop_reply, stop))
    };
    view! {
        <div class="request" class:mine=mine role="group" aria-label=title.clone()>
            <strong>{title.clone()}</strong>
            {content}
            {task.error_line()}
            <div class="buttons"><span class="hint">{texts().expires}" "{time(request.expires_at)}</span>{stop}{answers}</div>
        </div>
    }
    .into_any()
}

/// Exactly what will be done, and who will see what comes of it.
fn deed(request: &Request, input: Whole) -> AnyView {
    let t = turn();
    let named = (!request.seen_by.is_empty()).then(|| fill(t.seen_by, &request.seen_by.join(", ")));
    let audience = match (named, request.seen_more_widely) {
        (None, false) => t.seen_by_you.to_owned(),
        (None, true) => t.seen_more_widely.to_owned(),
        (Some(named), false) => named,
        (Some(named), true) => format!("{named} {}", t.seen_more_widely),
    };
    vec![
        hint(if request.kind == RequestKind::Write { t.may_write } else { t.only_reads }),
        entries(vec![(t.connection.into(), request.connection.clone()), (t.action.into(), request.action.clone())]),
        input.view(),
        notice(LuUsers, audience.into_any()),
    ]
    .into_any()
}

pub fn verdict(request: Request) -> Option<AnyView> {
    let t = turn();
    let (picture, words) = match (request.verdict?, request.kind) {
        (Verdict::Granted, RequestKind::Authorise) => (LuShieldCheck, t.authorised_by),
        (Verdict::Granted, _) => (LuShieldCheck, t.approved_by),
        (Verdict::Declined, RequestKind::Authorise) => (LuShieldX, t.skipped_by),
        (Verdict::Declined, _) => (LuShieldX, t.declined_by),
        (Verdict::Expired, _) => (LuClock, t.expired),
    };
    let (words, when) = (fill(words, &request.asker), request.decided_at.map(time));
    Some(view! { <footer class="state verdict">{icon(picture)}{words}" "{when}</footer> }.into_any())
}
