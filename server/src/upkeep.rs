//! Work that is due by the clock. A failure is logged where it happens, and the next round tries again.

use std::time::Duration;

use crate::problem::contained;
use crate::shares::Shares;
use crate::turns::Turns;
use crate::{attachments, runs, trash, triggers};

pub fn start(turns: Turns, shares: Shares) {
    let engine = turns.clone();
    tokio::spawn(async move {
        loop {
            let _ = contained(triggers::fire_due(&engine)).await;
            let _ = contained(runs::end_abandoned(&engine)).await;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    });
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
