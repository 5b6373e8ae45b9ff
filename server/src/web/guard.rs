//! What every request passes through.

use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::FutureExt;

use crate::input;
use crate::problem::{Problem, Result, contained};

/// Each is set unless the response has its own.
const DEFAULT_HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::CACHE_CONTROL, "no-store"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // Addresses hold tokens, so no request names the page that made it, not even to this site's own proxy.
    (header::REFERRER_POLICY, "strict-origin"),
    (HeaderName::from_static("x-robots-tag"), "noindex"),
];

pub async fn guard(request: Request, next: Next) -> Response {
    let changes_something = !request.method().is_safe();
    let handled = contained(next.run(request).map(Ok)).map(IntoResponse::into_response);
    // A change runs to its end even if its caller hangs up, so that a commit is never parted from what follows it.
    let mut response = match changes_something {
        true => tokio::spawn(handled).await.map_err(Problem::from).into_response(),
        false => handled.await,
    };
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Waits for the whole body before access is checked, so that nobody keeps their rights by holding a request open.
pub async fn body_first(request: Request, next: Next) -> Result<Response> {
    if request.method().is_safe() {
        return Ok(next.run(request).await);
    }
    let (parts, body) = request.into_parts();
    let bytes = input::body(Request::from_parts(parts.clone(), body)).await?;
    Ok(next.run(Request::from_parts(parts, bytes.into())).await)
}
