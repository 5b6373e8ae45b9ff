//! Every change of who can read a conversation goes through here.

use cothread_app::wire::Role;

use crate::clock::{self, NEVER};
use crate::db::{args, for_rows, record, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;

/// The SQL condition that anyone but its owner can read a conversation `c`, or some of it.
pub const SHARED: &str = "(c.open
    OR (SELECT 1 FROM members WHERE conversation = c.id AND role <> 'owner' LIMIT 1) IS NOT NULL
    OR (SELECT 1 FROM shares WHERE conversation = c.id AND NOT expired LIMIT 1) IS NOT NULL)";
const INSERT: &str = "INSERT INTO members (conversation, user_id, role, share_id, expires_at, joined_at) {rows}";

record! {
    #[derive(Clone, Copy, PartialEq)]
    pub struct Grant {
        pub role: Role,
        /// Revoking this link takes the grant away.
        pub share: Option<Id>,
        pub expires_at: i64,
    }
}

impl Grant {
    pub fn lasting(role: Role) -> Self {
        Self { role, share: None, expires_at: NEVER }
    }
}

pub async fn own(edit: &mut Edit, conversations: &[Id], owner: Id) -> Result<()> {
    let row = |conversation: &Id| args![*conversation, owner, Role::Owner, None::<Id>, NEVER, clock::now()];
    if for_rows(INSERT, conversations.iter().map(row)).run(&mut edit.tx).await? > 0 {
        reach_changed(edit, vec![owner]).await?;
    }
    Ok(())
}

pub async fn held(edit: &mut Edit, conversation: Id, user: Id) -> Result<Option<Grant>> {
    const TEXT: &str =
        "SELECT role, share_id, expires_at FROM members WHERE conversation = $1 AND user_id = $2 AND expires_at > $3";
    Ok(sql!(TEXT, conversation, user, clock::now()).optional(&mut edit.tx).await?)
}

/// Each grant takes the place of any that its user had.
pub async fn grant(edit: &mut Edit, conversation: Id, grants: &[(Id, Grant)]) -> Result<()> {
    const DELETE: &str = "DELETE FROM members WHERE conversation = $1 AND user_id = $2";
    let mut replaced = 0;
    for (user, grant) in grants {
        replaced += sql!(DELETE, conversation, *user).run(&mut edit.tx).await?;
        let row = args![conversation, *user, grant.role, grant.share, grant.expires_at, clock::now()];
        for_rows(INSERT, [row]).run(&mut edit.tx).await?;
    }
    edit.record(conversation, if replaced > 0 { Change::Access } else { Change::Details }, 0);
    reach_changed(edit, grants.iter().map(|(user, _)| *user).collect()).await
}

/// Returns whether they were a member. Their streams end before anything later is sent.
pub async fn remove(edit: &mut Edit, conversation: Id, user: Id) -> Result<bool> {
    const DELETE: &str =
        "DELETE FROM members WHERE conversation = $1 AND user_id = $2 AND role <> 'owner' RETURNING user_id";
    let removed: Vec<Id> = sql!(DELETE, conversation, user).all(&mut edit.tx).await?;
    let any = !removed.is_empty();
    edit.record(conversation, Change::Access, 0);
    reach_changed(edit, removed).await.map(|()| any)
}

/// Gives a conversation to `owner`, and ends everyone else's access and every link.
pub async fn make_private(edit: &mut Edit, conversation: Id, owner: Id) -> Result<()> {
    const CLOSE: &str = "UPDATE conversations SET open = FALSE WHERE id = $1 AND open";
    let gone =
        sql!("DELETE FROM members WHERE conversation = $1 RETURNING user_id", conversation).all(&mut edit.tx).await?;
    let links = sql!("DELETE FROM shares WHERE conversation = $1 RETURNING id", conversation).all(&mut edit.tx).await?;
    end_links(edit, conversation, &links).await?;
    let was_open = sql!(CLOSE, conversation).run(&mut edit.tx).await? > 0;
    own(edit, &[conversation], owner).await?;
    changed(edit, conversation, gone, was_open).await
}

/// Takes away the access that these links gave, and returns whose. Pass them to [`changed`].
pub async fn end_links(edit: &mut Edit, conversation: Id, shares: &[Id]) -> Result<Vec<Id>> {
    const DELETE: &str = "DELETE FROM members WHERE conversation = $1 AND share_id = $2 RETURNING user_id";
    const EXCERPTED: &str = "UPDATE conversations SET excerpted =
        EXISTS (SELECT 1 FROM shares WHERE conversation = $1 AND role = 'visitor' AND NOT expired) WHERE id = $1";
    let mut removed = Vec::new();
    for share in shares {
        removed.extend(sql!(DELETE, conversation, *share).all::<Id>(&mut edit.tx).await?);
    }
    sql!(EXCERPTED, conversation).run(&mut edit.tx).await?;
    Ok(removed)
}

/// Call once in an edit that changed who can read other than by a grant, naming those who are members no more.
pub async fn changed(edit: &mut Edit, conversation: Id, mut gone: Vec<Id>, for_workspace: bool) -> Result<()> {
    gone.extend(members(edit, conversation).await?);
    edit.record(conversation, Change::Access, 0);
    reach_changed(edit, gone).await?;
    if for_workspace {
        sql!("UPDATE workspace SET reach = reach + 1").run(&mut edit.tx).await?;
        edit.refresh_every_sidebar();
    }
    Ok(())
}

async fn members(edit: &mut Edit, conversation: Id) -> Result<Vec<Id>> {
    Ok(sql!("SELECT user_id FROM members WHERE conversation = $1", conversation).all(&mut edit.tx).await?)
}

async fn reach_changed(edit: &mut Edit, mut users: Vec<Id>) -> Result<()> {
    // Held in order, so that two edits never wait for each other's rows. And by a statement of its own: one that also
    // updated would queue for a row's older version, behind someone who is waiting for the newer one that it holds.
    let hold = format!("SELECT id FROM users WHERE id IN ({{rows}}) ORDER BY id {}", edit.tx.lock_clause());
    users.sort();
    for text in [hold, "UPDATE users SET reach = reach + 1 WHERE id IN ({rows})".to_owned()] {
        for_rows(text, users.iter().map(|user| args![*user])).run(&mut edit.tx).await?;
    }
    edit.refresh_sidebars(users);
    Ok(())
}
