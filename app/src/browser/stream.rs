//! Keeps a tab's one event stream open. `EventSource` gives up on a proxy's error, so reconnecting is done here.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use gloo_events::EventListener;
use gloo_timers::callback::{Interval, Timeout};
use js_sys::Date;
use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::{EventSource, MessageEvent};

use super::seats::{self, Seat, seat};
use crate::wire::Event;

/// Two heartbeats missed: the connection died without a word, as after a sleep.
const SILENCE_MS: f64 = 35_000.0;
const POLL_MS: u32 = 700;

pub enum News {
    Event(Option<i64>, Event),
    /// The stream broke, for this many times in a row.
    Broken(u32),
}

enum Wake {
    Event(Option<i64>, Event),
    Ended,
    /// Time has passed, or the seat may have changed.
    Look,
    /// The pause before the next connection is over.
    Resume,
}

/// Follows a stream until the calling owner is cleaned up.
///
/// `url` is asked for each connection, and told whether that should end once it has caught up.
pub fn follow(url: impl Fn(bool) -> Option<String> + 'static, tell: impl Fn(News) + 'static) {
    leptos::task::spawn_local_scoped_with_cancellation(async move {
        let (waker, mut wakes) = unbounded();
        let _watching =
            (seats::watch(waking(&waker, || Wake::Look)), Interval::new(5_000, waking(&waker, || Wake::Look)));
        let online = waking(&waker, || Wake::Resume);
        let _online = EventListener::new(&window(), "online", move |_| online());
        let (mut failures, mut polls) = (0, 0);
        loop {
            let taken = seat();
            let polling = taken == Seat::Polling;
            let source = url(polling).filter(|_| taken != Seat::Hidden).and_then(|url| Source::open(&url, &waker));
            let (mut heard, mut ready) = (Date::now(), false);
            let pause = loop {
                match wakes.next().await {
                    Some(Wake::Event(id, event)) => {
                        heard = Date::now();
                        if event == (Event::Ready {}) {
                            (ready, failures, polls) = (true, 0, if polling { polls + 1 } else { 0 });
                            // These aren't replayed, so what they stand for is read again after a time away.
                            if polls % 10 == 0 {
                                tell(News::Event(None, Event::Model {}));
                                tell(News::Event(None, Event::Sidebar {}));
                            }
                        }
                        tell(News::Event(id, event));
                    }
                    Some(Wake::Ended) if polling && ready => break POLL_MS,
                    Some(Wake::Ended) => {
                        failures += 1;
                        tell(News::Broken(failures));
                        break (150 << failures.min(4)) + (js_sys::Math::random() * 300.0) as u32;
                    }
                    _ if seat() != taken || source.is_some() && Date::now() - heard > SILENCE_MS => break 0,
                    Some(Wake::Look | Wake::Resume) | None => {}
                }
            };
            drop(source);
            let _pause = Timeout::new(pause, waking(&waker, || Wake::Resume));
            // Events still queued from the closed connection are dropped; the next one starts from the cursor.
            while !matches!(wakes.next().await, Some(Wake::Resume)) {}
        }
    });
}

fn waking(waker: &UnboundedSender<Wake>, wake: fn() -> Wake) -> impl Fn() + Clone + use<> {
    let waker = waker.clone();
    move || drop(waker.unbounded_send(wake()))
}

struct Source {
    source: EventSource,
    _listeners: Vec<EventListener>,
}

impl Source {
    fn open(url: &str, waker: &UnboundedSender<Wake>) -> Option<Self> {
        let source = EventSource::new(url).ok()?;
        let listen = |name: &'static str| {
            let waker = waker.clone();
            EventListener::new(&source, name, move |event| {
                let wake = event.dyn_ref::<MessageEvent>().map_or(Some(Wake::Ended), |message| {
                    let event = Event::parse(name, &message.data().as_string()?)?;
                    Some(Wake::Event(message.last_event_id().parse().ok().filter(|_| event.has_id()), event))
                });
                let _ = wake.map(|wake| waker.unbounded_send(wake));
            })
        };
        Some(Self { _listeners: Event::NAMES.into_iter().chain(["error"]).map(listen).collect(), source })
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.source.close();
    }
}
