//! How calls are put together from the many ways that servers stream them.

use axum::response::Response;
use cothread_llm::Dialect::{self, *};
use cothread_llm::Role::{Assistant, User};
use cothread_llm::{Ending, FailureKind};
use futures::StreamExt;
use serde_json::{Value, json};

use crate::dialects::{anthropic_stop, delta, finish};
use crate::mock::{Mock, events, status, with_header};
use crate::{Step, call, result, said, with_tools};

fn fragment(call: Value) -> Value {
    delta(json!({"tool_calls": [call]}))
}

fn named(id: &str, arguments: &str) -> Value {
    json!({"id": id, "function": {"name": "find", "arguments": arguments}})
}

fn at(index: usize, mut call: Value) -> Value {
    call["index"] = json!(index);
    fragment(call)
}

fn more(arguments: &str) -> Value {
    json!({"function": {"arguments": arguments}})
}

fn at_once(body: String) -> Response {
    with_header(status(200, body), "content-type", "text/event-stream")
}

async fn step(dialect: Dialect, answer: Response) -> Step {
    Mock::start(dialect, [answer]).await.step(with_tools(&[said(User, "Hi")])).await
}

#[tokio::test]
async fn a_lone_signature_goes_back_with_its_call_wherever_it_came() {
    let extra = json!({"extra_content": {"google": {"thought_signature": "c2ln+/=="}}});
    for lone in [fragment(extra.clone()), delta(extra.clone())] {
        for place in 0..=4 {
            let mut chunks =
                vec![fragment(named("", "")), fragment(more("{\"q\":")), fragment(more("1}")), finish("stop")];
            chunks.splice(place..place, vec![lone.clone(); 1 + place % 2]);
            let mock = Mock::start(OpenAiCompatible, [events(&chunks)]).await;
            let Step { message, outcome, .. } = mock.step(with_tools(&[said(User, "Hi")])).await;
            let id = message.calls[0].id.clone();
            assert_eq!((&message.calls, outcome), (&vec![call(&id, "{\"q\":1}")], Ok(Ending::Complete)));
            assert!(id.len() == 9 && id.chars().all(|it| it.is_ascii_alphanumeric()), "{id}");

            let body = mock.body_for(with_tools(&[said(User, "Hi"), message, result(&id, "1")])).await;
            assert_eq!(body["messages"][1]["tool_calls"][0]["extra_content"], extra["extra_content"], "{place}");
        }
    }
}

#[tokio::test]
async fn reasoning_goes_back_with_its_calls_even_when_empty_and_in_later_turns() {
    for reasoning in ["Look it up.", ""] {
        let chunks = [delta(json!({"reasoning_content": reasoning})), at(0, named("a", "{}")), finish("tool_calls")];
        let mock = Mock::start(OpenAiCompatible, [events(&chunks)]).await;
        let message = mock.step(with_tools(&[said(User, "Hi")])).await.message;
        assert_eq!((&*message.reasoning, &*message.content), (reasoning, ""));

        let messages = [said(User, "Hi"), message, result("a", "1"), said(Assistant, "One"), said(User, "And?")];
        for length in [3, 5] {
            let sent = &mock.body_for(with_tools(&messages[..length])).await["messages"][1];
            assert_eq!((&sent["reasoning_content"], &sent["content"]), (&json!(reasoning), &Value::Null));
        }
    }
}

#[tokio::test]
async fn calls_are_told_apart_whatever_their_indexes_and_ids() {
    let (one, two) = ("{\"q\":1}", "{\"q\":2}");
    let objects = [1, 2].map(|q| fragment(json!({"function": {"name": "find", "arguments": {"q": q}}})));
    for mut chunks in [
        vec![fragment(named("a", one)), fragment(named("b", two))],
        vec![fragment(named("", one)), fragment(named("", two))],
        vec![at(0, named("a", one)), at(0, named("b", "{\"q\"")), at(0, more(":2}"))],
        vec![at(1, named("a", one)), at(2, named("a", two))],
        vec![at(0, named("a", "{\"q\":")), at(0, named("a", "1}")), at(0, named("a", one)), at(1, named("b", two))],
        vec![at(0, named("a", one)), finish("tool_calls"), at(1, named("b", two))],
        objects.into(),
    ] {
        chunks.push(finish("stop"));
        let calls = step(OpenAiCompatible, events(&chunks)).await.message.calls;
        assert_eq!(calls.iter().map(|call| &call.arguments).collect::<Vec<_>>(), [one, two], "{chunks:?}");
        assert_ne!(calls[0].id, calls[1].id);
    }
}

