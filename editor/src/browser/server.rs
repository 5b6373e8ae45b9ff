//! The two routes of a shared text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gloo_net::http::Request;
use serde::Deserialize;
use serde_json::json;
use web_sys::AbortSignal;

const PATIENCE_MS: u32 = 20_000;

pub struct Server {
    pub url: String,
}

pub enum Failure {
    /// The same request may work a moment later.
    Passing,
    /// The update builds on something that the server lacks.
    OutOfStep,
    /// With the problem document.
    Refused(String),
}

pub struct Synced {
    pub version: u64,
    pub update: Vec<u8>,
    pub state_vector: Vec<u8>,
}

impl Server {
    /// Asks for what a copy with this state vector lacks.
    pub async fn sync(&self, state_vector: &[u8]) -> Result<Synced, Failure> {
        #[derive(Deserialize)]
        struct Answer {
            version: u64,
            update: String,
            state_vector: String,
        }
        let body = self.post("sync", json!({"state_vector": encode(state_vector)}).to_string()).await?;
        let read = |Answer { version, update, state_vector }| {
            Some(Synced { version, update: decode(&update)?, state_vector: decode(&state_vector)? })
        };
        serde_json::from_str(&body).ok().and_then(read).ok_or(Failure::Passing)
    }

    pub async fn store(&self, update: &[u8]) -> Result<(), Failure> {
        self.post("updates", json!({"update": encode(update)}).to_string()).await.map(drop)
    }

    async fn post(&self, route: &str, json: String) -> Result<String, Failure> {
        #[derive(Deserialize)]
        struct Problem {
            code: String,
        }
        // A connection that died in a sleep may never answer. Longer bodies get longer, for slow links.
        let patience = AbortSignal::timeout_with_u32(PATIENCE_MS + json.len() as u32 / 20);
        let request = Request::post(&format!("{}/{route}", self.url))
            .header("content-type", "application/json")
            .header("x-requested-with", "cothread")
            .abort_signal(Some(&patience))
            .body(json);
        let answer = request.map_err(|_| Failure::Passing)?.send().await.map_err(|_| Failure::Passing)?;
        let body = answer.text().await.map_err(|_| Failure::Passing)?;
        match answer.status() {
            ..300 => Ok(body),
            408 | 429 | 500.. => Err(Failure::Passing),
            _ if serde_json::from_str(&body).is_ok_and(|Problem { code }| code == "out_of_step") => {
                Err(Failure::OutOfStep)
            }
            _ => Err(Failure::Refused(body)),
        }
    }
}

pub fn encode(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn decode(base64: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(base64).ok()
}
