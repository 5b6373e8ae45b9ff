//! Telegram's Bot API.

mod events;
mod format;

use std::time::Duration;

use bytes::Bytes;
pub use format::FORMAT;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::json::{needed, text, word};
use crate::outgoing::Form;
use crate::settings::credential;
use crate::{Bot, Error, Outgoing, Place, Result, Sent, Settings, Upload, http};

const REFUSED: &str = "Telegram refused the token.";

pub struct Telegram {
    client: Client,
    api: String,
    token: String,
}

impl Telegram {
    pub fn new(settings: &Settings) -> Result<Self> {
        let token = credential("token", Some(&settings.token))?;
        Ok(Self { api: settings.api_url("https://api.telegram.org")?, token, client: http::client()? })
    }

    async fn call(&self, method: &str, fields: Value) -> Result<Value> {
        self.call_with(method, fields, http::CALL_TIME, |request, fields| request.json(fields)).await
    }

    /// Follows a group that has become a supergroup.
    async fn call_with(
        &self,
        method: &str,
        mut fields: Value,
        time: Duration,
        body: impl Fn(RequestBuilder, &Value) -> RequestBuilder,
    ) -> Result<Value> {
        let url = format!("{}/bot{}/{method}", self.api, self.token);
        let mut answer = http::call(body(self.client.post(&url), &fields), time).await?;
        // Only for a new message, since in the supergroup an old id would name another one.
        if let Some(chat) =
            word(&answer.body["parameters"]["migrate_to_chat_id"]).filter(|_| method.starts_with("send"))
        {
            fields["chat_id"] = number(&chat);
            answer = http::call(body(self.client.post(&url), &fields), time).await?;
        }
        let why = text(&answer.body["description"]);
        let error = match answer.body["error_code"].as_u64().unwrap_or(answer.status.as_u16().into()) {
            _ if answer.body["ok"] == true => return Ok(answer.body["result"].take()),
            400 if why.contains("is not modified") || why.contains("to delete not found") => return Ok(Value::Null),
            429 => Error::pause(answer.body["parameters"]["retry_after"].as_u64()),
            401 | 404 if method == "getMe" => Error::Lasting(REFUSED.into()),
            401 | 404 => Error::Denied(REFUSED.into()),
            409 if why.contains("webhook") => has_webhook(),
            409 => Error::Passing("Another program is reading this bot's updates. Stop it, or use another bot.".into()),
            _ => Error::Lasting(format!("Telegram refused {method}: {why}")),
        };
        Err(error.hiding(&self.token))
    }

    async fn bot(&self) -> Result<Bot> {
        let me = self.call("getMe", json!({})).await?;
        Ok(Bot { id: needed(&me, "id")?, name: needed(&me, "username")? })
    }

    pub async fn test(&self) -> Result<Bot> {
        let bot = self.bot().await?;
        match self.call("getWebhookInfo", json!({})).await {
            Ok(webhook) if word(&webhook["url"]).is_some() => Err(has_webhook()),
            _ => Ok(bot),
        }
    }

    pub async fn send(&self, place: &Place, message: &Outgoing, _key: &str) -> Result<Sent> {
        sent(place, &self.call("sendMessage", addressed(format::fields(message), place)).await?)
    }

    pub async fn edit(&self, sent: &Sent, message: &Outgoing) -> Result<()> {
        let mut fields = format::fields(message);
        (fields["chat_id"], fields["message_id"]) = (number(&sent.chat), number(&sent.id));
        self.call("editMessageText", fields).await.map(drop)
    }

    pub async fn delete(&self, sent: &Sent) -> Result<()> {
        let fields = json!({"chat_id": number(&sent.chat), "message_id": number(&sent.id)});
        self.call("deleteMessage", fields).await.map(drop)
    }

    pub async fn upload(&self, place: &Place, file: &Upload, _key: &str) -> Result<Sent> {
        let send = |method, field| {
            self.call_with(method, addressed(json!({}), place), http::FILE_TIME, move |request, fields| {
                let fields = fields.as_object().into_iter().flatten();
                let form = fields.fold(file.form(field), |form, (name, id)| form.text(name.clone(), id.to_string()));
                request.multipart(form)
            })
        };
        if file.is_image() {
            match send("sendPhoto", "photo").await {
                // A photo can't be very tall or wide, but a document can.
                Err(Error::Lasting(_)) => {}
                photo => return sent(place, &photo?),
            }
        }
        sent(place, &send("sendDocument", "document").await?)
    }

    pub async fn download(&self, id: &str, limit: u64) -> Result<Bytes> {
        let path = needed(&self.call("getFile", json!({"file_id": id})).await?, "file_path")?;
        http::transfer(self.client.get(format!("{}/file/bot{}/{path}", self.api, self.token)), limit).await
    }
}

/// It isn't removed from here, since that would cut off whatever uses it.
fn has_webhook() -> Error {
    Error::Lasting(
        "This bot sends its updates to a webhook. Remove that with deleteWebhook, or use another bot.".into(),
    )
}

fn number(id: &str) -> Value {
    id.parse::<i64>().map_or_else(|_| id.into(), Into::into)
}

fn addressed(mut fields: Value, place: &Place) -> Value {
    fields["chat_id"] = number(&place.chat);
    if let Some(topic) = &place.thread {
        fields["message_thread_id"] = number(topic);
    }
    fields
}

fn sent(place: &Place, message: &Value) -> Result<Sent> {
    let chat = word(&message["chat"]["id"]).unwrap_or_else(|| place.chat.clone());
    Ok(Sent { chat, id: needed(message, "message_id")?, form: Form::Message })
}
