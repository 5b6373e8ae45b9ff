//! Links that let a signed-in colleague join a conversation.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Joined, List, NewShare, Role, Share, SharePreview, ShareRole};
use serde::Deserialize;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::clock;
use crate::conversations::members::{self, Leaving};
use crate::db::{Statement, sql};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::secrets::{hash_token, new_token};
use crate::site::{BaseUrl, Site};
use crate::viewer::{Caller, Owner};

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_shares, create_share))
        .routes(routes!(revoke_share))
        .routes(routes!(preview_share))
        .routes(routes!(join))
        .with_state(hub)
}

fn describe(id: Id, role: ShareRole, token: String, created_at: i64, base: &BaseUrl) -> Share {
    let url = format!("{}/s/{token}", base.0);
    Share { id: id.to_string(), role, token, url, created_at: clock::rfc3339(created_at) }
}

/// Selects the share and its conversation, if the caller may use the link.
fn usable(token: &str, caller: &Caller) -> Statement {
    const TEXT: &str = "SELECT s.id, s.conversation FROM shares s WHERE s.token_hash = $1
        AND NOT EXISTS (SELECT 1 FROM share_bans b WHERE b.share_id = s.id AND b.user_id = $2)";
    sql!(TEXT, hash_token(token), caller.id)
}

fn dead_link() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "link_dead", "This link no longer works. Ask the owner for a new one.")
}

/// List a conversation's links (the owner).
#[utoipa::path(get, path = "/conversations/{id}/shares", tag = "sharing", responses((status = 200, body = List<Share>)))]
async fn list_shares(State(site): State<Site>, owner: Owner, base: BaseUrl) -> Result<Json<List<Share>>> {
    const TEXT: &str =
        "SELECT id, role, sealed_token, created_at FROM shares WHERE conversation = $1 ORDER BY created_at";
    let rows: Vec<(_, _, String, _)> = sql!(TEXT, owner.conversation()).all(&site.db).await?;
    // Under another secret key a link can't be shown again, but it must still be listed so that it can be revoked.
    let share = |(id, role, sealed, at): (_, _, String, _)| {
        describe(id, role, site.vault.unseal(&sealed).unwrap_or_default(), at, &base)
    };
    Ok(Json(List { items: rows.into_iter().map(share).collect() }))
}

/// Make a link (the owner).
#[utoipa::path(post, path = "/conversations/{id}/shares", tag = "sharing", request_body = NewShare,
    responses((status = 201, body = Share)))]
async fn create_share(
    State(hub): State<Hub>,
    owner: Owner,
    base: BaseUrl,
    Json(new): Json<NewShare>,
) -> Result<(StatusCode, Json<Share>)> {
    const INSERT: &str = "INSERT INTO shares (id, conversation, token_hash, sealed_token, role, created_at)
        VALUES ($1, $2, $3, $4, $5, $6)";
    if new.anonymous {
        return Err(Problem::invalid("bad_request", "A link needs sign-in, so `anonymous` must be false."));
    }
    let (id, token, now) = (Id::random(), new_token(), clock::now());
    let sealed = hub.site.vault.seal(&token)?;
    let mut edit = Edit::of(&hub, owner.conversation()).await?;
    sql!(INSERT, id, owner.conversation(), hash_token(&token), sealed, new.role, now).run(&mut edit.tx).await?;
    edit.commit().await?;
    Ok((StatusCode::CREATED, Json(describe(id, new.role, token, now, &base))))
}

#[derive(Deserialize)]
struct SharePath {
    share: Id,
}

/// End a link and the access that it gave (the owner).
#[utoipa::path(delete, path = "/conversations/{id}/shares/{share}", tag = "sharing", responses((status = 204)))]
async fn revoke_share(
    State(hub): State<Hub>,
    owner: Owner,
    Path(SharePath { share }): Path<SharePath>,
) -> Result<StatusCode> {
    const DELETE: &str = "DELETE FROM shares WHERE id = $1 AND conversation = $2";
    let mut edit = Edit::of(&hub, owner.conversation()).await?;
    if sql!(DELETE, share, owner.conversation()).run(&mut edit.tx).await? == 0 {
        return Err(Problem::not_found());
    }
    members::remove(&mut edit, owner.conversation(), Leaving::JoinedBy(share)).await?;
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// See what a link leads to.
#[utoipa::path(get, path = "/shares/{token}", tag = "sharing", responses((status = 200, body = SharePreview)))]
async fn preview_share(
    State(site): State<Site>,
    caller: Caller,
    Path(token): Path<String>,
) -> Result<Json<SharePreview>> {
    const TEXT: &str = "SELECT c.title, u.name, EXISTS (SELECT 1 FROM members WHERE conversation = $1 AND user_id = $2)
        FROM conversations c JOIN members m ON m.conversation = c.id AND m.role = 'owner'
        JOIN users u ON u.id = m.user_id WHERE c.id = $1";
    let (_, conversation): (Id, Id) = usable(&token, &caller).optional(&site.db).await?.ok_or_else(dead_link)?;
    let (title, owner, member): (_, _, bool) =
        sql!(TEXT, conversation, caller.id).optional(&site.db).await?.ok_or_else(dead_link)?;
    Ok(Json(SharePreview { title, owner, conversation_id: member.then(|| conversation.to_string()) }))
}

/// Join a conversation by its link.
#[utoipa::path(post, path = "/shares/{token}/join", tag = "sharing", responses((status = 200, body = Joined)))]
async fn join(State(hub): State<Hub>, caller: Caller, Path(token): Path<String>) -> Result<Json<Joined>> {
    let (share, conversation): (Id, Id) =
        usable(&token, &caller).optional(&hub.site.db).await?.ok_or_else(dead_link)?;
    let mut edit = Edit::of(&hub, conversation).await?;
    // The link may have been revoked before the conversation was held.
    usable(&token, &caller).optional::<Id>(&mut edit.tx).await?.ok_or_else(dead_link)?;
    members::add(&mut edit, &[conversation], caller.id, Role::Collaborator, Some(share)).await?;
    edit.record(conversation, Change::Details, 0);
    edit.commit().await?;
    Ok(Json(Joined { conversation_id: conversation.to_string() }))
}
