//! Whatever was stored, providers get calls and results in a form that they take.

use cothread_llm::Dialect::*;
use cothread_llm::Role::{Assistant, User};
use cothread_llm::{Call, ChatMessage, FailureKind, Image, Prompt, estimate_tokens};
use serde_json::{Value, json};

use crate::mock::Mock;
use crate::{call, calling, result, said, showing, with_tools};

/// Each message in brief: its role, the ids in it and its text.
async fn outline(prompt: Prompt) -> Vec<String> {
    let body = Mock::start(OpenAiCompatible, []).await.body_for(prompt).await;
    let brief = |message: &Value| {
        let ids = message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]);
        let words = [&message["role"]].into_iter().chain(ids).chain([&message["tool_call_id"], &message["content"]]);
        words.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
    };
    body["messages"].as_array().unwrap().iter().map(brief).collect()
}

#[tokio::test]
async fn calls_and_results_stay_paired_wherever_the_history_is_cut() {
    let both = calling(&[call("x", "{}"), call("y", "{}")]);
    let messages = [said(User, "a"), both, result("x", "1"), result("y", " "), said(User, "b")];
    let paired = ["assistant x y", "tool x 1", "tool y (No output.)", "user b"];
    assert_eq!(outline(with_tools(&messages)).await[1..], paired);
    assert_eq!(outline(with_tools(&messages[1..])).await[1..], paired);
    assert_eq!(outline(with_tools(&messages[2..])).await, ["user b"]);
    assert_eq!(outline(with_tools(&messages[3..])).await, ["user b"]);
    assert_eq!(outline(with_tools(&messages[..3])).await[2..], ["tool x 1", "tool y Error: No result was recorded."]);
}

#[tokio::test]
async fn a_late_result_joins_its_call_and_empty_replies_are_left_out() {
    let empty = ChatMessage { reasoning: "hm".into(), kept: Some("{".into()), ..said(Assistant, "\n") };
    let messages = [
        said(User, "a"),
        calling(&[call("x", "{}")]),
        said(User, "b"),
        result("x", "1"),
        result("x", "2"),
        empty,
        said(User, "c"),
    ];
    assert_eq!(outline(with_tools(&messages)).await, ["user a", "assistant x", "tool x 1", "user b", "user c"]);
}

#[tokio::test]
async fn ids_are_unique_and_suit_the_provider() {
    let mut messages = vec![said(User, "a")];
    for (id, found) in [("find:0", "1"), ("find:0", "2"), (&"x".repeat(65), "3"), ("c00000002", "4"), ("ok_1", "5")] {
        messages.extend([calling(&[call(id, "{}")]), result(id, found)]);
    }
    let results: Vec<_> = outline(with_tools(&messages)).await.into_iter().skip(2).step_by(2).collect();
    assert_eq!(results, ["tool find:0 1", "tool c00000001 2", "tool c00000002 3", "tool c00000003 4", "tool ok_1 5"]);

    let sent = &Mock::start(Anthropic, []).await.body_for(with_tools(&messages)).await["messages"];
    assert_eq!([&sent[1]["content"][0]["id"], &sent[2]["content"][0]["tool_use_id"]], ["c00000000"; 2]);
}

#[tokio::test]
async fn what_a_model_got_wrong_is_sent_in_a_valid_form() {
    for (written, sent) in
        [("{'q'", json!({"invalid_json": "{'q'"})), ("[]", json!({"invalid_json": "[]"})), ("", json!({}))]
    {
        let wrong = ChatMessage {
            kept: Some("{".into()),
            ..calling(&[Call { name: "web.find".into(), ..call("x", written) }])
        };
        let prompt = with_tools(&[said(User, "a"), said(Assistant, "b"), wrong, result("x", "1")]);

        let body = Mock::start(OpenAiCompatible, []).await.body_for(prompt.clone()).await;
        assert_eq!(
            body["messages"][2]["tool_calls"][0]["function"],
            json!({"name": "web_find", "arguments": sent.to_string()})
        );
        let body = Mock::start(Gemini, []).await.body_for(prompt).await;
        let parts = json!([{"text": "b"}, {"functionCall": {"id": "x", "name": "web_find", "args": sent}}]);
        assert_eq!(body["contents"][1]["parts"], parts);
    }
}

#[tokio::test]
async fn with_no_tools_on_offer_calls_are_plain_text() {
    let failed = ChatMessage { failed: true, ..result("x", "Gone") };
    let prompt = Prompt { tools: Vec::new(), ..with_tools(&[said(User, "a"), calling(&[call("x", "{}")]), failed]) };
    assert_eq!(
        outline(prompt).await,
        ["user a", "assistant (I used the tool find with {})", "user (The tool find failed:)\nGone"]
    );
}

#[tokio::test]
async fn joined_messages_keep_their_images() {
    let body = Mock::start(Anthropic, []).await.body_for(with_tools(&[showing(" "), showing("b")])).await;
    let kinds: Vec<_> = body["messages"][0]["content"].as_array().unwrap().iter().map(|it| &it["type"]).collect();
    assert_eq!(kinds, ["image", "image", "text"]);
}

#[tokio::test]
async fn tools_calls_and_images_count_towards_the_window() {
    let long = "word ".repeat(1000);
    let small = Prompt { window: 1000, ..with_tools(&[said(User, "a")]) };
    let (mut tool, mut arguments, mut image) = (small.clone(), small.clone(), small.clone());
    tool.tools[0].parameters["description"] = json!(long);
    arguments.messages.push(calling(&[call("x", &long)]));
    image.messages.push(showing(""));

    let mock = Mock::start(Ollama, []).await;
    for (prompt, least) in
        [(tool, estimate_tokens(&long)), (arguments, estimate_tokens(&long)), (image, Image::ESTIMATED_TOKENS)]
    {
        assert!(prompt.estimated_tokens() > small.estimated_tokens() + least);
        assert_eq!(mock.step(prompt).await.outcome.unwrap_err().kind, FailureKind::Overflow { window: Some(1000) });
    }
    mock.step(small).await;
    assert_eq!(mock.seen().len(), 1);
}
