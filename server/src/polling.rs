//! Background work whose due times are in the database.

use std::time::Duration;

use crate::problem::{Result, contained};

/// Runs `work` for ever: again at once while it says that there may be more, and otherwise each second. A failure is
/// logged where it happens.
pub fn keep_doing<Work: Future<Output = Result<bool>> + Send>(work: impl Fn() -> Work + Send + Sync + 'static) {
    tokio::spawn(async move {
        loop {
            if !contained(work()).await.unwrap_or(false) {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    });
}