#[tokio::test]
async fn calls_follow_all_text_and_keep_arguments_that_are_not_json() {
    let message = json!({"content": "<thi", "tool_calls": [named("a", "{'q'")]});
    let whole = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}],
        "usage": {"prompt_tokens": 7, "completion_tokens": 2}});
    let Step { message, usage, .. } = step(OpenAiCompatible, status(200, whole)).await;
    assert_eq!((&*message.content, message.calls, usage), ("<thi", vec![call("a", "{'q'")], Some((7, 2))));
}

#[tokio::test]
async fn a_call_that_was_cut_off_is_not_given() {
    let item = |id, arguments, status| {
        json!({"type": "response.output_item.done",
            "item": {"type": "function_call", "call_id": id, "name": "find", "arguments": arguments, "status": status}})
    };
    let start = |index, id| {
        json!({"type": "content_block_start", "index": index,
        "content_block": {"type": "tool_use", "id": id, "name": "find"}})
    };
    let input = |index, text| json!({"type": "content_block_delta", "index": index, "delta": {"partial_json": text}});
    for cut in ["", "{\"q\":\"ca"] {
        for (dialect, chunks) in [
            (OpenAiCompatible, vec![at(0, named("a", "{}")), at(1, named("b", cut)), finish("length")]),
            (
                OpenAi,
                vec![
                    item("a", "{}", "completed"),
                    item("b", cut, "incomplete"),
                    json!({"type": "response.incomplete"}),
                ],
            ),
            (
                Anthropic,
                vec![start(0, "a"), input(0, "{}"), start(1, "b"), input(1, cut), anthropic_stop("max_tokens")],
            ),
        ] {
            let Step { message, outcome, .. } = step(dialect, events(&chunks)).await;
            assert_eq!((message.calls, outcome), (vec![call("a", "{}")], Ok(Ending::Length)), "{dialect:?}");
        }
    }
    for last in [finish("content_filter"), finish("error"), json!("[DONE]")] {
        assert_eq!(step(OpenAiCompatible, events(&[at(0, named("a", "{}")), last])).await.message.calls, []);
    }
}

#[tokio::test]
async fn calls_are_bounded() {
    let framed = |chunks: Vec<Value>| {
        at_once(chunks.iter().chain([&finish("stop")]).map(|it| format!("data: {it}\n\n")).collect())
    };
    let many = |count| framed((0..count).map(|index| at(index, named("", "{}"))).collect());
    assert_eq!(step(OpenAiCompatible, many(128)).await.message.calls.len(), 128);

    let long = framed(vec![at(0, named("a", &"x".repeat(1 << 20))); 5]);
    for (answer, expected) in [(many(129), "128 tool calls"), (long, "4 MiB")] {
        let failure = step(OpenAiCompatible, answer).await.outcome.unwrap_err();
        assert!(failure.kind == FailureKind::Lasting && failure.message.contains(expected), "{failure}");
    }
    let endless_event = at_once(format!("data: {}", "x".repeat(20 << 20)));
    let failure = step(OpenAi, endless_event).await.outcome.unwrap_err();
    assert!(failure.message.contains("too large"), "{failure}");
}

#[tokio::test]
async fn a_finished_reply_does_not_depend_on_usage_arriving() {
    let finished = futures::stream::iter([Ok::<_, std::io::Error>(format!("data: {}\n\n", finish("stop")))]);
    let held_open = Response::new(axum::body::Body::from_stream(finished.chain(futures::stream::pending())));
    for answer in [held_open, events(&[finish("stop"), json!("{\"usa")])] {
        let Step { usage, outcome, .. } = step(OpenAiCompatible, answer).await;
        assert_eq!((usage, outcome), (None, Ok(Ending::Complete)));
    }
}
