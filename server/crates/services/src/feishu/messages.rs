//! Every message is a card, since a text can be edited only 20 times.

use std::sync::atomic::Ordering;
use std::time::SystemTime;

use bytes::Bytes;
use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Feishu, format};
use crate::json::needed;
use crate::outgoing::Form;
use crate::{Error, Outgoing, Place, Result, Sent, Upload, http};

fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

impl Feishu {
    /// Feishu drops a second message with the same `uuid` for an hour. A card's holds its content, since a repeat with
    /// newer text, or with another card after a restart, would else be dropped and never be seen.
    async fn post(&self, place: &Place, kind: &str, content: Value, key: &str) -> Result<Sent> {
        let card = if kind == "interactive" { &content } else { &Value::Null };
        let uuid = hex::encode(&Sha256::digest(format!("{}:{key}:{card}", place.chat))[..20]);
        let mut body = json!({"msg_type": kind, "content": content.to_string(), "uuid": uuid});
        let path = if let Some(first) = &place.thread {
            body["reply_in_thread"] = true.into();
            format!("im/v1/messages/{first}/reply")
        } else {
            body["receive_id"] = place.chat.as_str().into();
            "im/v1/messages?receive_id_type=chat_id".into()
        };
        let sent = self.call(Method::POST, &path, body).await?;
        Ok(Sent { chat: place.chat.clone(), id: needed(&sent, "message_id")?, form: Form::Message })
    }

    pub async fn send(&self, place: &Place, message: &Outgoing, key: &str) -> Result<Sent> {
        let (card, earlier) = (format::card(message), self.unsent.get(key));
        let (id, made) = match earlier.clone() {
            Some(earlier) => earlier,
            None if !format::streams(message) => return self.post(place, "interactive", card, key).await,
            None => match self.call(Method::POST, "cardkit/v1/cards", entity(&card)).await {
                // Without the permission for cards that stream, a message can still be replaced whole.
                Err(Error::Lasting(_) | Error::Denied(_)) => {
                    let still = Outgoing { streaming: false, ..message.clone() };
                    return self.post(place, "interactive", format::card(&still), key).await;
                }
                created => (needed(&created?, "card_id")?, now()),
            },
        };
        self.unsent.insert(key.into(), (id.clone(), made));
        let content = json!({"type": "card", "data": {"card_id": id}});
        let sent = self.post(place, "interactive", content, key).await?;
        let sent = Sent { form: Form::Card { id, made }, ..sent };
        if earlier.is_some() {
            self.edit(&sent, message).await?;
        }
        self.unsent.remove(key);
        Ok(sent)
    }

    pub async fn edit(&self, sent: &Sent, message: &Outgoing) -> Result<()> {
        let Form::Card { id, made } = &sent.form else {
            let card = format::card(&Outgoing { streaming: false, ..message.clone() });
            let path = format!("im/v1/messages/{}", sent.id);
            return self.call(Method::PATCH, &path, json!({"content": card.to_string()})).await.map(drop);
        };
        let path = format!("cardkit/v1/cards/{id}");
        if format::streams(message) {
            let text = json!({"content": format::content(message), "sequence": self.sequence(*made)});
            match self.call(Method::PUT, &format!("{path}/elements/{}/content", format::ELEMENT), text).await {
                // Streaming ends after ten minutes or for buttons, and a whole card starts it again.
                Err(Error::Lasting(_) | Error::Denied(_)) => {}
                streamed => return streamed.map(drop),
            }
        }
        let whole = json!({"card": entity(&format::card(message)), "sequence": self.sequence(*made)});
        self.call(Method::PUT, &path, whole).await.map(drop)
    }

    /// The card's age in milliseconds, which rises across restarts and nodes with nothing stored. It fits Feishu's 31
    /// bits for the 14 days in which a card can change.
    fn sequence(&self, made: u64) -> u64 {
        self.last_update.fetch_max(now().max(made), Ordering::Relaxed);
        (self.last_update.fetch_add(1, Ordering::Relaxed) + 1 - made).min(i32::MAX as u64)
    }

    pub async fn delete(&self, sent: &Sent) -> Result<()> {
        match self.call(Method::DELETE, &format!("im/v1/messages/{}", sent.id), json!({})).await {
            // It has been recalled or deleted.
            Err(Error::Lasting(why)) if why.ends_with("(code 230011)") || why.ends_with("(code 230110)") => Ok(()),
            deleted => deleted.map(drop),
        }
    }

    pub async fn upload(&self, place: &Place, file: &Upload, key: &str) -> Result<Sent> {
        let (kind, stored) = match if file.is_image() { Some(self.store("image", file).await) } else { None } {
            None | Some(Err(Error::Lasting(_) | Error::Denied(_))) => ("file", self.store("file", file).await?),
            Some(image) => ("image", image?),
        };
        self.post(place, kind, json!({format!("{kind}_key"): stored}), key).await
    }

    async fn store(&self, kind: &'static str, file: &Upload) -> Result<String> {
        let request = || {
            let form = match kind {
                "image" => file.form(kind).text("image_type", "message"),
                _ => file.form(kind).text("file_type", "stream").text("file_name", file.name.clone()),
            };
            self.request(Method::POST, &format!("im/v1/{kind}s")).multipart(form)
        };
        needed(&self.authorised(http::FILE_TIME, request).await?["data"], &format!("{kind}_key"))
    }

    pub async fn download(&self, source: &str, limit: u64) -> Result<Bytes> {
        let fetch = |token| self.request(Method::GET, &format!("im/v1/messages/{source}")).bearer_auth(token);
        let token = self.access_token(false).await?;
        match http::transfer(fetch(token.clone()), limit).await {
            Err(error @ (Error::Lasting(_) | Error::Denied(_))) => match self.access_token(true).await? {
                renewed if renewed != token => http::transfer(fetch(renewed), limit).await,
                _ => Err(error),
            },
            fetched => fetched,
        }
    }
}

fn entity(card: &Value) -> Value {
    json!({"type": "card_json", "data": card.to_string()})
}
