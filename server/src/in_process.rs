//! Calls the API without a socket. Whoever does so gets the rights of the token in `headers`, and no more.

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Request, StatusCode};
use tower::ServiceExt;

use crate::problem::{Problem, Result};

pub async fn call(
    api: Router,
    method: Method,
    path: &str,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Bytes)> {
    let request = Request::builder().method(method).uri(path).body(body);
    let mut request = request.map_err(|error| Problem::invalid("bad_request", error.to_string()))?;
    *request.headers_mut() = headers;
    let Ok(response) = api.oneshot(request).await;
    Ok((response.status(), axum::body::to_bytes(response.into_body(), usize::MAX).await.map_err(Problem::internal)?))
}
