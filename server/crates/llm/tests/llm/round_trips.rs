//! In each dialect: an image and a tool go out, calls and usage come back, and the calls go out again with results.

use axum::response::Response;
use cothread_llm::Dialect::{self, *};
use cothread_llm::Role::User;
use cothread_llm::{ChatMessage, Ending, Prompt};
use serde_json::{Value, json};

use crate::dialects::{anthropic_stop, delta, finish};
use crate::mock::{Mock, events, lines};
use crate::{call, result, said, schema, showing, with_tools};

const ARGUMENTS: &str = r#"{"q":"猫"}"#;
const DATA_URL: &str = "data:image/png;base64,UE5H";

/// The bodies of the next step's request and of the next turn's.
async fn round_trip(dialect: Dialect, stream: Response) -> (Value, Value) {
    let mock = Mock::start(dialect, [stream]).await;
    let step = mock.step(with_tools(&[showing("Look")])).await;
    assert_eq!((step.outcome, step.usage), (Ok(Ending::Complete), Some((100, 20))));
    assert_eq!((&*step.message.reasoning, &*step.message.content), ("hm", "Wait"));
    assert_eq!(step.message.calls, [call("a", ARGUMENTS), call("b", "{}")]);

    let failed = ChatMessage { failed: true, ..result("b", "no") };
    let mut messages = vec![showing("Look"), step.message, failed, result("a", "yes")];
    let next_step = mock.body_for(with_tools(&messages)).await;

    // All that is secret in these streams is spelled SEALED.
    let other_model = mock.body_for(Prompt { model: "m2".into(), ..with_tools(&messages) }).await;
    assert!(!other_model.to_string().contains("SEALED"));
    for other in [OpenAiCompatible, OpenAi, Anthropic, Gemini, Ollama].into_iter().filter(|&it| it != dialect) {
        let body = Mock::start(other, []).await.body_for(with_tools(&messages)).await.to_string();
        assert!(body.contains("yes") && !body.contains("SEALED"), "{other:?}: {body}");
    }

    messages.push(said(User, "And?"));
    (next_step, mock.body_for(with_tools(&messages)).await)
}

fn function_tools() -> Value {
    json!([{"type": "function", "function": {"name": "find", "description": "Finds.", "parameters": schema()}}])
}

#[tokio::test]
async fn compatible() {
    let calls = |call| delta(json!({"tool_calls": [call]}));
    let detail =
        |text, signature| json!([{"type": "reasoning.text", "index": 0, "text": text, "signature": signature}]);
    let stream = events(&[
        delta(json!({"reasoning": "h", "reasoning_details": detail("h", None)})),
        delta(json!({"reasoning": "m", "reasoning_details": detail("m", Some("SEALED"))})),
        delta(json!({"content": "Wait", "tool_calls": null})),
        calls(json!({"index": 0, "id": "a", "function": {"name": "find", "arguments": "{\"q\":"}})),
        calls(json!({"index": 1, "id": "b", "function": {"name": "find", "arguments": ""}})),
        calls(json!({"index": 0, "id": null, "function": {"arguments": "\"猫\"}"}})),
        finish("tool_calls"),
        json!({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 120}}),
        json!("[DONE]"),
    ]);
    let (step, turn) = round_trip(OpenAiCompatible, stream).await;
    let sent = |id, text| json!({"id": id, "type": "function", "function": {"name": "find", "arguments": text}});
    let expected = json!([
        {"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": DATA_URL}}, {"type": "text", "text": "Look"}]},
        {"role": "assistant", "content": "Wait", "reasoning_content": "hm",
            "reasoning_details": detail("hm", Some("SEALED")), "tool_calls": [sent("a", ARGUMENTS), sent("b", "{}")]},
        {"role": "tool", "tool_call_id": "a", "content": "yes"},
        {"role": "tool", "tool_call_id": "b", "content": "Error: no"},
    ]);
    assert_eq!((&step["messages"], &step["tools"]), (&expected, &function_tools()));
    assert!(!turn.to_string().contains("SEALED"));
}

