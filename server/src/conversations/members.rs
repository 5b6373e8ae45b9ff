//! The routes that list, add, change and remove people.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{List, Member, MemberFields, NewMember, NoticeKind, Role};
use serde::Deserialize;

use super::access::{self, Grant};
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path, fold, one_line};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Collaborator, Owner, Viewer};
use crate::{clock, notices};

/// List the owner and the collaborators. The owner also gets the visitors who have an account.
#[utoipa::path(get, path = "/conversations/{id}/members", tag = "sharing", responses((status = 200, body = List<Member>)))]
pub async fn list_members(State(site): State<Site>, viewer: Collaborator) -> Result<Json<List<Member>>> {
    const TEXT: &str =
        "SELECT u.id, u.name, u.guest, m.role, m.share_id FROM members m JOIN users u ON u.id = m.user_id
        WHERE m.conversation = $1 AND m.expires_at > $2 AND (m.role <> 'visitor' OR $3 AND NOT u.guest)
        ORDER BY m.role <> 'owner', m.role, u.guest, u.folded_name, m.joined_at";
    let rows = sql!(TEXT, viewer.conversation(), clock::now(), viewer.is_owner()).all(&site.db).await?;
    let member = |(id, name, guest, role, share): (Id, _, _, _, Option<Id>)| {
        let share_id = share.filter(|_| viewer.is_owner()).map(|share| share.to_string());
        Member { id: id.to_string(), name, guest, role, share_id }
    };
    Ok(Json(List { items: rows.into_iter().map(member).collect() }))
}

/// Add someone by the name of their account (the owner).
#[utoipa::path(post, path = "/conversations/{id}/members", tag = "sharing", request_body = NewMember,
    responses((status = 201, body = Member)))]
pub async fn add_member(
    State(hub): State<Hub>,
    owner: Owner,
    Json(new): Json<NewMember>,
) -> Result<(StatusCode, Json<Member>)> {
    const FIND: &str = "SELECT id, name FROM users WHERE folded_name = $1 AND NOT disabled";
    let typed = one_line(&new.name.chars().take(200).collect::<String>());
    let mut found = None;
    for name in [typed.as_str(), typed.trim_start_matches('@')] {
        found = found.or(sql!(FIND, fold(name)).optional::<(Id, String)>(&hub.site.db).await?);
    }
    let nobody = || Problem::invalid("no_such_person", format!("Nobody in this workspace is called {typed}."));
    let ((user, name), role) = (found.ok_or_else(nobody)?, new.role.unwrap_or(Role::Collaborator));
    let mut edit = Edit::of(&hub, owner.conversation()).await?;
    if access::held(&mut edit, owner.conversation(), user).await?.is_some_and(|held| held.share.is_none()) {
        return Err(Problem::conflict("already_member", format!("{name} is in this conversation already.")));
    }
    assign(edit, &owner, user, MemberFields { role, share_id: new.share_id.clone() }).await?;
    Ok((StatusCode::CREATED, Json(Member { id: user.to_string(), name, guest: false, role, share_id: new.share_id })))
}

#[derive(Deserialize)]
pub struct MemberPath {
    user: Id,
}

/// Change someone's role, or hand the conversation over to them (the owner).
#[utoipa::path(patch, path = "/conversations/{id}/members/{user}", tag = "sharing", request_body = MemberFields,
    responses((status = 204)))]
pub async fn change_member(
    State(hub): State<Hub>,
    owner: Owner,
    Path(MemberPath { user }): Path<MemberPath>,
    Json(fields): Json<MemberFields>,
) -> Result<StatusCode> {
    const HAS_ACCOUNT: &str = "SELECT NOT guest AND NOT disabled FROM users WHERE id = $1";
    let mut edit = Edit::of(&hub, owner.conversation()).await?;
    access::held(&mut edit, owner.conversation(), user).await?.ok_or_else(Problem::not_found)?;
    if !sql!(HAS_ACCOUNT, user).one::<bool>(&mut edit.tx).await? {
        return Err(Problem::invalid("no_account", "Only someone with a working account can be given a role."));
    }
    assign(edit, &owner, user, fields).await.map(|()| StatusCode::NO_CONTENT)
}

