//! A small made-up file in each format, with most of what the format can hold.

use serde_json::{Value, json};

/// The base64 of "png".
const IMAGE: &str = "data:image/png;base64,cG5n";

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn chatgpt() -> Value {
    let pointer =
        |id: &str| json!({"content_type": "image_asset_pointer", "asset_pointer": format!("sediment://{id}")});
    let mut drawn = pointer("file_drawn");
    drawn["metadata"] = json!({"dalle": {}});
    json!([{"id": "c1", "title": "Tea", "current_node": "d", "mapping": {
        "a": {"message": {
            "author": {"role": "user"},
            "content": {"content_type": "multimodal_text", "parts": [pointer("file-cup"), "Draw it"]},
            "metadata": {"attachments": [
                {"id": "file-cup", "name": "cup.png"},
                {"id": "file-0123456789abcdefghij", "name": "old.json"},
                {"id": "file-gone", "name": "menu.pdf"},
            ]},
        }},
        "b": {"parent": "a", "message": {
            "author": {"role": "assistant"}, "recipient": "draw", "content": {"content_type": "code", "text": "a cup"},
        }},
        "c": {"parent": "b", "message": {
            "author": {"role": "tool", "name": "draw"}, "content": {"content_type": "multimodal_text", "parts": [drawn]},
        }},
        "d": {"parent": "c", "message": {"author": {"role": "assistant"}, "content": {"parts": ["Here【1†source】"]}}},
    }}])
}

pub fn claude_ai() -> Value {
    let artifact = json!({"title": "Guide", "type": "text/markdown", "content": "# Tea"});
    json!([{"uuid": "c1", "name": "Tea", "model": "model-a", "current_leaf_message_uuid": "b", "chat_messages": [
        {
            "uuid": "a", "sender": "human", "text": "How hot?", "created_at": "2024-01-31T09:30:00Z",
            "parent_message_uuid": "00000000-0000-4000-8000-000000000000",
            "attachments": [{"file_name": "notes.pdf", "extracted_content": "Green tea"}],
            "files": [{"file_name": "notes.pdf"}, {"file_name": "cup.png", "file_kind": "image"}],
        },
        {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "repeated", "content": [
            {"type": "thinking", "thinking": "Not boiling."},
            {"type": "text", "text": "Voilà."},
            {"type": "tool_use", "name": "artifacts", "input": artifact},
            {"type": "tool_result", "name": "artifacts", "content": [{"type": "text", "text": "OK"}]},
            {"type": "text", "text": "<antThinking>Code.</antThinking><antArtifact title=\"Brew\" language=\"sh\">\nbrew\n</antArtifact>"},
        ]},
        {"uuid": "c", "parent_message_uuid": "a", "sender": "assistant", "text": "Another try"},
    ]}])
}

pub fn open_webui() -> Value {
    let written = "<details type=\"reasoning\" done=\"true\">\n<summary>Thought</summary>\n> 80 &lt; 100\n</details>\n\
        Looking.\n<details type=\"tool_calls\" name=\"search\" arguments=\"&quot;tea&quot;\" result=\"&quot;80&quot;\">\n\
        <summary>Tool Executed</summary>\n</details>\n<details><summary>More</summary>Warm the pot.</details>";
    json!([{"id": "c1", "title": "Tea", "archived": true, "meta": {"tags": ["drinks"]}, "chat": {"history": {
        "currentId": "d",
        "messages": {
            "a": {"role": "user", "content": "How hot?", "user": {"name": "Writer"}, "files": [{"type": "image", "url": IMAGE}]},
            "b": {"parentId": "a", "role": "assistant", "model": "model-a", "modelName": "Model A", "content": written},
            "c": {"parentId": "b", "role": "user", "content": "How long?", "timestamp": 1_706_693_400},
            "d": {"parentId": "c", "role": "assistant", "model": "model-a", "content": "Two minutes.", "output": [
                {"type": "reasoning", "content": [{"type": "output_text", "text": "Briefly."}]},
                {"type": "function_call", "call_id": "1", "name": "timer", "arguments": "{}"},
                {"type": "function_call_output", "call_id": "1", "output": [{"type": "input_text", "text": "120"}]},
                {"type": "message", "content": [{"type": "output_text", "text": "Two minutes."}]},
            ]},
            "e": {"parentId": "c", "role": "assistant", "content": "Another try"},
        },
    }}}])
}

pub fn librechat() -> Value {
    json!({"conversationId": "c1", "title": "Tea", "options": {"promptPrefix": "Be brief."}, "messagesTree": [
        {"messageId": "a", "isCreatedByUser": true, "sender": "user", "text": "First wording"},
        {"messageId": "b", "isCreatedByUser": true, "sender": "user", "text": "How hot?", "children": [
            {"messageId": "c", "isCreatedByUser": false, "sender": "Brewer", "model": "model-a", "text": "", "content": [
                {"type": "think", "think": "Not boiling."},
                {"type": "tool_call", "tool_call": {"id": "1", "name": "search", "args": "tea", "output": "80"}},
                null,
                {"type": "text", "text": {"value": "80 °C."}},
            ]},
        ]},
    ]})
}

