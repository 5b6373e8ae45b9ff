//! Cuts knowledge documents into the pieces that are indexed, and carries those to the log.

use std::collections::HashMap;

use cothread_app::markdown;

use super::log::draw_numbers;
use super::sources::shelf;
use crate::db::{Tx, args, for_rows, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::Result;
use crate::{clock, cues, input, passages, together};

/// The number of the piece that is the title.
pub const TITLE: i64 = 1;
const PREVIEW_CHARS: usize = 220;
const DOCUMENTS_AT_ONCE: usize = 8;
const PIECES_AT_ONCE: usize = 500;

/// Each heading starts a passage, unless it follows another.
fn passages_of(text: &str) -> Vec<String> {
    let (text, mut sections, mut has_body) = (cues::unlinked(text, false), vec![String::new()], false);
    for (line, is_heading) in cues::lines(&text) {
        match sections.last_mut() {
            Some(section) if !(is_heading && has_body) => *section += line,
            _ => sections.push(line.to_owned()),
        }
        has_body = !is_heading && (has_body || !line.trim().is_empty());
    }
    let pieces = sections.iter().flat_map(|section| passages::pieces(section)).map(|(_, piece)| piece.trim());
    pieces.filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}

fn preview(passage: &str) -> String {
    let is_label = |line: &str| line.starts_with("**") && line.trim_end().ends_with("**");
    let body = cues::lines(passage).filter(|(line, is_heading)| !is_heading && !is_label(line));
    input::shortened(&markdown::plain(&body.map(|(line, _)| line).collect::<String>()), PREVIEW_CHARS)
}

/// Brings a document's pieces level with its `text` and its title; with no document, empties them. The conversation
/// must be held.
pub async fn cut(tx: &mut Tx, conversation: Id, text: &str) -> Result<()> {
    const NAME: &str = "SELECT COALESCE(d.title, c.title) FROM documents d CROSS JOIN conversations c
        WHERE d.conversation = $1 AND c.id = $1";
    const STORED: &str = "SELECT number, text FROM document_pieces WHERE conversation = $1 ORDER BY number";
    const STORE: &str = "INSERT INTO document_pieces (conversation, number, logged, text) {rows}
        ON CONFLICT (conversation, number) DO UPDATE SET logged = FALSE, text = excluded.text";
    const TOUCH: &str = "UPDATE documents SET preview = $2, updated_at = $3 WHERE conversation = $1";
    const DONE: &str = "UPDATE shared_texts SET logged_version = version WHERE conversation = $1 AND name = 'document'";
    let title: Option<String> = sql!(NAME, conversation).optional(&mut *tx).await?;
    let mut fresh = if title.is_some() { passages_of(text) } else { Vec::new() };
    let start = fresh.first().map(|first| preview(first)).unwrap_or_default();
    let stored: Vec<(i64, String)> = sql!(STORED, conversation).all(&mut *tx).await?;

    // A piece that stays keeps its vectors, and one that is reworded most often keeps its number.
    let (mut changed, mut title, unused) = (HashMap::new(), title, stored.last().map_or(TITLE, |last| last.0) + 1);
    let mut freed = Vec::new();
    for (number, text) in stored.into_iter().filter(|(_, text)| !text.is_empty()) {
        match fresh.iter().position(|piece| *piece == text) {
            _ if number == TITLE && title.take_if(|title| *title == text).is_some() => {}
            Some(at) if number != TITLE => drop(fresh.remove(at)),
            _ => {
                changed.insert(number, String::new());
                freed.extend((number != TITLE).then_some(number));
            }
        }
    }
    changed.extend(freed.into_iter().chain(unused..).zip(fresh));
    changed.extend(title.filter(|title| !title.is_empty()).map(|title| (TITLE, title)));
    let rows: Vec<_> = changed.into_iter().map(|(number, text)| args![conversation, number, false, text]).collect();
    if for_rows(STORE, rows).run(&mut *tx).await? > 0 {
        sql!(TOUCH, conversation, start, clock::now()).run(&mut *tx).await?;
    }
    sql!(DONE, conversation).run(tx).await?;
    Ok(())
}

/// Cuts the documents that people have changed, and numbers the pieces that have. Returns whether there may be more.
pub(super) async fn carry(hub: &Hub) -> Result<bool> {
    const EDITED: &str =
        "SELECT conversation FROM shared_texts WHERE name = 'document' AND version > logged_version LIMIT $1";
    const BEHIND: &str = "SELECT conversation, number FROM document_pieces WHERE NOT logged LIMIT $1";
    const ADVANCE: &str = "UPDATE document_pieces SET logged = TRUE FROM ({rows}) v
        WHERE conversation = v.column1 AND number = v.column2 RETURNING conversation, number, text <> ''";
    const ENTER: &str = "INSERT INTO search_entries (conversation, position, text_number, waiting) {rows}
        ON CONFLICT (conversation, position) DO UPDATE
        SET text_number = excluded.text_number, waiting = excluded.waiting, vector_number = NULL, vectors = NULL";
    let db = &hub.site.db;
    let edited: Vec<Id> = sql!(EDITED, DOCUMENTS_AT_ONCE as i64).all(db).await?;
    for &conversation in &edited {
        let mut edit = Edit::begin(hub, [conversation]).await?;
        let state = together::document_state(&mut edit.tx, conversation).await?;
        let text = tokio::task::spawn_blocking(move || together::plain_text(&state)).await??;
        cut(&mut edit.tx, conversation, &text).await?;
        edit.commit().await?;
    }
    let behind: Vec<(Id, i64)> = sql!(BEHIND, PIECES_AT_ONCE as i64).all(db).await?;
    if !behind.is_empty() {
        let mut edit = Edit::begin(hub, behind.iter().map(|(id, _)| *id).collect::<Vec<_>>()).await?;
        let before = draw_numbers(&mut edit.tx, behind.len() as i64).await?;
        let rows: Vec<_> = behind.iter().map(|(id, number)| args![*id, *number]).collect();
        let advanced: Vec<(Id, i64, bool)> = for_rows(ADVANCE, rows).all(&mut edit.tx).await?;
        let entry = |((id, piece, has_text), number): ((Id, i64, bool), i64)| {
            args![shelf(id), piece, number, has_text.then_some(1_i64)]
        };
        for_rows(ENTER, advanced.into_iter().zip(before + 1..).map(entry)).run(&mut edit.tx).await?;
        edit.commit().await?;
    }
    Ok(edited.len() == DOCUMENTS_AT_ONCE || behind.len() == PIECES_AT_ONCE)
}

#[cfg(test)]
mod tests {
    #[test]
    fn passages_start_at_headings_and_hold_no_links() {
        let text = "## A\n\n### Why?\n\n```sh\n# not one\n```\n\nSo. [#1 \\[Ada\\]](/c/1f/m/1)\n\n### How?\n\nThus.";
        assert_eq!(super::passages_of(text), ["## A\n\n### Why?\n\n```sh\n# not one\n```\n\nSo.", "### How?\n\nThus."]);
    }
}
