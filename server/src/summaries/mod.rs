//! Summaries, written in the background: the rolling one that contexts start from, and one for each stage.

mod catch_up;
mod changes;
mod digest;
mod fold;
mod stage;
pub mod whole;
mod writing;

use std::sync::Arc;
use std::time::Duration;

pub use changes::{after_a_pause, any_since, outdate, withdraw};
use tokio::sync::Semaphore;
use tokio::time::sleep;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use writing::Writer;

use crate::clock;
use crate::context::folding::Settings;
use crate::db::sql;
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::models::Models;
use crate::problem::{Result, contained};
use crate::site::state_with_site;

/// So that summaries never crowd turns out of a provider's rate limit.
const JOBS_AT_ONCE: usize = 2;
const CATCH_UPS_AT_ONCE: usize = 4;
const LEASE: Duration = Duration::from_secs(9);
const GATHER: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Summaries {
    hub: Hub,
    models: Models,
    catch_ups: Arc<Semaphore>,
}
state_with_site!(Summaries, |summaries| summaries.hub.site);

/// One look at a conversation's summaries.
struct Job {
    hub: Hub,
    conversation: Id,
    writer: Writer,
    /// The end of the feed before anything was read.
    cursor: i64,
    last_position: i64,
    /// The messages up to here belong to no open turn.
    settled: i64,
}

pub fn routes(summaries: Summaries) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(catch_up::catch_up)).with_state(summaries)
}

impl Summaries {
    pub fn start(hub: Hub, models: Models) -> Self {
        let summaries = Self { hub, models, catch_ups: Arc::new(Semaphore::new(CATCH_UPS_AT_ONCE)) };
        for _ in 0..JOBS_AT_ONCE {
            tokio::spawn(summaries.clone().work());
        }
        summaries
    }

    async fn work(self) {
        let mut any_change = self.hub.any_change();
        loop {
            any_change.mark_unchanged();
            // A failure is logged where it happens, and the job starts again when its lease runs out.
            if !contained(self.take_one()).await.unwrap_or(false) {
                let _ = tokio::time::timeout(POLL, any_change.changed()).await;
            }
            sleep(GATHER).await;
        }
    }

    /// Returns whether there was anything to do.
    async fn take_one(&self) -> Result<bool> {
        // The one that has waited longest, unless a turn that it would cover is still open.
        // One that waits for its asker may take a day, and outdates the summary when it goes on.
        const DUE: &str = "SELECT id FROM conversations c WHERE last_position >= summarise_at AND trashed_at IS NULL
            AND summarising_until <= $1
            AND NOT EXISTS (SELECT 1 FROM turns WHERE conversation = c.id AND question <= c.summarise_at AND NOT paused)
            ORDER BY summarising_until LIMIT 1";
        const CLAIM: &str = "UPDATE conversations SET summarising_until = $2 WHERE id = $1 AND summarising_until <= $3";
        let db = &self.hub.site.db;
        let Some(conversation) = sql!(DUE, clock::now()).optional::<Id>(db).await? else { return Ok(false) };
        if sql!(CLAIM, conversation, clock::after(LEASE), clock::now()).run(db).await? == 0 {
            return Ok(true);
        }
        // A task of its own, since it may have to wait for the job's transaction.
        let db = db.clone();
        let _renewing = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                sleep(LEASE / 3).await;
                let _ = sql!(CLAIM, conversation, clock::after(LEASE), clock::NEVER).run(&db).await;
            }
        }));
        Job::new(self, conversation).await?.run().await.map(|()| true)
    }
}

impl Job {
    async fn new(summaries: &Summaries, conversation: Id) -> Result<Self> {
        const STATE: &str = "SELECT last_seq, last_position,
            COALESCE((SELECT MIN(question) - 1 FROM turns WHERE conversation = $1 AND NOT paused), last_position)
            FROM conversations WHERE id = $1";
        let hub = summaries.hub.clone();
        let writer = Writer::new(&hub.site.db, &summaries.models, conversation).await?;
        let (cursor, last_position, settled) = sql!(STATE, conversation).one(&hub.site.db).await?;
        Ok(Self { hub, conversation, writer, cursor, last_position, settled })
    }

    /// Writes at most one summary of each kind, so that one conversation's backlog holds up no other.
    async fn run(self) -> Result<()> {
        const RELEASE: &str = "UPDATE conversations SET summarising_until = $2 WHERE id = $1";
        let (conversation, site) = (self.conversation, &self.hub.site);
        let folding = Settings::of((&site.db).into(), conversation).await?.folding;
        let next = self.fold(folding).await?.min(self.stage().await?);
        let mut edit = Edit::begin(&self.hub, [conversation]).await?;
        let disturbed = self.changed(&mut edit, 1, self.settled).await?;
        let refolded = Settings::of((&mut edit.tx).into(), conversation).await?.folding != folding;
        if edit.holds_even_trashed(conversation) {
            edit.summarise_at(conversation, if disturbed || refolded { 0 } else { next });
        }
        sql!(RELEASE, conversation, if disturbed { changes::after_a_pause(site) } else { clock::now() })
            .run(&mut edit.tx)
            .await?;
        edit.commit().await
    }

    async fn changed(&self, edit: &mut Edit, first: i64, last: i64) -> Result<bool> {
        changes::any_since((&mut edit.tx).into(), self.conversation, self.cursor, first..=last).await
    }

    /// Holds the conversation, if what a summary was made from still stands.
    async fn unless_changed(&self, first: i64, last: i64) -> Result<Option<Edit>> {
        let mut edit = Edit::begin(&self.hub, [self.conversation]).await?;
        Ok((edit.holds(self.conversation) && !self.changed(&mut edit, first, last).await?).then_some(edit))
    }
}
