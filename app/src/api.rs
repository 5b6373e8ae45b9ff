//! The API client. In a browser it uses the network; while the server renders, it calls the same routes in-process.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use gloo_net::http::{Method, RequestBuilder};
use leptos::prelude::{use_context, window};
use send_wrapper::SendWrapper;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use web_sys::AbortController;

use crate::wire::{CSRF_HEADER, Problem};
use crate::{browser, paths, texts};

pub const BASE: &str = "/api/v1";

pub type Result<T> = std::result::Result<T, Error>;

/// What the server lends a page while it renders it.
pub trait Backend: Send + Sync {
    /// The status and body of a `GET`, made as the page's reader.
    fn get(&self, path: &str) -> BoxFuture<'static, Option<(u16, Vec<u8>)>>;
    fn set_status(&self, status: u16);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    /// 0 when no answer came.
    pub status: u16,
    pub code: String,
    pub detail: String,
}

impl Error {
    pub fn unreachable(status: u16) -> Self {
        Self { status, code: "unreachable".into(), detail: String::new() }
    }

    /// Whether the same request may work a moment later.
    pub fn is_passing(&self) -> bool {
        matches!(self.status, 0 | 408 | 429 | 500..)
    }

    /// In the reader's language.
    pub fn explain(&self) -> String {
        texts::explain(self)
    }
}

pub fn get<T: DeserializeOwned>(path: &str) -> impl Future<Output = Result<T>> + Send + use<T> {
    get_text(path).map(|body| parse(&body?))
}

pub fn get_text(path: &str) -> impl Future<Output = Result<String>> + Send + use<> {
    let answer = match use_context::<Arc<dyn Backend>>() {
        Some(backend) => backend.get(&format!("{BASE}{path}")),
        None => SendWrapper::new(fetch(Method::GET, path.to_owned(), None)).boxed(),
    };
    answer.map(checked)
}

pub async fn post<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T> {
    send(Method::POST, path, body).await
}

pub async fn put<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T> {
    send(Method::PUT, path, body).await
}

pub async fn patch<T: DeserializeOwned>(path: &str, body: &impl Serialize) -> Result<T> {
    send(Method::PATCH, path, body).await
}

/// A `POST` with no body either way.
pub fn act(path: String) -> impl Future<Output = Result<()>> {
    fetch(Method::POST, path, None).map(read)
}

pub fn delete(path: String) -> impl Future<Output = Result<()>> {
    fetch(Method::DELETE, path, None).map(read)
}

/// Gives the page that the server is rendering an error's status.
pub fn set_page_status(status: u16) {
    use_context::<Arc<dyn Backend>>().inspect(|backend| backend.set_status(status));
}

async fn send<T: DeserializeOwned>(method: Method, path: &str, body: &impl Serialize) -> Result<T> {
    read(fetch(method, path.to_owned(), serde_json::to_string(body).ok()).await)
}

async fn fetch(method: Method, path: String, json: Option<String>) -> Option<(u16, Vec<u8>)> {
    let request = RequestBuilder::new(&format!("{BASE}{path}")).method(method).header(CSRF_HEADER, "cothread");
    let abort = AbortOnDrop(AbortController::new().ok()?);
    let request = request.abort_signal(Some(&abort.0.signal()));
    let request = match json {
        Some(json) => request.header("content-type", "application/json").body(json),
        None => request.build(),
    };
    let answer = request.ok()?.send().and_then(async |answer| Ok((answer.status(), answer.binary().await?)));
    answer.await.ok()
}

/// A request that nobody waits for any more gives its connection back.
struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub(crate) fn read<T: DeserializeOwned>(answer: Option<(u16, Vec<u8>)>) -> Result<T> {
    parse(&checked(answer)?)
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(if body.is_empty() { "null" } else { body }).map_err(|_| Error::unreachable(0))
}

fn checked(answer: Option<(u16, Vec<u8>)>) -> Result<String> {
    let (status, body) = answer.ok_or(Error::unreachable(0))?;
    let body = String::from_utf8(body).unwrap_or_default();
    if status < 300 {
        return Ok(body);
    }
    // What is not a problem document comes from a proxy.
    let Problem { code, detail, .. } = serde_json::from_str(&body).map_err(|_| Error::unreachable(status))?;
    if code == "signed_out" && cfg!(feature = "hydrate") {
        browser::load(&paths::sign_in(&window().location().pathname().unwrap_or_default()));
    }
    Err(Error { status, code, detail })
}
