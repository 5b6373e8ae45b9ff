//! The DevTools protocol over Chromium's pipe: JSON messages, each ended by a NUL.

use futures::StreamExt;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::UnixStream;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};

use super::failed;
use crate::Error;
use crate::body::MB;

const MAX_MESSAGE_BYTES: usize = 40 * MB;

pub(super) struct DevTools {
    pipe: FramedRead<UnixStream, AnyDelimiterCodec>,
    last_id: u64,
    /// The tab that commands go to. Until there is one, they go to the browser.
    pub session: Option<Value>,
}

impl DevTools {
    pub fn new(pipe: UnixStream) -> Self {
        let codec = AnyDelimiterCodec::new_with_max_length(vec![0], vec![0], MAX_MESSAGE_BYTES);
        Self { pipe: FramedRead::new(pipe, codec), last_id: 0, session: None }
    }

    /// Runs a command, passing over the events that come before its result.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        let id = self.send(method, params).await?;
        loop {
            let mut message = self.receive().await?;
            if message["id"] == id {
                return match message["error"]["message"].as_str() {
                    Some(error) => Err(failed(error)),
                    None => Ok(message["result"].take()),
                };
            }
        }
    }

    pub async fn receive(&mut self) -> Result<Value, Error> {
        let message = self.pipe.next().await.ok_or_else(|| failed("it stopped"))?.map_err(failed)?;
        let message: Value = serde_json::from_slice(&message).map_err(failed)?;
        match message["method"].as_str() {
            Some("Inspector.targetCrashed") => return Err(failed("the page crashed")),
            // A dialog halts the page until it is answered.
            Some("Page.javascriptDialogOpening") => {
                self.send("Page.handleJavaScriptDialog", json!({ "accept": false })).await?;
            }
            _ => {}
        }
        Ok(message)
    }

    async fn send(&mut self, method: &str, params: Value) -> Result<u64, Error> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.pipe.get_mut().write_all(format!("{command}\0").as_bytes()).await.map_err(failed)?;
        Ok(self.last_id)
    }
}
