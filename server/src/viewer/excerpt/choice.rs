//! What an owner chose for an excerpt: checked, scanned for secrets, and ready to preview or to store.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use cothread_app::wire::{self, ExcerptFile, ExcerptPreview, NewShare, SecretKind, Status};
use cothread_redact::{Kind, Secret, find_secrets};

use super::lens::{Entry, Lens, MAX_MASKS, Rules, is_shareable, secrets_in};
use crate::db::{Tx, args, for_rows, sql, storable};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{MessageRow, Owner};
use crate::{input, typeset};

const MAX_MASK_CHARS: usize = 10_000;
const MAX_BYTES_OF_MASKS: usize = 1 << 20;
const MAX_TITLE_CHARS: usize = 300;
const ROWS_AT_ONCE: usize = 256;
const PREVIEWED_AT_ONCE: usize = 200;

pub struct Choice {
    conversation: Id,
    /// Rising.
    positions: Vec<i64>,
    /// For a live excerpt: replies that were being written.
    awaited: Vec<i64>,
    follows_after: Option<i64>,
    as_of: i64,
    /// The end of the feed before the messages were read.
    read_at: i64,
    rules: Rules,
    lens: Arc<Lens>,
    secrets: Vec<Secret>,
    files: Vec<ExcerptFile>,
    /// How many of the masks, from the first, are the owner's own.
    own_masks: usize,
}

