//! Excerpts: what visitors read. No masked copy is stored. Each read takes the messages as they are now through the
//! link's lens, so an edit or a deletion needs nothing else to take effect.

mod choice;
mod follow;
mod lens;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

pub use choice::Choice;
use cothread_app::wire::Message;
pub use follow::{News, follow, scan_ahead};
pub use lens::Lens;
use lens::{Entry, Rules};
use quick_cache::sync::Cache;

use super::{Audience, MessageRow};
use crate::db::{args, for_rows, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::Site;

/// By link and version of its rules.
static LENSES: LazyLock<Cache<(Id, i64), Arc<Lens>>> = LazyLock::new(|| Cache::new(256));

impl Audience {
    /// What stands between visitors and the conversation. Collaborators have none.
    pub async fn lens(self, site: &Site) -> Result<Option<Arc<Lens>>> {
        match self.excerpt() {
            Some(share) => Ok(Some(lens(site, share).await?)),
            None => Ok(None),
        }
    }
}

async fn lens(site: &Site, share: Id) -> Result<Arc<Lens>> {
    let version = sql!("SELECT rules_version FROM excerpts WHERE share_id = $1", share).optional(&site.db).await?;
    let load = async {
        let sealed = sql!("SELECT sealed_rules FROM excerpts WHERE share_id = $1", share).optional(&site.db).await?;
        // Under another secret key the masks can't be read, so nothing is shown.
        let rules = sealed.and_then(|sealed: String| site.vault.unseal_json::<Rules>(&sealed));
        Lens::new(rules.ok_or_else(Problem::dead_link)?).await.map(Arc::new)
    };
    LENSES.get_or_insert_async(&(share, version.ok_or_else(Problem::dead_link)?), load).await
}

async fn entries(site: &Site, conversation: Id, share: Id, positions: Vec<i64>) -> Result<Vec<Entry>> {
    const TEXT: &str = "SELECT e.position, e.as_of, e.waiting FROM ({rows}) v CROSS JOIN excerpt_entries e
        WHERE e.share_id = v.column1 AND e.position = v.column2";
    let listed: Vec<(i64, (i64, bool))> =
        for_rows(TEXT, positions.into_iter().map(|position| args![share, position])).all(&site.db).await?;
    let listed: HashMap<_, _> = listed.into_iter().collect();
    let rows: Vec<MessageRow> = MessageRow::each(conversation, listed.keys().copied()).all(&site.db).await?;
    let entry = |row: MessageRow| {
        let (as_of, waiting) = listed[&row.position];
        Entry { withheld: row.deleted || row.edited_seq > as_of, waiting, row }
    };
    Ok(rows.into_iter().map(entry).collect())
}

pub(super) async fn read(site: &Site, conversation: Id, share: Id, positions: Vec<i64>) -> Result<Vec<Message>> {
    let wanted = entries(site, conversation, share, positions).await?;
    let referred = entries(site, conversation, share, Entry::referred_to(&wanted)).await?;
    // Loaded last: a live excerpt gains a message and the masks for its secrets together.
    lens(site, share).await?.show(conversation, wanted, referred).await
}

pub async fn title(site: &Site, conversation: Id, share: Id) -> Result<String> {
    const FIRST: &str = "SELECT e.position FROM excerpt_entries e WHERE e.share_id = $1 AND NOT e.waiting
        AND (SELECT NOT deleted AND edited_seq <= e.as_of FROM messages WHERE conversation = $2 AND position = e.position)
        ORDER BY e.position LIMIT 1";
    let lens = lens(site, share).await?;
    if lens.has_title() {
        return Ok(lens.title(None));
    }
    let first = sql!(FIRST, share, conversation).all(&site.db).await?;
    Ok(lens.title(read(site, conversation, share, first).await?.first()))
}
