//! Tells the server that this page is open and where its person is, and holds who else is here.

use gloo_events::EventListener;
use gloo_timers::callback::Interval;
use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::RequestInit;

use crate::boot::my_id;
use crate::wire::{CSRF_HEADER, Presence, Present, TextName, Whereabouts};
use crate::{api, browser};

const HEARTBEAT_MS: u32 = 15_000;
/// Well within the time after which the server takes typing to have stopped.
const TYPING_REPEAT_MS: f64 = 2500.0;
/// A moving cursor is reported at most this often.
const GATHER_MS: u32 = 100;

#[derive(Clone, Copy, Default)]
pub struct Attendance {
    pub presence: RwSignal<Presence>,
    page: StoredValue<Page>,
}

#[derive(Default)]
struct Page {
    /// Its path in the API, with a slash at the end.
    conversation: String,
    /// Its address while it is present.
    path: Option<String>,
    at: Whereabouts,
    typed_at: f64,
    reporting: bool,
    report_due: bool,
    /// An event arrived during the request, and is newer than its answer.
    overtaken: bool,
}

impl Attendance {
    /// The path of a route under the conversation.
    pub fn path(self, rest: &str) -> String {
        self.page.with_value(|page| page.conversation.clone()) + rest
    }

    /// Attends, while the page can be seen, for as long as the calling owner lives.
    pub fn attend(self, conversation: String) {
        self.page.update_value(|page| page.conversation = conversation);
        let watching = (
            Interval::new(HEARTBEAT_MS, move || self.report()),
            EventListener::new(&window(), "pagehide", move |_| self.leave()),
            EventListener::new(&document(), "visibilitychange", move |_| self.report()),
        );
        StoredValue::new_local(watching);
        on_cleanup(move || self.leave());
    }

    pub fn hear(self, presence: Presence) {
        self.page.update_value(|page| page.overtaken = true);
        self.presence.set(presence);
    }

    /// What `pick` makes of each other person.
    pub fn others<T>(self, pick: impl Fn(&Present) -> Option<T>) -> Vec<T> {
        let me = my_id();
        self.presence.read().people.iter().filter(|person| person.id != me).filter_map(pick).collect()
    }

    /// A key was pressed in a shared text, or else in the private composer.
    pub fn typed(self, text: Option<TextName>) {
        let is_news = |page: &mut Page| {
            let is_news = page.at.text != text || Date::now() - page.typed_at > TYPING_REPEAT_MS;
            if is_news {
                page.at.cursor.take_if(|_| page.at.text != text);
                (page.at.text, page.typed_at) = (text, Date::now());
            }
            is_news
        };
        self.report_if(is_news);
    }

    pub fn stopped_typing(self) {
        self.report_if(|page| std::mem::take(&mut page.typed_at) > 0.0);
    }

    pub fn moved(self, text: TextName, cursor: String) {
        let (text, cursor) = (Some(text), Some(cursor));
        self.report_if(|page| {
            let is_news = (page.at.text, &page.at.cursor) != (text, &cursor);
            if page.at.text != text {
                page.typed_at = 0.0;
            }
            (page.at.text, page.at.cursor) = (text, cursor);
            is_news
        });
    }

    pub fn closed(self, text: TextName) {
        self.report_if(|page| {
            let was_there = page.at.text == Some(text);
            if was_there {
                (page.at, page.typed_at) = Default::default();
            }
            was_there
        });
    }

    fn report_if(self, change: impl FnOnce(&mut Page) -> bool) {
        if self.page.try_update_value(change) == Some(true) {
            self.report();
        }
    }

    /// One request at a time, so that they arrive in order.
    pub fn report(self) {
        if document().hidden() {
            return self.leave();
        }
        let start = |page: &mut Page| {
            page.report_due = true;
            !std::mem::replace(&mut page.reporting, true)
        };
        if self.page.try_update_value(start) == Some(true) {
            spawn_local(async move {
                while let Some((path, at)) = self.page.try_update_value(Page::next_report).flatten() {
                    if let Ok(presence) = api::put(&path, &at).await
                        && self.page.try_with_value(|page| page.overtaken) == Some(false)
                    {
                        self.presence.set(presence);
                    }
                    TimeoutFuture::new(GATHER_MS).await;
                }
            });
        }
    }

    fn leave(self) {
        let leave = |page: &mut Page| {
            page.report_due = false;
            page.path.take()
        };
        let Some(path) = self.page.try_update_value(leave).flatten() else { return };
        let (request, headers) = (RequestInit::new(), js_sys::Object::new());
        let _ = Reflect::set(&headers, &CSRF_HEADER.into(), &"cothread".into());
        // It must outlive a closing tab.
        let _ = Reflect::set(&request, &"keepalive".into(), &true.into());
        request.set_method("DELETE");
        request.set_headers(&headers);
        let answer = window().fetch_with_str_and_init(&format!("{}{path}", api::BASE), &request);
        spawn_local(async { drop(wasm_bindgen_futures::JsFuture::from(answer).await) });
    }
}

impl Page {
    fn next_report(&mut self) -> Option<(String, Whereabouts)> {
        self.reporting = std::mem::take(&mut self.report_due);
        self.reporting.then(|| {
            self.overtaken = false;
            self.at.typing = Date::now() - self.typed_at < TYPING_REPEAT_MS;
            let path =
                self.path.get_or_insert_with(|| format!("{}presence/{}", self.conversation, browser::random_id()));
            (path.clone(), self.at.clone())
        })
    }
}
