//! Where requests go, and how they are fitted to what a model takes.

use cothread_llm::Dialect::*;
use cothread_llm::Role::{Assistant, System, User};
use cothread_llm::{Ending, FailureKind, Prompt};
use serde_json::{Value, json};

use crate::dialects::{anthropic_stop, finish};
use crate::mock::{Mock, events, refusal};
use crate::{asking, conversation};

fn warm(model: &str) -> Prompt {
    Prompt { model: model.into(), temperature: Some(0.7), ..asking("Hi") }
}

#[tokio::test]
async fn addresses_as_people_type_them() {
    for (dialect, paths, target) in [
        (OpenAiCompatible, &["", "/", "/v1", "/v1/ ", "/v1/chat/completions"][..], "/v1/chat/completions"),
        (OpenAiCompatible, &["/api", "/api/v1"], "/api/v1/chat/completions"),
        (OpenAiCompatible, &["/v1beta/openai/"], "/v1beta/openai/chat/completions"),
        (OpenAiCompatible, &["/ai/chat/completions?api-version=1"], "/ai/chat/completions?api-version=1"),
        (OpenAi, &["", "/v1/", "/v1/responses"], "/v1/responses"),
        (Anthropic, &["", "/v1/", "/v1/messages"], "/v1/messages"),
        (Gemini, &["", "/v1beta/", "/v1beta/openai"], "/v1beta/models/m1:streamGenerateContent?alt=sse"),
        (Ollama, &["", "/", "/v1", "/api/", "/api/chat"], "/api/chat"),
    ] {
        let mut mock = Mock::start(dialect, []).await;
        let origin = mock.endpoint.base_url.clone();
        for path in paths {
            mock.endpoint.base_url = format!("{origin}{path}");
            mock.reply().await;
            assert_eq!(mock.seen().last().unwrap().target, target, "{dialect:?} at {path:?}");
        }
    }
}

#[tokio::test]
async fn bad_settings_last_and_send_nothing() {
    let mut mock = Mock::start(OpenAiCompatible, []).await;
    assert_eq!(mock.reply_to(asking(" \n")).await.outcome.unwrap_err().kind, FailureKind::Lasting);
    mock.endpoint.key = Some("two\nlines".into());
    assert!(mock.reply().await.outcome.unwrap_err().message.contains("key"));
    mock.endpoint.base_url = mock.endpoint.base_url.replace("http://", "");
    assert!(mock.reply().await.outcome.unwrap_err().message.contains("http://"));
    assert!(mock.seen().is_empty());
}

#[tokio::test]
async fn no_key_means_no_header() {
    let mut mock = Mock::start(OpenAi, []).await;
    for key in [None, Some(" ".into())] {
        mock.endpoint.key = key;
        mock.reply().await;
        assert!(!mock.seen().last().unwrap().headers.contains_key("authorization"));
    }
}

#[tokio::test]
async fn roles_alternate_and_nothing_said_is_lost() {
    let mock = Mock::start(Anthropic, []).await;
    let messages =
        [(System, "a"), (Assistant, "b"), (User, "c"), (Assistant, " "), (System, "d"), (User, "e"), (Assistant, "f")];
    mock.reply_to(conversation(&messages)).await;

    let body = &mock.seen()[0].body;
    assert_eq!(body["system"], "a\n\nd");
    let field = |name| body["messages"].as_array().unwrap().iter().map(|it| &it[name]).collect::<Vec<_>>();
    assert_eq!(field("role"), ["user", "assistant", "user", "assistant", "user"]);
    assert_eq!(field("content")[1..4], ["b", "c\n\ne", "f"]);
}

#[tokio::test]
async fn speakers_stay_apart_unless_the_template_wants_roles_to_alternate() {
    let answers = [refusal("Conversation roles must alternate user/assistant"), events(&[finish("stop")])];
    let mock = Mock::start(OpenAiCompatible, answers).await;
    assert_eq!(mock.reply_to(conversation(&[(User, "a"), (User, "b")])).await.outcome, Ok(Ending::Complete));
    let from_user = |content| json!({"role": "user", "content": content});
    assert_eq!(mock.sent("/messages"), json!([[from_user("a"), from_user("b")], [from_user("a\n\nb")]]));
}

#[tokio::test]
async fn a_refused_temperature_is_dropped_for_that_model() {
    let done = || events(&[finish("stop")]);
    let answers = [refusal("Unsupported value: 'temperature' does not support 0.7"), done(), done(), done()];
    let mock = Mock::start(OpenAiCompatible, answers).await;
    for model in ["strict", "strict", "other"] {
        assert_eq!(mock.reply_to(warm(model)).await.outcome, Ok(Ending::Complete));
    }
    assert_eq!(mock.sent("/temperature"), json!([0.7, null, null, 0.7]));
}

#[tokio::test]
async fn a_refusal_that_resending_does_not_cure_teaches_nothing() {
    let answers = [refusal("temperature, or something"), refusal("temperature, or something")];
    let mock = Mock::start(OpenAiCompatible, answers).await;
    assert!(mock.reply_to(warm("m1")).await.outcome.unwrap_err().message.contains("or something"));
    mock.reply_to(warm("m1")).await;
    assert_eq!(mock.sent("/temperature"), json!([0.7, null, 0.7]));
}

#[tokio::test]
async fn an_older_model_loses_thinking_and_gets_its_own_limit() {
    let done = || events(&[anthropic_stop("end_turn")]);
    let too_many = refusal("max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for m1");
    let answers = [refusal("adaptive thinking is not supported on this model"), too_many, done(), done()];
    let mock = Mock::start(Anthropic, answers).await;
    for _ in 0..2 {
        assert_eq!(mock.reply().await.outcome, Ok(Ending::Complete));
    }
    assert_eq!(mock.sent("/max_tokens"), json!([16_000, 16_000, 8192, 8192]));
    assert_eq!(mock.sent("/thinking").as_array().unwrap()[1..], [Value::Null, Value::Null, Value::Null]);
}
