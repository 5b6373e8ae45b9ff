//! Work that is due by the clock. A failure is logged where it happens, and the next round tries again.

use std::time::Duration;

use futures::TryFutureExt;

use crate::polling::keep_doing;
use crate::problem::contained;
use crate::shares::Shares;
use crate::turns::Turns;
use crate::{attachments, runs, trash, triggers};

pub fn start(turns: Turns, shares: Shares) {
    let (for_triggers, for_runs) = (turns.clone(), turns.clone());
    keep_doing(move || triggers::fire_due(for_triggers.clone()));
    keep_doing(move || runs::end_abandoned(for_runs.clone()).map_ok(|()| false));
    tokio::spawn(async move {
        loop {
            let _ = contained(shares.end_expired()).await;
            let _ = contained(shares.count_uses()).await;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    });
    tokio::spawn(async move {
        loop {
            let _ = contained(trash::empty_old(&turns)).await;
            let _ = contained(attachments::erase_expired(&turns.hub.site)).await;
            tokio::time::sleep(Duration::from_secs(60)).await;
        }
    });
}
