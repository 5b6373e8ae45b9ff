//! The one way out. Content is loaded only through a value that was authorised for this caller and conversation.

mod annotations;
mod audience;
mod bridged;
mod caller;
pub mod documents;
pub mod excerpt;
mod link;
pub mod outside;
mod reach;
mod roles;
mod row;

pub use audience::{Audience, Stretch};
use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
pub use caller::{Admin, Anyone, Caller, SESSION_COOKIE, bearer};
use cothread_app::wire::Role;
pub use link::Link;
pub use reach::collaborates;
pub use roles::{Collaborator, Contributor, Owner};
pub use row::MessageRow;

use crate::clock::{self, NEVER};
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::input::Path;
use crate::problem::{Problem, Result};
use crate::site::Site;

/// Someone who may read a conversation, or an excerpt of it. Only this module can make one.
#[derive(Clone)]
pub struct Viewer {
    pass: Pass,
    conversation: Id,
    /// For a visitor: the link whose excerpt they read.
    excerpt: Option<Id>,
    pub role: Role,
    pub locked: bool,
    pub expires_at: i64,
    /// The end of their feed when access was checked, so whatever is read afterwards is at least this new.
    pub cursor: i64,
    /// The oldest and the newest position that they can read.
    pub first_position: i64,
    pub last_position: i64,
}

#[derive(Clone)]
enum Pass {
    Member(Caller),
    Link(Box<Link>),
}

record! {
    struct Standing {
        role: Option<Role>,
        share: Option<Id>,
        expires_at: Option<i64>,
        open: Option<bool>,
        locked: Option<bool>,
        cursor: Option<i64>,
        last_position: Option<i64>,
    }
}

impl Viewer {
    pub async fn find(db: &Db, token_hash: &str, conversation: Id) -> Result<Self> {
        use caller::{COLUMNS, TABLES, VALID};
        let text = format!(
            "SELECT {COLUMNS}, m.role, m.share_id, m.expires_at, c.open, c.locked, c.last_seq, c.last_position
             FROM {TABLES} LEFT JOIN conversations c ON c.id = $3 AND c.trashed_at IS NULL
             LEFT JOIN members m ON m.conversation = $3 AND m.user_id = u.id AND m.expires_at > $2 WHERE {VALID}"
        );
        let found: Option<(Caller, Standing)> = sql!(text, token_hash, clock::now(), conversation).optional(db).await?;
        let (caller, standing) = found.ok_or_else(Problem::signed_out)?;
        let (cursor, last_position) = standing.cursor.zip(standing.last_position).ok_or_else(Problem::not_found)?;
        let by_workspace = standing.open == Some(true) && !caller.guest;
        let expires_at = standing.expires_at.filter(|_| !by_workspace).unwrap_or(NEVER);
        let role = match (standing.role, standing.share) {
            (Some(role @ (Role::Owner | Role::Collaborator)), _) => role,
            _ if by_workspace => Role::Collaborator,
            (Some(Role::Visitor), Some(share)) => {
                return Self::visitor(db, Pass::Member(caller), conversation, share, expires_at).await;
            }
            _ => return Err(Problem::not_found()),
        };
        let (pass, locked) = (Pass::Member(caller), standing.locked == Some(true));
        Ok(Self {
            pass,
            conversation,
            excerpt: None,
            role,
            locked,
            expires_at,
            cursor,
            first_position: 1,
            last_position,
        })
    }

    async fn visitor(db: &Db, pass: Pass, conversation: Id, share: Id, expires_at: i64) -> Result<Self> {
        const ENDS: &str = "SELECT last_seq,
                (SELECT COALESCE(MIN(position), 1) FROM excerpt_entries WHERE share_id = $1 AND position > 0),
                (SELECT COALESCE(MAX(position), 0) FROM excerpt_entries WHERE share_id = $1)
            FROM excerpts WHERE share_id = $1";
        let (cursor, first_position, last_position) =
            sql!(ENDS, share).optional(db).await?.ok_or_else(Problem::not_found)?;
        let (excerpt, role) = (Some(share), Role::Visitor);
        Ok(Self { pass, conversation, excerpt, role, locked: true, expires_at, cursor, first_position, last_position })
    }

    /// Checks access again, for work that outlasts a request. It fails if they now read something else.
    pub async fn again(&self, db: &Db) -> Result<Self> {
        let again = match &self.pass {
            Pass::Member(caller) => Self::find(db, &caller.token_hash, self.conversation).await?,
            Pass::Link(link) => link.again(db).await?.viewer(db).await?,
        };
        if again.excerpt == self.excerpt { Ok(again) } else { Err(Problem::not_found()) }
    }

    pub fn conversation(&self) -> Id {
        self.conversation
    }

    /// Missing for someone who reads by an open link alone.
    pub fn caller(&self) -> Option<&Caller> {
        match &self.pass {
            Pass::Member(caller) => Some(caller),
            Pass::Link(link) => link.caller.as_ref(),
        }
    }

    /// Whom their streams count against: the caller, else the link.
    pub fn holder(&self) -> Id {
        self.caller().map(|caller| caller.id).or(self.excerpt).unwrap_or(self.conversation)
    }

    pub fn has_expired(&self) -> bool {
        let ends = self.expires_at.min(self.caller().and_then(|caller| caller.token_expires_at).unwrap_or(NEVER));
        ends != NEVER && ends <= clock::now()
    }
}

#[derive(serde::Deserialize)]
struct ConversationPath {
    id: Option<String>,
}

/// Reads `{id}` in the address, else a visitor link's `{token}`.
impl<S: Send + Sync> FromRequestParts<S> for Viewer
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let site = Site::from_ref(state);
        let Path(ConversationPath { id }) = Path::from_request_parts(parts, state).await?;
        let Some(id) = id else { return Link::from_request_parts(parts, state).await?.viewer(&site.db).await };
        let viewer = Self::find(&site.db, &caller::presented(parts)?, id.parse()?).await?;
        viewer.caller().map_or(Ok(()), |caller| caller.admit(&site, parts))?;
        Ok(viewer)
    }
}

/// The `{position}` in a message's address.
#[derive(serde::Deserialize)]
pub struct MessagePath {
    pub position: i64,
}
