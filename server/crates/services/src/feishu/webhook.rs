//! Events by HTTP, signed and encrypted.

use aws_lc_rs::cipher::{AES_256, DecryptionContext, PaddedBlockDecryptingKey, UnboundCipherKey};
use aws_lc_rs::constant_time::verify_slices_are_equal;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Feishu, events};
use crate::incoming::store;
use crate::json::text;
use crate::{Error, Inbox, Result, Webhook};

pub struct Keys {
    pub encrypt_key: String,
    pub verification_token: Option<String>,
}

/// One error for every check, so that a stranger learns nothing from trying.
pub fn not_feishus() -> Error {
    Error::Lasting("The request is not signed and encrypted with this gateway's keys.".into())
}

impl Keys {
    fn signed(&self, request: Webhook) -> Option<()> {
        let signed = Sha256::new().chain_update(request.timestamp?).chain_update(request.nonce?);
        let signature = signed.chain_update(&self.encrypt_key).chain_update(request.body).finalize();
        verify_slices_are_equal(&signature, &hex::decode(request.signature?).ok()?).ok()
    }

    fn decrypt(&self, body: &[u8]) -> Option<Value> {
        let mut bytes =
            BASE64_STANDARD.decode(serde_json::from_slice::<Value>(body).ok()?["encrypt"].as_str()?).ok()?;
        let (iv, encrypted) = bytes.split_first_chunk_mut::<16>().filter(|(_, rest)| !rest.is_empty())?;
        let key = UnboundCipherKey::new(&AES_256, &Sha256::digest(&self.encrypt_key)).ok()?;
        let key = PaddedBlockDecryptingKey::cbc_pkcs7(key).ok()?;
        serde_json::from_slice(key.decrypt(encrypted, DecryptionContext::Iv128((*iv).into())).ok()?).ok()
    }

    /// Feishu doesn't sign the challenge with which it tries an address. An event's age isn't checked, since it may be
    /// repeated for hours and its key makes a replay harmless.
    fn open(&self, request: Webhook) -> Option<Value> {
        let event = self.decrypt(request.body)?;
        let challenge = event["type"] == "url_verification";
        if !challenge {
            self.signed(request)?;
        }
        if let Some(token) = &self.verification_token {
            let given = if event["header"].is_object() { &event["header"]["token"] } else { &event["token"] };
            verify_slices_are_equal(token.as_bytes(), text(given).as_bytes()).ok()?;
        }
        Some(event)
    }
}

impl Feishu {
    pub async fn webhook(&self, request: Webhook<'_>, inbox: &dyn Inbox) -> Result<Value> {
        let event = self.webhook.as_ref().and_then(|keys| keys.open(request)).ok_or_else(not_feishus)?;
        if event["type"] == "url_verification" {
            return Ok(json!({"challenge": event["challenge"]}));
        }
        if event["header"]["app_id"].as_str().is_some_and(|app| app != self.app_id) {
            return Err(not_feishus());
        }
        let bot = match self.bot.get() {
            Some(bot) => bot.clone(),
            None => self.ask_for_bot().await.map_err(|error| Error::Passing(error.to_string()))?,
        };
        if let Some(event) = events::read(&event, &bot) {
            store(inbox, event, None).await?;
        }
        Ok(json!({}))
    }
}
