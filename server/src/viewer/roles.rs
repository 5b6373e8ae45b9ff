//! Viewers who may do more than read an excerpt.

use std::ops::Deref;

use axum::extract::{FromRef, FromRequestParts};
use axum::http::request::Parts;
use cothread_app::wire::{Message, Role};

use super::{Caller, Pass, Viewer};
use crate::problem::{Problem, Result};
use crate::site::Site;

/// The owner or a collaborator: someone who reads all of the conversation.
#[derive(Clone)]
pub struct Collaborator {
    pub caller: Caller,
    viewer: Viewer,
}

/// A collaborator in a conversation that is not locked.
pub struct Contributor(Collaborator);

pub struct Owner(Collaborator);

impl Viewer {
    pub fn collaborator(self) -> Result<Collaborator> {
        match &self.pass {
            Pass::Member(caller) if self.excerpt.is_none() => Ok(Collaborator { caller: caller.clone(), viewer: self }),
            _ => Err(Problem::forbidden("A visitor can only read the excerpt.")),
        }
    }
}

impl Collaborator {
    pub fn is_owner(&self) -> bool {
        self.role == Role::Owner
    }

    pub fn wrote(&self, message: &Message) -> bool {
        message.is_by(&self.caller.id.to_string())
    }

    pub async fn message(&self, site: &Site, position: i64) -> Result<Message> {
        self.audience(false).one(site, position).await
    }

    pub fn contributor(self) -> Result<Contributor> {
        if self.locked { Err(Problem::locked()) } else { Ok(Contributor(self)) }
    }

    pub fn owner(self) -> Result<Owner> {
        if self.is_owner() { Ok(Owner(self)) } else { Err(Problem::forbidden("Only the owner can do this.")) }
    }

    /// For what the owner may do in a locked conversation too, such as deleting a secret.
    pub fn unless_locked_out(&self) -> Result<()> {
        if self.locked && !self.is_owner() { Err(Problem::locked()) } else { Ok(()) }
    }
}

/// Each role stands for the wider one that it is made from, and is extracted by narrowing that.
macro_rules! narrows {
    ($($role:ident . $field:tt: $wider:ident, $narrow:ident;)*) => {$(
        impl Deref for $role {
            type Target = $wider;

            fn deref(&self) -> &$wider {
                &self.$field
            }
        }

        impl<S: Send + Sync> FromRequestParts<S> for $role
        where
            Site: FromRef<S>,
        {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
                $wider::from_request_parts(parts, state).await?.$narrow()
            }
        }
    )*};
}
narrows! {
    Collaborator.viewer: Viewer, collaborator;
    Contributor.0: Collaborator, contributor;
    Owner.0: Collaborator, owner;
}
