//! A model that refuses tools, images or some part of a call still answers.

use axum::response::Response;
use cothread_llm::Dialect::{self, *};
use cothread_llm::Role::{Assistant, User};
use cothread_llm::{Ending, Prompt};
use serde_json::{Value, json};

use crate::dialects::{anthropic_stop, finish, gemini_stop, ollama_stop};
use crate::mock::{Mock, events, lines, refusal, status};
use crate::{call, calling, result, said, showing, with_tools};

fn done(dialect: Dialect) -> Response {
    match dialect {
        OpenAiCompatible => events(&[finish("stop")]),
        OpenAi => events(&[json!({"type": "response.completed"})]),
        Anthropic => events(&[anthropic_stop("end_turn")]),
        Gemini => events(&[gemini_stop("STOP")]),
        Ollama => lines(&[ollama_stop("stop")]),
    }
}

fn prompt() -> Prompt {
    let messages = [showing("a"), calling(&[call("call_1", "{}")]), result("call_1", "found"), said(User, "b")];
    Prompt { model: "tool-vision-1".into(), ..with_tools(&messages) }
}

/// The bodies of a refused request, of its second try, and of the next request.
async fn tries(dialect: Dialect, code: u16, complaint: &str, prompt: Prompt) -> [Value; 3] {
    let mock = Mock::start(dialect, [status(code, json!({"error": complaint})), done(dialect), done(dialect)]).await;
    for _ in 0..2 {
        assert_eq!(mock.step(prompt.clone()).await.outcome, Ok(Ending::Complete), "{complaint}");
    }
    mock.seen().into_iter().map(|request| request.body).collect::<Vec<_>>().try_into().unwrap()
}

#[tokio::test]
async fn a_model_that_takes_no_tools() {
    for (dialect, code, complaint) in [
        (
            OpenAiCompatible,
            400,
            r#""auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"#,
        ),
        (OpenAiCompatible, 500, "tools param requires --jinja flag"),
        (OpenAiCompatible, 404, "No endpoints found that support tool use."),
        (OpenAi, 400, "Unsupported parameter: 'tools'"),
        (Anthropic, 400, "This model does not support tool use."),
        (Gemini, 400, "Function calling is not enabled for models/tool-vision-1"),
        (Ollama, 400, "registry.ollama.ai/library/tool-vision-1:latest does not support tools"),
    ] {
        let [_, second, next] = tries(dialect, code, complaint, prompt()).await;
        let text = second.to_string();
        assert!(second["tools"].is_null() && !text.contains("call_1"), "{text}");
        assert!(text.contains("find returned:)\\nfound") && text.contains("UE5H"), "{text}");
        assert_eq!(second, next, "{complaint}");
    }
}

#[tokio::test]
async fn a_model_that_sees_no_images_is_remembered_and_one_bad_image_is_not() {
    for (dialect, code, complaint, remembered) in [
        (OpenAiCompatible, 400, "messages[0]: unknown variant `image_url`, expected `text`", true),
        (OpenAiCompatible, 400, "tool-vision-1 is not a multimodal model", true),
        (OpenAiCompatible, 400, "messages[0].content must be a string", true),
        (OpenAiCompatible, 404, "No endpoints found that support image input", true),
        (OpenAiCompatible, 500, "image input is not supported - hint: you may need to provide the mmproj", true),
        (Ollama, 500, "this model is missing data required for image input", true),
        (OpenAi, 400, "You uploaded an unsupported image.", false),
        (Anthropic, 400, "Could not process image", false),
        (Gemini, 400, "Unsupported MIME type: image/png", false),
    ] {
        let [first, second, next] = tries(dialect, code, complaint, prompt()).await;
        let text = second.to_string();
        assert!(second["tools"].is_array() && text.contains("can't see it") && !text.contains("UE5H"), "{text}");
        assert_eq!(next, if remembered { second } else { first }, "{complaint}");
    }
}

