//! Argon2id password hashes.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use cothread_app::wire::MIN_PASSWORD_CHARS;
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::problem::{Problem, Result};

const MAX_PASSWORD_BYTES: usize = 1024;

/// A hash takes 19 MiB and a core, so a burst of sign-ins waits its turn.
static AT_ONCE: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: String) -> Result<String> {
    hash_of_at_least(MIN_PASSWORD_CHARS, password).await
}

pub async fn hash_of_at_least(least_chars: usize, password: String) -> Result<String> {
    if password.chars().count() < least_chars || password.len() > MAX_PASSWORD_BYTES {
        let detail =
            format!("A password needs at least {least_chars} characters, in up to {MAX_PASSWORD_BYTES} bytes.");
        return Err(Problem::invalid("password_length", detail));
    }
    let hashed = with_argon2(password, |argon2, password| argon2.hash_password(password)).await?;
    Ok(hashed.map_err(Problem::internal)?.to_string())
}

/// Takes as long when there is no hash, so that timing doesn't tell which names exist.
pub async fn matches(password: String, hash: Option<String>) -> Result<bool> {
    if password.len() > MAX_PASSWORD_BYTES {
        return Ok(false);
    }
    with_argon2(password, move |argon2, password| match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
        Some(hash) => argon2.verify_password(password, &hash).is_ok(),
        None => {
            let _ = std::hint::black_box(argon2.hash_password(password));
            false
        }
    })
    .await
}

async fn with_argon2<T: Send + 'static>(
    password: String,
    work: impl FnOnce(Argon2<'static>, &[u8]) -> T + Send + 'static,
) -> Result<T> {
    let _turn = AT_ONCE.acquire().await;
    // Keyboards differ in how they compose the same letters.
    let password: String = password.nfkc().collect();
    Ok(tokio::task::spawn_blocking(move || work(Argon2::default(), password.as_bytes())).await?)
}
