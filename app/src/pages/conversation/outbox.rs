//! Messages on their way. Each shows at once, is kept across reloads, and is sent again until the server has it.

use futures::FutureExt;
use futures::future::select;
use gloo_timers::callback::Timeout;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::scroll;
use super::session::Session;
use crate::boot::my_name;
use crate::browser::{self, storage};
use crate::texts::texts;
use crate::widgets::{avatar, button};
use crate::wire::{Draft, Message};
use crate::{api, markdown};

const RETRY_MS: u32 = 2000;
const PATIENCE_MS: u32 = 15_000;

#[derive(Clone, PartialEq)]
pub struct Outgoing {
    draft: Draft,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Waiting,
    Sending,
    /// No answer came, so it will be sent again.
    Stalled,
    Resending,
    /// The server has it, and its event is on the way.
    Stored,
}

/// One key for each message, so that tabs don't overwrite each other's. Keys sort by time.
fn storage_key(conversation: &str, client_id: &str) -> String {
    format!("outbox:{conversation}:{client_id}")
}

pub fn send(session: Session, content: String, ask: bool) {
    let client_id = format!("{:x}-{}", js_sys::Date::now() as u64, browser::random_id());
    let Some(draft) = session.enclosures.take(Draft { client_id, content, ask, ..Draft::default() }) else {
        return session.composer.task.error.set(Some(texts().still_uploading.into()));
    };
    storage::set(&storage_key(&session.id(), &draft.client_id), &serde_json::to_string(&draft).unwrap_or_default());
    if draft.reply_to.is_none() {
        scroll::to_end(session);
    }
    session.composer.clear();
    session.outbox.write().push(Outgoing { draft, state: State::Waiting });
    hurry(session);
}

/// Takes up what an earlier visit left unsent.
pub fn resume(session: Session) {
    let kept = storage::keys(&storage_key(&session.id(), ""));
    let drafts = kept.iter().filter_map(|key| serde_json::from_str(&storage::get(key)?).ok());
    session.outbox.write().extend(drafts.map(|draft| Outgoing { draft, state: State::Waiting }));
    forget_arrived(session);
    hurry(session);
}

/// Sends the oldest unsent message, unless it is under way. One at a time keeps them in order.
pub fn hurry(session: Session) {
    let unsent = |outbox: &Vec<Outgoing>| outbox.iter().find(|outgoing| outgoing.state != State::Stored).cloned();
    let Some(Outgoing { draft, state }) = session.outbox.try_with_untracked(unsent).flatten() else { return };
    match state {
        State::Waiting => set_state(session, &draft, Some(State::Sending)),
        State::Stalled => set_state(session, &draft, Some(State::Resending)),
        State::Sending | State::Resending | State::Stored => return,
    }
    let (path, key) = (session.path("messages"), storage_key(&session.id(), &draft.client_id));
    spawn_local(async move {
        // A connection that died in a sleep may never answer. Longer messages get longer, for slow links.
        let patience = TimeoutFuture::new(PATIENCE_MS + draft.content.len() as u32 / 20);
        let silence = patience.map(|()| Err(api::Error::unreachable(0)));
        let answer = select(api::post::<Message>(&path, &draft).boxed_local(), silence).await.factor_first().0;
        match answer {
            Ok(message) => {
                storage::set(&key, "");
                // A resend of something that is older than the loaded page brings no event.
                let older = !session.is_closed()
                    && untrack(|| session.with_transcript(|all| message.position <= *all.window().end()));
                set_state(session, &draft, (!older).then_some(State::Stored));
            }
            Err(error) if error.is_passing() || error.status == 401 => {
                set_state(session, &draft, Some(State::Stalled));
                return drop(Timeout::new(RETRY_MS, move || hurry(session)).forget());
            }
            Err(_) if session.is_closed() => return,
            Err(error) => {
                take_back(session, &draft);
                session.composer.task.error.set(Some(error.explain()));
            }
        }
        hurry(session);
    });
}

fn take_back(session: Session, draft: &Draft) {
    storage::set(&storage_key(&session.id(), &draft.client_id), "");
    set_state(session, draft, None);
    session.enclosures.restore(draft);
    session.composer.restore(&draft.content);
}

/// `None` takes the message out.
fn set_state(session: Session, draft: &Draft, state: Option<State>) {
    session.outbox.try_update(|outbox| {
        let Some(index) = outbox.iter().position(|outgoing| outgoing.draft.client_id == draft.client_id) else {
            return;
        };
        match state {
            Some(state) => outbox[index].state = state,
            None => drop(outbox.remove(index)),
        }
    });
}

/// Drops the echo of each message that the transcript now shows.
pub fn forget_arrived(session: Session) {
    for Outgoing { draft, .. } in session.outbox.get_untracked() {
        let is_it = |message: &Message| message.client_id.as_ref() == Some(&draft.client_id);
        if untrack(|| session.with_transcript(|transcript| transcript.messages().rev().any(is_it))) {
            storage::set(&storage_key(&session.id(), &draft.client_id), "");
            set_state(session, &draft, None);
        }
    }
}

pub fn echoes(session: Session) -> AnyView {
    let is_stalled = |outgoing: &Outgoing| matches!(outgoing.state, State::Stalled | State::Resending);
    let echo = move |outgoing: Outgoing| {
        let (t, name, stalled, draft) = (texts(), my_name(), is_stalled(&outgoing), outgoing.draft);
        let html = markdown::render(&draft.content, None);
        view! {
            <li class="message outgoing">
                {avatar(&name)}
                <header>
                    <strong>{name}</strong>
                    <span class="state">{if stalled { t.not_sent_yet } else { t.sending }}</span>
                    {stalled.then(|| button("link", t.take_back, move || take_back(session, &draft)))}
                </header>
                <div class="prose" inner_html=html></div>
            </li>
        }
    };
    let key = move |outgoing: &Outgoing| (outgoing.draft.client_id.clone(), is_stalled(outgoing));
    view! { <For each=move || session.outbox.get() key=key children=echo /> }.into_any()
}
