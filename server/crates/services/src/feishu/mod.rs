//! Feishu's and Lark's open API.

mod connection;
mod events;
mod format;
mod messages;
mod webhook;

use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

pub use format::FORMAT;
use quick_cache::sync::Cache;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::sync::{Mutex, OnceCell};
pub use webhook::not_feishus;

use crate::http::{self, Answer};
use crate::json::{needed, text};
use crate::names::Names;
use crate::settings::{credential, given};
use crate::{Bot, Error, Result, Settings};

pub struct Feishu {
    client: Client,
    api: String,
    app_id: String,
    secret: String,
    webhook: Option<webhook::Keys>,
    /// With the time until which it is used.
    access_token: Mutex<Option<(String, Instant)>>,
    bot: OnceCell<Bot>,
    names: Names,
    /// The card made for a message that isn't known to be sent, by the message's key.
    unsent: Cache<String, (String, u64)>,
    last_update: AtomicU64,
}

impl Feishu {
    pub fn new(settings: &Settings) -> Result<Self> {
        let webhook = match given(settings.encrypt_key.as_deref()) {
            _ if !settings.webhook => None,
            None => return Err(Error::Lasting("encrypt_key is missing. A webhook needs one.".into())),
            Some(key) => Some(webhook::Keys {
                encrypt_key: key.into(),
                verification_token: given(settings.verification_token.as_deref()).map(Into::into),
            }),
        };
        let api =
            settings.api_url(if settings.lark { "https://open.larksuite.com" } else { "https://open.feishu.cn" })?;
        Ok(Self {
            api: api.trim_end_matches("/open-apis").into(),
            secret: credential("token", Some(&settings.token))?,
            app_id: credential("app_id", settings.app_id.as_deref())?,
            webhook,
            access_token: Mutex::default(),
            bot: OnceCell::new(),
            names: Names::new(),
            unsent: Cache::new(1000),
            last_update: AtomicU64::default(),
            client: http::client()?,
        })
    }

    /// A call that carries the app's secret.
    async fn sign_in(&self, path: &str, credentials: Value) -> Result<Value> {
        let request = self.client.post(format!("{}/{path}", self.api)).json(&credentials);
        checked(http::call(request, http::CALL_TIME).await?).map_err(|error| match error.hiding(&self.secret) {
            Error::Lasting(why) => Error::Denied(format!("{why}.")),
            error => error,
        })
    }

    async fn access_token(&self, renew: bool) -> Result<String> {
        let mut kept = self.access_token.lock().await;
        if let Some((token, _)) = kept.as_ref().filter(|(_, until)| !renew && *until > Instant::now()) {
            return Ok(token.clone());
        }
        let credentials = json!({"app_id": self.app_id, "app_secret": self.secret});
        let granted = self.sign_in("open-apis/auth/v3/tenant_access_token/internal", credentials).await?;
        let seconds = granted["expire"].as_u64().unwrap_or_default().min(7200).saturating_sub(300);
        let token = needed(&granted, "tenant_access_token")?;
        *kept = Some((token.clone(), Instant::now() + Duration::from_secs(seconds)));
        Ok(token)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}/open-apis/{path}", self.api))
    }

    /// Tries once more with a new access token if the old one is refused.
    async fn authorised(&self, time: Duration, request: impl Fn() -> RequestBuilder) -> Result<Value> {
        let mut renew = false;
        loop {
            let token = self.access_token(renew).await?;
            let answer = http::call(request().bearer_auth(&token), time).await?;
            if renew || !matches!(answer.body["code"].as_u64(), Some(99991661 | 99991663 | 99991665)) {
                return checked(answer).map_err(|error| error.hiding(&token));
            }
            renew = true;
        }
    }

    async fn get(&self, path: &str) -> Result<Value> {
        self.authorised(http::CALL_TIME, || self.request(Method::GET, path)).await
    }

    async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value> {
        Ok(self.authorised(http::CALL_TIME, || self.request(method.clone(), path).json(&body)).await?["data"].take())
    }

    async fn ask_for_bot(&self) -> Result<Bot> {
        let bot = &self.get("bot/v3/info").await?["bot"];
        let bot = Bot { id: needed(bot, "open_id")?, name: text(&bot["app_name"]).into() };
        self.bot.set(bot.clone()).ok();
        Ok(bot)
    }

    pub async fn test(&self) -> Result<Bot> {
        self.access_token(true).await?;
        if self.webhook.is_none() {
            self.endpoint().await?;
        }
        self.ask_for_bot().await
    }
}

fn checked(answer: Answer) -> Result<Value> {
    let Some(code) = answer.body["code"].as_i64() else { return Err(http::refusal(answer.status)) };
    let why = format!("Feishu refused the call: {} (code {code})", text(&answer.body["msg"]));
    Err(match code {
        0 => return Ok(answer.body),
        _ if answer.status == 429 || [99991400, 230020].contains(&code) => answer.pause,
        // Busy, an inner fault, a message that is still being sent, a card that is being pressed, or a late sequence.
        1 | 1000040343 | 230049 | 200810 | 300120 | 300317 => Error::Passing(why),
        // The access token is refused, or lacks a permission.
        99991661 | 99991663 | 99991665 | 99991672 => Error::Denied(format!("{why}.")),
        _ => Error::Lasting(why),
    })
}
