//! Which failures pass, which last, and what they say.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::Response;
use cothread_llm::Dialect::{self, *};
use cothread_llm::FailureKind::{self, Lasting, Overflow};
use cothread_llm::{Client, Failure, Piece};
use futures::StreamExt;
use serde_json::json;
use tokio::sync::mpsc;

use crate::asking;
use crate::dialects::{delta, finish};
use crate::mock::{KEY, Mock, events, lines, status, trickle, with_header};

const PASSING: FailureKind = FailureKind::Passing { retry_after: None };

async fn failure(dialect: Dialect, answer: Response) -> Failure {
    Mock::start(dialect, [answer]).await.reply().await.outcome.unwrap_err()
}

#[tokio::test]
async fn statuses() {
    for (codes, kind) in [(&[408, 409, 429, 500, 502, 503, 529][..], PASSING), (&[400, 401, 402, 403, 404], Lasting)] {
        for &code in codes {
            let failure = failure(OpenAiCompatible, status(code, json!({"error": {"message": "No luck"}}))).await;
            assert_eq!(failure.kind, kind, "{code}");
            assert!(failure.message.ends_with(&format!("(HTTP {code}): No luck")), "{failure}");
        }
    }
    let quota = json!({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}});
    assert_eq!(failure(OpenAi, status(429, quota)).await.kind, Lasting);
}

#[tokio::test]
async fn waits() {
    let limited = |name, value| with_header(status(429, "{}"), name, value);
    let dated = limited("retry-after", "Sun, 03 Jan 2027 10:00:30 GMT");
    for (answer, millis) in [
        (limited("retry-after", "2"), Some(2000)),
        (limited("retry-after", "0.5"), Some(500)),
        (with_header(limited("retry-after", "2"), "retry-after-ms", "1250"), Some(1250)),
        (with_header(dated, "date", "Sun, 03 Jan 2027 10:00:00 GMT"), Some(30_000)),
        (limited("retry-after", "Thu, 01 Jan 2015 00:00:00 GMT"), Some(0)),
        (limited("retry-after", "-1"), None),
        (limited("retry-after", "1e99"), None),
        (status(429, json!([{"error": {"code": 429, "details": [{}, {"retryDelay": "17s"}]}}])), Some(17_000)),
    ] {
        let retry_after = millis.map(Duration::from_millis);
        assert_eq!(failure(OpenAiCompatible, answer).await.kind, FailureKind::Passing { retry_after });
    }
}

