//! Feishu's webhook. Any node can take an event, and the holder finds it in the inbox.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use cothread_services::{Error, Webhook};
use serde_json::Value;

use super::Gateways;
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};

/// Take a signed and encrypted event from Feishu.
#[utoipa::path(post, path = "/gateways/{id}/events", tag = "gateways", security(()), request_body = Object,
    responses((status = 200, body = Object)))]
pub async fn take_event(
    State(gateways): State<Gateways>,
    Path(id): Path<Id>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>> {
    let bridge = gateways.bridge(id).await?;
    if !bridge.gateway.fields.webhook || bridge.gateway.fields.paused {
        return Err(Problem::not_found());
    }
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let request = Webhook {
        timestamp: header("x-lark-request-timestamp"),
        nonce: header("x-lark-request-nonce"),
        signature: header("x-lark-signature"),
        body: &body,
    };
    bridge.service.webhook(request, &bridge).await.map(Json).map_err(|error| match error {
        Error::Lasting(cause) => Problem::new(StatusCode::UNAUTHORIZED, "bad_signature", cause),
        other => Problem::new(StatusCode::SERVICE_UNAVAILABLE, "service", other.to_string()),
    })
}