async fn assign(mut edit: Edit, owner: &Owner, user: Id, fields: MemberFields) -> Result<()> {
    const UNBAN: &str = "DELETE FROM share_users WHERE user_id = $2 AND banned
        AND share_id IN (SELECT id FROM shares WHERE conversation = $1 AND ($3 = 0 OR id = $3))";
    let (conversation, me) = (owner.conversation(), owner.caller.id);
    // Checked again while the conversation is held, so that two handovers at once leave one owner.
    if user == me || access::held(&mut edit, conversation, me).await?.is_none_or(|held| held.role != Role::Owner) {
        return Err(Problem::forbidden("The owner's role changes only when they hand the conversation over."));
    }
    let grant = match (fields.role, fields.share_id) {
        (Role::Visitor, share) => excerpt_grant(&mut edit, conversation, share).await?,
        (role, None) => Grant::lasting(role),
        (_, Some(_)) => return Err(Problem::invalid("bad_request", "`share_id` is only for a visitor.")),
    };
    let (mut grants, mut kind) = (vec![(user, grant)], NoticeKind::Invitation);
    match grant.role {
        Role::Owner => {
            // Importing the file again must not write to what is now someone else's.
            sql!("UPDATE conversations SET import_key = NULL WHERE id = $1", conversation).run(&mut edit.tx).await?;
            grants.push((me, Grant::lasting(Role::Collaborator)));
            kind = NoticeKind::Handover;
        }
        Role::Visitor => ban(&mut edit, conversation, user, false).await?,
        Role::Collaborator => {}
    }
    sql!(UNBAN, conversation, user, grant.share.unwrap_or(Id(0))).run(&mut edit.tx).await?;
    access::grant(&mut edit, conversation, &grants).await?;
    notices::invite(&mut edit, conversation, &owner.caller, user, kind).await?;
    edit.commit().await
}

async fn excerpt_grant(edit: &mut Edit, conversation: Id, share: Option<String>) -> Result<Grant> {
    const TEXT: &str = "SELECT role, id, expires_at FROM shares
        WHERE id = $1 AND conversation = $2 AND role = 'visitor' AND expires_at > $3";
    let share = share.and_then(|share| share.parse::<Id>().ok());
    let detail = "A visitor needs the `share_id` of one of this conversation's visitor links.";
    sql!(TEXT, share, conversation, clock::now())
        .optional(&mut edit.tx)
        .await?
        .ok_or(Problem::invalid("bad_request", detail))
}

/// Keeps someone from coming back by a link that exists now.
async fn ban(edit: &mut Edit, conversation: Id, user: Id, from_excerpts: bool) -> Result<()> {
    const BAN: &str = "INSERT INTO share_users (share_id, user_id, banned)
        SELECT id, $2, TRUE FROM shares WHERE conversation = $1 AND ($3 OR role = 'collaborator')
        ON CONFLICT (share_id, user_id) DO UPDATE SET banned = TRUE";
    sql!(BAN, conversation, user, from_excerpts).run(&mut edit.tx).await?;
    Ok(())
}

/// Remove someone (the owner), or leave. Someone removed can't return by a link that exists now.
#[utoipa::path(delete, path = "/conversations/{id}/members/{user}", tag = "sharing", responses((status = 204)))]
pub async fn remove_member(
    State(hub): State<Hub>,
    viewer: Viewer,
    Path(MemberPath { user }): Path<MemberPath>,
) -> Result<StatusCode> {
    let owns = viewer.role == Role::Owner;
    match (owns, viewer.holder() == user) {
        (true, true) => return Err(Problem::forbidden("The owner can't leave. Hand it over, or delete it.")),
        (false, false) => return Err(Problem::forbidden("Only the owner can remove someone else.")),
        _ => {}
    }
    let mut edit = Edit::of(&hub, viewer.conversation()).await?;
    if !access::remove(&mut edit, viewer.conversation(), user).await? {
        return Err(Problem::not_found());
    }
    if owns {
        ban(&mut edit, viewer.conversation(), user, true).await?;
    }
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
