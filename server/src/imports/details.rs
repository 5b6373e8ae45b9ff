//! A new conversation's tags, notes and memory. A repeat leaves them as people have made them since.

use cothread_app::wire::{Folding, MAX_CORRECTIONS_CHARS, MAX_SHARED_TEXT_LENGTH};
use cothread_transcripts::Details;

use super::report::{Loss, Report};
use super::store::{MAX_LABEL_CHARS, Target};
use crate::context::folding::{self, Settings};
use crate::conversations::tags::{self, MAX_TAGS};
use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::input::shortened;
use crate::problem::Result;
use crate::together;

pub async fn store(
    edit: &mut Edit,
    report: &mut Report,
    Target { id, entry, .. }: Target,
    details: &Details,
) -> Result<()> {
    let Details { tags, archived, notes, corrections, corrected_by, folding, .. } = details;
    let valid: Vec<String> = tags.iter().filter(|tag| tags::is_valid(tag)).take(MAX_TAGS).cloned().collect();
    (valid.len()..tags.len()).for_each(|_| report.lose(entry, Loss::Tag));
    if !valid.is_empty() {
        tags::set(edit, id, &valid).await?;
    }
    if *archived {
        sql!("UPDATE conversations SET archived = TRUE WHERE id = $1", id).run(&mut edit.tx).await?;
        crate::documents::request_after_import(&mut edit.tx, id).await?;
    }
    if notes.encode_utf16().count() > MAX_SHARED_TEXT_LENGTH as usize {
        report.lose(entry, Loss::Notes);
    } else if !notes.is_empty() {
        together::start_notes(&mut edit.tx, id, notes).await?;
    }
    if corrections.is_empty() && folding.is_none() {
        return Ok(());
    }
    let read = |json: &serde_json::Value| folding::checked(serde_json::from_value(json.clone()).ok()?).ok();
    let has_own = folding.is_some();
    match folding.as_ref().map_or(Some(Folding::USUAL), read) {
        Some(folding) if corrections.chars().count() <= MAX_CORRECTIONS_CHARS => {
            let (seq, corrections) = (edit.record(id, Change::Memory, 0), corrections.clone());
            let corrected_by = corrected_by.as_deref().map(|name| shortened(name, MAX_LABEL_CHARS));
            Settings { cursor: seq, folding, corrections, corrected_by, corrected_seq: seq, in_group: false }
                .store(&mut edit.tx, id, has_own.then_some(folding))
                .await?;
        }
        _ => report.lose(entry, Loss::Memory),
    }
    Ok(())
}
