//! Each dialect's request, stream, endings and list of models.

use cothread_llm::Dialect::*;
use cothread_llm::{Ending, FailureKind, Prompt, Role};
use serde_json::{Value, json};

use crate::mock::{KEY, Mock, events, lines, status};
use crate::{Reply, conversation};

fn chat() -> Prompt {
    conversation(&[(Role::System, "Be brief."), (Role::User, "1"), (Role::Assistant, "2"), (Role::User, "3")])
}

fn turns() -> Vec<Value> {
    [("user", "1"), ("assistant", "2"), ("user", "3")].map(|(role, text)| json!({"role": role, "content": text})).into()
}

fn system_and_turns() -> Vec<Value> {
    [vec![json!({"role": "system", "content": "Be brief."})], turns()].concat()
}

pub fn delta(delta: Value) -> Value {
    json!({"id": "c", "object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

pub fn anthropic_stop(reason: &str) -> Value {
    json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 3}})
}

pub fn gemini_stop(reason: &str) -> Value {
    json!({"candidates": [{"finishReason": reason}]})
}

pub fn ollama_stop(reason: &str) -> Value {
    json!({"message": {"role": "assistant", "content": ""}, "done": true, "done_reason": reason})
}

#[tokio::test]
async fn compatible() {
    let stream = events(&[
        json!({"choices": [], "prompt_filter_results": []}),
        delta(json!({"role": "assistant", "content": null, "reasoning_content": "a"})),
        delta(json!({"content": "", "reasoning": "b"})),
        delta(json!({"reasoning": "c", "reasoning_content": "c"})),
        delta(json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "d"}]}]})),
        delta(json!({"content": "你好"})),
        json!({"choices": [{"delta": {"content": " 🙂"}, "finish_reason": "stop"}]}),
        json!({"choices": [], "usage": {"total_tokens": 9}}),
        json!("[DONE]"),
    ]);
    let mock = Mock::start(OpenAiCompatible, [stream]).await;
    assert_eq!(mock.reply_to(chat()).await, Reply::ended("abcd", "你好 🙂", Ending::Complete));

    let request = &mock.seen()[0];
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(
        request.body,
        json!({"model": "m1", "messages": system_and_turns(), "stream": true,
        "stream_options": {"include_usage": true}})
    );
}

#[tokio::test]
async fn compatible_think_block() {
    let mut chunks = ["<th", "ink>\nhm</th", "ink>\n\nYes"].map(|text| delta(json!({"content": text}))).to_vec();
    chunks.push(finish("stop"));
    let mock = Mock::start(OpenAiCompatible, [events(&chunks)]).await;
    assert_eq!(mock.reply().await, Reply::ended("hm", "Yes", Ending::Complete));
}

#[tokio::test]
async fn compatible_server_that_does_not_stream() {
    let whole = json!({"choices": [{"message": {"role": "assistant", "content": "Yes"}, "finish_reason": "stop"}]});
    let mock = Mock::start(OpenAiCompatible, [status(200, whole)]).await;
    assert_eq!(mock.reply().await, Reply::ended("", "Yes", Ending::Complete));
}

#[tokio::test]
async fn openai() {
    let stream = events(&[
        json!({"type": "response.created", "response": {"status": "in_progress", "error": null}}),
        json!({"type": "response.reasoning_summary_part.added", "summary_index": 0}),
        json!({"type": "response.reasoning_summary_text.delta", "delta": "a"}),
        json!({"type": "response.reasoning_summary_part.added", "summary_index": 1}),
        json!({"type": "response.reasoning_summary_text.delta", "delta": "b"}),
        json!({"type": "response.output_text.delta", "delta": "你好"}),
        json!({"type": "response.output_text.done", "text": "你好"}),
        json!({"type": "response.completed", "response": {"status": "completed"}}),
    ]);
    let mock = Mock::start(OpenAi, [stream]).await;
    assert_eq!(mock.reply_to(chat()).await, Reply::ended("a\n\nb", "你好", Ending::Complete));

    let expected = json!({"model": "m1", "instructions": "Be brief.", "input": turns(), "stream": true,
        "store": false, "reasoning": {"summary": "auto"}});
    assert_eq!(mock.seen()[0].body, expected);
}

