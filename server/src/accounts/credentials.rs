//! Sessions and API tokens. Only their hashes are stored.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{ApiToken, List, NewToken};

use crate::clock::{self, NEVER};
use crate::db::{Tx, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::secrets;
use crate::site::Site;
use crate::viewer::Caller;

/// What a credential allows. An API token has a label, and a session none.
pub struct Terms {
    pub label: Option<String>,
    pub read_only: bool,
    pub expires_at: i64,
}

pub async fn issue(tx: &mut Tx, user: Id, Terms { label, read_only, expires_at }: Terms) -> Result<ApiToken> {
    const INSERT: &str = "INSERT INTO credentials (id, token_hash, user_id, label, read_only, created_at, expires_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7)";
    let (id, token, now) = (Id::random(), format!("ct_{}", secrets::new_token()), clock::now());
    sql!(INSERT, id, secrets::hash_token(&token), user, label.clone(), read_only, now, expires_at).run(tx).await?;
    Ok(ApiToken { token: Some(token), ..describe((id, label.unwrap_or_default(), read_only, now, expires_at)) })
}

/// One that can write, and doesn't expire.
pub async fn issue_token(tx: &mut Tx, user: Id, label: &str) -> Result<ApiToken> {
    issue(tx, user, Terms { label: Some(label.to_owned()), read_only: false, expires_at: NEVER }).await
}

fn describe((id, label, read_only, created_at, expires_at): (Id, String, bool, i64, i64)) -> ApiToken {
    ApiToken {
        id: id.to_string(),
        label,
        read_only,
        expires_at: (expires_at != NEVER).then(|| clock::rfc3339(expires_at)),
        expired: expires_at <= clock::now(),
        created_at: clock::rfc3339(created_at),
        token: None,
    }
}

/// List the caller's API tokens.
#[utoipa::path(get, path = "/tokens", tag = "accounts", responses((status = 200, body = List<ApiToken>)))]
pub async fn list_tokens(State(site): State<Site>, caller: Caller) -> Result<Json<List<ApiToken>>> {
    const TEXT: &str = "SELECT id, label, read_only, created_at, expires_at FROM credentials
        WHERE user_id = $1 AND label IS NOT NULL ORDER BY created_at";
    Ok(Json(List { items: sql!(TEXT, caller.id).all(&site.db).await?.into_iter().map(describe).collect() }))
}

/// Make an API token. It is shown this once.
#[utoipa::path(post, path = "/tokens", tag = "accounts", request_body = NewToken,
    responses((status = 201, body = ApiToken)))]
pub async fn create_token(
    State(site): State<Site>,
    caller: Caller,
    Json(new): Json<NewToken>,
) -> Result<(StatusCode, Json<ApiToken>)> {
    let label = Some(input::label("label", &new.label, 100)?);
    let expires_at = input::expiry(new.expires_at.as_deref())?.min(caller.token_expires_at.unwrap_or(NEVER));
    let mut tx = site.db.write().await?;
    let token = issue(&mut tx, caller.id, Terms { label, read_only: new.read_only, expires_at }).await?;
    tx.commit().await?;
    Ok((StatusCode::CREATED, Json(token)))
}

/// Revoke an API token, and end its streams.
#[utoipa::path(delete, path = "/tokens/{id}", tag = "accounts", responses((status = 204)))]
pub async fn revoke_token(State(hub): State<Hub>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    if sql!("DELETE FROM credentials WHERE id = $1 AND user_id = $2", id, caller.id).run(&hub.site.db).await? == 0 {
        return Err(Problem::not_found());
    }
    hub.recheck(caller.id);
    Ok(StatusCode::NO_CONTENT)
}
