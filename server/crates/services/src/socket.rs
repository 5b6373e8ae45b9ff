//! A WebSocket opened through the HTTP client, so that it has the same TLS, certificates and proxy.

use std::time::Duration;

use futures::{SinkExt, StreamExt};
use reqwest::{Client, StatusCode, Upgraded};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
pub use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::http::{CALL_TIME, unreached};
use crate::{Error, Result};

pub struct Socket {
    stream: WebSocketStream<Upgraded>,
    ping: Message,
    ping_at: Instant,
    pings_unanswered: u8,
    pub ping_every: Duration,
}

fn lost(why: impl std::fmt::Display) -> Error {
    Error::Passing(format!("The connection was lost: {why}"))
}

impl Socket {
    pub async fn open(client: &Client, url: &str, ping: Message) -> Result<Self> {
        let (key, url) = (generate_key(), format!("http{}", url.strip_prefix("ws").unwrap_or_default()));
        let request = client.get(url).header("connection", "Upgrade").header("upgrade", "websocket");
        let request = request.header("sec-websocket-version", "13").header("sec-websocket-key", &key);
        let response = timeout(CALL_TIME, request.send()).await.map_err(lost)?.map_err(unreached)?;
        let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
        if response.status() != StatusCode::SWITCHING_PROTOCOLS
            || header("sec-websocket-accept") != Some(&derive_accept_key(key.as_bytes()))
        {
            let why = format!("{} {}", response.status(), header("handshake-msg").unwrap_or_default());
            return Err(Error::Passing(format!("The service refused the connection: HTTP {}.", why.trim_end())));
        }
        let config = WebSocketConfig::default().max_message_size(Some(4 << 20));
        let upgraded = response.upgrade().await.map_err(unreached)?;
        let stream = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await;
        Ok(Self { stream, ping, ping_at: Instant::now(), pings_unanswered: 0, ping_every: Duration::from_secs(20) })
    }

    /// The next text or binary message. A connection can die in silence, so it fails after two pings with no answer.
    pub async fn next(&mut self) -> Result<bytes::Bytes> {
        loop {
            if self.ping_at <= Instant::now() {
                if self.pings_unanswered == 2 {
                    return Err(lost("the service has gone silent"));
                }
                (self.ping_at, self.pings_unanswered) = (Instant::now() + self.ping_every, self.pings_unanswered + 1);
                self.send(self.ping.clone()).await?;
            }
            let Ok(message) = timeout_at(self.ping_at, self.stream.next()).await else { continue };
            self.pings_unanswered = 0;
            match message.transpose().map_err(lost)? {
                None | Some(Message::Close(_)) => return Err(lost("the service closed it")),
                Some(message @ (Message::Text(_) | Message::Binary(_))) => return Ok(message.into_data()),
                Some(_) => {}
            }
        }
    }

    pub async fn send(&mut self, message: Message) -> Result<()> {
        timeout(CALL_TIME, self.stream.send(message)).await.map_err(lost)?.map_err(lost)
    }
}
