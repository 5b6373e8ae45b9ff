//! A webhook's address and secret, and one signed request to it, after the Standard Webhooks specification.

use std::time::Duration;

use axum::http::{StatusCode, header};
use base64::prelude::{BASE64_STANDARD, Engine};
use cothread_egress::Guard;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::Hook;
use crate::clock;
use crate::id::Id;
use crate::network::Network;
use crate::problem::{Problem, Result};
use crate::site::Site;

pub(super) const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Serialize, Deserialize)]
pub(super) struct Target {
    pub url: String,
    pub key: [u8; 32],
}

pub(super) struct Failure {
    /// It never holds the answer's body, nor more of the address than its host.
    pub reason: String,
    /// The receiver wants no more.
    pub is_gone: bool,
    pub retry_after: Duration,
}

impl<T: ToString> From<T> for Failure {
    fn from(reason: T) -> Self {
        Self { reason: reason.to_string(), is_gone: false, retry_after: Duration::ZERO }
    }
}

impl Target {
    pub fn secret(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.key))
    }

    /// The guard that it passes. An admin's may be a local address.
    pub async fn guard(&self, site: &Site, admin: bool) -> Result<Guard> {
        let own = |url: url::Url| Some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?));
        let own = Vec::from_iter(url::Url::parse(&self.url).ok().filter(|_| admin).and_then(own));
        let guard = Network::load(site).await?.guard(&own)?;
        guard.check(&self.url).map_err(|error| Problem::invalid("bad_request", error.to_string()))?;
        Ok(guard)
    }
}

fn signature(key: &[u8], id: &str, seconds: i64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    format!("v1,{}", BASE64_STANDARD.encode(mac.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes()))
}

impl Hook {
    pub(super) fn target(&self, site: &Site) -> std::result::Result<Target, &'static str> {
        let reason = "The server's secret key has changed. Delete this webhook and add it again.";
        site.vault.unseal_json(&self.sealed).ok_or(reason)
    }

    pub(super) async fn post(&self, site: &Site, delivery: Id, body: String) -> std::result::Result<(), Failure> {
        let target = self.target(site)?;
        let guard = target.guard(site, self.admin).await?;
        let client = tokio::task::spawn_blocking(move || guard.client()).await??;
        let (id, seconds) = (format!("msg_{delivery}"), clock::now() / 1000);
        let request = client
            .post(&target.url)
            .timeout(PATIENCE)
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-signature", signature(&target.key, &id, seconds, &body))
            .header("webhook-timestamp", seconds)
            .header("webhook-id", id);
        let answer = match request.body(body).send().await {
            Ok(answer) if answer.status().is_success() => return Ok(()),
            Ok(answer) => answer,
            Err(error) if error.is_timeout() => return Err(format!("There was no answer within {PATIENCE:?}.").into()),
            Err(error) => return Err(cothread_egress::Error::from(error).into()),
        };
        let (status, wait) = (answer.status(), answer.headers().get(header::RETRY_AFTER));
        let advice =
            if status.is_redirection() { " Redirects are not followed, so give the final address." } else { "" };
        Err(Failure {
            reason: format!("The receiver answered {}.{advice}", status.as_u16()),
            is_gone: status == StatusCode::GONE,
            retry_after: Duration::from_secs(wait.and_then(|wait| wait.to_str().ok()?.parse().ok()).unwrap_or(0)),
        })
    }
}
