//! The one way out. Content is loaded only through a value that was authorised for this caller and conversation.

mod audience;
mod caller;
mod reach;

use std::ops::Deref;

pub use audience::{Audience, MessageRow};
use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
pub use caller::{Admin, Caller, SESSION_COOKIE, cookie_value};
use cothread_app::wire::Role;
pub use reach::Found;

use crate::clock;
use crate::db::{Db, sql};
use crate::id::Id;
use crate::input::Path;
use crate::problem::{Problem, Result};
use crate::site::Site;

/// A member of a conversation. Only this module can make one.
#[derive(Clone)]
pub struct Viewer {
    pub caller: Caller,
    conversation: Id,
    pub role: Role,
    /// The feed's end when access was checked, so whatever is read afterwards is at least this new.
    pub cursor: i64,
    pub last_position: i64,
}

pub struct Owner(Viewer);

impl Viewer {
    pub async fn find(db: &Db, token_hash: &str, conversation: Id) -> Result<Self> {
        use caller::{COLUMNS, TABLES, VALID};
        let text = format!(
            "SELECT {COLUMNS}, m.role, c.last_seq, c.last_position FROM {TABLES}
             LEFT JOIN members m ON m.conversation = $3 AND m.user_id = u.id
             LEFT JOIN conversations c ON c.id = m.conversation WHERE {VALID}"
        );
        match sql!(text, token_hash, clock::now(), conversation).optional(db).await? {
            Some((caller, Some(role), Some(cursor), Some(last_position))) => {
                Ok(Self { caller, conversation, role, cursor, last_position })
            }
            Some(_) => Err(Problem::not_found()),
            None => Err(Problem::signed_out()),
        }
    }

    /// Checks access again, for work that outlasts a request.
    pub async fn again(&self, db: &Db) -> Result<Self> {
        Self::find(db, &self.caller.token_hash, self.conversation).await
    }

    pub fn conversation(&self) -> Id {
        self.conversation
    }

    pub fn is_owner(&self) -> bool {
        self.role == Role::Owner
    }
}

impl Deref for Owner {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.0
    }
}

#[derive(serde::Deserialize)]
struct ConversationPath {
    id: String,
}

impl<S: Send + Sync> FromRequestParts<S> for Viewer
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let site = Site::from_ref(state);
        let token_hash = caller::presented(parts)?;
        let Path(ConversationPath { id }) = Path::from_request_parts(parts, state).await?;
        let viewer = Self::find(&site.db, &token_hash, id.parse()?).await?;
        viewer.caller.admit(&site, parts)?;
        Ok(viewer)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Owner
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let viewer = Viewer::from_request_parts(parts, state).await?;
        if viewer.is_owner() { Ok(Self(viewer)) } else { Err(Problem::forbidden("Only the owner can do this.")) }
    }
}

/// The `{position}` in a message's address.
#[derive(serde::Deserialize)]
pub struct MessagePath {
    pub position: i64,
}
