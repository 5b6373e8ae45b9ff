//! Who is in a conversation. Every change of access goes through here.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{List, Member, Role};
use serde::Deserialize;

use crate::db::{Statement, args, for_rows, sql};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Viewer;

pub enum Leaving {
    Everyone,
    User(Id),
    JoinedBy(Id),
}

/// Someone who is a member already keeps their role.
pub async fn add(edit: &mut Edit, conversations: &[Id], user: Id, role: Role, share: Option<Id>) -> Result<()> {
    const INSERT: &str = "INSERT INTO members (conversation, user_id, role, share_id) {rows} ON CONFLICT DO NOTHING";
    let rows = conversations.iter().map(|conversation| args![*conversation, user, role, share]);
    if for_rows(INSERT, rows).run(&mut edit.tx).await? > 0 {
        reach_changed(edit, vec![user]).await?;
    }
    Ok(())
}

/// Returns how many people lost access. Their streams end before anything later is sent.
pub async fn remove(edit: &mut Edit, conversation: Id, leaving: Leaving) -> Result<usize> {
    let statement: Statement = match leaving {
        Leaving::Everyone => sql!("DELETE FROM members WHERE conversation = $1 RETURNING user_id", conversation),
        Leaving::User(user) => sql!(
            "DELETE FROM members WHERE conversation = $1 AND user_id = $2 AND role <> 'owner' RETURNING user_id",
            conversation,
            user
        ),
        Leaving::JoinedBy(share) => {
            sql!("DELETE FROM members WHERE conversation = $1 AND share_id = $2 RETURNING user_id", conversation, share)
        }
    };
    let users: Vec<Id> = statement.all(&mut edit.tx).await?;
    let count = users.len();
    edit.record(conversation, Change::Access, 0);
    reach_changed(edit, users).await?;
    Ok(count)
}

async fn reach_changed(edit: &mut Edit, mut users: Vec<Id>) -> Result<()> {
    // One at a time and in order, so that two edits never wait for each other's rows.
    users.sort();
    for user in &users {
        sql!("UPDATE users SET reach = reach + 1 WHERE id = $1", *user).run(&mut edit.tx).await?;
    }
    edit.refresh_sidebars(users);
    Ok(())
}

/// List who can read a conversation.
#[utoipa::path(get, path = "/conversations/{id}/members", tag = "sharing", responses((status = 200, body = List<Member>)))]
pub async fn list_members(State(site): State<Site>, viewer: Viewer) -> Result<Json<List<Member>>> {
    const TEXT: &str = "SELECT u.id, u.name, m.role FROM members m JOIN users u ON u.id = m.user_id
        WHERE m.conversation = $1 ORDER BY m.role DESC, u.folded_name";
    let rows: Vec<(Id, _, _)> = sql!(TEXT, viewer.conversation()).all(&site.db).await?;
    Ok(Json(List {
        items: rows.into_iter().map(|(id, name, role)| Member { id: id.to_string(), name, role }).collect(),
    }))
}

#[derive(Deserialize)]
pub struct MemberPath {
    user: Id,
}

/// Remove a collaborator (the owner), or leave. Someone removed can't return by a link that exists now.
#[utoipa::path(delete, path = "/conversations/{id}/members/{user}", tag = "sharing", responses((status = 204)))]
pub async fn remove_member(
    State(hub): State<Hub>,
    viewer: Viewer,
    Path(MemberPath { user }): Path<MemberPath>,
) -> Result<StatusCode> {
    const BAN: &str = "INSERT INTO share_bans (share_id, user_id)
        SELECT id, $2 FROM shares WHERE conversation = $1 ON CONFLICT DO NOTHING";
    match (viewer.is_owner(), user == viewer.caller.id) {
        (true, true) => return Err(Problem::forbidden("The owner can't leave. Delete the conversation instead.")),
        (false, false) => return Err(Problem::forbidden("Only the owner can remove someone else.")),
        _ => {}
    }
    let mut edit = Edit::of(&hub, viewer.conversation()).await?;
    if remove(&mut edit, viewer.conversation(), Leaving::User(user)).await? == 0 {
        return Err(Problem::not_found());
    }
    if viewer.is_owner() {
        sql!(BAN, viewer.conversation(), user).run(&mut edit.tx).await?;
    }
    edit.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
