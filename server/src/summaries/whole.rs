//! The summary of a whole conversation, which its knowledge document starts with.

use super::digest;
use super::writing::Writer;
use crate::db::{Db, On};
use crate::id::Id;
use crate::models::Models;
use crate::problem::Result;

const INSTRUCTIONS: &str = "You sum up a whole conversation between people and an AI, as the start of a page in a \
    team's knowledge base, for a colleague who was not there. Give no title. Give four sections under bold headings: \
    the goal; conclusions, with exact names, numbers and identifiers; decisions and their reasons; and open questions. \
    Leave out a section that would be empty. Where a later message corrects an earlier one, keep only the later.";

/// `None` if the model can't.
pub async fn written(db: &Db, models: &Models, conversation: Id, through: i64) -> Result<Option<String>> {
    Writer::new(db, models, conversation).await?.write(INSTRUCTIONS, "", 1..=through).await
}

pub async fn extracted(on: On<'_>, conversation: Id, through: i64) -> Result<String> {
    Ok(digest::extracted(on, conversation, 1..=through).await?.text)
}
