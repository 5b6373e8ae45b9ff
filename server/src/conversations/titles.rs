//! Titles. An automatic one is the start of a message, so it costs no model call, and follows that message's fate.

use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::headline::headline;
use crate::id::Id;
use crate::problem::Result;

pub const MAX_TITLE_CHARS: usize = 300;

pub async fn rename(edit: &mut Edit, conversation: Id, title: &str) -> Result<()> {
    // Its document is indexed under the title, so search must look at that again.
    const DOCUMENT: &str = "UPDATE shared_texts SET logged_version = 0 WHERE conversation = $1 AND name = 'document'";
    sql!(DOCUMENT, conversation).run(&mut edit.tx).await?;
    set(edit, conversation, title, None).await
}

/// Call when a message's text is new or has changed; a deleted message's is empty. Returns the title, if it changed.
pub async fn follow(edit: &mut Edit, conversation: Id, position: i64, text: &str) -> Result<Option<String>> {
    if !edit.title_from(conversation).is_some_and(|from| from == 0 || from == position) {
        return Ok(None);
    }
    let title = headline(text);
    set(edit, conversation, &title, Some(if title.is_empty() { 0 } else { position })).await?;
    Ok(Some(title))
}

async fn set(edit: &mut Edit, conversation: Id, title: &str, from: Option<i64>) -> Result<()> {
    sql!("UPDATE conversations SET title = $2 WHERE id = $1", conversation, title).run(&mut edit.tx).await?;
    *edit.title_from(conversation) = from;
    edit.record(conversation, Change::Details, 0);
    Ok(())
}
