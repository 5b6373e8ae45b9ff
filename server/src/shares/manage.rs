//! What an owner does with links: preview, make, list and revoke.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{ExcerptPreview, List, NewShare, Share, ShareRole};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Shares;
use crate::accounts::passwords;
use crate::clock::{self, NEVER};
use crate::conversations::access;
use crate::db::{record, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::secrets::{hash_token, new_token};
use crate::site::{BaseUrl, Site};
use crate::viewer::excerpt::Choice;
use crate::viewer::{Caller, Owner};

const MAX_PER_CONVERSATION: usize = 500;

record! {
    struct Row {
        id: Id,
        conversation: Id,
        role: ShareRole,
        sealed_token: String,
        anonymous: bool,
        has_password: bool,
        expires_at: i64,
        uses: i64,
        used_at: Option<i64>,
        created_at: i64,
        title: String,
        live: Option<bool>,
        messages: i64,
    }
}

impl Shares {
    /// `which` is a condition on a link `s`, with `id` as `$1`. The newest comes first.
    async fn describe(&self, which: &str, id: Id, base: &BaseUrl) -> Result<Vec<Share>> {
        let text = format!(
            "SELECT s.id, s.conversation, s.role, s.sealed_token, s.anonymous, s.password_hash IS NOT NULL, s.expires_at,
                s.uses, s.used_at, s.created_at, (SELECT title FROM conversations WHERE id = s.conversation),
                (SELECT follows_after IS NOT NULL FROM excerpts WHERE share_id = s.id),
                (SELECT COUNT(*) FROM excerpt_entries WHERE share_id = s.id AND position > 0 AND NOT waiting)
             FROM shares s WHERE {which} ORDER BY s.created_at DESC, s.id"
        );
        self.count_uses().await?;
        let share = |row: Row| {
            // Under another secret key a link can't be shown again, but it must be listed so that it can be revoked.
            let token = self.hub.site.vault.unseal(&row.sealed_token).unwrap_or_default();
            Share {
                id: row.id.to_string(),
                conversation_id: row.conversation.to_string(),
                title: row.title,
                role: row.role,
                url: format!("{}/s/{token}", base.0),
                token,
                anonymous: row.anonymous,
                has_password: row.has_password,
                expires_at: (row.expires_at != NEVER).then(|| clock::rfc3339(row.expires_at)),
                expired: row.expires_at <= clock::now(),
                messages: row.live.map(|_| row.messages),
                live: row.live == Some(true),
                uses: row.uses,
                used_at: row.used_at.map(clock::rfc3339),
                created_at: clock::rfc3339(row.created_at),
            }
        };
        Ok(sql!(text, id).all(&self.hub.site.db).await?.into_iter().map(share).collect())
    }
}

/// List a conversation's links (the owner).
#[utoipa::path(get, path = "/conversations/{id}/shares", tag = "sharing", responses((status = 200, body = List<Share>)))]
pub async fn list_shares(State(shares): State<Shares>, owner: Owner, base: BaseUrl) -> Result<Json<List<Share>>> {
    // Whoever reads a link can join by it, and then write.
    owner.caller.may_write()?;
    Ok(Json(List { items: shares.describe("s.conversation = $1", owner.conversation(), &base).await? }))
}

/// List the links of every conversation that the caller owns.
#[utoipa::path(get, path = "/shares", tag = "sharing", responses((status = 200, body = List<Share>)))]
pub async fn list_own_shares(State(shares): State<Shares>, caller: Caller, base: BaseUrl) -> Result<Json<List<Share>>> {
    const OWNED: &str = "s.conversation IN (SELECT conversation FROM members WHERE user_id = $1 AND role = 'owner')
        AND (SELECT trashed_at IS NULL FROM conversations WHERE id = s.conversation)";
    caller.may_write()?;
    Ok(Json(List { items: shares.describe(OWNED, caller.id, &base).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// Show the messages after this position.
    #[serde(default)]
    after: i64,
}

/// See exactly what a visitor link would show, and the likely secrets in it (the owner). Nothing is stored.
#[utoipa::path(post, path = "/conversations/{id}/shares/preview", tag = "sharing", params(Paging),
    request_body = NewShare, responses((status = 200, body = ExcerptPreview)))]
pub async fn preview_excerpt(
    State(site): State<Site>,
    owner: Owner,
    Query(paging): Query<Paging>,
    Json(new): Json<NewShare>,
) -> Result<Json<ExcerptPreview>> {
    Ok(Json(Choice::new(&site, &owner, &new).await?.preview(&site, paging.after).await?))
}

/// Make a link (the owner).
#[utoipa::path(post, path = "/conversations/{id}/shares", tag = "sharing", request_body = NewShare,
    responses((status = 201, body = Share)))]
