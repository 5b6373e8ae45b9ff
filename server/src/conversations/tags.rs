//! Tags. They belong to the conversation, so every collaborator sees the same ones.

use std::collections::BTreeMap;

use axum::extract::State;
use cothread_app::wire::{List, Tag};

use crate::clock;
use crate::db::{args, for_rows, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::input::{self, Json};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::{Anyone, Caller};

pub const MAX_TAGS: usize = 50;
const MAX_TAG_CHARS: usize = 50;

fn bare(tag: &str) -> &str {
    tag.trim().trim_start_matches(['#', '＃'])
}

pub fn checked(tag: &str) -> Result<String> {
    input::label("tag", bare(tag), MAX_TAG_CHARS)
}

pub fn is_valid(tag: &str) -> bool {
    checked(tag).is_ok()
}

/// `#Data` and `data` are one tag.
pub fn folded(tag: &str) -> String {
    input::fold(bare(tag))
}

/// Returns those that it did not have before, folded.
pub async fn set(edit: &mut Edit, conversation: Id, tags: &[String]) -> Result<Vec<String>> {
    input::at_most("tags", tags.len(), MAX_TAGS)?;
    let mut distinct = BTreeMap::new();
    for tag in tags {
        distinct.entry(folded(tag)).or_insert(checked(tag)?);
    }
    let before: Vec<String> =
        sql!("DELETE FROM tags WHERE conversation = $1 RETURNING folded", conversation).all(&mut edit.tx).await?;
    let added = distinct.keys().filter(|tag| !before.contains(tag)).cloned().collect();
    let rows = distinct.into_iter().map(|(folded, name)| args![conversation, folded, name]);
    for_rows("INSERT INTO tags (conversation, folded, name) {rows}", rows).run(&mut edit.tx).await?;
    Ok(added)
}

/// List the tags of the conversations that the caller can read, the most used first.
#[utoipa::path(get, path = "/tags", tag = "conversations", responses((status = 200, body = List<Tag>)))]
pub async fn list_tags(State(site): State<Site>, Anyone(caller): Anyone) -> Result<Json<List<Tag>>> {
    let text = format!(
        "SELECT MIN(t.name), COUNT(*) FROM ({}) r CROSS JOIN tags t WHERE t.conversation = r.conversation
            AND (SELECT c.trashed_at IS NULL AND {} FROM conversations c WHERE c.id = r.conversation)
         GROUP BY t.folded ORDER BY 2 DESC, t.folded LIMIT 1000",
        Caller::CONVERSATIONS,
        Caller::READS_ALL
    );
    let rows = sql!(text, caller.id, clock::now(), caller.guest).all(&site.db).await?;
    Ok(Json(List { items: rows.into_iter().map(|(name, conversations)| Tag { name, conversations }).collect() }))
}
