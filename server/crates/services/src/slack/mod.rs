//! Slack's Web API.

mod events;
mod format;

use bytes::Bytes;
pub use format::FORMAT;
use reqwest::Client;
use serde_json::{Value, json};

use crate::json::{needed, text, word};
use crate::names::Names;
use crate::outgoing::Form;
use crate::settings::credential;
use crate::{Bot, Error, Outgoing, Place, Result, Sent, Settings, Upload, http};

pub struct Slack {
    client: Client,
    api: String,
    token: String,
    app_token: String,
    names: Names,
}

impl Slack {
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self {
            api: settings.api_url("https://slack.com/api")?,
            token: credential("token", Some(&settings.token))?,
            app_token: credential("app_token", settings.app_token.as_deref())?,
            names: Names::new(),
            client: http::client()?,
        })
    }

    /// As a form, since only some methods take JSON.
    async fn call(&self, method: &str, fields: Value) -> Result<Value> {
        let socket = method == "apps.connections.open";
        let (token, which) = if socket { (&self.app_token, "app-level") } else { (&self.token, "bot") };
        let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let pairs = given.map(|(name, value)| (name, value.as_str().map_or_else(|| value.to_string(), Into::into)));
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        let request = self.client.post(format!("{}/{method}", self.api)).bearer_auth(token).body(form);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let http::Answer { status, pause, body } = http::call(request, http::CALL_TIME).await?;
        let code = text(&body["error"]);
        let why = format!("Slack refused {method}: {code}.");
        let error = match code {
            _ if body["ok"] == true => return Ok(body),
            "message_not_found" | "file_not_found" | "file_deleted" if method.ends_with(".delete") => return Ok(body),
            _ if status == 429 || ["ratelimited", "rate_limited"].contains(&code) => pause,
            "" => http::refusal(status),
            "internal_error" | "fatal_error" | "service_unavailable" | "request_timeout" => Error::Passing(why),
            "invalid_auth"
            | "not_authed"
            | "token_revoked"
            | "token_expired"
            | "account_inactive"
            | "not_allowed_token_type" => Error::Denied(format!("Slack refused the {which} token: {code}.")),
            "missing_scope" => Error::Denied(format!("The {which} token lacks the scope {}.", text(&body["needed"]))),
            _ => Error::Lasting(why),
        };
        Err(error.hiding(token))
    }

    /// The bot, and an address for its socket.
    async fn sign_in(&self) -> Result<(Bot, String)> {
        let me = self.call("auth.test", json!({})).await?;
        let url = needed(&self.call("apps.connections.open", json!({})).await?, "url")?;
        Ok((Bot { id: needed(&me, "user_id")?, name: needed(&me, "user")? }, url))
    }

    pub async fn test(&self) -> Result<Bot> {
        Ok(self.sign_in().await?.0)
    }

    pub async fn send(&self, place: &Place, message: &Outgoing, _key: &str) -> Result<Sent> {
        let mut fields = format::fields(&place.chat, message);
        fields["thread_ts"] = json!(place.thread);
        let sent = self.call("chat.postMessage", fields).await?;
        Ok(Sent { chat: place.chat.clone(), id: needed(&sent, "ts")?, form: Form::Message })
    }

    pub async fn edit(&self, sent: &Sent, message: &Outgoing) -> Result<()> {
        let mut fields = format::fields(&sent.chat, message);
        fields["ts"] = json!(sent.id);
        self.call("chat.update", fields).await.map(drop)
    }

    pub async fn delete(&self, sent: &Sent) -> Result<()> {
        let (method, fields) = match sent.form {
            Form::File => ("files.delete", json!({"file": sent.id})),
            _ => ("chat.delete", json!({"channel": sent.chat, "ts": sent.id})),
        };
        self.call(method, fields).await.map(drop)
    }

    pub async fn upload(&self, place: &Place, file: &Upload, _key: &str) -> Result<Sent> {
        let slot = json!({"filename": file.name, "length": file.bytes.len()});
        let slot = self.call("files.getUploadURLExternal", slot).await?;
        http::transfer(self.client.post(needed(&slot, "upload_url")?).body(file.bytes.clone()), 1 << 20).await?;
        let id = needed(&slot, "file_id")?;
        let share = json!({"files": [{"id": id}], "channel_id": place.chat, "thread_ts": place.thread});
        self.call("files.completeUploadExternal", share).await?;
        Ok(Sent { chat: place.chat.clone(), id, form: Form::File })
    }

    pub async fn download(&self, id: &str, limit: u64) -> Result<Bytes> {
        let info = self.call("files.info", json!({"file": id})).await?;
        let url = word(&info["file"]["url_private_download"]).or_else(|| word(&info["file"]["url_private"]));
        // A file can be a mere link to another site, which must not see the token.
        let url = url.and_then(|url| url::Url::parse(&url).ok()).filter(|url| {
            let slacks = url.scheme() == "https" && url.domain().is_some_and(|domain| domain.ends_with(".slack.com"));
            slacks || url::Url::parse(&self.api).is_ok_and(|api| api.origin() == url.origin())
        });
        let url = url.ok_or_else(|| Error::Lasting("The file is not stored in Slack.".into()))?;
        http::transfer(self.client.get(url).bearer_auth(&self.token), limit).await
    }
}
