//! The long connection, whose frames are protobuf.

use std::collections::BTreeMap;
use std::time::Duration;

use prost::Message as _;
use quick_cache::unsync::Cache;
use serde_json::{Value, json};

use super::{Feishu, events};
use crate::incoming::store;
use crate::json::needed;
use crate::socket::{Message, Socket};
use crate::{Event, Inbox, Result, Status};

const CONTROL: i32 = 0;
const MOST_PIECES: usize = 1000;

#[derive(Clone, PartialEq, prost::Message)]
struct Header {
    #[prost(string, required, tag = 1)]
    key: String,
    #[prost(string, required, tag = 2)]
    value: String,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Frame {
    #[prost(uint64, required, tag = 1)]
    seq_id: u64,
    #[prost(uint64, required, tag = 2)]
    log_id: u64,
    #[prost(int32, required, tag = 3)]
    service: i32,
    #[prost(int32, required, tag = 4)]
    method: i32,
    #[prost(message, repeated, tag = 5)]
    headers: Vec<Header>,
    #[prost(string, optional, tag = 6)]
    payload_encoding: Option<String>,
    #[prost(string, optional, tag = 7)]
    payload_type: Option<String>,
    #[prost(bytes, tag = 8)]
    payload: Vec<u8>,
    #[prost(string, optional, tag = 9)]
    log_id_new: Option<String>,
}

impl Frame {
    fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|header| header.key == key).map_or("", |header| &header.value)
    }

    /// The whole payload, once every piece of it has come.
    fn join(&mut self, unfinished: &mut Cache<String, BTreeMap<usize, Vec<u8>>>) -> Option<Vec<u8>> {
        let [sum, seq] = ["sum", "seq"].map(|key| self.header(key).parse().unwrap_or(0));
        let id = self.header("message_id").to_owned();
        let mut pieces = unfinished.remove(&id).map(|(_, pieces)| pieces).unwrap_or_default();
        pieces.insert(seq, std::mem::take(&mut self.payload));
        if pieces.len() < sum.min(MOST_PIECES) {
            unfinished.insert(id, pieces);
            return None;
        }
        Some(pieces.into_values().flatten().collect())
    }
}

impl Feishu {
    pub(super) async fn endpoint(&self) -> Result<Value> {
        let credentials = json!({"AppID": self.app_id, "AppSecret": self.secret});
        Ok(self.sign_in("callback/ws/endpoint", credentials).await?["data"].take())
    }

    pub async fn listen(&self, inbox: &dyn Inbox) -> Result<()> {
        let bot = self.ask_for_bot().await?;
        if self.webhook.is_some() {
            inbox.report(Status::Connected(bot)).await;
            // So that a secret that stops working shows in the status.
            tokio::time::sleep(Duration::from_secs(300)).await;
            return Ok(());
        }
        let endpoint = self.endpoint().await?;
        let url = needed(&endpoint, "URL")?;
        let service = url.split(['?', '&']).find_map(|pair| pair.strip_prefix("service_id=")?.parse().ok());
        let headers = vec![Header { key: "type".into(), value: "ping".into() }];
        let ping = Frame { service: service.unwrap_or_default(), method: CONTROL, headers, ..Frame::default() };
        let mut socket = Socket::open(&self.client, &url, Message::binary(ping.encode_to_vec())).await?;
        if let Some(seconds) = endpoint["ClientConfig"]["PingInterval"].as_u64() {
            socket.ping_every = Duration::from_secs(seconds.clamp(5, 120));
        }
        inbox.report(Status::Connected(bot.clone())).await;
        let mut unfinished = Cache::new(64);
        loop {
            let frame = Frame::decode(socket.next().await?).ok().filter(|frame| frame.method != CONTROL);
            let Some(mut frame) = frame else { continue };
            let Some(payload) = frame.join(&mut unfinished) else { continue };
            let event = events::read(&serde_json::from_slice(&payload).unwrap_or_default(), &bot);
            // A press is answered with `{}` in Base64, which leaves the card as it is.
            let data = matches!(event, Some(Event::Press(_))).then_some("e30=");
            if let Some(event) = event {
                store(inbox, event, None).await?;
            }
            frame.payload = json!({"code": 200, "data": data}).to_string().into();
            socket.send(Message::binary(frame.encode_to_vec())).await?;
        }
    }
}
