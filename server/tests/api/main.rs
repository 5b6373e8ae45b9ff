//! Tests through the real binary. Each runs once on SQLite and once on PostgreSQL.

/// Declares tests that take the store to run on.
macro_rules! on_both_stores {
    ($(async fn $name:ident($store:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            async fn test($store: crate::support::server::Store) $body

            #[tokio::test]
            async fn sqlite() {
                crate::unless_stuck(test(crate::support::server::Store::Sqlite)).await;
            }

            #[tokio::test]
            async fn postgres() {
                crate::unless_stuck(test(crate::support::server::Store::Postgres)).await;
            }
        }
    )*};
}

mod access;
mod accounts;
mod context;
mod convergence;
mod imports;
mod live;
mod messages;
mod models;
mod pages;
mod restarts;
mod search;
#[path = "../support/mod.rs"]
mod support;
mod together;
mod turns;

/// Long enough to download a model. It only turns a hang into a failure.
async fn unless_stuck(test: impl Future<Output = ()>) {
    tokio::time::timeout(std::time::Duration::from_secs(300), test).await.expect("the test is stuck");
}

/// Whether any file under `folder` holds `text`.
fn stored_in(folder: &std::path::Path, text: &str) -> bool {
    std::fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path()).any(|path| match std::fs::read(&path) {
        Ok(bytes) => bytes.windows(text.len()).any(|window| window == text.as_bytes()),
        Err(_) => path.is_dir() && stored_in(&path, text),
    })
}
