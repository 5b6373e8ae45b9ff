//! People who act through a gateway. Their service vouches for them, so they present no token.

use cothread_app::wire::Role;

use super::{Caller, Collaborator, Pass, Viewer, collaborates};
use crate::clock::{self, NEVER};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};

impl Collaborator {
    /// They get a collaborator's rights and no more, even in a conversation that they own.
    pub async fn bridged(db: &Db, user: Id, conversation: Id) -> Result<Self> {
        let text = format!(
            "SELECT u.id, u.name, FALSE, u.guest, u.reach, '', FALSE, CAST(NULL AS BIGINT), c.locked, c.last_seq, c.last_position
             FROM users u CROSS JOIN conversations c WHERE u.id = $1 AND c.id = $2 AND NOT u.disabled AND {}",
            collaborates("$2", "$1", "$3")
        );
        let found: Option<(Caller, _, _, _)> = sql!(text, user, conversation, clock::now()).optional(db).await?;
        let (caller, locked, cursor, last_position) = found.ok_or_else(Problem::not_found)?;
        let viewer = Viewer {
            pass: Pass::Member(caller),
            conversation,
            excerpt: None,
            role: Role::Collaborator,
            locked,
            expires_at: NEVER,
            cursor,
            first_position: 1,
            last_position,
        };
        viewer.collaborator()
    }
}