pub fn sharegpt() -> Value {
    let call = |id: &str| json!({"id": id, "function": {"name": "search", "arguments": id}});
    json!([
        {"id": "identity_0", "conversations": [
            {"from": "system", "value": "Be brief."},
            {"from": "human", "value": "How hot?"},
            {"from": "function_call", "value": "{\"name\": \"search\", \"arguments\": {\"for\": \"\\u8336\"}}"},
            {"from": "observation", "value": "80"},
            {"from": "gpt", "value": "80 °C."},
        ]},
        {"messages": [
            {"role": "user", "content": [{"type": "text", "text": "Which?"}, {"type": "image_url", "image_url": {"url": IMAGE}}]},
            {"role": "assistant", "content": null, "tool_calls": [call("green"), call("black")]},
            {"role": "tool", "tool_call_id": "black", "content": "100"},
            {"role": "tool", "tool_call_id": "green", "content": "80"},
        ]},
    ])
}

pub fn claude_user(uuid: &str, parent: Option<&str>, content: Value) -> Value {
    json!({"type": "user", "sessionId": "s1", "uuid": uuid, "parentUuid": parent, "message": {"content": content}})
}

pub fn claude_reply(uuid: &str, parent: &str, response: &str, block: Value) -> Value {
    let message = json!({"id": response, "model": "model-a", "content": [block]});
    json!({"type": "assistant", "sessionId": "s1", "uuid": uuid, "parentUuid": parent, "message": message})
}

pub fn claude_code() -> Vec<Value> {
    let text = |text: &str| json!({"type": "text", "text": text});
    let call = |id: &str| json!({"type": "tool_use", "id": id, "name": "Read", "input": {"path": id}});
    let result = |id: &str| json!([{"type": "tool_result", "tool_use_id": id, "content": id, "is_error": id == "two"}]);
    let image = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "cG5n"}});
    let mut side = claude_user("s", None, json!("Search the folder"));
    side["isSidechain"] = json!(true);
    vec![
        claude_user("a", None, json!([text("<ide_selection>x</ide_selection>"), text("Fix it"), image])),
        claude_reply("b", "a", "r1", json!({"type": "thinking", "thinking": "Read first."})),
        claude_reply("c", "b", "r1", text("Reading.")),
        claude_reply("d", "c", "r1", call("one")),
        claude_reply("e", "d", "r1", call("two")),
        side,
        claude_user("f", Some("e"), result("two")),
        claude_user("g", Some("d"), result("one")),
        claude_reply("h", "g", "r2", text("Fixed.")),
        claude_user("i", Some("h"), json!("Rewound")),
        claude_user("j", Some("h"), json!("<command-name>/compact</command-name>")),
        json!({"type": "system", "subtype": "compact_boundary", "uuid": "k", "parentUuid": null, "logicalParentUuid": "j"}),
        claude_user("l", Some("k"), json!("Thanks")),
        json!({"type": "summary", "summary": "A fix", "leafUuid": "l"}),
    ]
}

pub fn codex_item(payload: Value) -> Value {
    json!({"timestamp": "2024-01-31T09:30:00Z", "type": "response_item", "payload": payload})
}

pub fn codex_said(role: &str, text: &str) -> Value {
    codex_item(json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}))
}

pub fn codex() -> Vec<Value> {
    let text = |text: &str| json!({"type": "input_text", "text": text});
    let asked = [
        text("<image name=[Image #1]>"),
        json!({"type": "input_image", "image_url": IMAGE}),
        text("</image>"),
        text("Fix it"),
    ];
    vec![
        json!({"type": "session_meta", "payload": {"id": "s1"}}),
        json!({"type": "turn_context", "payload": {"model": "model-a"}}),
        codex_said("developer", "Be brief."),
        codex_said("user", "<environment_context>here</environment_context>"),
        codex_item(json!({"type": "message", "role": "user", "content": asked})),
        json!({"type": "event_msg", "payload": {"type": "user_message", "message": "Fix it"}}),
        codex_item(json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "Read first."}]})),
        codex_item(json!({"type": "function_call", "call_id": "1", "name": "shell", "arguments": "ls"})),
        codex_item(json!({"type": "function_call_output", "call_id": "1", "output": "a.txt"})),
        codex_said("assistant", "Fixed."),
        codex_said("user", "Undone"),
        codex_said("assistant", "Undone too"),
        json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}),
        codex_said("user", "Thanks"),
    ]
}

pub fn native() -> Value {
    json!([
        {"type": "conversation", "cothread": 1, "id": "c1", "title": "Tea", "tags": ["drinks"]},
        {"type": "file", "id": "f1", "data": "cG5n"},
        {"type": "message", "id": "a", "role": "user", "author": "Writer", "attachments": [{"name": "cup.png", "file": "f1"}]},
        {"type": "message", "id": "b", "role": "assistant", "author": "Model", "text": "é", "tools": [{"name": "x", "at": 1}]},
        {"type": "annotation", "id": "n", "message": "b", "author": "Writer", "text": "Right"},
    ])
}