#[tokio::test]
async fn overflows() {
    let said = |message: &str| json!({"error": {"message": message}});
    let llama_cpp = json!({"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 5000, "n_ctx": 4096}});
    let gemini = said("The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).");
    for (code, body, window) in [
        (400, json!({"error": {"message": "Too much", "code": "context_length_exceeded"}}), None),
        (400, said("This model's maximum context length is 8192 tokens. However, you requested 9000"), Some(8192)),
        (400, json!({"object": "error", "message": "This model's maximum context length is 2048 tokens"}), Some(2048)),
        (400, said("prompt is too long: 210000 tokens > 200000 maximum"), Some(200_000)),
        (400, said("input length and `max_tokens` exceed context limit: 190000 + 16000 > 200000"), Some(200_000)),
        (400, json!([gemini]), Some(1_048_576)),
        (400, json!({"error": "the input length exceeds the context length"}), None),
        (400, json!({"error": llama_cpp.to_string()}), Some(4096)),
        (400, llama_cpp.clone(), Some(4096)),
        (500, llama_cpp.clone(), Some(4096)),
        (200, llama_cpp, Some(4096)),
        (413, json!(""), None),
    ] {
        assert_eq!(failure(OpenAiCompatible, status(code, &body)).await.kind, Overflow { window }, "{body}");
    }
}

#[tokio::test]
async fn errors_under_a_200() {
    let typed = |kind| json!({"type": "error", "error": {"type": kind, "message": "Why"}});
    let failed = |code| json!({"type": "response.failed", "response": {"error": {"code": code, "message": "Why"}}});
    let mut with_choice = finish("error");
    with_choice["error"] = json!({"code": 502, "message": "Provider returned error", "metadata": {"raw": "Why"}});
    for (dialect, answer, kind) in [
        (OpenAiCompatible, events(&[with_choice]), PASSING),
        (OpenAiCompatible, events(&[json!({"error": {"code": 402, "message": "Why"}})]), Lasting),
        (OpenAiCompatible, events(&[json!([{"error": {"code": 400, "message": "Why"}}])]), Lasting),
        (OpenAiCompatible, status(200, json!([{"error": {"code": 503, "message": "Why"}}])), PASSING),
        (OpenAiCompatible, trickle("text/html", "<h1>Why</h1>".into()), Lasting),
        (OpenAi, events(&[failed("server_error")]), PASSING),
        (OpenAi, events(&[failed("context_length_exceeded")]), Overflow { window: None }),
        (OpenAi, events(&[json!({"type": "error", "code": "insufficient_quota", "message": "Why"})]), Lasting),
        (Anthropic, events(&[typed("overloaded_error")]), PASSING),
        (Anthropic, status(200, typed("invalid_request_error")), Lasting),
        (Gemini, events(&[json!({"error": {"code": 503, "status": "UNAVAILABLE", "message": "Why"}})]), PASSING),
        (Ollama, lines(&[json!({"error": "Why"})]), PASSING),
    ] {
        let failure = failure(dialect, answer).await;
        assert_eq!(failure.kind, kind, "{dialect:?}: {failure}");
        assert!(failure.message.contains("Why"), "{dialect:?}: {failure}");
    }
}

#[tokio::test]
async fn a_stream_without_a_finish_reason_keeps_its_text_and_passes() {
    let text = || delta(json!({"content": "Half"}));
    for (dialect, answer) in [
        (OpenAiCompatible, events(&[text()])),
        (OpenAiCompatible, events(&[text(), delta(json!({})), json!("[DONE]")])),
        (OpenAiCompatible, events(&[text(), finish("error")])),
        (OpenAiCompatible, events(&[text(), json!("{\"choi")])),
        (OpenAi, events(&[json!({"type": "response.output_text.delta", "delta": "Half"})])),
        (Anthropic, events(&[json!({"type": "content_block_delta", "delta": {"text": "Half"}})])),
        (Gemini, events(&[json!({"candidates": [{"content": {"parts": [{"text": "Half"}]}}]})])),
        (Ollama, lines(&[json!({"message": {"content": "Half"}, "done": false})])),
    ] {
        let reply = Mock::start(dialect, [answer]).await.reply().await;
        assert_eq!((&*reply.text, reply.outcome.unwrap_err().kind), ("Half", PASSING), "{dialect:?}");
    }
}

#[tokio::test]
async fn messages_are_short_and_hide_the_key() {
    let echo = json!({"error": {"message": format!("Bad key\0 {KEY}. ").repeat(1000)}});
    let mock = Mock::start(OpenAiCompatible, [status(401, &echo), status(401, &echo)]).await;
    for failure in [mock.reply().await.outcome.unwrap_err(), mock.client.models(&mock.endpoint).await.unwrap_err()] {
        assert!(failure.message.contains("Bad key  [key]") && !failure.message.contains("sk-"), "{failure}");
        assert!(failure.message.len() < 600);
    }
    assert!(!format!("{:?}", mock.endpoint).contains(KEY));
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Mock::start(Anthropic, []).await;
    let failure = failure(Anthropic, with_header(status(307, ""), "location", &elsewhere.endpoint.base_url)).await;
    assert_eq!(failure.kind, Lasting);
    assert!(failure.message.contains(&elsewhere.endpoint.base_url), "{failure}");
    assert!(elsewhere.seen().is_empty());
}

#[tokio::test]
async fn a_refused_connection_passes() {
    // Bound but not listening, so the port stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let mut mock = Mock::start(OpenAiCompatible, []).await;
    mock.endpoint.base_url = format!("http://{}", socket.local_addr().unwrap());

    let failure = mock.reply().await.outcome.unwrap_err();
    assert_eq!(failure.kind, PASSING);
    assert!(failure.message.contains(&mock.endpoint.base_url), "{failure}");
}

/// A stream that says one word and stays open while the sender lives.
fn held_open() -> (mpsc::UnboundedSender<String>, Response) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    sender.send(format!("data: {}\n\n", delta(json!({"content": "Half"})))).unwrap();
    let body = futures::stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok::<_, Infallible>);
    (sender, Response::new(Body::from_stream(body)))
}

#[tokio::test]
async fn silence_passes() {
    let (_sender, answer) = held_open();
    let mut mock = Mock::start(OpenAiCompatible, [answer]).await;
    mock.client = Client::with_read_timeout(Duration::from_millis(100));
    let failure = mock.reply().await.outcome.unwrap_err();
    assert_eq!(failure.kind, PASSING);
    assert!(failure.message.contains("timed out"), "{failure}");
}

#[tokio::test]
async fn dropping_the_stream_hangs_up() {
    let (sender, answer) = held_open();
    let mock = Mock::start(OpenAiCompatible, [answer]).await;
    let mut pieces = mock.client.stream(&mock.endpoint, asking("Hi"));
    assert_eq!(pieces.next().await, Some(Ok(Piece::Text("Half".into()))));
    drop(pieces);
    tokio::time::timeout(Duration::from_secs(60), sender.closed()).await.expect("the provider saw no hang-up");
}
