//! Works through the queue of deliveries: one at a time for each webhook, so that a slow receiver holds up no other.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::JoinHandle;

use super::payload::Occasion;
use super::target::{Failure, PATIENCE};
use super::{HISTORY, HOOKS, Hook};
use crate::clock::{self, DAY};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::problem::{Result, contained};
use crate::site::Site;

const WEBHOOKS_AT_ONCE: usize = 64;
const LEASE: Duration = PATIENCE.saturating_mul(4);
/// In seconds, after each failed attempt: about three days in all.
const BACKOFF: [u64; 9] = [5, 60, 600, 1800, 2 * 3600, 5 * 3600, 14 * 3600, 24 * 3600, 24 * 3600];

pub async fn keep_delivering(site: Site) {
    const DUE: &str = "SELECT webhook FROM webhook_deliveries WHERE due IS NOT NULL AND due <= $1
        GROUP BY webhook ORDER BY MIN(due)";
    let mut busy: HashMap<Id, JoinHandle<()>> = HashMap::new();
    loop {
        busy.retain(|_, task| !task.is_finished());
        let due = contained(async { Ok(sql!(DUE, clock::now()).all::<Id>(&site.db).await?) }).await;
        for webhook in due.unwrap_or_default() {
            if busy.len() < WEBHOOKS_AT_ONCE {
                busy.entry(webhook).or_insert_with(|| tokio::spawn(drain(site.clone(), webhook)));
            }
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

async fn drain(site: Site, webhook: Id) {
    while let Ok(true) = contained(deliver_next(&site, webhook)).await {}
}

/// Returns whether to go straight on. After a failure, other webhooks get their chance first.
async fn deliver_next(site: &Site, webhook: Id) -> Result<bool> {
    // A new document waits up to ten minutes for the model's summary.
    const NEXT: &str = "SELECT id, due, attempts + 1, event, subject, created_at FROM webhook_deliveries
        WHERE webhook = $1 AND due IS NOT NULL AND due <= $2 AND (event <> 'document.created' OR created_at < $2 - 600000
            OR (SELECT summary_due FROM documents WHERE conversation = subject) IS NULL) ORDER BY due LIMIT 1";
    const CLAIM: &str = "UPDATE webhook_deliveries SET due = $3, attempts = $4 WHERE id = $1 AND due = $2";
    let db = &site.db;
    let next: Option<(Id, i64, i64, Occasion)> = sql!(NEXT, webhook, clock::now()).optional(db).await?;
    let Some((id, due, attempt, occasion)) = next else { return Ok(false) };
    if sql!(CLAIM, id, due, clock::after(LEASE), attempt).run(db).await? == 0 {
        return Ok(true);
    }
    let hook: Option<Hook> = sql!(format!("{HOOKS} AND w.id = $1"), webhook).optional(db).await?;
    let payload = match &hook {
        Some(hook) => occasion.payload(site, hook.owner).await?,
        None => None,
    };
    let Some((hook, payload)) = hook.zip(payload) else {
        sql!("DELETE FROM webhook_deliveries WHERE id = $1", id).run(db).await?;
        return Ok(true);
    };
    let failure = if hook.enabled {
        hook.post(site, id, payload).await.err()
    } else {
        Some("The webhook was switched off.".into())
    };
    if failure.as_ref().is_some_and(|failure| failure.is_gone) {
        sql!("UPDATE webhooks SET enabled = FALSE WHERE id = $1", webhook).run(db).await?;
    }
    let again = failure.as_ref().filter(|failure| hook.enabled && !failure.is_gone).and_then(|it| pause(attempt, it));
    let go_on = failure.is_none();
    record(db, webhook, id, attempt, failure, again.map(clock::after)).await?;
    Ok(go_on)
}

/// `None` after the last attempt.
fn pause(attempt: i64, failure: &Failure) -> Option<Duration> {
    let backoff = Duration::from_secs(*BACKOFF.get(attempt as usize - 1)?).mul_f64(rand::random_range(1.0..1.1));
    Some(backoff.max(failure.retry_after.min(DAY)))
}

/// Notes how an attempt ended, unless another node has made a later one.
pub(super) async fn record(
    db: &Db,
    webhook: Id,
    delivery: Id,
    attempt: i64,
    failure: Option<Failure>,
    due: Option<i64>,
) -> Result<()> {
    const END: &str =
        "UPDATE webhook_deliveries SET tried_at = $3, error = $4, due = $5 WHERE id = $1 AND attempts = $2";
    const PRUNE: &str = "DELETE FROM webhook_deliveries WHERE webhook = $1 AND due IS NULL AND created_at < (
        SELECT created_at FROM webhook_deliveries WHERE webhook = $1 AND tried_at IS NOT NULL
        ORDER BY created_at DESC LIMIT 1 OFFSET $2)";
    let mut tx = db.write().await?;
    sql!(END, delivery, attempt, clock::now(), failure.map(|failure| failure.reason), due).run(&mut tx).await?;
    sql!(PRUNE, webhook, HISTORY - 1).run(&mut tx).await?;
    Ok(tx.commit().await?)
}
