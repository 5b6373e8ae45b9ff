//! Who is calling: a bearer token, or the browser's cookie.

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use cothread_app::wire::{self, CSRF_HEADER};

use crate::clock;
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::input::cookie_value;
use crate::problem::{Problem, Result};
use crate::secrets::hash_token;
use crate::site::Site;

pub const SESSION_COOKIE: &str = "cothread_session";

pub(super) const COLUMNS: &str =
    "u.id, u.name, u.admin, u.guest, u.reach + (SELECT reach FROM workspace WHERE only_row),
    k.token_hash, k.read_only, CASE WHEN k.label IS NOT NULL THEN k.expires_at END";
pub(super) const TABLES: &str = "credentials k JOIN users u ON u.id = k.user_id";
/// Takes the token's hash and the time.
pub(super) const VALID: &str = "k.token_hash = $1 AND k.expires_at > $2 AND NOT u.disabled";

record! {
    /// As an extractor it takes accounts alone, so that a new route is closed to guests.
    #[derive(Clone)]
    pub struct Caller {
        pub id: Id,
        pub name: String,
        pub admin: bool,
        pub guest: bool,
        /// Changes whenever the set of conversations that they can read does.
        pub reach: i64,
        pub token_hash: String,
        pub read_only: bool,
        /// For an API token. A browser's session is renewed as it is used.
        pub token_expires_at: Option<i64>,
    }
}

/// An account or a guest.
pub struct Anyone(pub Caller);

pub struct Admin(pub Caller);

impl Caller {
    pub async fn find(db: &Db, token_hash: &str) -> Result<Self> {
        let found = sql!(format!("SELECT {COLUMNS} FROM {TABLES} WHERE {VALID}"), token_hash, clock::now());
        found.optional(db).await?.ok_or_else(Problem::signed_out)
    }

    /// Someone for whom the server acts while they are away. A disabled account is nobody.
    pub async fn absent(db: &Db, id: Id) -> Result<Self> {
        const TEXT: &str = "SELECT id, name, admin, guest, reach, '', FALSE, CAST(NULL AS BIGINT) FROM users
            WHERE id = $1 AND NOT disabled";
        sql!(TEXT, id).optional(db).await?.ok_or_else(Problem::not_found)
    }

    pub fn user(&self) -> wire::User {
        wire::User {
            id: self.id.to_string(),
            name: self.name.clone(),
            admin: self.admin,
            guest: self.guest,
            disabled: false,
        }
    }

    /// For where a name stands alone. Anyone with an open link can call themselves anything.
    pub fn vouched_name(&self) -> String {
        if self.guest { format!("{} (guest)", self.name) } else { self.name.clone() }
    }

    pub fn needs_account(&self) -> Result<()> {
        if self.guest { Err(Problem::forbidden("A guest can't do this. It needs an account.")) } else { Ok(()) }
    }

    pub fn may_write(&self) -> Result<()> {
        let detail = "This token is read-only. Make one that can write in Settings.";
        if self.read_only { Err(Problem::new(StatusCode::FORBIDDEN, "read_only", detail)) } else { Ok(()) }
    }

    /// A request that changes something needs a token that may, and counts against the caller's rate.
    pub(super) fn admit(&self, site: &Site, parts: &Parts) -> Result<()> {
        if parts.method.is_safe() { Ok(()) } else { self.may_write().and_then(|()| site.limits.write(self.id)) }
    }
}

/// The hash of the token in the `Authorization` header.
pub fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| hash_token(token.trim()))
}

/// The hash of the token that a request presents.
pub(super) fn presented(parts: &Parts) -> Result<String> {
    if let Some(token_hash) = bearer(&parts.headers) {
        return Ok(token_hash);
    }
    let token = cookie_value(&parts.headers, SESSION_COOKIE).ok_or_else(Problem::signed_out)?;
    // Another site can make a browser send the cookie, but not this header, since no cross-origin call is allowed.
    if !parts.method.is_safe() && !parts.headers.contains_key(CSRF_HEADER) {
        let detail = "A request signed by the cookie must carry an `X-Requested-With` header.";
        return Err(Problem::new(StatusCode::FORBIDDEN, "cross_site", detail));
    }
    Ok(hash_token(&token))
}

impl<S: Send + Sync> FromRequestParts<S> for Anyone
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let site = Site::from_ref(state);
        let caller = Caller::find(&site.db, &presented(parts)?).await?;
        caller.admit(&site, parts)?;
        Ok(Self(caller))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Caller
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Anyone(caller) = Anyone::from_request_parts(parts, state).await?;
        caller.needs_account().map(|()| caller)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Admin
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let caller = Caller::from_request_parts(parts, state).await?;
        if caller.admin { Ok(Self(caller)) } else { Err(Problem::forbidden("Only an admin can do this.")) }
    }
}
