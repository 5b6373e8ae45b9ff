//! Links: one lets people join as collaborators, another shows visitors an excerpt.

mod join;
mod manage;

use std::collections::HashMap;
use std::sync::Arc;

pub use join::unlock;
use parking_lot::Mutex;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::clock::{self, NEVER};
use crate::conversations::access;
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::Result;
use crate::site::state_with_site;

#[derive(Clone)]
pub struct Shares {
    hub: Hub,
    /// Uses wait here for a moment, so that a crowd opening a link doesn't crowd out posts.
    uncounted: Arc<Mutex<HashMap<Id, i64>>>,
}
state_with_site!(Shares, |shares| shares.hub.site);

pub fn routes(shares: Shares) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(manage::list_shares, manage::create_share))
        .routes(routes!(manage::preview_excerpt))
        .routes(routes!(manage::revoke_share))
        .routes(routes!(manage::list_own_shares))
        .routes(routes!(join::preview_share))
        .routes(routes!(join::join))
        .with_state(shares)
}

impl Shares {
    pub fn new(hub: Hub) -> Self {
        Self { hub, uncounted: Arc::default() }
    }

    fn note_use(&self, share: Id) {
        *self.uncounted.lock().entry(share).or_default() += 1;
    }

    pub async fn count_uses(&self) -> Result<()> {
        const COUNT: &str = "UPDATE shares SET uses = uses + $2, used_at = $3 WHERE id = $1";
        let uncounted = std::mem::take(&mut *self.uncounted.lock());
        for (share, uses) in uncounted {
            sql!(COUNT, share, uses, clock::now()).run(&self.hub.site.db).await?;
        }
        Ok(())
    }

    /// Every read checks the time itself. This closes streams that are idle, and tidies up lists and search.
    pub async fn end_expired(&self) -> Result<()> {
        let due = format!(
            "SELECT id, conversation FROM shares WHERE NOT expired AND expires_at <> {NEVER} AND expires_at <= $1"
        );
        for (share, conversation) in sql!(due, clock::now()).all::<(Id, Id)>(&self.hub.site.db).await? {
            let mut edit = Edit::begin(&self.hub, [conversation]).await?;
            if sql!("UPDATE shares SET expired = TRUE WHERE id = $1", share).run(&mut edit.tx).await? > 0 {
                // Its masks are secrets, and nothing needs them any more.
                sql!("DELETE FROM excerpts WHERE share_id = $1", share).run(&mut edit.tx).await?;
                let gone = access::end_links(&mut edit, conversation, &[share]).await?;
                access::changed(&mut edit, conversation, gone, false).await?;
            }
            edit.commit().await?;
        }
        Ok(())
    }
}
