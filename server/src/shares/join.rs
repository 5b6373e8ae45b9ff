//! What the holder of a link does with it.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::HeaderMap;
use cothread_app::wire::{CSRF_HEADER, Joined, Joining, Role, SharePreview, ShareRole};

use super::Shares;
use crate::accounts::{self, SetCookie, passwords};
use crate::conversations::access::{self, Grant};
use crate::db::sql;
use crate::feed::Edit;
use crate::input::Json;
use crate::problem::{Problem, Result};
use crate::site::{BaseUrl, Site};
use crate::viewer::{Link, Viewer};

/// See what a link leads to.
#[utoipa::path(get, path = "/shares/{token}", tag = "sharing", security((), ("token" = [])),
    responses((status = 200, body = SharePreview)))]
pub async fn preview_share(State(shares): State<Shares>, link: Link) -> Result<Json<SharePreview>> {
    const TEXT: &str = "SELECT title, (SELECT name FROM users WHERE id =
        (SELECT user_id FROM members WHERE conversation = $1 AND role = 'owner')) FROM conversations WHERE id = $1";
    let (site, role, conversation) = (&shares.hub.site, link.terms.role, link.terms.conversation);
    let mut preview =
        SharePreview { role, needs_password: link.needs_password(), title: None, owner: None, conversation_id: None };
    if let Some(caller) = link.caller.as_ref().filter(|_| role == ShareRole::Collaborator) {
        let inside = Viewer::find(&site.db, &caller.token_hash, conversation).await.and_then(Viewer::collaborator);
        preview.conversation_id = inside.ok().map(|_| conversation.to_string());
    }
    match role {
        _ if preview.needs_password => {}
        ShareRole::Collaborator => (preview.title, preview.owner) = sql!(TEXT, conversation).one(&site.db).await?,
        ShareRole::Visitor => {
            shares.note_use(link.terms.id);
            preview.title = Some(link.viewer(&site.db).await?.audience(false).title(site).await?);
        }
    }
    Ok(Json(preview))
}

async fn check_password(site: &Site, link: &Link, peer: SocketAddr, password: Option<String>) -> Result<()> {
    if !link.needs_password() {
        return Ok(());
    }
    let password = password.ok_or_else(Link::password_needed)?;
    site.limits.link_password_attempt(link.terms.id, peer.ip())?;
    let matches = passwords::matches(password, link.terms.password_hash.clone()).await?;
    matches.then_some(()).ok_or_else(Link::password_needed)
}

/// Gives the browser a cookie that stands for the password, so that the page opens with no script and no joining.
pub async fn unlock(site: &Site, link: &Link, peer: SocketAddr, password: String, base: &BaseUrl) -> Result<SetCookie> {
    check_password(site, link, peer, Some(password)).await?;
    Ok(accounts::cookie(link.password_cookie(), 30, base))
}

/// Join a conversation by its link. A caller with no account becomes a guest, if the link allows that.
#[utoipa::path(post, path = "/shares/{token}/join", tag = "sharing", security((), ("token" = [])),
    request_body = Option<Joining>, responses((status = 200, body = Joined)))]
pub async fn join(
    State(shares): State<Shares>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    link: Link,
    base: BaseUrl,
    headers: HeaderMap,
    joining: Option<Json<Option<Joining>>>,
) -> Result<(Option<SetCookie>, Json<Joined>)> {
    const ENTER: &str =
        "INSERT INTO share_users (share_id, user_id, banned) SELECT id, $2, FALSE FROM shares WHERE id = $1
        ON CONFLICT (share_id, user_id) DO UPDATE SET banned = share_users.banned RETURNING banned";
    let Joining { name, password } = joining.and_then(|Json(joining)| joining).unwrap_or_default();
    let (site, share, conversation) = (&shares.hub.site, link.terms.id, link.terms.conversation);
    check_password(site, &link, peer, password).await?;
    if link.caller.is_none() {
        site.limits.another_guest(share)?;
    }
    let mut edit = Edit::of(&shares.hub, conversation).await?;
    let user = match &link.caller {
        Some(caller) => caller.id,
        None => accounts::create_guest(&mut edit.tx, name.as_deref().unwrap_or("Guest")).await?,
    };
    // The link may have been revoked, or the caller removed, before the conversation was held.
    if sql!(ENTER, share, user).optional(&mut edit.tx).await? != Some(false) {
        return Err(Problem::dead_link());
    }
    let role = if link.terms.role == ShareRole::Visitor { Role::Visitor } else { Role::Collaborator };
    let offered = Grant { role, share: Some(share), expires_at: link.terms.expires_at };
    if access::held(&mut edit, conversation, user).await?.is_none_or(|held| improves(offered, held)) {
        access::grant(&mut edit, conversation, &[(user, offered)]).await?;
        shares.note_use(share);
    }
    let session = match link.caller.as_ref().is_none_or(|caller| caller.guest) {
        true => Some(accounts::start_session(&mut edit.tx, user, &base).await?),
        false => None,
    };
    edit.commit().await?;
    let (token, cookie) = session.unzip();
    // Only this site's pages can send the header, so another site can't swap a browser's session for a guest's.
    let cookie = cookie.filter(|_| headers.contains_key(CSRF_HEADER));
    Ok((cookie, Json(Joined { conversation_id: conversation.to_string(), token })))
}

/// A link never lowers a role or shortens it. A visitor reads the excerpt that they joined last.
fn improves(offered: Grant, held: Grant) -> bool {
    match held.role {
        Role::Owner => false,
        Role::Collaborator => offered.role == Role::Collaborator && offered.expires_at > held.expires_at,
        Role::Visitor => offered != held,
    }
}
