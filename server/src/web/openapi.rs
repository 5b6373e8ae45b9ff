//! The OpenAPI document: what the routes say of themselves, plus what they all have in common.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use bytes::Bytes;
use cothread_app::wire::{Delta, Done, Event, Presence, Problem, Progress, Retitled, ToolNews, Written};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::API;
use crate::together::MAX_ID_BYTES;

#[derive(OpenApi)]
#[openapi(
    info(title = "Cothread", description = "Shared AI conversations: live, continued by anyone, found by meaning."),
    components(schemas(Problem, Delta, Done, Progress, Retitled, Presence, ToolNews, Written))
)]
struct Base;

pub fn route(document: &Value) -> Router {
    let document = Bytes::from(document.to_string());
    Router::new().route(&format!("{API}/openapi.json"), get(([(header::CONTENT_TYPE, "application/json")], document)))
}

pub fn complete(routes: utoipa::openapi::OpenApi) -> Value {
    let mut document = json!(Base::openapi().merge_from(routes));
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    document["security"] = json!([{"token": []}]);
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        for operation in item.as_object_mut().into_iter().flat_map(|item| item.values_mut()) {
            describe_streams(operation);
            operation["responses"]["default"] = json!({
                "description": "A problem. What the caller may not see is 404; what they see but may not do is 403. \
                    A request that fits its schema and still can't be done, as when it names nobody, is 422.",
                "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
            });
        }
        // Extractors, not handlers, read most path parameters, so they are declared from the path itself.
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters: Vec<Value> = names
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": path_schema(name)}))
            .collect();
        if !parameters.is_empty() {
            item["parameters"] = parameters.into();
        }
    }
    document
}

fn path_schema(name: &str) -> Value {
    match name {
        "position" | "number" => {
            json!({"type": "integer", "format": "int64", "minimum": i64::from(name == "position")})
        }
        "name" => json!({"$ref": "#/components/schemas/TextName"}),
        "page" => json!({"type": "string", "minLength": 1, "maxLength": MAX_ID_BYTES}),
        _ => json!({"type": "string", "minLength": 1}),
    }
}

/// Routes can only call these strings.
fn describe_streams(operation: &mut Value) {
    let event = json!({"type": "object", "required": ["event", "data"], "properties": {
        "event": {"type": "string", "enum": Event::NAMES},
        "data": {"type": "string", "contentMediaType": "application/json"},
        "id": {"type": "string"},
    }});
    let bytes = json!({"type": "string", "format": "binary"});
    for (place, schema) in [
        ("/responses/200/content/text~1event-stream/schema", &event),
        ("/responses/200/content/application~1octet-stream/schema", &bytes),
        ("/responses/200/content/application~1zip/schema", &bytes),
        ("/requestBody/content/application~1octet-stream/schema", &bytes),
    ] {
        operation.pointer_mut(place).into_iter().for_each(|stated| *stated = schema.clone());
    }
    if ["upload", "upload_for_run", "receive_webhook"].iter().any(|id| operation["operationId"] == *id) {
        // An empty file is a file.
        operation["requestBody"]["required"] = false.into();
    }
}