impl Choice {
    pub async fn new(site: &Site, owner: &Owner, new: &NewShare) -> Result<Self> {
        let (conversation, asked) = (owner.conversation(), asked_positions(new, owner.last_position)?);
        let mut rules = own_rules(site, conversation, new).await?;
        let (mut positions, mut awaited, mut attached) = (Vec::new(), Vec::new(), Vec::new());
        let mut secrets = find_secrets(rules.title.as_deref().unwrap_or_default());
        let as_of = new.previewed_at.unwrap_or(i64::MAX).clamp(0, owner.cursor);
        for batch in asked.chunks(ROWS_AT_ONCE) {
            let mut rows: Vec<MessageRow> = MessageRow::each(conversation, batch.to_vec()).all(&site.db).await?;
            // What was posted, finished or chosen since the preview is left out. What was edited is withheld.
            let unseen = if new.live { HashSet::new() } else { new_after(site, conversation, as_of).await? };
            rows.retain(|row| row.edited_seq > as_of || !unseen.contains(&row.position));
            let (mut rows, unfit): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_shareable);
            let unfinished = unfit.iter().filter(|row| new.live && row.status == Status::Streaming);
            awaited.extend(unfinished.clone().map(|row| row.position));
            rows.sort_unstable_by_key(|row| row.position);
            positions.extend(rows.iter().map(|row| row.position));
            attached.extend(rows.iter().flat_map(MessageRow::attachments));
            // A reply may repeat a secret that only its question shows to be one.
            let questions = rows.iter().chain(unfinished).filter_map(MessageRow::question);
            let questions: Vec<i64> = questions.filter(|at| asked.binary_search(at).is_err()).collect();
            let questions: Vec<MessageRow> = MessageRow::each(conversation, questions).all(&site.db).await?;
            let scan = move || rows.iter().chain(&questions).flat_map(secrets_in).collect::<Vec<_>>();
            secrets.extend(tokio::task::spawn_blocking(scan).await?);
        }
        let files = describe_files(site, conversation, attached).await?;
        for id in &rules.files {
            let unknown = || Problem::invalid("bad_request", "`files` names a file that no chosen message has.");
            let file = files.iter().find(|file| file.id == *id).ok_or_else(unknown)?;
            secrets.extend(find_secrets(&file.name));
            if file.is_text {
                let text = site.files.text(id.parse()?).await?;
                secrets.extend(tokio::task::spawn_blocking(move || find_secrets(&text)).await?);
            }
        }
        let mut seen = HashSet::new();
        secrets.retain(|secret| seen.insert(secret.text.clone()));
        let own_masks = rules.masks.len();
        rules.hide(&secrets);
        input::at_most("texts to hide, with the likely secrets", rules.masks.len(), MAX_MASKS)?;
        Ok(Self {
            conversation,
            positions,
            awaited,
            follows_after: new.live.then_some(owner.last_position),
            as_of,
            read_at: owner.cursor,
            lens: Arc::new(Lens::new(rules.clone()).await?),
            rules,
            secrets,
            files,
            own_masks,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.positions.is_empty() && self.follows_after.is_none()
    }

    async fn entries(&self, site: &Site, positions: &[i64]) -> Result<Vec<Entry>> {
        let chosen = positions.iter().copied().filter(|position| self.positions.binary_search(position).is_ok());
        let mut rows: Vec<MessageRow> = MessageRow::each(self.conversation, chosen).all(&site.db).await?;
        rows.sort_unstable_by_key(|row| row.position);
        let entry =
            |row: MessageRow| Entry { withheld: row.deleted || row.edited_seq > self.as_of, waiting: false, row };
        Ok(rows.into_iter().map(entry).collect())
    }

    async fn show(&self, site: &Site, positions: &[i64]) -> Result<Vec<wire::Message>> {
        let wanted = self.entries(site, positions).await?;
        let referred = self.entries(site, &Entry::referred_to(&wanted)).await?;
        self.lens.clone().show(self.conversation, wanted, referred).await
    }

    pub async fn preview(self, site: &Site, after: i64) -> Result<ExcerptPreview> {
        let rest = &self.positions[self.positions.partition_point(|position| *position <= after)..];
        let items = typeset::add_html(self.show(site, &rest[..rest.len().min(PREVIEWED_AT_ONCE)]).await?).await?;
        let first = self.show(site, &self.positions[..self.positions.len().min(1)]).await?;
        let secret = |Secret { kind, text }| {
            let kind = match kind {
                Kind::Key => SecretKind::Key,
                Kind::Password => SecretKind::Password,
                Kind::Email => SecretKind::Email,
                Kind::Phone => SecretKind::Phone,
            };
            wire::Secret { kind, text }
        };
        Ok(ExcerptPreview {
            title: self.lens.title(first.first()),
            items,
            total: self.positions.len() as i64,
            unused_masks: self.unused_masks(site).await?,
            secrets: self.secrets.into_iter().map(secret).collect(),
            files: self.files,
            cursor: self.as_of,
        })
    }

    async fn unused_masks(&self, site: &Site) -> Result<Vec<String>> {
        let mut unused: BTreeSet<usize> = (0..self.own_masks).collect();
        self.strike_used(&mut unused, Vec::from_iter(self.rules.title.clone())).await?;
        let mut batches = self.positions.chunks(ROWS_AT_ONCE);
        while let Some(batch) = batches.next().filter(|_| !unused.is_empty()) {
            let rows = self.entries(site, batch).await?.into_iter().map(|entry| entry.row);
            self.strike_used(&mut unused, rows.flat_map(|row| [row.content, row.author_name]).collect()).await?;
        }
        for file in &self.files {
            if !unused.is_empty() && self.rules.files.contains(&file.id) {
                let text = if file.is_text { site.files.text(file.id.parse()?).await? } else { String::new() };
                self.strike_used(&mut unused, vec![file.name.clone(), text]).await?;
            }
        }
        Ok(unused.into_iter().map(|index| self.rules.masks[index].clone()).collect())
    }

    async fn strike_used(&self, unused: &mut BTreeSet<usize>, texts: Vec<String>) -> Result<()> {
        let lens = self.lens.clone();
        let look = move || texts.iter().flat_map(|text| lens.masks.found_in(text)).collect::<HashSet<_>>();
        let found = tokio::task::spawn_blocking(look).await?;
        unused.retain(|index| !found.contains(index));
        Ok(())
    }

    /// Stores it for a new link. Returns the messages that changed after it was read, for [`super::follow`].
    pub async fn store(self, site: &Site, tx: &mut Tx, share: Id) -> Result<Vec<i64>> {
        const EXCERPT: &str = "INSERT INTO excerpts (share_id, sealed_rules, follows_after) VALUES ($1, $2, $3)";
        const ENTRIES: &str = "INSERT INTO excerpt_entries (share_id, position, seq, as_of, waiting) {rows}";
        const CHANGED: &str = "SELECT DISTINCT subject FROM changes
            WHERE conversation = $1 AND seq > $2 AND kind IN ('text', 'import', 'state')";
        sql!(EXCERPT, share, site.vault.seal_json(&self.rules)?, self.follows_after).run(&mut *tx).await?;
        let shown = self.positions.iter().map(|position| (*position, false));
        let entries = shown.chain(self.awaited.iter().map(|position| (*position, true))).zip(1..);
        let rows: Vec<_> =
            entries.map(|((at, waiting), seq): (_, i64)| args![share, at, seq, self.as_of, waiting]).collect();
        sql!("UPDATE excerpts SET last_seq = $2 WHERE share_id = $1", share, rows.len() as i64).run(&mut *tx).await?;
        for_rows(ENTRIES, rows).run(&mut *tx).await?;
        Ok(sql!(CHANGED, self.conversation, self.read_at).all(tx).await?)
    }
}

/// Rising, and each once.
fn asked_positions(new: &NewShare, last: i64) -> Result<Vec<i64>> {
    let Some(asked) = &new.positions else { return Ok((1..=last).collect()) };
    match asked.iter().find(|position| !(1..=last).contains(*position)) {
        Some(stray) => {
            Err(Problem::invalid("bad_request", format!("`positions` holds {stray}, but there is no message there.")))
        }
        None => Ok(asked.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()),
    }
}

/// The feed doesn't say which state changed, so any such change to one of several replies counts as choosing it.
async fn new_after(site: &Site, conversation: Id, seq: i64) -> Result<HashSet<i64>> {
    const TEXT: &str =
        "SELECT c.subject FROM changes c WHERE c.conversation = $1 AND c.seq > $2
        AND (c.kind IN ('text', 'import') OR c.kind = 'state' AND (
            SELECT COUNT(*) FROM messages WHERE conversation = $1 AND author_type = 'agent' AND reply_to =
                (SELECT reply_to FROM messages WHERE conversation = $1 AND position = c.subject AND author_type = 'agent')
        ) > 1)";
    Ok(sql!(TEXT, conversation, seq).all(&site.db).await?.into_iter().collect())
}

async fn own_rules(site: &Site, conversation: Id, new: &NewShare) -> Result<Rules> {
    // An automatic title is the start of a message that may not be in the excerpt.
    const CHOSEN_TITLE: &str = "SELECT title FROM conversations WHERE id = $1 AND title_from IS NULL";
    let masks: Vec<String> = new.masks.iter().flatten().cloned().map(storable).collect();
    for list in [&masks, &new.reveal] {
        input::at_most("texts to hide or reveal", list.len(), MAX_MASKS)?;
        input::at_most("bytes to hide or reveal", list.iter().map(String::len).sum(), MAX_BYTES_OF_MASKS)?;
        list.iter()
            .try_for_each(|text| input::at_most("characters in a mask", text.chars().count(), MAX_MASK_CHARS))?;
    }
    let title = match new.title.as_deref() {
        Some(title) if title.trim().is_empty() => None,
        Some(title) => Some(input::label("title", title, MAX_TITLE_CHARS)?),
        None => sql!(CHOSEN_TITLE, conversation).optional(&site.db).await?,
    };
    let files = new.files.iter().cloned().collect::<BTreeSet<_>>().into_iter().collect();
    Ok(Rules { title, masks, reveal: new.reveal.clone(), files })
}

async fn describe_files(site: &Site, conversation: Id, attached: Vec<wire::Attachment>) -> Result<Vec<ExcerptFile>> {
    const TEXT: &str = "SELECT a.id, a.name, a.is_text FROM ({rows}) v CROSS JOIN attachments a
        WHERE a.id = v.column1 AND a.conversation = v.column2";
    let ids = attached.iter().filter_map(|file| file.id.parse::<Id>().ok());
    let rows: Vec<(Id, _, _)> = for_rows(TEXT, ids.map(|id| args![id, conversation])).all(&site.db).await?;
    Ok(rows.into_iter().map(|(id, name, is_text)| ExcerptFile { id: id.to_string(), name, is_text }).collect())
}
