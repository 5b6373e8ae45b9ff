//! One-time links: for the first admin, for colleagues, and for a forgotten password.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Credentials, Invitation, InvitationKind, List, NewInvitation, Welcome};

use super::sessions::{self, SetCookie};
use super::{passwords, users};
use crate::clock::{self, DAY};
use crate::db::{Db, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{Json, Path, fold};
use crate::problem::{Problem, Result};
use crate::secrets::{hash_token, new_token};
use crate::site::{BaseUrl, Site};
use crate::viewer::Admin;

const WEEK: Duration = DAY.saturating_mul(7);

async fn create(db: &Db, kind: InvitationKind, user: Option<Id>, base: &str) -> Result<Invitation> {
    const INSERT: &str =
        "INSERT INTO invitations (id, token_hash, kind, user_id, expires_at) VALUES ($1, $2, $3, $4, $5)";
    let life = if kind == InvitationKind::Reset { DAY } else { WEEK };
    let (id, token, expires_at) = (Id::random(), new_token(), clock::after(life));
    sql!(INSERT, id, hash_token(&token), kind, user, expires_at).run(db).await?;
    Ok(Invitation { url: Some(format!("{base}/welcome/{token}")), ..describe((id, kind, expires_at)) })
}

fn describe((id, kind, expires_at): (Id, InvitationKind, i64)) -> Invitation {
    Invitation { id: id.to_string(), kind, expires_at: clock::rfc3339(expires_at), url: None }
}

/// While the workspace has no admin: a link that makes one, in place of any earlier such link.
pub async fn setup_link(db: &Db, base: &str) -> Result<Option<String>> {
    if sql!("SELECT EXISTS (SELECT 1 FROM users WHERE admin)").one(db).await? {
        return Ok(None);
    }
    sql!("DELETE FROM invitations WHERE kind = 'setup'").run(db).await?;
    Ok(create(db, InvitationKind::Setup, None, base).await?.url)
}

pub async fn reset_link(db: &Db, name: &str, base: &str) -> Result<Option<String>> {
    match sql!("SELECT id FROM users WHERE folded_name = $1", fold(name)).optional(db).await? {
        Some(user) => Ok(create(db, InvitationKind::Reset, Some(user), base).await?.url),
        None => Ok(None),
    }
}

fn spent() -> Problem {
    Problem::new(
        StatusCode::NOT_FOUND,
        "link_spent",
        "This link was used, withdrawn or has expired. Ask for a new one.",
    )
}

async fn find(db: &Db, token: &str) -> Result<Welcome> {
    const TEXT: &str = "SELECT i.kind, u.name FROM invitations i LEFT JOIN users u ON u.id = i.user_id
        WHERE i.token_hash = $1 AND i.expires_at > $2";
    let (kind, name) = sql!(TEXT, hash_token(token), clock::now()).optional(db).await?.ok_or_else(spent)?;
    Ok(Welcome { kind, name })
}

/// List the invitations that can still be used (admins).
#[utoipa::path(get, path = "/invitations", tag = "accounts", responses((status = 200, body = List<Invitation>)))]
pub async fn list_invitations(State(site): State<Site>, _: Admin) -> Result<Json<List<Invitation>>> {
    const TEXT: &str =
        "SELECT id, kind, expires_at FROM invitations WHERE user_id IS NULL AND expires_at > $1 ORDER BY expires_at";
    Ok(Json(List { items: sql!(TEXT, clock::now()).all(&site.db).await?.into_iter().map(describe).collect() }))
}

/// Make a link with which one person can create an account within a week (admins).
#[utoipa::path(post, path = "/invitations", tag = "accounts", request_body = NewInvitation,
    responses((status = 201, body = Invitation)))]
pub async fn invite(
    State(site): State<Site>,
    _: Admin,
    base: BaseUrl,
    Json(new): Json<NewInvitation>,
) -> Result<(StatusCode, Json<Invitation>)> {
    let kind = if new.admin { InvitationKind::Admin } else { InvitationKind::Member };
    Ok((StatusCode::CREATED, Json(create(&site.db, kind, None, &base.0).await?)))
}

/// Withdraw an invitation (admins).
#[utoipa::path(delete, path = "/invitations/{id}", tag = "accounts", responses((status = 204)))]
pub async fn withdraw_invitation(State(site): State<Site>, _: Admin, Path(id): Path<Id>) -> Result<StatusCode> {
    let withdrawn = sql!("DELETE FROM invitations WHERE id = $1", id).run(&site.db).await? > 0;
    withdrawn.then_some(StatusCode::NO_CONTENT).ok_or_else(Problem::not_found)
}

/// See what a one-time link will do.
#[utoipa::path(get, path = "/welcome/{token}", tag = "accounts", security(()), responses((status = 200, body = Welcome)))]
pub async fn preview_welcome(State(site): State<Site>, Path(token): Path<String>) -> Result<Json<Welcome>> {
    Ok(Json(find(&site.db, &token).await?))
}

/// Use a one-time link: create the account, or set its password, and sign in.
#[utoipa::path(post, path = "/welcome/{token}", tag = "accounts", security(()), request_body = Credentials,
    responses((status = 204)))]
pub async fn accept_welcome(
    State(hub): State<Hub>,
    Path(token): Path<String>,
    base: BaseUrl,
    Json(given): Json<Credentials>,
) -> Result<(StatusCode, SetCookie)> {
    const SPEND: &str = "DELETE FROM invitations WHERE token_hash = $1 RETURNING kind, user_id";
    // Checked first, so that a stranger can't make the server hash passwords.
    find(&hub.site.db, &token).await?;
    let hash = passwords::hash(given.password).await?;
    let mut tx = hub.site.db.write().await?;
    let (kind, account): (InvitationKind, _) =
        sql!(SPEND, hash_token(&token)).optional(&mut tx).await?.ok_or_else(spent)?;
    let user = match account {
        Some(user) => sessions::set_password(&mut tx, user, hash).await.map(|()| user)?,
        None => users::create_user(&mut tx, &given.name, kind != InvitationKind::Member, Some(hash)).await?,
    };
    let (_, cookie) = sessions::start_session(&mut tx, user, &base).await?;
    tx.commit().await?;
    hub.recheck(user);
    Ok((StatusCode::NO_CONTENT, cookie))
}