#[tokio::test]
async fn openai() {
    let done = |item| json!({"type": "response.output_item.done", "item": item});
    let sent = |id, text| json!({"type": "function_call", "call_id": id, "name": "find", "arguments": text});
    let stream = events(&[
        json!({"type": "response.reasoning_summary_text.delta", "delta": "hm"}),
        done(json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SEALED"})),
        json!({"type": "response.output_text.delta", "delta": "Wait"}),
        json!({"type": "response.output_item.added", "item": sent("a", "")}),
        json!({"type": "response.function_call_arguments.delta", "delta": ARGUMENTS}),
        done(sent("a", ARGUMENTS)),
        done(sent("b", "")),
        json!({"type": "response.completed", "response": {"usage": {"input_tokens": 100, "output_tokens": 20}}}),
    ]);
    let (step, turn) = round_trip(OpenAi, stream).await;
    let expected = json!([
        {"role": "user", "content": [
            {"type": "input_image", "image_url": DATA_URL, "detail": "auto"}, {"type": "input_text", "text": "Look"}]},
        {"type": "reasoning", "summary": [], "encrypted_content": "SEALED"},
        {"role": "assistant", "content": "Wait"},
        sent("a", ARGUMENTS),
        sent("b", "{}"),
        {"type": "function_call_output", "call_id": "a", "output": "yes"},
        {"type": "function_call_output", "call_id": "b", "output": "Error: no"},
    ]);
    let tools =
        json!([{"type": "function", "name": "find", "description": "Finds.", "parameters": schema(), "strict": false}]);
    assert_eq!((&step["input"], &step["tools"]), (&expected, &tools));
    assert_eq!(step["include"], json!(["reasoning.encrypted_content"]));
    assert!(!turn.to_string().contains("SEALED"));
}

#[tokio::test]
async fn anthropic() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let used = |id, input| json!({"type": "tool_use", "id": id, "name": "find", "input": input});
    let redacted = json!({"type": "redacted_thinking", "data": "SEALED"});
    let usage = json!({"input_tokens": 10, "cache_creation_input_tokens": 30,
        "cache_read_input_tokens": 60, "output_tokens": 1});
    let mut stop = anthropic_stop("tool_use");
    stop["usage"]["output_tokens"] = json!(20);
    let stream = events(&[
        json!({"type": "message_start", "message": {"usage": usage}}),
        start(0, json!({"type": "thinking", "thinking": ""})),
        more(0, json!({"type": "thinking_delta", "thinking": "hm"})),
        more(0, json!({"type": "signature_delta", "signature": "SEALED"})),
        start(1, json!({"type": "text", "text": ""})),
        more(1, json!({"type": "text_delta", "text": "Wait"})),
        start(2, used("a", json!({}))),
        more(2, json!({"type": "input_json_delta", "partial_json": "{\"q\":"})),
        more(2, json!({"type": "input_json_delta", "partial_json": "\"猫\"}"})),
        start(3, redacted.clone()),
        start(4, used("b", json!({}))),
        more(4, json!({"type": "input_json_delta", "partial_json": ""})),
        stop,
    ]);
    let (step, turn) = round_trip(Anthropic, stream).await;
    let expected = json!([
        {"role": "user", "content": [
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "UE5H"}},
            {"type": "text", "text": "Look"}]},
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "hm", "signature": "SEALED"}, {"type": "text", "text": "Wait"},
            used("a", json!({"q": "猫"})), redacted, used("b", json!({}))]},
        {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": "yes", "is_error": false},
            {"type": "tool_result", "tool_use_id": "b", "content": "no", "is_error": true}]},
    ]);
    let tools = json!([{"name": "find", "description": "Finds.", "input_schema": schema()}]);
    assert_eq!((&step["messages"], &step["tools"]), (&expected, &tools));
    assert!(!turn.to_string().contains("SEALED"));
}

#[tokio::test]
async fn gemini() {
    let signed =
        json!({"functionCall": {"id": "a", "name": "find", "args": {"q": "猫"}}, "thoughtSignature": "SEALED"});
    let stream = events(&[
        json!({"candidates": [{"content": {"parts": [{"text": "hm", "thought": true}, {"text": "Wait"}, signed]}}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 2}}),
        json!({"candidates": [{"content": {"parts": [{"functionCall": {"id": "b", "name": "find"}}]},
            "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 5, "thoughtsTokenCount": 15}}),
    ]);
    let (step, turn) = round_trip(Gemini, stream).await;
    let expected = json!([
        {"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": "UE5H"}}, {"text": "Look"}]},
        {"role": "model", "parts": [{"text": "Wait"}, signed, {"functionCall": {"id": "b", "name": "find", "args": {}}}]},
        {"role": "user", "parts": [
            {"functionResponse": {"id": "a", "name": "find", "response": {"output": "yes"}}},
            {"functionResponse": {"id": "b", "name": "find", "response": {"error": "no"}}}]},
    ]);
    let tools = json!([{"functionDeclarations": [
        {"name": "find", "description": "Finds.", "parametersJsonSchema": schema()}]}]);
    assert_eq!((&step["contents"], &step["tools"]), (&expected, &tools));
    assert_eq!(turn["contents"][1], expected[1]);
}

#[tokio::test]
async fn ollama() {
    let calls = json!([
        {"id": "a", "function": {"name": "find", "arguments": {"q": "猫"}}},
        {"id": "b", "function": {"name": "find", "arguments": {}}},
    ]);
    let message = json!({"role": "assistant", "content": "Wait", "thinking": "hm", "tool_calls": calls});
    let stream = lines(&[
        json!({"message": message, "done": false}),
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}),
    ]);
    let (step, _) = round_trip(Ollama, stream).await;
    let expected = json!([
        {"role": "user", "content": "Look", "images": ["UE5H"]},
        message,
        {"role": "tool", "tool_call_id": "a", "tool_name": "find", "content": "yes"},
        {"role": "tool", "tool_call_id": "b", "tool_name": "find", "content": "Error: no"},
    ]);
    assert_eq!((&step["messages"], &step["tools"]), (&expected, &function_tools()));
}
