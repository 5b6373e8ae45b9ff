//! A service that is listening to its double.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use cothread_services::{Error, Event, Inbox, Message, Outgoing, Place, Result, Sent, Service, Status, Webhook};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use crate::doubles::{Chat, Double, Kind, Person, Shown};

pub struct Store {
    events: UnboundedSender<Event>,
    statuses: UnboundedSender<Status>,
    pub cursor: Mutex<Option<String>>,
    pub to_fail: AtomicUsize,
    /// An event is handed to the test at once, and counts as stored when this is free.
    pub gate: tokio::sync::Mutex<()>,
}

impl Inbox for Store {
    fn store(&self, event: Event, cursor: Option<String>) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(async move {
            if matches!(&event, Event::Message(message) if message.sender.id.ends_with("00000")) {
                // Slack's echo of the bot.
                return Ok(());
            }
            if self.to_fail.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok() {
                return Err("the disk is full".into());
            }
            self.events.send(event).ok();
            drop(self.gate.lock().await);
            *self.cursor.lock() = cursor;
            Ok(())
        })
    }

    fn report(&self, status: Status) -> BoxFuture<'_, ()> {
        self.statuses.send(status).ok();
        Box::pin(async {})
    }
}

pub struct Rig {
    pub double: Double,
    pub service: Service,
    pub store: Arc<Store>,
    pub ada: Person,
    pub direct: Chat,
    pub group: Chat,
    pub listener: JoinHandle<()>,
    events: UnboundedReceiver<Event>,
    pub statuses: UnboundedReceiver<Status>,
}

pub fn service(settings: Value) -> Result<Service> {
    Service::new(&serde_json::from_value(settings).unwrap())
}

pub fn place(chat: &Chat) -> Place {
    Place { chat: chat.id.clone(), thread: chat.thread.clone() }
}

async fn next<T>(receiver: &mut UnboundedReceiver<T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), receiver.recv()).await.expect("nothing came").unwrap()
}

impl Rig {
    pub async fn start(kind: Kind) -> Self {
        let double = Double::start(kind).await;
        let service = service(double.settings()).unwrap();
        let ((events, heard), (statuses, reported)) = (unbounded_channel(), unbounded_channel());
        let (cursor, to_fail, gate) = Default::default();
        let store = Arc::new(Store { events, statuses, cursor, to_fail, gate });
        let ada = double.person("Ada");
        let (direct, group, listener) = (double.direct(&ada), double.group("Team"), tokio::spawn(async {}));
        let mut rig = Self { double, service, store, ada, direct, group, listener, events: heard, statuses: reported };
        rig.listen();
        assert!(matches!(rig.status().await, Status::Connected(_)));
        if kind == Kind::FeishuWebhook {
            rig.serve_webhook().await;
        }
        rig
    }

    pub fn listen(&mut self) {
        let (service, store, cursor) = (self.service.clone(), self.store.clone(), self.store.cursor.lock().clone());
        self.listener = tokio::spawn(async move { match service.receive(cursor, &*store).await {} });
    }

    async fn serve_webhook(&self) {
        let (service, store) = (self.service.clone(), self.store.clone());
        let handler = async move |headers: HeaderMap, body: Bytes| {
            let [timestamp, nonce, signature] = ["request-timestamp", "request-nonce", "signature"]
                .map(|name| headers.get(format!("x-lark-{name}")).and_then(|value| value.to_str().ok()));
            let answer = service.webhook(Webhook { timestamp, nonce, signature, body: &body }, &*store).await;
            answer.map(Json).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
        };
        self.double.deliver_to(&serve(axum::Router::new().fallback(handler)).await).await;
    }

    pub async fn event(&mut self) -> Event {
        next(&mut self.events).await
    }

    pub async fn status(&mut self) -> Status {
        next(&mut self.statuses).await
    }

    pub async fn message(&mut self) -> Message {
        match self.event().await {
            Event::Message(message) => self.service.complete(message).await,
            other => panic!("{other:?}"),
        }
    }

    pub fn text(&self, markdown: &str) -> Outgoing {
        let [part] = self.service.split(markdown).try_into().unwrap();
        part.into()
    }

    pub async fn send(&self, message: &Outgoing, key: &str) -> Result<Sent> {
        self.service.send(&place(&self.group), message, key).await
    }

    /// The group's one message.
    pub async fn only(&self) -> Shown {
        let [shown] = self.double.wait(&self.group, |_| true).await.try_into().unwrap();
        shown
    }

    /// Each part goes to a group of its own, so that no rate limit is met.
    pub async fn show(&self, markdown: &str, dress: impl Fn(Outgoing) -> Outgoing) -> Vec<Shown> {
        let mut shown = Vec::new();
        for part in self.service.split(markdown) {
            let chat = self.double.group("Any");
            let sent = self.service.send(&place(&chat), &dress(part.clone().into()), "key").await;
            assert!(sent.is_ok(), "{sent:?}\n{part:?}\n{markdown:?}");
            shown.extend(self.double.shown(&chat));
        }
        shown
    }
}

pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}

#[track_caller]
pub fn lasting<T>(result: Result<T>) -> String {
    match result.map(drop) {
        Err(error @ (Error::Lasting(_) | Error::Denied(_))) => error.to_string(),
        other => panic!("{other:?}"),
    }
}
