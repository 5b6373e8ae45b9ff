//! Carries a conversation's changes to its excerpts, in the transaction that makes them.

use std::collections::{BTreeSet, HashMap};

use super::lens::{MAX_MASKS, Rules, is_shareable, secrets_in};
use crate::db::{Tx, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::secrets::Vault;
use crate::viewer::MessageRow;

record! {
    struct Excerpt {
        share: Id,
        follows_after: Option<i64>,
        last_seq: i64,
    }
}

#[derive(Clone, Copy)]
struct Listed {
    as_of: i64,
    waiting: bool,
}

/// `changed` holds the positions of changed messages, and 0 if access changed. `seq` is the end of the feed.
pub async fn follow(tx: &mut Tx, vault: &Vault, conversation: Id, seq: i64, changed: &BTreeSet<i64>) -> Result<()> {
    const EXCERPTS: &str = "SELECT e.share_id, e.follows_after, e.last_seq FROM shares s CROSS JOIN excerpts e
        WHERE s.conversation = $1 AND NOT s.expired AND e.share_id = s.id";
    let mut rows: Vec<MessageRow> = MessageRow::each(conversation, changed.iter().copied()).all(&mut *tx).await?;
    rows.sort_unstable_by_key(|row| row.position);
    // Most changes are new messages, which only a live excerpt takes.
    let any_withheld = rows.iter().any(|row| row.deleted || row.edited_seq > 0);
    for excerpt in sql!(EXCERPTS, conversation).all::<Excerpt>(&mut *tx).await? {
        if excerpt.follows_after.is_some() || any_withheld || changed.contains(&0) {
            excerpt.follow(tx, vault, seq, &rows, changed.contains(&0)).await?;
        }
    }
    Ok(())
}

impl Excerpt {
    async fn follow(&self, tx: &mut Tx, vault: &Vault, seq: i64, rows: &[MessageRow], mut recheck: bool) -> Result<()> {
        const ENTER: &str = "INSERT INTO excerpt_entries (share_id, position, seq, as_of, waiting) {rows}
            ON CONFLICT (share_id, position) DO UPDATE SET seq = excluded.seq, waiting = excluded.waiting";
        let mut listed = self.listed(tx, rows).await?;
        let mut entries = Vec::new();
        for row in rows {
            let entry = match (listed.get(&row.position).copied(), self.follows_after) {
                (Some(entry), _) if row.deleted || row.edited_seq > entry.as_of => {
                    // The title, or a quote, may have come from it.
                    recheck = true;
                    entry
                }
                (Some(entry), Some(_)) if entry.waiting == is_shareable(row) => {
                    Listed { waiting: !entry.waiting, ..entry }
                }
                // An answer would give away a question that the owner left out.
                (None, Some(after))
                    if row.position > after
                        && is_shareable(row)
                        && row.question().is_none_or(|question| listed.contains_key(&question)) =>
                {
                    Listed { as_of: seq, waiting: false }
                }
                _ => continue,
            };
            let appears = !entry.waiting && !row.deleted && row.edited_seq <= entry.as_of;
            match if appears { self.hide_secrets(tx, vault, row).await? } else { Some(false) } {
                // Earlier messages may hold the new secrets too, so pages load them again.
                Some(new_masks) => recheck |= new_masks,
                None => continue,
            }
            listed.insert(row.position, entry);
            entries.push((row.position, entry));
        }
        entries.extend(recheck.then_some((0, Listed { as_of: 0, waiting: false })));
        if !entries.is_empty() {
            let numbered = entries.iter().zip(self.last_seq + 1..);
            let rows =
                numbered.map(|((position, entry), seq)| args![self.share, *position, seq, entry.as_of, entry.waiting]);
            for_rows(ENTER, rows).run(&mut *tx).await?;
            let last_seq = self.last_seq + entries.len() as i64;
            sql!("UPDATE excerpts SET last_seq = $2 WHERE share_id = $1", self.share, last_seq).run(tx).await?;
        }
        Ok(())
    }

    /// The entries of these messages, and of the questions that they answer.
    async fn listed(&self, tx: &mut Tx, rows: &[MessageRow]) -> Result<HashMap<i64, Listed>> {
        const TEXT: &str = "SELECT e.position, e.as_of, e.waiting FROM ({rows}) v CROSS JOIN excerpt_entries e
            WHERE e.share_id = v.column1 AND e.position = v.column2";
        let positions = rows.iter().flat_map(|row| [Some(row.position), row.question()]).flatten();
        let found: Vec<(i64, i64, bool)> = for_rows(TEXT, positions.map(|at| args![self.share, at])).all(tx).await?;
        Ok(found.into_iter().map(|(position, as_of, waiting)| (position, Listed { as_of, waiting })).collect())
    }

    /// Returns whether that took new masks, or `None` if it can't be done, and the message must stay out.
    async fn hide_secrets(&self, tx: &mut Tx, vault: &Vault, row: &MessageRow) -> Result<Option<bool>> {
        const STORE: &str =
            "UPDATE excerpts SET sealed_rules = $2, rules_version = rules_version + 1 WHERE share_id = $1";
        let secrets = secrets_in(row);
        if secrets.is_empty() {
            return Ok(Some(false));
        }
        let sealed: String =
            sql!("SELECT sealed_rules FROM excerpts WHERE share_id = $1", self.share).one(&mut *tx).await?;
        let Some(mut rules) = Rules::unseal(vault, &sealed) else { return Ok(None) };
        match rules.hide(&secrets) {
            false => Ok(Some(false)),
            true if rules.masks.len() > MAX_MASKS => Ok(None),
            true => Ok(sql!(STORE, self.share, rules.seal(vault)?).run(tx).await.map(|_| Some(true))?),
        }
    }
}
