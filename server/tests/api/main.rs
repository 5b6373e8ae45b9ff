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
mod agents;
mod allowances;
mod annotations;
mod approvals;
mod apps;
mod archiving;
mod attachments;
mod builder;
mod commands;
mod context;
mod convergence;
mod delegation;
mod dialects;
mod document_edits;
mod documents;
mod excerpts;
mod exports;
mod forks;
mod gateways;
mod grants;
mod imports;
mod inbox;
mod leaks;
mod library;
mod links;
mod live;
mod messages;
mod models;
mod organising;
mod outline;
mod outside;
mod pages;
mod people;
mod quotes;
mod readings;
mod recall;
mod recurring;
mod restarts;
mod roles;
mod runs;
mod schedules;
mod search;
mod search_filters;
mod search_upkeep;
mod skills;
mod summaries;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod terminal_share;
mod todos;
mod together;
mod tokens;
mod tool_loop;
mod transcripts;
mod trash;
mod triggers;
mod turns;
mod web_tools;
mod webhooks;

/// Long enough to download a model. It only turns a hang into a failure.
async fn unless_stuck(test: impl Future<Output = ()>) {
    tokio::time::timeout(std::time::Duration::from_secs(600), test).await.expect("the test is stuck");
}

/// Whether any file under `folder` holds `text`.
fn stored_in(folder: &std::path::Path, text: &str) -> bool {
    std::fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path()).any(|path| match std::fs::read(&path) {
        Ok(bytes) => bytes.windows(text.len()).any(|window| window == text.as_bytes()),
        Err(_) => path.is_dir() && stored_in(&path, text),
    })
}

/// The address of every page, read from the router's source, with parameters as `{name}`.
fn page_routes() -> std::collections::BTreeSet<String> {
    let (mut parents, mut pages) = (Vec::new(), std::collections::BTreeSet::new());
    for tag in include_str!("../../../app/src/pages/mod.rs").split('<') {
        let path = tag.split("path!(\"").nth(1).and_then(|rest| rest.split('"').next());
        match path {
            None if tag.starts_with("/ParentRoute") => drop(parents.pop()),
            None => {}
            Some(path) if tag.starts_with("ParentRoute") => parents.push(path),
            Some(path) => {
                let parts = parents.iter().chain([&path]).flat_map(|path| path.split('/'));
                let part = |part: &str| part.strip_prefix(':').map_or(part.to_owned(), |name| format!("{{{name}}}"));
                let parts: Vec<String> = parts.filter(|part| !part.is_empty()).map(part).collect();
                pages.insert(format!("/{}", parts.join("/")));
            }
        }
    }
    pages
}
