//! Annotations and marks. They are for people: nothing here reaches a model or a visitor.

mod marks;
mod routes;

use std::ops::RangeInclusive;

use cothread_app::markdown::Passages;
pub use routes::{MAX_PER_MESSAGE, routes};

use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;

/// Empties the quoted passages that these messages no longer hold. What people said about them stays.
pub async fn drop_stale_quotes(
    edit: &mut Edit,
    conversation: Id,
    positions: &RangeInclusive<i64>,
    passages: &Passages,
) -> Result<()> {
    const QUOTES: &str =
        "SELECT id, quote FROM annotations WHERE conversation = $1 AND position BETWEEN $2 AND $3 AND quote <> ''";
    const EMPTY: &str = "UPDATE annotations SET quote = '' WHERE conversation = $1 AND id = $2";
    let quotes: Vec<(Id, String)> =
        sql!(QUOTES, conversation, *positions.start(), *positions.end()).all(&mut edit.tx).await?;
    for (id, _) in quotes.into_iter().filter(|(_, quote)| !passages.hold(quote)) {
        sql!(EMPTY, conversation, id).run(&mut edit.tx).await?;
        edit.record(conversation, Change::Annotation, id.0);
    }
    Ok(())
}
