//! Slack's and Feishu's WebSocket. An event goes to any one connection, and again until it is acknowledged.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures::{SinkExt, StreamExt};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::books::{Books, State};
use super::{Double, Kind, SECRET, feishu_events};

/// Counts as a connection while it lives.
pub struct Open<'a>(&'a Double);

impl<'a> Open<'a> {
    pub fn new(double: &'a Double) -> Self {
        double.change(|books| books.connections += 1);
        Self(double)
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.change(|books| books.connections -= 1);
    }
}

pub fn address(books: &mut Books) -> String {
    let query = format!("ticket={SECRET}{}&device_id=5&service_id={}", books.tick(), feishu_events::SERVICE);
    books.tickets.insert(query.clone());
    format!("{}/socket?{query}", books.url.replace("http", "ws"))
}

pub fn accept(double: Double, request: Request) -> Response {
    let (known, era) = double.change(|books| (books.tickets.remove(request.uri().query().unwrap_or("")), books.era));
    let response = create_response_with_body(&request, axum::body::Body::empty);
    let (true, Ok(response)) = (known, response) else { return StatusCode::FORBIDDEN.into_response() };
    tokio::spawn(async move {
        let Ok(stream) = hyper::upgrade::on(request).await else { return };
        let mut socket = WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, None).await;
        let _open = Open::new(&double);
        let mut sent = Vec::new();
        talk(&double, era, &mut socket, &mut sent).await;
        double.watch(|books| (books.silent_era != Some(books.era)).then_some(())).await;
        double.change(|books| {
            for at in sent {
                if books.deliveries[at].state != State::Acknowledged {
                    books.deliveries[at].state = State::Waiting;
                }
            }
        });
    });
    response
}

type Socket = WebSocketStream<TokioIo<hyper::upgrade::Upgraded>>;

async fn talk(double: &Double, era: usize, socket: &mut Socket, sent: &mut Vec<usize>) -> Option<()> {
    let slack = double.kind == Kind::Slack;
    if slack {
        socket.send(Message::text(json!({"type": "hello", "num_connections": 1}).to_string())).await.ok()?;
    }
    loop {
        let over = |books: &Books| books.era != era || books.silent_era == Some(era);
        let due = double.watch(|books| if over(books) { Some(None) } else { books.take_due().map(Some) });
        let answers = tokio::select! {
            due = due => {
                let (at, event) = due?;
                sent.push(at);
                if slack { vec![envelope(double, at, event)] } else { feishu_events::frames(at, event) }
            }
            message = socket.next() => {
                let heard = match message?.ok()? {
                    Message::Text(text) if slack => acknowledgement(&text).map(|at| (Some(at), None)),
                    Message::Binary(bytes) if !slack => feishu_events::hear(&bytes),
                    Message::Ping(_) | Message::Pong(_) | Message::Close(_) => continue,
                    _ => None,
                };
                double.change(|books| match heard {
                    Some((Some(at), _)) if sent.contains(&at) => books.deliveries[at].state = State::Acknowledged,
                    Some((None, _)) => {}
                    _ => books.faults.push("a frame that answers nothing".into()),
                });
                heard?.1.into_iter().collect()
            }
        };
        for answer in answers {
            socket.send(answer).await.ok()?;
        }
    }
}

fn envelope(double: &Double, at: usize, mut event: Value) -> Message {
    if event["type"] == "disconnect" {
        double.change(|books| books.deliveries[at].state = State::Acknowledged);
    } else {
        event["envelope_id"] = format!("envelope-{at}").into();
    }
    if event["type"] == "events_api" {
        event["payload"]["event_id"] = format!("Ev{at}").into();
    }
    Message::text(event.to_string())
}

fn acknowledgement(text: &str) -> Option<usize> {
    serde_json::from_str::<Value>(text).ok()?["envelope_id"].as_str()?.strip_prefix("envelope-")?.parse().ok()
}
