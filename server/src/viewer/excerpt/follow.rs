//! Carries a conversation's changes to its excerpts, in the transaction that makes them.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use cothread_redact::Secret;

use super::lens::{MAX_MASKS, Rules, is_shareable, secrets_in};
use crate::db::{Db, Tx, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::secrets::Vault;
use crate::viewer::MessageRow;

const EXCERPTS: &str = "SELECT e.share_id, e.follows_after, e.last_seq FROM shares s CROSS JOIN excerpts e
    WHERE s.conversation = $1 AND NOT s.expired AND e.share_id = s.id";
/// A shorter text is scanned in less time than a commit takes.
const SCANNED_AHEAD_BYTES: usize = 4096;

/// What a transaction did to one conversation.
#[derive(Default)]
pub struct News {
    /// Those of changed messages, and 0 if access changed.
    pub positions: BTreeSet<i64>,
    /// The likely secrets of those that have been scanned.
    pub secrets: HashMap<i64, Vec<Secret>>,
}

record! {
    struct Excerpt {
        share: Id,
        follows_after: Option<i64>,
        last_seq: i64,
    }
}

record! {
    #[derive(Clone, Copy)]
    struct Listed {
        as_of: i64,
        waiting: bool,
        withheld: bool,
    }
}

/// Scans a long message that a live excerpt will take, so that other writers needn't wait for that.
pub async fn scan_ahead(db: &Db, conversation: Id, message: &MessageRow) -> Result<Option<Vec<Secret>>> {
    let is_live = |excerpt: &Excerpt| excerpt.follows_after.is_some();
    if message.content.len() < SCANNED_AHEAD_BYTES || !sql!(EXCERPTS, conversation).all(db).await?.iter().any(is_live) {
        return Ok(None);
    }
    scan(message.clone()).await.map(Some)
}

async fn scan(row: MessageRow) -> Result<Vec<Secret>> {
    Ok(tokio::task::spawn_blocking(move || secrets_in(&row)).await?)
}

/// `seq` is the end of the feed.
pub async fn follow(tx: &mut Tx, vault: &Vault, conversation: Id, seq: i64, news: News) -> Result<()> {
    let mut rows: Vec<MessageRow> = MessageRow::each(conversation, news.positions.clone()).all(&mut *tx).await?;
    rows.sort_unstable_by_key(|row| row.position);
    let access_changed = news.positions.contains(&0);
    // Most changes are new messages, which only a live excerpt takes.
    let concerns_all = access_changed || rows.iter().any(|row| row.deleted || row.edited_seq > 0);
    let excerpts: Vec<Excerpt> = sql!(EXCERPTS, conversation).all(&mut *tx).await?;
    let mut follower = Follower { tx, vault, conversation, seq, secrets: news.secrets };
    for excerpt in excerpts.iter().filter(|excerpt| concerns_all || excerpt.follows_after.is_some()) {
        follower.follow(excerpt, &rows, access_changed).await?;
    }
    Ok(())
}

struct Follower<'a> {
    tx: &'a mut Tx,
    vault: &'a Vault,
    conversation: Id,
    seq: i64,
    secrets: HashMap<i64, Vec<Secret>>,
}

