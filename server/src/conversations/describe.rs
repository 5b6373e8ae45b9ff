//! A conversation, as one caller sees it.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use cothread_app::wire::{Channel, Conversation, GatewayKind, Origin, Role};

use super::access::SHARED;
use crate::clock::{self, DAY};
use crate::db::{args, for_rows, record};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Caller, Viewer, collaborates};

pub const KEPT_IN_TRASH: Duration = DAY.saturating_mul(30);

record! {
    struct Row {
        id: Id,
        title: String,
        role: Option<Role>,
        joined_at: Option<i64>,
        open: bool,
        locked: bool,
        archived: bool,
        run: bool,
        pinned: Option<bool>,
        read_position: Option<i64>,
        last_position: i64,
        forked_from: Option<Id>,
        forked_through: Option<i64>,
        trashed_at: Option<i64>,
        created_at: i64,
        updated_at: i64,
        origin_title: Option<String>,
        tags: Option<String>,
        shared: bool,
        unread: i64,
        channel: (Option<GatewayKind>, Option<String>, bool, bool, bool),
    }
}

pub async fn describe_one(site: &Site, caller: &Caller, id: Id) -> Result<Conversation> {
    describe(site, caller, vec![id]).await?.pop().ok_or_else(Problem::not_found)
}

/// Those of `ids` that the caller can read, or owns in the trash, in the same order and each once.
pub async fn describe(site: &Site, caller: &Caller, mut ids: Vec<Id>) -> Result<Vec<Conversation>> {
    // What is merely open to the workspace counts as unread only once it has been opened.
    // The joins take both halves of their keys from `v`, or PostgreSQL reads every member's row.
    let text = format!(
        "SELECT c.id, c.title, m.role, m.joined_at, c.open, c.locked, c.archived, c.run, b.pinned, b.read_position,
            c.last_position, c.forked_from, c.forked_through, c.trashed_at, c.created_at, c.updated_at,
            (SELECT title FROM conversations WHERE id = c.forked_from AND {}),
            (SELECT string_agg(name, '\n' ORDER BY folded) FROM tags WHERE conversation = c.id),
            {SHARED},
            (SELECT COUNT(*) FROM messages WHERE conversation = c.id AND position > CASE
                    WHEN b.read_position > c.last_position - 100 THEN b.read_position
                    WHEN b.read_position IS NULL AND m.role IS NULL THEN c.last_position
                    ELSE c.last_position - 100 END
                AND COALESCE(author_id, 0) <> v.column2 AND NOT deleted AND NOT replaced AND author_type <> 'system'),
            (SELECT kind FROM gateways WHERE id = g.gateway), g.name, g.person IS NOT NULL, g.account IS NOT NULL, g.through IS NULL
         FROM ({{rows}}) v CROSS JOIN conversations c
         LEFT JOIN members m ON m.conversation = v.column1 AND m.user_id = v.column2 AND m.expires_at > v.column3
         LEFT JOIN bookmarks b ON b.conversation = v.column1 AND b.user_id = v.column2
         LEFT JOIN gateway_chats g ON g.conversation = v.column1
         WHERE c.id = v.column1",
        collaborates("c.forked_from", "v.column2", "v.column3")
    );
    let (mut seen, now) = (HashSet::new(), clock::now());
    ids.retain(|id| seen.insert(*id));
    let rows: Vec<Row> = for_rows(text, ids.iter().map(|id| args![*id, caller.id, now])).all(&site.db).await?;
    let mut rows: HashMap<Id, Row> = rows.into_iter().map(|row| (row.id, row)).collect();
    let mut described = Vec::new();
    for row in ids.iter().filter_map(|id| rows.remove(id)) {
        match row.role {
            Some(Role::Owner) => described.push(whole(row, Role::Owner)),
            _ if row.trashed_at.is_some() => {}
            Some(Role::Collaborator) => described.push(whole(row, Role::Collaborator)),
            _ if row.open && !caller.guest => described.push(whole(row, Role::Collaborator)),
            Some(Role::Visitor) => match excerpt(site, caller, &row).await {
                Ok(conversation) => described.push(conversation),
                Err(problem) if problem.status.is_server_error() => return Err(problem),
                Err(_) => {}
            },
            None => {}
        }
    }
    Ok(described)
}

fn whole(row: Row, role: Role) -> Conversation {
    let origin = row.forked_from.zip(row.forked_through).zip(row.origin_title);
    let (kind, name, direct, linked, connected) = row.channel;
    Conversation {
        channel: kind.zip(name).map(|(kind, name)| Channel { kind, name, direct, linked, connected }),
        id: row.id.to_string(),
        title: row.title,
        role,
        member: row.role.is_some(),
        shared: row.shared,
        workspace: row.open,
        locked: row.locked,
        archived: row.archived,
        run: row.run,
        tags: row.tags.iter().flat_map(|tags| tags.lines()).map(str::to_owned).collect(),
        pinned: row.pinned == Some(true),
        read_position: row.read_position.unwrap_or(0),
        unread: row.unread,
        last_position: row.last_position,
        forked_from: origin.map(|((id, position), title)| Origin { conversation_id: id.to_string(), title, position }),
        purge_at: row.trashed_at.map(|at| clock::rfc3339(at + KEPT_IN_TRASH.as_millis() as i64)),
        created_at: clock::rfc3339(row.created_at),
        updated_at: clock::rfc3339(row.updated_at),
    }
}

/// Tells nothing of the conversation's size, times or settings.
async fn excerpt(site: &Site, caller: &Caller, row: &Row) -> Result<Conversation> {
    let viewer = Viewer::find(&site.db, &caller.token_hash, row.id).await?;
    let joined_at = clock::rfc3339(row.joined_at.unwrap_or_default());
    Ok(Conversation {
        id: row.id.to_string(),
        title: viewer.audience(false).title(site).await?,
        role: Role::Visitor,
        member: true,
        shared: true,
        workspace: false,
        locked: false,
        archived: false,
        run: false,
        tags: Vec::new(),
        pinned: row.pinned == Some(true),
        read_position: 0,
        unread: 0,
        last_position: viewer.last_position,
        forked_from: None,
        channel: None,
        purge_at: None,
        created_at: joined_at.clone(),
        updated_at: joined_at,
    })
}