#[tokio::test]
async fn anthropic() {
    let delta = |delta| json!({"type": "content_block_delta", "index": 0, "delta": delta});
    let stream = events(&[
        json!({"type": "message_start", "message": {"content": [], "stop_reason": null}}),
        json!({"type": "content_block_start", "content_block": {"type": "thinking", "thinking": ""}}),
        delta(json!({"type": "thinking_delta", "thinking": "hm"})),
        delta(json!({"type": "signature_delta", "signature": "c2ln"})),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "ping"}),
        json!({"type": "content_block_start", "content_block": {"type": "text", "text": ""}}),
        delta(json!({"type": "text_delta", "text": "你好"})),
        anthropic_stop("end_turn"),
        json!({"type": "message_stop"}),
    ]);
    let mock = Mock::start(Anthropic, [stream]).await;
    assert_eq!(mock.reply_to(chat()).await, Reply::ended("hm", "你好", Ending::Complete));

    let request = &mock.seen()[0];
    assert_eq!(request.headers["x-api-key"], KEY);
    assert_eq!(request.headers["anthropic-version"], "2023-06-01");
    let expected = json!({"model": "m1", "system": "Be brief.", "messages": turns(), "stream": true,
        "max_tokens": 16_000, "thinking": {"type": "adaptive", "display": "summarized"}});
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn gemini() {
    let parts = |parts| json!({"candidates": [{"content": {"role": "model", "parts": parts}}]});
    let stream = events(&[
        parts(json!([{"text": "a", "thought": true}, {"text": "b", "thought": true}])),
        parts(json!([{"text": "你好"}, {"text": "", "thoughtSignature": "c2ln"}])),
        gemini_stop("STOP"),
    ]);
    let mock = Mock::start(Gemini, [stream]).await;
    let prompt = Prompt { temperature: Some(0.5), ..chat() };
    assert_eq!(mock.reply_to(prompt).await, Reply::ended("ab", "你好", Ending::Complete));

    let request = &mock.seen()[0];
    assert_eq!(request.headers["x-goog-api-key"], KEY);
    let turn = |role, text| json!({"role": role, "parts": [{"text": text}]});
    let expected = json!({
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [turn("user", "1"), turn("model", "2"), turn("user", "3")],
        "generationConfig": {"temperature": 0.5, "thinkingConfig": {"includeThoughts": true}},
    });
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn ollama() {
    let stream = lines(&[
        json!({"message": {"role": "assistant", "content": "", "thinking": "hm"}, "done": false}),
        json!({"message": {"role": "assistant", "content": "你好"}, "done": false}),
        ollama_stop("stop"),
    ]);
    let mock = Mock::start(Ollama, [stream]).await;
    assert_eq!(mock.reply_to(chat()).await, Reply::ended("hm", "你好", Ending::Complete));

    let expected = json!({"model": "m1", "messages": system_and_turns(), "stream": true,
        "truncate": false, "shift": false, "options": {"num_ctx": 8192}});
    assert_eq!(mock.seen()[0].body, expected);

    let too_long = mock.reply_to(crate::asking(&"word ".repeat(9000))).await;
    assert_eq!(too_long.outcome.unwrap_err().kind, FailureKind::Overflow { window: Some(8192) });
    assert_eq!(mock.seen().len(), 1);
}

#[tokio::test]
async fn endings() {
    let incomplete = |why| json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": why}}});
    for (dialect, stream, ending) in [
        (OpenAiCompatible, events(&[finish("length")]), Ending::Length),
        (OpenAiCompatible, events(&[finish("content_filter")]), Ending::Filtered),
        (OpenAi, events(&[incomplete("max_output_tokens")]), Ending::Length),
        (OpenAi, events(&[incomplete("content_filter")]), Ending::Filtered),
        (Anthropic, events(&[anthropic_stop("max_tokens")]), Ending::Length),
        (Anthropic, events(&[anthropic_stop("model_context_window_exceeded")]), Ending::Length),
        (Anthropic, events(&[anthropic_stop("refusal")]), Ending::Filtered),
        (Gemini, events(&[gemini_stop("MAX_TOKENS")]), Ending::Length),
        (Gemini, events(&[gemini_stop("SAFETY")]), Ending::Filtered),
        (Gemini, events(&[json!({"promptFeedback": {"blockReason": "OTHER"}})]), Ending::Filtered),
        (Ollama, lines(&[ollama_stop("length")]), Ending::Length),
    ] {
        assert_eq!(Mock::start(dialect, [stream]).await.reply().await.outcome, Ok(ending), "{dialect:?}");
    }
}

#[tokio::test]
async fn lists_of_models() {
    let gemini = json!({"models": [
        {"name": "models/a", "inputTokenLimit": 1000, "supportedGenerationMethods": ["generateContent"]},
        {"name": "models/embedder", "supportedGenerationMethods": ["embedContent"]},
    ]});
    for (dialect, target, listing, window) in [
        (OpenAiCompatible, "/v1/models", json!({"data": [{"id": "a", "max_model_len": 1000}]}), Some(1000)),
        (OpenAiCompatible, "/v1/models", json!([{"id": "a", "context_length": 1000}]), Some(1000)),
        (OpenAi, "/v1/models", json!({"data": [{"id": "a"}]}), None),
        (Anthropic, "/v1/models?limit=1000", json!({"data": [{"id": "a", "max_input_tokens": 1000}]}), Some(1000)),
        (Gemini, "/v1beta/models?pageSize=1000", gemini, Some(1000)),
        (Ollama, "/api/tags", json!({"models": [{"name": "a"}]}), None),
    ] {
        let mock = Mock::start(dialect, [status(200, listing), status(200, "<html>")]).await;
        let models = mock.client.models(&mock.endpoint).await.unwrap();
        assert_eq!(models, [cothread_llm::ListedModel { name: "a".into(), window }], "{dialect:?}");
        assert_eq!(mock.seen()[0].target, target);
        assert_eq!(mock.client.models(&mock.endpoint).await.unwrap_err().kind, FailureKind::Lasting);
    }
}