impl Follower<'_> {
    /// `reload` tells visitors that the title or other messages may read differently now.
    async fn follow(&mut self, excerpt: &Excerpt, rows: &[MessageRow], mut reload: bool) -> Result<()> {
        const ENTER: &str = "INSERT INTO excerpt_entries (share_id, position, seq, as_of, waiting) {rows}
            ON CONFLICT (share_id, position) DO UPDATE SET seq = excluded.seq, waiting = excluded.waiting";
        let mut listed = self.listed(excerpt.share, rows).await?;
        let mut entries = Vec::new();
        for row in rows {
            // An answer would give away a question that was left out, or taken back.
            let question = row.question().map(|question| listed.get(&question));
            let showable = is_shareable(row) && !question.flatten().is_some_and(|question| question.withheld);
            let known = listed.get(&row.position).copied();
            let entry = match (known, excerpt.follows_after) {
                (Some(entry), _) if entry.withheld => entry,
                (Some(entry), Some(_)) if entry.waiting && showable => Listed { waiting: false, ..entry },
                (Some(entry), Some(_)) if !entry.waiting && !is_shareable(row) => Listed { waiting: true, ..entry },
                (None, Some(after)) if row.position > after && showable && !matches!(question, Some(None)) => {
                    Listed { as_of: self.seq, waiting: false, withheld: false }
                }
                _ => continue,
            };
            if !entry.waiting && !entry.withheld {
                let Some(new_masks) = self.hide_secrets(excerpt.share, row).await? else { continue };
                reload |= new_masks || excerpt.last_seq == 0 || self.is_referred_to(row).await?;
            }
            reload |= known.is_some();
            listed.insert(row.position, entry);
            entries.push((row.position, entry.as_of, entry.waiting));
        }
        entries.extend(reload.then_some((0, 0, false)));
        if !entries.is_empty() {
            let last_seq = excerpt.last_seq + entries.len() as i64;
            let numbered = entries.into_iter().zip(excerpt.last_seq + 1..);
            let rows = numbered.map(|((at, as_of, waiting), seq)| args![excerpt.share, at, seq, as_of, waiting]);
            for_rows(ENTER, rows).run(&mut *self.tx).await?;
            const ADVANCE: &str = "UPDATE excerpts SET last_seq = $2 WHERE share_id = $1";
            sql!(ADVANCE, excerpt.share, last_seq).run(&mut *self.tx).await?;
        }
        Ok(())
    }

    /// The entries of these messages, and of the questions that they answer.
    async fn listed(&mut self, share: Id, rows: &[MessageRow]) -> Result<HashMap<i64, Listed>> {
        const TEXT: &str = "SELECT e.position, e.as_of, e.waiting,
                (SELECT deleted OR edited_seq > e.as_of FROM messages WHERE conversation = v.column3 AND position = v.column2)
            FROM ({rows}) v CROSS JOIN excerpt_entries e WHERE e.share_id = v.column1 AND e.position = v.column2";
        let positions = rows.iter().flat_map(|row| [Some(row.position), row.question()]).flatten();
        let wanted = for_rows(TEXT, positions.map(|at| args![share, at, self.conversation]));
        Ok(wanted.all(&mut *self.tx).await?.into_iter().collect())
    }

    /// A reply enters when it ends, by when later messages may have quoted or answered it.
    async fn is_referred_to(&mut self, row: &MessageRow) -> Result<bool> {
        const TEXT: &str = "SELECT EXISTS (SELECT 1 FROM messages
            WHERE conversation = $1 AND position > $2 AND $2 IN (reply_to, quote_position))";
        Ok(row.question().is_some() && sql!(TEXT, self.conversation, row.position).one(&mut *self.tx).await?)
    }

    /// Returns whether that took new masks, or `None` if it can't be done, and the message must stay out.
    async fn hide_secrets(&mut self, share: Id, row: &MessageRow) -> Result<Option<bool>> {
        const LOAD: &str = "SELECT sealed_rules FROM excerpts WHERE share_id = $1";
        const STORE: &str =
            "UPDATE excerpts SET sealed_rules = $2, rules_version = rules_version + 1 WHERE share_id = $1";
        let secrets = match self.secrets.entry(row.position) {
            Entry::Occupied(scanned) => scanned.into_mut(),
            Entry::Vacant(unscanned) => unscanned.insert(scan(row.clone()).await?),
        };
        if secrets.is_empty() {
            return Ok(Some(false));
        }
        let sealed: String = sql!(LOAD, share).one(&mut *self.tx).await?;
        let Some(mut rules) = self.vault.unseal_json::<Rules>(&sealed) else { return Ok(None) };
        match rules.hide(&*secrets) {
            false => Ok(Some(false)),
            true if rules.masks.len() > MAX_MASKS => Ok(None),
            true => {
                Ok(sql!(STORE, share, self.vault.seal_json(&rules)?).run(&mut *self.tx).await.map(|_| Some(true))?)
            }
        }
    }
}
