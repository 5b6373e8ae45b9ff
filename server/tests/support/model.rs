//! An OpenAI-compatible server, whose calls the test answers at its own pace.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::{Mutex, mpsc, oneshot};

#[derive(Clone)]
pub struct Model {
    pub url: String,
    calls: Arc<Mutex<mpsc::UnboundedReceiver<Call>>>,
    summaries: Arc<Mutex<mpsc::UnboundedReceiver<Call>>>,
}

/// Dropping it before `finish` cuts the stream off.
pub struct Call {
    pub request: Value,
    pub authorization: Option<String>,
    head: Option<oneshot::Sender<Option<Response>>>,
    chunks: mpsc::UnboundedSender<String>,
}

impl Model {
    pub async fn start() -> Self {
        let ((turns, calls), (others, summaries)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let complete = async move |headers: HeaderMap, Json(request): Json<Value>| {
            let ((head, decided), (chunks, mut written)) = (oneshot::channel(), mpsc::unbounded_channel());
            let authorization = headers.get("authorization").map(|value| value.to_str().unwrap().to_owned());
            let is_summary = request["messages"][0]["content"].as_str().unwrap().ends_with("nothing but the summary.");
            let _ = if is_summary { &others } else { &turns }.send(Call {
                request,
                authorization,
                head: Some(head),
                chunks,
            });
            decided.await.ok().flatten().unwrap_or_else(|| {
                let body = futures::stream::poll_fn(move |task| {
                    written.poll_recv(task).map(|chunk| chunk.map(Ok::<_, Infallible>))
                });
                ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
            })
        };
        let router = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route("/v1/models", get(Json(json!({"data": [{"id": "mock"}]}))))
            .layer(axum::extract::DefaultBodyLimit::disable());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap()), router).into_future());
        Self { url, calls: Arc::new(Mutex::new(calls)), summaries: Arc::new(Mutex::new(summaries)) }
    }

    /// Fails the test if a strict provider would refuse the request.
    pub async fn next(&self) -> Call {
        let call = self.calls.lock().await.recv().await.unwrap();
        assert_eq!(flaw(call.messages()), None, "{}", call.request);
        call
    }

    /// Answers `call` by calling one tool. Returns the request that brings its result.
    pub async fn step(&self, call: Call, tool: &str, arguments: Value) -> Call {
        call.use_tools(&[(tool, arguments)]);
        self.next().await
    }

    /// The next request for a summary. These wait apart from turns, and for ever in a test that ignores them.
    pub async fn next_summary(&self) -> Call {
        self.summaries.lock().await.recv().await.unwrap()
    }

    /// From now on, answers every request for a summary; with `None`, refuses it.
    pub fn summarise(&self, mut answer: impl FnMut(&Call) -> Option<String> + Send + 'static) {
        let model = self.clone();
        tokio::spawn(async move {
            loop {
                let call = model.next_summary().await;
                match answer(&call) {
                    Some(text) => call.finish(&text),
                    None => call.refuse(400, json!({"message": "No summaries today."})),
                }
            }
        });
    }
}

fn flaw(messages: &[Value]) -> Option<&'static str> {
    let mut unanswered = Vec::new();
    for message in messages {
        if message["role"] == "tool" {
            let Some(index) = unanswered.iter().position(|id| *id == &message["tool_call_id"]) else {
                return Some("a result has no call");
            };
            unanswered.remove(index);
            continue;
        }
        if !unanswered.is_empty() {
            break;
        }
        unanswered.extend(message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]));
        let is_blank = message["content"].as_str().is_none_or(|text| text.trim().is_empty());
        if message["role"] == "assistant" && is_blank && unanswered.is_empty() {
            return Some("an assistant's message is empty");
        }
    }
    (!unanswered.is_empty()).then_some("a call has no result")
}

impl Call {
    pub fn messages(&self) -> &[Value] {
        self.request["messages"].as_array().unwrap()
    }

    /// Whether any part of the request holds `text`, which must need no escaping in JSON.
    pub fn holds(&self, text: &str) -> bool {
        self.request.to_string().contains(text)
    }

    /// The names of the tools that the model may call.
    pub fn offered(&self) -> Vec<String> {
        let tools = self.request["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool["function"]["name"].as_str().unwrap().to_owned()).collect()
    }

    /// The whole name of the first tool that starts so.
    #[track_caller]
    pub fn tool(&self, start: &str) -> String {
        let found = self.offered().into_iter().find(|name| name.starts_with(start));
        found.unwrap_or_else(|| panic!("{start} is not among {:?}", self.offered()))
    }

    /// The tools' results, oldest first.
    pub fn results(&self) -> Vec<&str> {
        let results = self.messages().iter().filter(|message| message["role"] == "tool");
        results.map(|result| result["content"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn result(&self) -> &str {
        self.results().pop().expect("the request holds no result")
    }

    /// Whether it asks for the rolling summary, and not a stage's.
    pub fn is_fold(&self) -> bool {
        self.request["messages"][0]["content"].as_str().unwrap().contains("running summary")
    }

    /// What was sent after the instructions.
    pub fn history(&self) -> Vec<&str> {
        self.messages()[1..].iter().map(|message| message["content"].as_str().unwrap_or_default()).collect()
    }

    pub fn say(&mut self, text: &str) {
        self.chunk(json!({"content": text}), None);
    }

    pub fn think(&mut self, text: &str) {
        self.chunk(json!({"reasoning_content": text}), None);
    }

    pub fn finish(mut self, text: &str) {
        self.chunk(json!({"content": text}), Some("stop"));
        let _ = self.chunks.send("data: [DONE]\n\n".into());
    }

    pub fn use_tools(mut self, calls: &[(&str, Value)]) {
        for (index, (name, arguments)) in calls.iter().enumerate() {
            let id = format!("call_{:x}", rand::random::<u64>());
            let function = json!({"name": name, "arguments": arguments.to_string()});
            self.chunk(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}), None);
        }
        self.chunk(json!({}), Some("tool_calls"));
        let _ = self.chunks.send("data: [DONE]\n\n".into());
    }

    /// Reports the tokens that this call used.
    pub fn costing(self, input: u32, output: u32) -> Self {
        let usage = json!({"choices": [], "usage": {"prompt_tokens": input, "completion_tokens": output}});
        let _ = self.chunks.send(format!("data: {usage}\n\n"));
        self
    }

    /// Asks for no wait before a retry.
    pub fn refuse(mut self, status: u16, error: Value) {
        let response =
            (StatusCode::from_u16(status).unwrap(), [("retry-after-ms", "1")], Json(json!({"error": error})));
        let _ = self.head.take().unwrap().send(Some(response.into_response()));
    }

    /// Resolves when the server hangs up on a stream that has begun.
    pub async fn abandoned(&self) {
        self.chunks.closed().await;
    }

    pub fn chunk(&mut self, delta: Value, finish_reason: Option<&str>) {
        let _ = self.head.take().map(|head| head.send(None));
        let chunk = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]});
        let _ = self.chunks.send(format!("data: {chunk}\n\n"));
    }
}
