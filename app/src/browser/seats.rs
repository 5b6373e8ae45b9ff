//! Decides which tabs hold a stream open. Over HTTP/1.1 all tabs share six connections, and each stream takes one.

use std::cell::RefCell;

use gloo_events::EventListener;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{BroadcastChannel, MessageEvent};

/// Leaves two connections for everything else.
const SEATS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Seat {
    Streaming,
    /// Visible, but other tabs were used more recently.
    Polling,
    Hidden,
}

thread_local! {
    /// The tabs that asked for a seat after this one did.
    static LATER: RefCell<Vec<String>> = RefCell::default();
    static CHANNEL: Option<BroadcastChannel> = join();
}

pub fn seat() -> Seat {
    CHANNEL.with(|_| match (document().hidden(), LATER.with_borrow(Vec::len)) {
        (true, _) => Seat::Hidden,
        (false, ..SEATS) => Seat::Streaming,
        (false, _) => Seat::Polling,
    })
}

/// Calls `changed` whenever the seat may have changed, for as long as the listeners are kept.
pub fn watch(changed: impl Fn() + Clone + 'static) -> Vec<EventListener> {
    let listen = |target: &web_sys::EventTarget, name| {
        let changed = changed.clone();
        EventListener::new(target, name, move |_| changed())
    };
    let from_others = CHANNEL.with(|channel| channel.as_ref().map(|channel| listen(channel, "message")));
    [listen(&document(), "visibilitychange"), listen(&window(), "focus")].into_iter().chain(from_others).collect()
}

/// Tabs tell each other "+id" when they take a seat and "-id" when they give it up.
fn join() -> Option<BroadcastChannel> {
    let channel = BroadcastChannel::new("cothread-seats").ok()?;
    let hear = |event: &web_sys::Event| {
        let said = event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default();
        let Some((sign, tab)) = said.split_at_checked(1) else { return };
        LATER.with_borrow_mut(|later| {
            later.retain(|known| known != tab);
            later.extend((sign == "+").then(|| tab.to_owned()));
        });
    };
    EventListener::new(&channel, "message", hear).forget();

    let (others, me) = (channel.clone(), super::random_id());
    let announce = move |leaving: bool| {
        LATER.take();
        let sign = if leaving || document().hidden() { '-' } else { '+' };
        let _ = others.post_message(&format!("{sign}{me}").into());
    };
    announce(false);
    for name in ["visibilitychange", "focus", "pagehide"] {
        let announce = announce.clone();
        let target: web_sys::EventTarget = if name == "visibilitychange" { document().into() } else { window().into() };
        EventListener::new(&target, name, move |_| announce(name == "pagehide")).forget();
    }
    Some(channel)
}
