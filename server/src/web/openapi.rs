//! The OpenAPI document: what the routes say of themselves, plus what they all have in common.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use bytes::Bytes;
use cothread_app::wire::{Delta, Done, Presence, Problem, Progress, Retitled, Written};
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::API;

#[derive(OpenApi)]
#[openapi(
    info(title = "Cothread", description = "Shared AI conversations: live, continued by anyone, found by meaning."),
    components(schemas(Problem, Delta, Done, Progress, Retitled, Presence, Written))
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
            operation["responses"]["default"] = json!({
                "description": "A problem. What the caller may not see is 404; what they see but may not do is 403.",
                "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
            });
        }
        // Extractors, not handlers, read most path parameters, so they are declared from the path itself.
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters: Vec<Value> = names
            .map(|name| {
                let kind = if matches!(name, "position" | "number") { "integer" } else { "string" };
                json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}})
            })
            .collect();
        if !parameters.is_empty() {
            item["parameters"] = parameters.into();
        }
    }
    document
}
