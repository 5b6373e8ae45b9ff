use std::time::Duration;

use bytes::Bytes;
use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;

use crate::{Error, Result};

pub const CALL_TIME: Duration = Duration::from_secs(20);
pub const FILE_TIME: Duration = Duration::from_secs(300);

/// It follows no redirect, which could carry a token elsewhere, and speaks HTTP/1.1, which a WebSocket needs.
pub fn client() -> Result<Client> {
    let builder = Client::builder().http1_only().redirect(reqwest::redirect::Policy::none());
    builder.connect_timeout(Duration::from_secs(10)).build().map_err(unreached)
}

/// Leaves out the address, where Telegram has its token.
pub fn unreached(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let why = format!("The service could not be reached: {}", causes.last().unwrap_or(&error));
    if error.is_builder() { Error::Lasting(why) } else { Error::Passing(why) }
}

pub fn refusal(status: StatusCode) -> Error {
    let why = format!("The service answered with HTTP {status}.");
    if status == StatusCode::UNAUTHORIZED {
        return Error::Denied(why);
    }
    let passing = status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT;
    if passing { Error::Passing(why) } else { Error::Lasting(why) }
}

/// The wait that a response asks for.
fn pause(response: &Response) -> Error {
    let seconds = |name: &str| response.headers().get(name)?.to_str().ok()?.parse().ok();
    Error::pause(seconds("retry-after").or_else(|| seconds("x-ogw-ratelimit-reset")))
}

pub struct Answer {
    pub status: StatusCode,
    /// The error to give if the body says that this was a rate limit.
    pub pause: Error,
    pub body: Value,
}

/// A JSON object, with any status below 500.
pub async fn call(request: RequestBuilder, time: Duration) -> Result<Answer> {
    let response = request.timeout(time).send().await.map_err(unreached)?;
    let (status, pause) = (response.status(), pause(&response));
    match serde_json::from_slice::<Value>(&read(response, 16 << 20).await?) {
        Ok(body) if body.is_object() && !status.is_server_error() => Ok(Answer { status, pause, body }),
        _ if status == StatusCode::TOO_MANY_REQUESTS => Err(pause),
        _ if status.is_success() => Err(Error::Passing("The answer is not the service's JSON.".into())),
        _ => Err(refusal(status)),
    }
}

/// The body of a success.
pub async fn transfer(request: RequestBuilder, limit: u64) -> Result<Bytes> {
    let response = request.timeout(FILE_TIME).send().await.map_err(unreached)?;
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => Err(pause(&response)),
        status if status.is_success() => read(response, limit).await,
        status => Err(refusal(status)),
    }
}

pub fn within(size: u64, limit: u64) -> Result<()> {
    if size > limit { Err(Error::Lasting(format!("The file is larger than {limit} bytes."))) } else { Ok(()) }
}

async fn read(mut response: Response, limit: u64) -> Result<Bytes> {
    within(response.content_length().unwrap_or_default(), limit)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreached)? {
        body.extend_from_slice(&chunk);
        within(body.len() as u64, limit)?;
    }
    Ok(body.into())
}
