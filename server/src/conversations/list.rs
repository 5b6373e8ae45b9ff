//! Lists of conversations.

use axum::extract::State;
use cothread_app::wire::{ConversationPage, Shelf};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{describe, tags};
use crate::db::sql;
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::{Anyone, Caller};
use crate::{clock, notices};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Listing {
    #[serde(default)]
    #[param(inline)]
    filter: Shelf,
    /// Only those with this tag, in any letter case.
    tag: Option<String>,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 100 by default, up to 1,000.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<i64>,
}

/// List the conversations that the caller can read.
#[utoipa::path(get, path = "/conversations", tag = "conversations", params(Listing),
    responses((status = 200, body = ConversationPage)))]
pub async fn list_conversations(
    State(site): State<Site>,
    Anyone(caller): Anyone,
    Query(listing): Query<Listing>,
) -> Result<Json<ConversationPage>> {
    const PINNED: &str = "SELECT conversation FROM bookmarks WHERE user_id = $1 AND pinned";
    let (limit, (at, id)) = (input::limit(listing.limit, 100, 1000)?, input::page_mark(listing.before.as_deref())?);
    let (all, whole) = (Caller::CONVERSATIONS, Caller::READS_ALL);
    // A visitor learns nothing of activity, tags or archiving, not even from the order of their list.
    let active_at = format!("CASE WHEN {whole} THEN c.updated_at ELSE r.joined_at END");
    let current = format!(
        "c.trashed_at IS NULL AND NOT (c.archived AND {whole}) AND NOT (c.run AND COALESCE(r.role, '') = 'owner')"
    );
    let shelf = match listing.filter {
        Shelf::All => current,
        Shelf::Mine => format!("{current} AND r.role = 'owner'"),
        Shelf::Shared => format!("{current} AND r.role <> 'owner'"),
        Shelf::Workspace => format!("{current} AND c.open AND NOT $3"),
        Shelf::Archived => format!("c.trashed_at IS NULL AND c.archived AND {whole}"),
        Shelf::Trash => "c.trashed_at IS NOT NULL AND r.role = 'owner'".to_owned(),
    };
    let text = format!(
        "SELECT {active_at}, c.id FROM ({all}) r CROSS JOIN conversations c WHERE c.id = r.conversation AND {shelf}
            AND ($4 = '' OR {whole} AND (SELECT name FROM tags WHERE conversation = c.id AND folded = $4) IS NOT NULL)
            AND ({active_at}, c.id) < ($5, $6) ORDER BY 1 DESC, 2 DESC LIMIT $7"
    );
    let tag = tags::folded(listing.tag.as_deref().unwrap_or_default());
    let mut rows: Vec<(i64, Id)> =
        sql!(text, caller.id, clock::now(), caller.guest, tag, at, id, limit + 1).all(&site.db).await?;
    let next = input::cut_page(&mut rows, limit).map(|(at, id)| format!("{at}_{id}"));
    let pinned = if listing.before.is_none() { sql!(PINNED, caller.id).all(&site.db).await? } else { Vec::new() };
    let mut pinned = describe(&site, &caller, pinned).await?;
    pinned.retain(|conversation| conversation.purge_at.is_none());
    pinned.sort_by(|one, other| one.title.cmp(&other.title));
    Ok(Json(ConversationPage {
        items: describe(&site, &caller, rows.into_iter().map(|(_, id)| id).collect()).await?,
        next,
        pinned,
        unseen_notices: notices::unseen(&site.db, &caller).await?,
    }))
}
