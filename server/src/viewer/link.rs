//! A link that works for whoever presents it.

use axum::extract::{FromRef, FromRequestParts};
use axum::http::StatusCode;
use axum::http::request::Parts;
use cothread_app::wire::ShareRole;

use super::{Anyone, Caller, Pass, Viewer};
use crate::clock;
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::input::{Path, cookie_value};
use crate::problem::{Problem, Result};
use crate::secrets::hash_token;
use crate::site::Site;

record! {
    #[derive(Clone)]
    pub struct Terms {
        pub id: Id,
        pub conversation: Id,
        pub role: ShareRole,
        pub anonymous: bool,
        pub password_hash: Option<String>,
        pub expires_at: i64,
        /// Missing unless the caller has joined by it, or was removed.
        pub banned: Option<bool>,
    }
}

/// It has not ended, and the caller is signed in if it asks for that. Its password may be yet to come.
#[derive(Clone)]
pub struct Link {
    pub terms: Terms,
    pub caller: Option<Caller>,
    token_hash: String,
    /// The browser holds the cookie that the password earns.
    remembered: bool,
}

impl Link {
    async fn find(db: &Db, token_hash: String, caller: Option<Caller>) -> Result<Self> {
        const TEXT: &str = "SELECT s.id, s.conversation, s.role, s.anonymous, s.password_hash, s.expires_at,
                (SELECT banned FROM share_users WHERE share_id = s.id AND user_id = $2)
            FROM shares s WHERE s.token_hash = $1 AND s.expires_at > $3
                AND EXISTS (SELECT 1 FROM conversations WHERE id = s.conversation AND trashed_at IS NULL)";
        let found = sql!(TEXT, &token_hash, caller.as_ref().map(|caller| caller.id), clock::now());
        let terms = found.optional::<Terms>(db).await?.filter(|terms| terms.banned != Some(true));
        let terms = terms.ok_or_else(Problem::dead_link)?;
        if !terms.anonymous && caller.as_ref().is_none_or(|caller| caller.guest) {
            return Err(Problem::signed_out());
        }
        Ok(Self { terms, caller, token_hash, remembered: false })
    }

    pub async fn again(&self, db: &Db) -> Result<Self> {
        let caller = match &self.caller {
            Some(caller) => Some(Caller::find(db, &caller.token_hash).await?),
            None => None,
        };
        Ok(Self { remembered: self.remembered, ..Self::find(db, self.token_hash.clone(), caller).await? })
    }

    pub fn needs_password(&self) -> bool {
        self.terms.password_hash.is_some() && self.terms.banned.is_none() && !self.remembered
    }

    /// The name and value of the cookie that stands for the password. The hash's salt makes it unguessable.
    pub fn password_cookie(&self) -> (String, String) {
        let proof = hash_token(&format!("{} {}", self.token_hash, self.terms.password_hash.as_deref().unwrap_or("")));
        (format!("cothread_link_{}", self.terms.id), proof)
    }

    pub async fn viewer(self, db: &Db) -> Result<Viewer> {
        let Terms { id, conversation, role, expires_at, .. } = self.terms;
        if role != ShareRole::Visitor {
            return Err(Problem::forbidden("This link has no excerpt. Join the conversation to read it."));
        }
        if self.needs_password() {
            return Err(Self::password_needed());
        }
        Viewer::visitor(db, Pass::Link(Box::new(self)), conversation, id, expires_at).await
    }

    pub fn password_needed() -> Problem {
        Problem::new(StatusCode::FORBIDDEN, "link_password", "This link needs its password, and that is not it.")
    }
}

#[derive(serde::Deserialize)]
struct LinkPath {
    token: String,
}

impl<S: Send + Sync> FromRequestParts<S> for Link
where
    Site: FromRef<S>,
{
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let caller = match Anyone::from_request_parts(parts, state).await {
            Ok(Anyone(caller)) => Some(caller),
            // A session that has ended must not stand in the way of a link that needs none.
            Err(problem) if problem.status == StatusCode::UNAUTHORIZED => None,
            Err(problem) => return Err(problem),
        };
        let Path(LinkPath { token }) = Path::from_request_parts(parts, state).await?;
        let mut link = Self::find(&Site::from_ref(state).db, hash_token(&token), caller).await?;
        let (name, proof) = link.password_cookie();
        // Hashes are compared, so that the time it takes tells nothing of the proof.
        link.remembered = cookie_value(&parts.headers, &name).map(|held| hash_token(&held)) == Some(hash_token(&proof));
        Ok(link)
    }
}
