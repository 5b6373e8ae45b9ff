//! Tokens, which are stored as hashes, and secrets that must be read back, which are stored sealed.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use sha2::{Digest, Sha256};

use crate::problem::{Problem, Result};

pub fn new_token() -> String {
    hex::encode(rand::random::<[u8; 24]>())
}

pub fn hash_token(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}

pub struct Vault(XChaCha20Poly1305);

impl Vault {
    /// Uses `key` (64 hex digits), else the one kept in `data_dir`, which is made on first use.
    pub fn open(key: Option<&str>, data_dir: &Path) -> anyhow::Result<Self> {
        let path = data_dir.join("secret.key");
        let digits = match key {
            Some(key) => key.to_owned(),
            None => kept_key(&path, data_dir).with_context(|| format!("{} could not be used", path.display()))?,
        };
        let mut key = [0; 32];
        hex::decode_to_slice(digits.trim(), &mut key).context("the secret key must be 64 hex digits")?;
        Ok(Self(XChaCha20Poly1305::new(&key.into())))
    }

    pub fn seal(&self, secret: &str) -> Result<String> {
        let nonce: [u8; 24] = rand::random();
        let sealed = self.0.encrypt(&XNonce::from(nonce), secret.as_bytes()).map_err(Problem::internal)?;
        Ok(hex::encode(nonce) + &hex::encode(sealed))
    }

    pub fn seal_json(&self, value: &impl serde::Serialize) -> Result<String> {
        self.seal(&serde_json::to_string(value)?)
    }

    pub fn unseal_json<T: serde::de::DeserializeOwned>(&self, sealed: &str) -> Option<T> {
        serde_json::from_str(&self.unseal(sealed)?).ok()
    }

    /// `None` if it was sealed with another key.
    pub fn unseal(&self, sealed: &str) -> Option<String> {
        let bytes = hex::decode(sealed).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<24>()?;
        String::from_utf8(self.0.decrypt(&XNonce::from(*nonce), sealed).ok()?).ok()
    }
}

fn kept_key(path: &Path, folder: &Path) -> std::io::Result<String> {
    if !path.exists() {
        // A temporary file is private to its owner, and the rename never leaves half a key.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(hex::encode(rand::random::<[u8; 32]>()).as_bytes())?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => return Err(failed.error),
            _ => {}
        }
    }
    std::fs::read_to_string(path)
}
