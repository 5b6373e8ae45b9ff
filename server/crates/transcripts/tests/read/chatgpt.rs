use cothread_transcripts::{Message, Role, ToolCall};
use serde_json::{Value, json};

use crate::import;

fn message(role: &str, text: &str) -> Value {
    json!({"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}})
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// A conversation with one branch, whose nodes are n0, n1 and so on.
fn conversation(messages: &[Value]) -> Value {
    let mut mapping = json!({});
    for (n, message) in messages.iter().enumerate() {
        mapping[format!("n{n}")] = json!({"parent": n.checked_sub(1).map(|n| format!("n{n}")), "message": message});
    }
    json!({"id": "c1", "title": "Tea", "mapping": mapping, "current_node": format!("n{}", messages.len() - 1)})
}

fn reply(text: &str, metadata: Value) -> String {
    import(conversation(&[with(message("assistant", text), "metadata", metadata)]).to_string()).texts().concat()
}

#[test]
fn keeps_reasoning_and_tool_calls_with_their_reply() {
    let thoughts = json!({"content_type": "thoughts", "thoughts": [{"summary": "Heat", "content": "Not boiling."}]});
    let file = conversation(&[
        with(message("system", "Be brief."), "metadata", json!({"is_visually_hidden_from_conversation": true})),
        with(message("user", "How hot?"), "create_time", json!(1_706_693_400.102)),
        with(message("assistant", ""), "content", thoughts),
        with(message("assistant", "search(tea)"), "recipient", json!("web")),
        message("tool", "results"),
        with(message("assistant", "80 °C."), "metadata", json!({"model_slug": "gpt-4o"})),
    ]);
    let single = import(file.to_string());
    assert_eq!((&*single.parts[0].key, single.parts[0].title.as_deref()), ("chatgpt:c1", Some("Tea")));
    let question = Message {
        key: "n1".into(),
        role: Role::User,
        author: "User".into(),
        model: None,
        text: "How hot?".into(),
        reasoning: String::new(),
        time: Some(1_706_693_400_102),
        ..Message::default()
    };
    let answer = Message {
        key: "n5".into(),
        role: Role::Assistant,
        author: "ChatGPT".into(),
        model: Some("gpt-4o".into()),
        text: "80 °C.".into(),
        reasoning: "**Heat**\n\nNot boiling.".into(),
        tools: vec![ToolCall {
            name: "web".into(),
            input: "search(tea)".into(),
            output: Some("results".into()),
            ..ToolCall::default()
        }],
        reply_to: Some("n1".into()),
        ..Message::default()
    };
    assert_eq!(single.parts[0].messages, [question, answer]);
    assert_eq!(single.reports(), ["conversation 1: Imported without 1 system message."]);
    assert_eq!(import(format!("{:#}", json!([file]))), single);
}

#[test]
fn follows_the_current_node_or_else_the_last_child() {
    let mut file = conversation(&[message("user", "Q"), with(message("assistant", "new"), "create_time", json!(2e9))]);
    file["mapping"]["old"] = json!({"parent": "n0", "message": message("assistant", "old")});
    let current = import(file.to_string());
    assert_eq!(current.texts(), ["Q", "new"]);
    assert_eq!(current.reports(), ["conversation 1: Imported without 1 message on other branches."]);

    file["current_node"] = json!("gone");
    assert_eq!(import(file.to_string()).texts(), ["Q", "new"]);
    file["mapping"]["n0"]["children"] = json!(["n1", "old"]);
    assert_eq!(import(file.to_string()).texts(), ["Q", "old"]);
}

#[test]
fn survives_loops_and_dangling_parents() {
    let mut file = conversation(&[message("user", "a"), message("assistant", "b"), message("user", "c")]);
    file["mapping"]["n0"]["parent"] = json!("n2");
    assert_eq!(import(file.to_string()).texts(), ["a", "b", "c"]);
    assert_eq!(import(with(file.clone(), "current_node", Value::Null).to_string()).texts(), ["a", "b", "c"]);

    file["mapping"]["n1"]["parent"] = json!("gone");
    let cut = import(file.to_string());
    assert_eq!(cut.texts(), ["b", "c"]);
    assert!(cut.skipped[0].reason.contains("1 message on other branches or cut off by a broken link"));
}

#[test]
fn a_malformed_conversation_does_not_stop_the_rest() {
    let good = conversation(&[message("user", "kept")]);
    let partly = conversation(&[json!(7), message("user", "too")]);
    let import = import(json!([null, good, {"title": "Bad", "mapping": 3}, {"mapping": {}}, partly]).to_string());
    assert_eq!(import.texts(), ["kept", "too"]);
    assert_eq!(import.skipped[1].title.as_deref(), Some("Bad"));
    assert_eq!(
        import.reports(),
        [
            "conversation 1: It is not a JSON object.",
            "conversation 3: Its \"mapping\" of messages is missing, or is not an object.",
            "conversation 4: It has no messages.",
            "conversation 5: Imported without 1 message in a form that cannot be read.",
        ]
    );
}

#[test]
fn a_conversation_without_an_id_is_keyed_by_content() {
    let read = |texts: [&str; 2]| {
        import(with(conversation(&texts.map(|text| message("user", text))), "id", Value::Null).to_string())
    };
    let (original, edited, other) = (read(["a", "b"]), read(["a", "c"]), read(["z", "b"]));
    assert_eq!((&original.parts[0].key, original.keys()[0]), (&edited.parts[0].key, edited.keys()[0]));
    assert_ne!(original.keys()[1], edited.keys()[1]);
    assert_ne!(original.parts[0].key, other.parts[0].key);
}

#[test]
fn bracket_citations_become_links_or_are_dropped() {
    let page = json!({"title": "Tea [guide]", "url": "https://example.com/tea_(drink)"});
    // The emoji is one character and two UTF-16 units.
    for start in [5, 6] {
        assert_eq!(
            reply(
                "😀 Hot【6†source】【7†source】. 【注意】",
                json!({"citations": [{"start_ix": start, "metadata": page}]})
            ),
            r"😀 Hot ([Tea \[guide\]](https://example.com/tea_%28drink%29)). 【注意】"
        );
    }
}

#[test]
fn private_use_markers_become_links_or_words_or_are_dropped() {
    let cite = |n| format!("\u{E200}cite\u{E202}turn0search{n}\u{E201}");
    let entity = "\u{E200}entity\u{E202}[\"city\",\"Uji\"]\u{E201}";
    let references = json!([
        {"matched_text": " ", "alt": "sources"},
        {"matched_text": cite(0), "items": [{"title": "One", "url": "https://example.com/1"}, {"url": "http://example.org/"}]},
        {"matched_text": cite(1), "items": [{"title": "Not a page", "url": "file:///tea"}]},
    ]);
    let text = format!("\u{E203}From {entity}\u{E204} {}.{}{}", cite(0), cite(1), cite(2));
    assert_eq!(
        reply(&text, json!({"content_references": references})),
        "From Uji ([One](https://example.com/1), [example.org](http://example.org/))."
    );
}

#[test]
fn images_and_files_leave_placeholders() {
    let parts =
        |role, parts| with(message(role, ""), "content", json!({"content_type": "multimodal_text", "parts": parts}));
    let image = |id| json!({"content_type": "image_asset_pointer", "asset_pointer": format!("file-service://{id}")});
    let attachments = json!([{"id": "f1", "name": "cup.png", "mime_type": "image/png"}, {"name": "menu.pdf"}]);
    let spoken =
        json!([{"content_type": "audio_transcription", "text": "Draw it"}, {"content_type": "audio_asset_pointer"}]);
    let file = conversation(&[
        with(parts("user", json!([image("f1"), image("f2"), "Look"])), "metadata", json!({"attachments": attachments})),
        parts("user", spoken),
        parts("tool", json!([with(image("f3"), "metadata", json!({"dalle": {}}))])),
    ]);
    assert_eq!(
        import(file.to_string()).texts(),
        [
            "Look\n\n*[Image not imported]*\n\n*[Image not imported: cup.png]*\n\n*[File not imported: menu.pdf]*",
            "Draw it",
            "*[Generated image not imported]*"
        ]
    );
}
