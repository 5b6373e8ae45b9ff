//! The embedded schema changes.

use sqlx::SqlSafeStr;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};

use super::Db;

/// Each file's name, and its text for SQLite and for PostgreSQL.
macro_rules! migrations {
    ($($name:literal),*) => {[$((
        $name,
        include_str!(concat!("../../../migrations/sqlite/", $name, ".sql")),
        include_str!(concat!("../../../migrations/postgres/", $name, ".sql")),
    )),*]};
}

const MIGRATIONS: &[(&str, &str, &str)] =
    &migrations!["0001_workspace", "0002_apps", "0003_documents", "0004_todos", "0005_gateways"];

pub async fn run(db: &Db) -> Result<(), MigrateError> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sqlite, postgres), version)| {
        let text = if matches!(db, Db::Sqlite { .. }) { sqlite } else { postgres };
        Migration::new(version, name.into(), MigrationType::Simple, text.into_sql_str(), false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    match db {
        Db::Sqlite { writer, .. } => migrator.run(writer).await,
        Db::Postgres { writers, .. } => migrator.run(writers).await,
    }
}
