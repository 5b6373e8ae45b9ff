//! The connection to a server.

use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use cothread_app::api::BASE;
use cothread_app::{paths, wire};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, ORIGIN};
use reqwest::{Method, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::Failure;
use crate::id::Id;
use crate::models::checked_base_url;

#[derive(Args)]
#[command(next_help_heading = "Connection and output")]
pub struct Connection {
    /// The server's address
    #[arg(long, env = "COTHREAD_SERVER", value_name = "URL", default_value = "http://127.0.0.1:3000", value_parser = checked_base_url)]
    server: String,
    /// An API token, from Settings or from `cothread user add`
    #[arg(long, env = "COTHREAD_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Print JSON, a value on each line
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    server: String,
}

/// A conversation, as someone names it.
#[derive(Clone)]
pub enum Named {
    Id(Id),
    /// The token of a share link.
    Link(String),
}

impl FromStr for Named {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<Self, Self::Err> {
        let token =
            given.trim().split_once("/s/").map(|(_, rest)| rest.chars().take_while(char::is_ascii_alphanumeric));
        let id = || paths::named_conversation(given).0.parse().ok().map(Self::Id);
        token.map(|token| Self::Link(token.collect())).or_else(id).ok_or("Give a conversation's id, or a link to it.")
    }
}

impl Connection {
    pub fn open(&self) -> anyhow::Result<Client> {
        let refusal = |detail: &str| Failure::Refused { status: 401, detail: detail.to_owned() };
        let token = self.token.as_deref().map(str::trim).filter(|token| !token.is_empty());
        let token =
            token.ok_or_else(|| refusal("Give an API token with --token or COTHREAD_TOKEN. Make one in Settings."))?;
        let mut bearer =
            HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| refusal("That is not an API token."))?;
        bearer.set_sensitive(true);
        let server = self.server.trim_end_matches(BASE).to_owned();
        // The server builds links on the origin, which a proxy in between leaves alone.
        let headers = HeaderMap::from_iter([(AUTHORIZATION, bearer), (ORIGIN, HeaderValue::try_from(&server)?)]);
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .connect_timeout(Duration::from_secs(15))
            .redirect(reqwest::redirect::Policy::none());
        if server.starts_with("http:") {
            // Loading the system's certificates takes longer than most commands do.
            http = http.tls_certs_only([]);
        }
        Ok(Client { http: http.build()?, server })
    }
}

impl Client {
    pub fn link(&self, conversation: &str, position: Option<i64>) -> String {
        self.server.clone()
            + &position.map_or_else(|| paths::conversation(conversation), |at| paths::message(conversation, at))
    }

    pub async fn id_of(&self, conversation: &Named) -> Result<String, Failure> {
        let detail = "You have not joined by this link, or it shows only an excerpt. Open it in a browser.".to_owned();
        match conversation {
            Named::Id(id) => Ok(id.to_string()),
            Named::Link(token) => {
                let preview: wire::SharePreview = self.get(&format!("/shares/{token}")).await?;
                preview.conversation_id.ok_or(Failure::Refused { status: 404, detail })
            }
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{BASE}{path}", self.server))
    }

    pub fn unreachable(&self, error: reqwest::Error) -> Failure {
        Failure::Unreachable { server: self.server.clone(), cause: anyhow::Error::from(error).root_cause().to_string() }
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.send().await.map_err(|error| self.unreachable(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let moved = response.headers().get("location").and_then(|to| to.to_str().ok()).map(|to| format!(", to {to}"));
        Err(match response.json::<wire::Problem>().await {
            Ok(problem) if problem.code == "signed_out" => {
                Failure::Refused { status: 401, detail: "The token is wrong, or has expired or been revoked.".into() }
            }
            Ok(problem) => Failure::Refused { status: problem.status, detail: problem.detail },
            Err(_) if status == 413 => {
                Failure::Refused { status: 413, detail: "A proxy refused the upload as too large.".into() }
            }
            Err(_) => {
                let cause = format!("something else answered {status}{}", moved.unwrap_or_default());
                Failure::Unreachable { server: self.server.clone(), cause }
            }
        })
    }

    pub async fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Failure> {
        self.send(request).await?.json().await.map_err(|error| self.unreachable(error))
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.read(self.request(Method::GET, path)).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T, Failure> {
        self.read(self.request(Method::POST, path).json(body)).await
    }
}
