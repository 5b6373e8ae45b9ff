//! The body of a request for a chat completion.

use serde_json::{Value, json};

use crate::Role;
use crate::history::role_name;
use crate::remote::dialect::chat::Step;
use crate::remote::dialect::{Chat, function_tool, non_empty, result_text, without_nulls};

pub fn body(chat: &Chat) -> Value {
    let mut messages =
        Vec::from_iter(chat.history.system.iter().map(|text| json!({ "role": "system", "content": text })));
    for step in chat.steps() {
        messages.push(message(chat, &step));
        messages.extend(
            step.results().map(
                |(call, result)| json!({ "role": "tool", "tool_call_id": call.id, "content": result_text(result) }),
            ),
        );
    }
    without_nulls(json!({
        "model": chat.model,
        "messages": messages,
        "tools": chat.tools_as(function_tool),
        "stream": true,
        "stream_options": chat.allowed.stream_options.then(|| json!({ "include_usage": true })),
        "temperature": chat.temperature,
        "reasoning_effort": (!chat.tools.is_empty() && !chat.allowed.reasoning_with_tools).then_some("none"),
    }))
}

fn message(chat: &Chat, Step { message, kept, .. }: &Step) -> Value {
    let calls = message.calls.iter().enumerate().map(|(at, call)| {
        without_nulls(json!({
            "id": call.id,
            "type": "function",
            "function": { "name": call.name, "arguments": call.arguments },
            "extra_content": kept.signature(at).map(|it| json!({ "google": { "thought_signature": it } })),
        }))
    });
    // DeepSeek needs the field even when it is empty.
    let needs_reasoning =
        !message.calls.is_empty() || (message.role == Role::Assistant && !chat.allowed.replies_without_reasoning);
    let mut sent = without_nulls(json!({
        "role": role_name(message.role),
        "tool_calls": non_empty(calls),
        "reasoning_content": (needs_reasoning && chat.allowed.past_reasoning).then_some(&message.reasoning),
        "reasoning_details": non_empty(kept.thoughts.iter().map(|thought| &thought.value)),
    }));

    let text = Some(&message.content).filter(|text| !text.is_empty());
    sent["content"] = if message.images.is_empty() {
        json!(text)
    } else {
        let images =
            message.images.iter().map(|it| json!({ "type": "image_url", "image_url": { "url": it.data_url() } }));
        images.chain(text.map(|text| json!({ "type": "text", "text": text }))).collect()
    };
    sent
}
