//! Conversations: making, listing, naming and organising them, and who is in them.

pub mod access;
pub mod bookmarks;
mod describe;
mod list;
mod members;
mod routes;
pub mod tags;
pub mod titles;

pub use describe::{KEPT_IN_TRASH, describe, describe_one};
pub use routes::routes;

use crate::db::{args, for_rows};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;

pub struct NewConversation {
    pub id: Id,
    /// Without one, the first message names it.
    pub title: Option<String>,
    pub import_key: Option<String>,
    pub created_at: i64,
}

/// Makes conversations that only `owner` can read, and holds them.
pub async fn create(edit: &mut Edit, owner: Id, conversations: &[NewConversation]) -> Result<()> {
    const INSERT: &str =
        "INSERT INTO conversations (id, title, title_from, import_key, created_at, updated_at, idle_from) {rows}";
    let rows = conversations.iter().map(|new| {
        let title_from = new.title.is_none().then_some(0);
        let title = new.title.as_deref().unwrap_or_default();
        args![new.id, title, title_from, new.import_key.clone(), new.created_at, new.created_at, crate::clock::now()]
    });
    let ids: Vec<Id> = conversations.iter().map(|new| new.id).collect();
    for_rows(INSERT, rows).run(&mut edit.tx).await?;
    access::own(edit, &ids, owner).await?;
    edit.hold(ids).await
}
