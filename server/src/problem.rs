//! Errors as callers see them: RFC 9457 problem documents.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use cothread_app::wire;
use futures::FutureExt;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Debug)]
pub struct Problem {
    pub status: StatusCode,
    code: &'static str,
    detail: String,
    retry_after: Option<u64>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, detail: detail.into(), retry_after: None }
    }

    pub fn invalid(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail)
    }

    pub fn conflict(code: &'static str, detail: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, code, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail)
    }

    pub fn forbidden(detail: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", detail)
    }

    pub fn locked() -> Self {
        Self::new(StatusCode::FORBIDDEN, "locked", "The owner has locked this conversation, so it is read-only.")
    }

    pub fn dead_link() -> Self {
        Self::new(StatusCode::NOT_FOUND, "link_dead", "This link no longer works. Ask the owner for a new one.")
    }

    /// The one answer for what doesn't exist and for what the caller may not see.
    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", "This doesn't exist, or you have no access to it.")
    }

    pub fn signed_out() -> Self {
        let detail = "Sign in, or send a valid API token as `Authorization: Bearer TOKEN`.";
        Self::new(StatusCode::UNAUTHORIZED, "signed_out", detail)
    }

    pub fn slow_down(cause: &str, wait: Duration) -> Self {
        let seconds = wait.as_secs() + 1;
        let detail = format!("{cause} Try again in {seconds} s.");
        Self { retry_after: Some(seconds), ..Self::new(StatusCode::TOO_MANY_REQUESTS, "slow_down", detail) }
    }

    /// Logs the cause and keeps it from the caller.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause:#}");
        let detail = "The server could not finish this. Try again; its log names the cause.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail)
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

/// Turns a panic into a problem, so that one bad piece of work doesn't end the task that serves everyone.
pub async fn contained<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(Problem::internal("a task panicked")))
}

macro_rules! internal_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Problem {
            fn from(error: $error) -> Self {
                Self::internal(error)
            }
        }
    )*};
}
internal_errors!(
    sqlx::Error,
    std::io::Error,
    serde_json::Error,
    tokio::task::JoinError,
    cothread_search::Error,
    object_store::Error
);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let document = wire::Problem {
            title: self.status.canonical_reason().unwrap_or_default().to_owned(),
            status: self.status.as_u16(),
            detail: self.detail,
            code: self.code.to_owned(),
        };
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.status, kind, axum::Json(document)).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
