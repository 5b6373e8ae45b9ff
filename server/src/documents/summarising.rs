//! Has the model write documents' summaries, one at a time.

use std::time::Duration;

use super::building::{self, SET_DUE, State};
use super::wording::Wording;
use crate::clock;
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::models::Models;
use crate::problem::Result;
use crate::summaries::{self, whole};

/// Longer than the model is waited for.
const LEASE: Duration = Duration::from_secs(240);

/// Returns whether there was anything to do.
pub async fn write_one(hub: Hub, models: Models) -> Result<bool> {
    const DUE: &str = "SELECT d.conversation, d.summary_due, d.through, c.last_seq, c.trashed_at IS NOT NULL
        FROM documents d CROSS JOIN conversations c WHERE d.summary_due <= $1 AND c.id = d.conversation
        ORDER BY d.summary_due LIMIT 1";
    const CLAIM: &str =
        "UPDATE documents SET summary_due = $4 WHERE conversation = $1 AND summary_due = $2 AND through = $3";
    let db = &hub.site.db;
    let due: Option<(Id, i64, i64, i64, bool)> = sql!(DUE, clock::now()).optional(db).await?;
    let Some((id, due, through, cursor, trashed)) = due else { return Ok(false) };
    let lease = (!trashed).then(|| clock::after(LEASE));
    if sql!(CLAIM, id, due, through, lease).run(db).await? == 0 || trashed {
        return Ok(true);
    }
    let written = whole::written(db, &models, id, through).await?;

    let mut edit = Edit::begin(&hub, [id]).await?;
    // It may have been rebuilt, published or deleted meanwhile.
    if State::of(&mut edit.tx, id).await?.is_none_or(|state| state.summary_due != lease) {
        return Ok(true);
    }
    let disturbed = summaries::any_since((&mut edit.tx).into(), id, cursor, 1..=through).await?;
    if !disturbed {
        let extract = whole::extracted((&mut edit.tx).into(), id, through).await?;
        let section =
            Wording::new(id, &extract).summary(written.as_ref().unwrap_or(&extract), through, written.is_some());
        building::change(&mut edit, id, |weave| weave.rewrite(section)).await?;
    }
    sql!(SET_DUE, id, disturbed.then(|| summaries::after_a_pause(&hub.site))).run(&mut edit.tx).await?;
    edit.commit().await.map(|()| true)
}
