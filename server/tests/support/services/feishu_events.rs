//! What Feishu delivers, in the frames of its long connection or to a webhook.

use aws_lc_rs::cipher::{AES_256, PaddedBlockEncryptingKey, UnboundCipherKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use prost::Message as _;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio_tungstenite::tungstenite::Message;

use super::books::{Books, PATIENCE, State};
use super::feishu::APP_ID;
use super::{Chat, Double, Person, Say, Shown};

pub const ENCRYPT_KEY: &str = "zqsecret-encrypt";
pub const VERIFICATION_TOKEN: &str = "zqsecret-verify";
pub const SERVICE: i32 = 33554678;

fn event(kind: &str, event: Value) -> Value {
    let header = json!({"event_type": kind, "token": VERIFICATION_TOKEN, "app_id": APP_ID, "tenant_key": "1"});
    json!({"schema": "2.0", "header": header, "event": event})
}

/// An image with words is rich text. A file has no words, so they follow it in a message of their own.
pub fn message(books: &mut Books, id: &str, person: &Person, chat: &Chat, say: &Say) -> Vec<Value> {
    let (mut mentions, mut line) = (Vec::new(), Vec::new());
    let mut at = |person: &Person| {
        let key = format!("@_user_{}", mentions.len() + 1);
        mentions.push(json!({"key": key, "id": {"open_id": person.id}, "name": person.name}));
        json!({"tag": "at", "user_id": key, "user_name": person.name})
    };
    let words = |text: &str| json!({"tag": "text", "text": text});
    if say.mention {
        line.extend([at(&books.people[0]), words(" ")]);
    }
    line.push(words(say.text));
    if let Some(named) = say.naming {
        line.extend([words(" "), at(named)]);
    }
    let text: String = line.iter().map(|piece| piece["text"].as_str().or(piece["user_id"].as_str()).unwrap()).collect();
    let key = say.file.map(|(name, bytes)| books.add_file(name, bytes));
    let image = json!({"tag": "img", "image_key": key});
    let mut later = Vec::new();
    let (kind, content) = match say.file {
        None => ("text", json!({"text": text})),
        Some((name, _)) if name.ends_with(".png") && text.is_empty() => ("image", json!({"image_key": key})),
        Some((name, _)) if name.ends_with(".png") => ("post", json!({"title": "", "content": [line, [image]]})),
        Some((name, _)) => {
            if !text.is_empty() {
                later.push(Say { file: None, ..say.clone() });
            }
            mentions.clear();
            ("file", json!({"file_key": key, "file_name": name}))
        }
    };
    let mut body = json!({
        "message_id": id, "create_time": books.tick().to_string(), "chat_id": chat.id, "mentions": mentions,
        "chat_type": if chat.name.is_some() { "group" } else { "p2p" }, "message_type": kind, "content": content.to_string(),
    });
    if let Some(root) = &chat.thread {
        body["root_id"] = root.as_str().into();
        body["thread_id"] = root.replace("om_", "omt_").into();
    }
    let sender =
        json!({"sender_id": {"open_id": person.id}, "sender_type": if person.is_bot { "bot" } else { "user" }});
    let mut events = vec![event("im.message.receive_v1", json!({"sender": sender, "message": body}))];
    for say in later {
        let id = books.add_message(&chat.id);
        events.extend(message(books, &id, person, chat, &say));
    }
    events
}

pub fn press(id: &str, person: &Person, message: &Shown, value: &str) -> Value {
    let press = json!({
        "operator": {"open_id": person.id}, "token": format!("c-{id}"), "host": "im_message",
        "action": {"tag": "button", "value": serde_json::from_str::<Value>(value).unwrap()},
        "context": {"open_message_id": message.id, "open_chat_id": message.chat},
    });
    event("card.action.trigger", press)
}

fn numbered(at: usize, mut event: Value) -> Value {
    event["header"]["event_id"] = format!("event{at}").into();
    event
}

#[derive(Clone, PartialEq, prost::Message)]
struct Header {
    #[prost(string, required, tag = 1)]
    key: String,
    #[prost(string, required, tag = 2)]
    value: String,
}

/// The first four fields are required. They are optional here so that a missing one shows.
#[derive(Clone, PartialEq, prost::Message)]
struct Frame {
    #[prost(uint64, optional, tag = 1)]
    seq_id: Option<u64>,
    #[prost(uint64, optional, tag = 2)]
    log_id: Option<u64>,
    #[prost(int32, optional, tag = 3)]
    service: Option<i32>,
    #[prost(int32, optional, tag = 4)]
    method: Option<i32>,
    #[prost(message, repeated, tag = 5)]
    headers: Vec<Header>,
    #[prost(bytes, tag = 8)]
    payload: Vec<u8>,
}

fn frame(id: usize, method: i32, headers: &[(&str, String)], payload: &[u8]) -> Message {
    let headers = headers.iter().map(|(key, value)| Header { key: key.to_string(), value: value.clone() }).collect();
    let (seq_id, log_id, service, method) = (Some(id as u64), Some(9), Some(SERVICE), Some(method));
    Message::binary(Frame { seq_id, log_id, service, method, headers, payload: payload.into() }.encode_to_vec())
}

/// Every other event is cut up, and its pieces come last first.
pub fn frames(at: usize, event: Value) -> Vec<Message> {
    let payload = numbered(at, event).to_string().into_bytes();
    let pieces = payload.chunks(if at.is_multiple_of(2) { payload.len() } else { 199 });
    let sum = pieces.len().to_string();
    let framed = pieces.enumerate().rev().map(|(seq, piece)| {
        let (kind, id) = (("type", "event".into()), ("message_id", format!("m{at}")));
        frame(at, 1, &[kind, id, ("sum", sum.clone()), ("seq", seq.to_string())], piece)
    });
    framed.collect()
}

/// The delivery that a client's frame acknowledges, and the answer to it.
pub fn hear(bytes: &[u8]) -> Option<(Option<usize>, Option<Message>)> {
    let heard = Frame::decode(bytes).ok().filter(|frame| frame.service == Some(SERVICE) && frame.log_id.is_some())?;
    let header = |key: &str| Some(heard.headers.iter().find(|header| header.key == key)?.value.as_str());
    let at = heard.seq_id? as usize;
    match (heard.method?, header("type")?) {
        (0, "ping") => Some((None, Some(frame(0, 0, &[("type", "pong".into())], br#"{"PingInterval":120}"#)))),
        (1, "event") if header("message_id")? == format!("m{at}") => {
            let code = serde_json::from_slice::<Value>(&heard.payload).ok()?["code"].as_u64()?;
            Some(((code == 200).then_some(at), None))
        }
        _ => None,
    }
}

fn encrypt(event: &Value) -> String {
    let key = UnboundCipherKey::new(&AES_256, &Sha256::digest(ENCRYPT_KEY)).unwrap();
    let mut bytes = event.to_string().into_bytes();
    let context = PaddedBlockEncryptingKey::cbc_pkcs7(key).unwrap().encrypt(&mut bytes).unwrap();
    let iv: &[u8] = (&context).try_into().unwrap();
    json!({"encrypt": BASE64_STANDARD.encode([iv, &bytes].concat())}).to_string()
}

impl Double {
    /// Checks a webhook's address as Feishu does, with a challenge that is not signed, and sends events there from now on.
    pub async fn deliver_to(&self, url: &str) {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let challenge = json!({"type": "url_verification", "challenge": "ajls384kdj", "token": VERIFICATION_TOKEN});
        let request = client.post(url).header("content-type", "application/json").body(encrypt(&challenge));
        let answer = request.send().await.unwrap().text().await.unwrap();
        assert_eq!(serde_json::from_str(&answer).ok(), Some(json!({"challenge": "ajls384kdj"})), "{answer}");
        if self.books.lock().webhook.replace(url.into()).is_none() {
            tokio::spawn(self.clone().deliver(client));
        }
    }

    /// The headers and the body with which Feishu would post this event.
    pub fn signed(&self, event: &Value) -> ([(&'static str, String); 4], String) {
        let (body, time) = (encrypt(event), self.books.lock().tick());
        let (timestamp, nonce) = ((time / 1000).to_string(), time.to_string());
        let signature = hex::encode(Sha256::digest(format!("{timestamp}{nonce}{ENCRYPT_KEY}{body}")));
        let headers = [
            ("x-lark-request-timestamp", timestamp),
            ("x-lark-request-nonce", nonce),
            ("x-lark-signature", signature),
            ("content-type", "application/json".into()),
        ];
        (headers, body)
    }

    async fn deliver(self, client: reqwest::Client) {
        loop {
            let (at, event) = self.watch(Books::take_due).await;
            let url = self.books.lock().webhook.clone().unwrap();
            let (headers, body) = self.signed(&numbered(at, event));
            let request =
                headers.into_iter().fold(client.post(url), |request, (name, value)| request.header(name, value));
            if request.body(body).timeout(PATIENCE).send().await.is_ok_and(|response| response.status() == 200) {
                self.change(|books| books.deliveries[at].state = State::Acknowledged);
            }
        }
    }
}
