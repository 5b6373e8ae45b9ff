//! "Catch me up": a summary for one reader, which is not stored.

use axum::extract::State;
use cothread_app::wire::{CatchUp, CatchingUp};

use super::writing::Writer;
use super::{Summaries, changes, digest};
use crate::db::sql;
use crate::input::Json;
use crate::problem::{Problem, Result};
use crate::viewer::Collaborator;

/// Sum up what has been said since the caller left off. If the model is busy or fails, the answer is an extract.
#[utoipa::path(post, path = "/conversations/{id}/catch-up", tag = "context", request_body = Option<CatchingUp>,
    responses((status = 200, body = CatchUp)))]
pub async fn catch_up(
    State(summaries): State<Summaries>,
    viewer: Collaborator,
    asked: Option<Json<CatchingUp>>,
) -> Result<Json<CatchUp>> {
    const LEFT_OFF: &str = "SELECT read_position FROM bookmarks WHERE conversation = $1 AND user_id = $2";
    let (db, conversation, last) = (&summaries.hub.site.db, viewer.conversation(), viewer.last_position);
    let asked = asked.map(|Json(asked)| asked).unwrap_or_default();
    let after = match asked.after {
        Some(after) if (0..=last).contains(&after) => after,
        Some(after) => {
            return Err(Problem::invalid("bad_request", format!("`after` is {after}; it must be from 0 to {last}.")));
        }
        None => sql!(LEFT_OFF, conversation, viewer.caller.id).optional(db).await?.unwrap_or(0),
    };
    let first = after + 1;
    let mut written = None;
    if !asked.extract
        && let Ok(_permit) = summaries.catch_ups.try_acquire()
    {
        written = digest::written(&Writer::new(db, &summaries.models, conversation).await?, first..=last).await?;
        // The model may have taken long enough for their access to end, or for a message to be taken back.
        viewer.again(db).await?;
        if changes::any_reworded(db, conversation, viewer.cursor, first..=last).await? {
            written = None;
        }
    }
    let (extract, digest) = match written {
        Some(written) => (false, written),
        None => (true, digest::extracted(db.into(), conversation, first..=last).await?),
    };
    Ok(Json(CatchUp { text: digest.text, first, last, extract }))
}
