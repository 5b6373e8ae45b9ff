//! Carries changes from each conversation's feed to the one log that indexes follow.
//!
//! A post only leaves its conversation ahead of `logged_seq`. Numbers are drawn here, in batches, under the workspace
//! row's lock, so posts never queue on that lock and no late commit is skipped.

use super::sources::NOTES;
use crate::db::{Db, Tx, args, for_rows, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::problem::Result;

const CHANGES_AT_ONCE: i64 = 4000;

/// Reserves `count` numbers, and returns the one before them.
pub async fn draw_numbers(tx: &mut Tx, count: i64) -> Result<i64> {
    const DRAW: &str = "UPDATE workspace SET search_number = search_number + $1 RETURNING search_number - $1";
    Ok(sql!(DRAW, count).one(tx).await?)
}

/// Returns whether there may be more to carry.
pub async fn carry_changes(hub: &Hub) -> Result<bool> {
    // A purged conversation waits until its rows have been erased. History waits until its import is over, since
    // indexing takes more than storing does.
    const BEHIND: &str = "SELECT id FROM conversations c WHERE last_seq > logged_seq AND NOT (purged AND last_position > 0)
        AND NOT ($1 AND COALESCE((SELECT kind FROM changes WHERE conversation = c.id AND seq = c.last_seq), '') = 'import')
        ORDER BY updated_at DESC LIMIT 500";
    const SPANS: &str = "SELECT id, logged_seq, last_seq, purged FROM conversations WHERE id IN ({rows})";
    const ENTER: &str = "INSERT INTO search_entries (conversation, position, text_number, waiting)
        SELECT c.conversation, CASE WHEN c.kind IN ('text', 'import') THEN c.subject ELSE -2 - c.subject END,
            MAX(c.seq + v.column4), MIN(CASE WHEN c.kind IN ('import', 'passage') THEN 1 WHEN c.kind <> 'words' THEN 0 END)
        FROM ({rows}) v CROSS JOIN changes c
        WHERE c.conversation = v.column1 AND c.seq > v.column2 AND c.seq <= v.column3
            AND c.kind IN ('text', 'import', 'annotation', 'passage', 'words')
        GROUP BY 1, 2
        ON CONFLICT (conversation, position) DO UPDATE
        SET text_number = excluded.text_number, waiting = excluded.waiting, vector_number = NULL, vectors = NULL";
    const TITLES: &str = "INSERT INTO search_entries (conversation, position, text_number)
        SELECT n.id, -1, v.column4 FROM ({rows}) v CROSS JOIN conversations n
        WHERE n.id = v.column1 AND n.title_from IS NULL AND (v.column2 < 0 OR EXISTS (SELECT 1 FROM changes c
            WHERE c.conversation = v.column1 AND c.seq > v.column2 AND c.seq <= v.column3 AND c.kind = 'details'))
        ON CONFLICT (conversation, position) DO UPDATE SET text_number = excluded.text_number";
    const BURY: &str = "INSERT INTO search_entries (conversation, position, text_number) {rows}";
    const ADVANCE: &str = "UPDATE conversations SET logged_seq = v.column2 FROM ({rows}) v WHERE id = v.column1";

    let behind: Vec<Id> = sql!(BEHIND, hub.site.limits.is_importing()).all(&hub.site.db).await?;
    if behind.is_empty() {
        return Ok(false);
    }
    let mut edit = Edit::begin(hub, behind.clone()).await?;
    let mut number = draw_numbers(&mut edit.tx, CHANGES_AT_ONCE + behind.len() as i64).await?;
    let spans: Vec<(Id, i64, i64, bool)> =
        for_rows(SPANS, behind.iter().map(|id| args![*id])).all(&mut edit.tx).await?;
    let (mut entered, mut titles, mut buried, mut advanced) = (vec![], vec![], vec![], vec![]);
    // Every conversation gets a share, so that a large import never holds up a post.
    let share = CHANGES_AT_ONCE / spans.len() as i64;
    let mut more = behind.len() == 500;
    for (id, after, last, purged) in spans {
        let through = if purged { last } else { last.min(after + share) };
        if purged {
            buried.push(args![id, 0, number + 1]);
        } else {
            entered.push(args![id, after, through, number - after]);
            titles.push(args![id, after, through, number + share + 1]);
        }
        advanced.push(args![id, through]);
        number += share + 1;
        more |= through < last;
    }
    for (text, rows) in [(ENTER, entered), (TITLES, titles), (BURY, buried), (ADVANCE, advanced)] {
        for_rows(text, rows).run(&mut edit.tx).await?;
    }
    edit.commit().await?;
    Ok(more)
}

/// The notes are not in the feed, so their own version says when they have changed.
pub async fn carry_notes(db: &Db) -> Result<()> {
    const BEHIND: &str = "name = 'notes' AND version > logged_version";
    const ENTER: &str = "INSERT INTO search_entries (conversation, position, text_number) {rows}
        ON CONFLICT (conversation, position) DO UPDATE SET text_number = excluded.text_number";
    let behind: Vec<Id> = sql!(format!("SELECT conversation FROM shared_texts WHERE {BEHIND}")).all(db).await?;
    if behind.is_empty() {
        return Ok(());
    }
    let mut tx = db.write().await?;
    let before = draw_numbers(&mut tx, behind.len() as i64).await?;
    let advance = format!(
        "UPDATE shared_texts SET logged_version = version WHERE {BEHIND} AND conversation IN ({{rows}}) RETURNING conversation"
    );
    let advanced: Vec<Id> = for_rows(advance, behind.into_iter().map(|id| args![id])).all(&mut tx).await?;
    for_rows(ENTER, advanced.into_iter().zip(before + 1..).map(|(id, number)| args![id, NOTES, number]))
        .run(&mut tx)
        .await?;
    Ok(tx.commit().await?)
}
