//! The API as the caller of one tool reaches it. A refusal becomes words for the agent.

use axum::Router;
use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, header};
use cothread_app::api::BASE;
use cothread_app::{paths, wire};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::id::Id;
use crate::in_process;
use crate::site::{BaseUrl, Site};

pub type Outcome<T> = Result<T, String>;

pub struct Api {
    router: Router,
    headers: HeaderMap,
    base: BaseUrl,
}

/// A conversation, and maybe a message, named by an id or a link.
pub fn place(given: &str) -> Outcome<(Id, Option<i64>)> {
    let (id, position) = paths::named_conversation(given);
    Ok((id.parse().map_err(|_| "`conversation` is neither a conversation's id nor a link to one.")?, position))
}

impl Api {
    pub fn new(router: &Router, site: &Site, request: &Parts) -> Self {
        let passed = [header::AUTHORIZATION, header::HOST].into_iter();
        let mut headers: HeaderMap =
            passed.filter_map(|name| Some((name.clone(), request.headers.get(name)?.clone()))).collect();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        Self { router: router.clone(), base: BaseUrl::of(site, &headers), headers }
    }

    pub fn link(&self, conversation: impl ToString, position: Option<i64>) -> String {
        let id = conversation.to_string();
        self.base.0.clone()
            + &position.map_or_else(|| paths::conversation(&id), |position| paths::message(&id, position))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, query: impl Serialize) -> Outcome<T> {
        let query = serde_urlencoded::to_string(query).map_err(|error| error.to_string())?;
        self.call(Method::GET, &format!("{path}?{query}"), Body::empty()).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: impl Serialize) -> Outcome<T> {
        self.call(Method::POST, path, serde_json::to_vec(&body).map_err(|error| error.to_string())?.into()).await
    }

    async fn call<T: DeserializeOwned>(&self, method: Method, path: &str, body: Body) -> Outcome<T> {
        let answer =
            in_process::call(self.router.clone(), method, &format!("{BASE}{path}"), self.headers.clone(), body).await;
        match answer.map_err(|problem| problem.to_string())? {
            (status, body) if status.is_success() => serde_json::from_slice(&body).map_err(|error| error.to_string()),
            (status, body) => {
                Err(serde_json::from_slice(&body).map_or(status.to_string(), |it: wire::Problem| it.detail))
            }
        }
    }
}
