//! What becomes of a tool's JSON Schema.

use cothread_llm::{Dialect, Role};
use serde_json::{Value, json};

use crate::mock::Mock;
use crate::{said, with_tools};

async fn sent(parameters: Value) -> Value {
    let mut prompt = with_tools(&[said(Role::User, "Hi")]);
    prompt.tools[0].parameters = parameters;
    Mock::start(Dialect::Anthropic, []).await.body_for(prompt).await["tools"][0]["input_schema"].take()
}

#[tokio::test]
async fn the_root_is_a_plain_object() {
    for empty in [Value::Null, json!(true), json!({"properties": [], "required": {}})] {
        assert_eq!(sent(empty).await, json!({"type": "object", "properties": {}}));
    }
    let schema = json!({
        "allOf": [{"properties": {"id": {"type": "integer"}}, "required": ["id"]}],
        "oneOf": [{"properties": {"do": {"const": "a"}}, "required": ["do"]}, {"properties": {"do": {"const": "b"}}}],
    });
    let properties = json!({"id": {"type": "integer"}, "do": {"anyOf": [{"const": "a"}, {"const": "b"}]}});
    assert_eq!(sent(schema).await, json!({"type": "object", "properties": properties, "required": ["id"]}));
}

#[tokio::test]
async fn references_are_inlined_and_names_and_values_are_left_alone() {
    let schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$defs": {"Node": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}}}},
        "additionalProperties": false,
        "properties": {
            "tree": {"$ref": "#/$defs/Node", "description": "A tree."},
            "far": {"$ref": "other.json"},
            "$ref": {"type": "array", "default": [{"$id": 1}]},
            "definitions": true,
        },
    });
    let properties = json!({
        "tree": {"type": "object", "description": "A tree.", "properties": {"next": {"type": "object"}}},
        "far": {},
        "$ref": {"type": "array", "items": {}, "default": [{"$id": 1}]},
        "definitions": {},
    });
    assert_eq!(sent(schema).await, json!({"type": "object", "additionalProperties": false, "properties": properties}));
}

#[tokio::test]
async fn references_that_double_at_each_level_stay_small() {
    let level = |number: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", number + 1)});
        (number.to_string(), json!({"type": "object", "properties": {"a": next, "b": next}}))
    };
    let schema = sent(json!({"$ref": "#/$defs/0", "$defs": (0..60).map(level).collect::<Value>()})).await;
    assert_eq!(schema["properties"]["a"]["properties"]["a"]["type"], "object");
    assert!(schema.to_string().len() < 128 << 10);
}