#[tokio::test]
async fn smaller_refusals_cost_no_tools() {
    let unsigned = "Function call is missing a thought_signature in functionCall parts. This is required for tools";
    let placeholder = json!("skip_thought_signature_validator");
    for (dialect, complaint, pointer, expected) in [
        (OpenAiCompatible, "Unrecognized request argument supplied: stream_options", "/stream_options", Value::Null),
        (OpenAiCompatible, "property 'reasoning_content' is unsupported", "/messages/1/reasoning_content", Value::Null),
        (
            OpenAiCompatible,
            "Tool call id was call_1 but must be a-z, A-Z, 0-9, with a length of 9.",
            "/messages/2/tool_call_id",
            json!("c00000000"),
        ),
        (OpenAiCompatible, "Unexpected role 'user' after role 'tool'", "/messages/3/role", json!("assistant")),
        (
            OpenAiCompatible,
            "Function tools with reasoning_effort are not supported",
            "/reasoning_effort",
            json!("none"),
        ),
        (
            OpenAiCompatible,
            unsigned,
            "/messages/1/tool_calls/0/extra_content/google/thought_signature",
            placeholder.clone(),
        ),
        (Gemini, unsigned, "/contents/1/parts/0/thoughtSignature", placeholder),
        (OpenAi, "Encrypted content is not supported with this model.", "/include", Value::Null),
    ] {
        let [first, second, next] = tries(dialect, 400, complaint, prompt()).await;
        assert_eq!(second.pointer(pointer).unwrap_or(&Value::Null), &expected, "{complaint}");
        assert_eq!((&second["tools"], &second), (&first["tools"], &next), "{complaint}");
    }

    let replied = with_tools(&[said(User, "a"), said(Assistant, "b"), said(User, "c")]);
    let complaint = "The `reasoning_content` in the thinking mode must be passed back to the API.";
    assert_eq!(tries(OpenAiCompatible, 400, complaint, replied).await[1]["messages"][1]["reasoning_content"], "");
}

#[tokio::test]
async fn refusals_add_up() {
    let refusals =
        ["Unknown field: stream_options", "Tools are not supported", "Images are not supported"].map(refusal);
    let mock = Mock::start(OpenAiCompatible, refusals.into_iter().chain([OpenAiCompatible; 2].map(done))).await;
    for _ in 0..2 {
        assert_eq!(mock.step(prompt()).await.outcome, Ok(Ending::Complete));
    }
    assert_eq!(mock.sent("/tools/0/type"), json!(["function", "function", null, null, null]));
}

#[tokio::test]
async fn a_thought_that_is_no_longer_valid_is_left_out_once() {
    let start = |block| json!({"type": "content_block_start", "index": 0, "content_block": block});
    let calls = events(&[
        start(json!({"type": "thinking", "thinking": "hm", "signature": "s"})),
        start(json!({"type": "tool_use", "id": "a", "name": "find"})),
        anthropic_stop("tool_use"),
    ]);
    let stale = refusal("messages.1.content.0: Invalid `signature` in `thinking` block");
    let mock = Mock::start(Anthropic, [calls, stale, done(Anthropic), done(Anthropic)]).await;
    let message = mock.step(with_tools(&[said(User, "Hi")])).await.message;
    let next = with_tools(&[said(User, "Hi"), message, result("a", "1")]);
    for _ in 0..2 {
        assert_eq!(mock.step(next.clone()).await.outcome, Ok(Ending::Complete));
    }
    assert_eq!(mock.sent("/messages/1/content/0/type"), json!([null, "thinking", "tool_use", "thinking"]));
    assert_eq!(mock.sent("/thinking/type"), json!(vec!["adaptive"; 4]));
}

#[tokio::test]
async fn other_faults_that_mention_tools_are_reported() {
    for (code, complaint) in [
        (400, "tools.0.custom.input_schema: input_schema does not support this"),
        (400, "This model's maximum context length is 8192 tokens, and the tools and images take 9000"),
        (500, "The tool parser crashed"),
    ] {
        let mock = Mock::start(OpenAiCompatible, [status(code, json!({"error": complaint}))]).await;
        assert!(mock.step(prompt()).await.outcome.unwrap_err().message.contains(complaint));
        assert_eq!(mock.seen().len(), 1);
    }
}
