//! What each person has of a conversation for themselves: a pin, and where they left off.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::Bookmark;

use crate::db::{Tx, args, for_rows, sql};
use crate::feed::Hub;
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::Result;
use crate::viewer::Viewer;

const MAX_PINS: usize = 200;

/// Moves the user's place forward in each conversation.
pub async fn read_through(tx: &mut Tx, user: Id, places: impl IntoIterator<Item = (Id, i64)>) -> Result<()> {
    const MOVE: &str = "INSERT INTO bookmarks (conversation, user_id, pinned, read_position) {rows}
        ON CONFLICT (conversation, user_id) DO UPDATE SET read_position = excluded.read_position
        WHERE excluded.read_position > bookmarks.read_position";
    let rows = places.into_iter().map(|(conversation, position)| args![conversation, user, false, position]);
    for_rows(MOVE, rows).run(tx).await?;
    Ok(())
}

/// Pin a conversation, or say how far it has been read. Either is for the caller alone.
#[utoipa::path(patch, path = "/conversations/{id}/bookmark", tag = "conversations", request_body = Bookmark,
    responses((status = 204)))]
pub async fn set_bookmark(
    State(hub): State<Hub>,
    viewer: Viewer,
    Json(bookmark): Json<Bookmark>,
) -> Result<StatusCode> {
    const PIN: &str = "UPDATE bookmarks SET pinned = $3 WHERE conversation = $1 AND user_id = $2";
    // A pin on what one can no longer read can't be taken off, so it must not count.
    const PINS: &str = "SELECT COUNT(*) FROM bookmarks b WHERE user_id = $1 AND pinned AND (SELECT trashed_at IS NULL
        AND (open OR (SELECT 1 FROM members WHERE conversation = b.conversation AND user_id = $1) IS NOT NULL)
        FROM conversations WHERE id = b.conversation)";
    let (conversation, user) = (viewer.conversation(), viewer.holder());
    let mut tx = hub.site.db.write().await?;
    let position = bookmark.read_position.unwrap_or(0).clamp(0, viewer.last_position);
    read_through(&mut tx, user, [(conversation, position)]).await?;
    if let Some(pinned) = bookmark.pinned {
        sql!(PIN, conversation, user, pinned).run(&mut tx).await?;
    }
    if bookmark.pinned == Some(true) {
        input::at_most("pins", sql!(PINS, user).one::<i64>(&mut tx).await? as usize, MAX_PINS)?;
    }
    tx.commit().await?;
    hub.refresh_sidebars([user]);
    Ok(StatusCode::NO_CONTENT)
}
