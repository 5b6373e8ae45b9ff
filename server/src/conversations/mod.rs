//! Conversations: making, listing, naming and deleting them, and who is in them.

pub mod members;
mod purge;
mod routes;
pub mod titles;

use cothread_app::wire::Role;
pub use purge::purge_deleted;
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
    const INSERT: &str = "INSERT INTO conversations (id, title, title_from, import_key, created_at, updated_at) {rows}";
    let rows = conversations.iter().map(|new| {
        let title_from = new.title.is_none().then_some(0);
        let title = new.title.as_deref().unwrap_or_default();
        args![new.id, title, title_from, new.import_key.clone(), new.created_at, new.created_at]
    });
    let ids: Vec<Id> = conversations.iter().map(|new| new.id).collect();
    for_rows(INSERT, rows).run(&mut edit.tx).await?;
    members::add(edit, &ids, owner, Role::Owner, None).await?;
    edit.hold(ids).await
}