pub async fn create_share(
    State(shares): State<Shares>,
    owner: Owner,
    base: BaseUrl,
    Json(mut new): Json<NewShare>,
) -> Result<(StatusCode, Json<Share>)> {
    const INSERT: &str = "INSERT INTO shares
        (id, conversation, token_hash, sealed_token, role, anonymous, password_hash, expires_at, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
    let (site, conversation) = (&shares.hub.site, owner.conversation());
    let (id, token, expires_at) = (Id::random(), new_token(), input::expiry(new.expires_at.as_deref())?);
    let password_hash = match new.password.take() {
        Some(password) => Some(passwords::hash_of_at_least(1, password).await?),
        None => None,
    };
    let excerpt = excerpt(site, &owner, &new).await?;

    let mut edit = Edit::of(&shares.hub, conversation).await?;
    let count: i64 =
        sql!("SELECT COUNT(*) FROM shares WHERE conversation = $1", conversation).one(&mut edit.tx).await?;
    input::at_most("links to this conversation", count as usize + 1, MAX_PER_CONVERSATION)?;
    let (hash, sealed) = (hash_token(&token), site.vault.seal(&token)?);
    sql!(INSERT, id, conversation, hash, sealed, new.role, new.anonymous, password_hash, expires_at, clock::now())
        .run(&mut edit.tx)
        .await?;
    if let Some(excerpt) = excerpt {
        sql!("UPDATE conversations SET excerpted = TRUE WHERE id = $1", conversation).run(&mut edit.tx).await?;
        let changed_meanwhile = excerpt.store(site, &mut edit.tx, id).await?;
        edit.for_excerpts(conversation).positions.extend(changed_meanwhile);
    }
    edit.record(conversation, Change::Details, 0);
    edit.commit().await?;
    let share = shares.describe("s.id = $1", id, &base).await?.pop();
    Ok((StatusCode::CREATED, Json(share.ok_or_else(Problem::not_found)?)))
}

async fn excerpt(site: &Site, owner: &Owner, new: &NewShare) -> Result<Option<Choice>> {
    if new.role == ShareRole::Collaborator {
        let narrowed = new.positions.is_some() || new.masks.as_ref().is_some_and(|masks| !masks.is_empty());
        let detail =
            "A collaborator reads everything, so `positions`, `masks` and `title` are only for a visitor link.";
        return if narrowed || new.title.is_some() { Err(Problem::invalid("bad_request", detail)) } else { Ok(None) };
    }
    let choice = Choice::new(site, owner, new).await?;
    let detail = "The excerpt is empty. Choose at least one finished message that is neither deleted nor replaced.";
    if choice.is_empty() { Err(Problem::invalid("empty_excerpt", detail)) } else { Ok(Some(choice)) }
}

#[derive(Deserialize)]
pub struct SharePath {
    share: Id,
}

/// End a link and the access that it gave (the owner).
#[utoipa::path(delete, path = "/conversations/{id}/shares/{share}", tag = "sharing", responses((status = 204)))]
pub async fn revoke_share(
    State(shares): State<Shares>,
    owner: Owner,
    Path(SharePath { share }): Path<SharePath>,
) -> Result<StatusCode> {
    const DELETE: &str = "DELETE FROM shares WHERE id = $1 AND conversation = $2";
    let mut edit = Edit::of(&shares.hub, owner.conversation()).await?;
    if sql!(DELETE, share, owner.conversation()).run(&mut edit.tx).await? == 0 {
        return Err(Problem::not_found());
    }
    let gone = access::end_links(&mut edit, owner.conversation(), &[share]).await?;
    access::changed(&mut edit, owner.conversation(), gone, false).await?;
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
