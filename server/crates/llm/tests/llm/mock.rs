//! A provider on a loopback port that gives scripted answers and keeps what it was sent.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use cothread_llm::{Client, Dialect, Endpoint, Prompt};
use futures::StreamExt;
use serde_json::{Value, json};

use crate::{Reply, Step, asking};

pub const KEY: &str = "sk-test-0123456789";

#[derive(Clone)]
pub struct Seen {
    pub target: String,
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Mock {
    pub endpoint: Endpoint,
    pub client: Client,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub async fn start(dialect: Dialect, answers: impl IntoIterator<Item = Response>) -> Self {
        let answers = Arc::new(Mutex::new(Vec::from_iter(answers).into_iter()));
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let app = axum::Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            log.lock().unwrap().push(Seen { target: uri.to_string(), headers, body });
            answers.lock().unwrap().next().unwrap_or_else(|| status(418, "the script has run out"))
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base_url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { endpoint: Endpoint { dialect, base_url, key: Some(KEY.into()) }, client: Client::new(), seen }
    }

    pub async fn reply_to(&self, prompt: Prompt) -> Reply {
        Reply::read(self.client.stream(&self.endpoint, prompt)).await
    }

    pub async fn reply(&self) -> Reply {
        self.reply_to(asking("Hi")).await
    }

    pub async fn step(&self, prompt: Prompt) -> Step {
        Step::read(self.client.stream(&self.endpoint, prompt)).await
    }

    /// Sends the prompt, and gives the last request's body whatever the answer.
    pub async fn body_for(&self, prompt: Prompt) -> Value {
        self.step(prompt).await;
        self.seen().pop().unwrap().body
    }

    /// One field of every request so far.
    pub fn sent(&self, pointer: &str) -> Value {
        self.seen().iter().map(|request| request.body.pointer(pointer).cloned().unwrap_or_default()).collect()
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

pub fn status(code: u16, body: impl ToString) -> Response {
    Response::builder().status(code).header("content-type", "application/json").body(body.to_string().into()).unwrap()
}

pub fn refusal(message: &str) -> Response {
    status(400, json!({"error": {"type": "invalid_request_error", "message": message}}))
}

pub fn with_header(mut response: Response, name: &'static str, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().unwrap());
    response
}

/// Sends a byte at a time, so that every character and line ending is split.
pub fn trickle(content_type: &str, body: String) -> Response {
    let bytes = futures::stream::iter(body.into_bytes()).map(|byte| Ok::<_, Infallible>(vec![byte]));
    with_header(Response::new(Body::from_stream(bytes)), "content-type", content_type)
}

pub fn events(events: &[Value]) -> Response {
    let framed = events.iter().map(|event| {
        let name = event["type"].as_str().map(|name| format!("event: {name}\r\n")).unwrap_or_default();
        let data = event.as_str().map_or_else(|| event.to_string(), str::to_owned);
        format!(": waiting\r\n\r\n{name}data: {data}\r\n\r\n")
    });
    trickle("text/event-stream", framed.collect())
}

pub fn lines(lines: &[Value]) -> Response {
    trickle("application/x-ndjson", lines.iter().map(|line| format!("{line}\n")).collect())
}
