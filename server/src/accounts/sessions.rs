//! Signing in and out with a password.

use std::net::SocketAddr;
use std::time::Duration;

use axum::extract::{ConnectInfo, State};
use axum::http::{HeaderName, StatusCode, header};
use cookie::{Cookie, SameSite};
use cothread_app::wire::{Credentials, PasswordChange, User};

use super::{credentials, passwords, users};
use crate::clock::{self, DAY};
use crate::db::{Db, Tx, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{Json, fold};
use crate::problem::{Problem, Result};
use crate::site::{BaseUrl, Site};
use crate::viewer::{Anyone, Caller, SESSION_COOKIE};

/// A session ends after this long without a page being opened.
const IDLE_LIFE: Duration = DAY.saturating_mul(30);

pub type SetCookie = [(HeaderName, String); 1];

/// Returns the token, and the header that gives it to a browser.
pub async fn start_session(tx: &mut Tx, user: Id, base: &BaseUrl) -> Result<(String, SetCookie)> {
    const ENDED: &str = "DELETE FROM credentials WHERE user_id = $1 AND label IS NULL AND expires_at < $2";
    sql!(ENDED, user, clock::now()).run(&mut *tx).await?;
    let terms = credentials::Terms { label: None, read_only: false, expires_at: clock::after(IDLE_LIFE) };
    let session = credentials::issue(tx, user, terms).await?;
    let token = session.token.unwrap_or_default();
    Ok((token.clone(), cookie((SESSION_COOKIE.into(), token), 400, base)))
}

/// Pushes a session's end back, at most once a day.
pub async fn renew_session(db: &Db, caller: &Caller) -> Result<()> {
    let ends: Option<i64> =
        sql!("SELECT expires_at FROM credentials WHERE token_hash = $1 AND label IS NULL", &caller.token_hash)
            .optional(db)
            .await?;
    if ends.is_some_and(|ends| ends < clock::after(IDLE_LIFE - DAY)) {
        const RENEW: &str = "UPDATE credentials SET expires_at = $2 WHERE token_hash = $1";
        sql!(RENEW, &caller.token_hash, clock::after(IDLE_LIFE)).run(db).await?;
    }
    Ok(())
}

pub fn cookie(name_and_value: (String, String), days: i64, base: &BaseUrl) -> SetCookie {
    let cookie = Cookie::build(name_and_value)
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        // A browser drops a secure cookie that comes over plain HTTP, as on an office network.
        .secure(base.0.starts_with("https:"))
        .max_age(cookie::time::Duration::days(days));
    [(header::SET_COOKIE, cookie.to_string())]
}

async fn verify(site: &Site, peer: SocketAddr, name: &str, password: String) -> Result<Id> {
    let name = fold(&name.chars().take(users::MAX_NAME_CHARS * 4).collect::<String>());
    site.limits.password_attempt(&name, peer.ip())?;
    let found: Option<(Id, Option<String>)> =
        sql!("SELECT id, password_hash FROM users WHERE folded_name = $1 AND NOT disabled", name)
            .optional(&site.db)
            .await?;
    let (user, hash) = found.unzip();
    let wrong = || Problem::new(StatusCode::UNAUTHORIZED, "wrong_password", "The name or the password is wrong.");
    passwords::matches(password, hash.flatten()).await?.then_some(user).flatten().ok_or_else(wrong)
}

/// Stores a new password and ends every session that knew the old one.
pub async fn set_password(tx: &mut Tx, user: Id, hash: String) -> Result<()> {
    sql!("UPDATE users SET password_hash = $2 WHERE id = $1", user, hash).run(&mut *tx).await?;
    sql!("DELETE FROM credentials WHERE user_id = $1 AND label IS NULL", user).run(&mut *tx).await?;
    sql!("DELETE FROM invitations WHERE user_id = $1", user).run(tx).await?;
    Ok(())
}

/// Sign in, which sets the session cookie.
#[utoipa::path(post, path = "/session", tag = "accounts", security(()), request_body = Credentials,
    responses((status = 204)))]
pub async fn sign_in(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    base: BaseUrl,
    Json(given): Json<Credentials>,
) -> Result<(StatusCode, SetCookie)> {
    let user = verify(&site, peer, &given.name, given.password).await?;
    let mut tx = site.db.write().await?;
    let (_, cookie) = start_session(&mut tx, user, &base).await?;
    tx.commit().await?;
    Ok((StatusCode::NO_CONTENT, cookie))
}

/// Sign out, which ends this session and its streams.
#[utoipa::path(delete, path = "/session", tag = "accounts", responses((status = 204)))]
pub async fn sign_out(
    State(hub): State<Hub>,
    Anyone(caller): Anyone,
    base: BaseUrl,
) -> Result<(StatusCode, SetCookie)> {
    sql!("DELETE FROM credentials WHERE token_hash = $1 AND label IS NULL", caller.token_hash)
        .run(&hub.site.db)
        .await?;
    hub.recheck(caller.id);
    Ok((StatusCode::NO_CONTENT, cookie((SESSION_COOKIE.into(), String::new()), 0, &base)))
}

/// The caller's account.
#[utoipa::path(get, path = "/me", tag = "accounts", responses((status = 200, body = User)))]
pub async fn me(Anyone(caller): Anyone) -> Json<User> {
    Json(caller.user())
}

/// Change the caller's password. Their other sessions end.
#[utoipa::path(put, path = "/me/password", tag = "accounts", request_body = PasswordChange, responses((status = 204)))]
pub async fn change_password(
    State(hub): State<Hub>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    caller: Caller,
    base: BaseUrl,
    Json(change): Json<PasswordChange>,
) -> Result<(StatusCode, SetCookie)> {
    verify(&hub.site, peer, &caller.name, change.current).await?;
    let hash = passwords::hash(change.password).await?;
    let mut tx = hub.site.db.write().await?;
    set_password(&mut tx, caller.id, hash).await?;
    let (_, cookie) = start_session(&mut tx, caller.id, &base).await?;
    tx.commit().await?;
    hub.recheck(caller.id);
    Ok((StatusCode::NO_CONTENT, cookie))
}
