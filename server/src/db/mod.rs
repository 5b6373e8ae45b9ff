//! SQLite and PostgreSQL behind one set of calls. Whatever differs between them stays in this module.

mod migrations;
mod row;
mod statement;

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, bail};
use futures::{FutureExt, TryFutureExt};
pub use row::{Column, FromRow, Row, list_from, stored_list};
pub(crate) use row::{record, stored_by_name};
use sqlx::pool::PoolOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Executor, PgPool, Postgres, Sqlite, SqlitePool, Transaction};
pub use statement::{Arg, On, Statement, for_rows, storable};
pub(crate) use statement::{args, sql};

pub type Result<T> = sqlx::Result<T>;

const STATEMENT_CACHE: usize = 256;
/// Statements are written as index lookups in the order of their joins, as SQLite runs them. Left to itself, PostgreSQL
/// would keep a plan that scans or sorts a table because it was small when the statement was prepared.
/// No setting stops it from hashing a whole table for an `EXISTS` that is asked of many rows, so those are written as
/// `(SELECT 1 …) IS NOT NULL`.
/// The timeout frees the rows of a server that froze in mid-transaction.
const SESSION_SETTINGS: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET join_collapse_limit = 1;
    SET jit = off; SET idle_in_transaction_session_timeout = '15s'";

/// Readers have a pool of their own, so that writers waiting for a lock never starve them.
#[derive(Clone)]
pub enum Db {
    Sqlite { readers: SqlitePool, writer: SqlitePool },
    Postgres { readers: PgPool, writers: PgPool },
}

pub enum Tx {
    Sqlite(Transaction<'static, Sqlite>),
    Postgres(Transaction<'static, Postgres>),
}

impl Db {
    /// Connects and migrates. Without a URL the store is SQLite in `data_dir`.
    pub async fn open(data_dir: &Path, url: Option<&str>) -> anyhow::Result<Self> {
        let db = match url {
            None => Self::sqlite(SqliteConnectOptions::new().filename(data_dir.join("cothread.db"))).await?,
            Some(url) if url.starts_with("sqlite:") => Self::sqlite(url.parse()?).await?,
            Some(url) if url.starts_with("postgres") => Self::postgres(url).await?,
            Some(_) => bail!("the database URL must start with postgres:// or sqlite:"),
        };
        migrations::run(&db).await.context("the database could not be migrated")?;
        const NAME: &str = "INSERT INTO workspace (only_row, identity) VALUES (TRUE, $1) ON CONFLICT DO NOTHING";
        sql!(NAME, format!("{:032x}", rand::random::<u128>())).run(&db).await?;
        Ok(db)
    }

    async fn sqlite(options: SqliteConnectOptions) -> anyhow::Result<Self> {
        let options = options
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(30))
            // Deleted text is overwritten in the file.
            .pragma("secure_delete", "on")
            .pragma("journal_size_limit", "67108864")
            .statement_cache_capacity(STATEMENT_CACHE)
            .row_buffer_size(1024)
            .disable_statement_logging();
        let writer = pool(1).connect_with(options.clone().pragma("cache_size", "-16000")).await;
        let writer = writer.with_context(|| format!("{} could not be opened", options.get_filename().display()))?;
        Ok(Self::Sqlite { readers: pool(4).connect_lazy_with(options.pragma("query_only", "on")), writer })
    }

    async fn postgres(url: &str) -> anyhow::Result<Self> {
        let options = PgConnectOptions::from_str(url).context("the database URL is not valid")?;
        let options = options.statement_cache_capacity(STATEMENT_CACHE).disable_statement_logging();
        // A pool would retry a refused connection for half a minute and then name no cause.
        options.connect().await.context("PostgreSQL could not be reached")?;
        let pool = || {
            pool::<Postgres>(8).after_connect(|connection, _| connection.execute(SESSION_SETTINGS).map_ok(drop).boxed())
        };
        Ok(Self::Postgres {
            readers: pool().connect_lazy_with(options.clone()),
            writers: pool().connect_lazy_with(options),
        })
    }

    pub async fn write(&self) -> Result<Tx> {
        Ok(match self {
            // Taking the lock at once means that a transaction which reads first never fails on its first write.
            Self::Sqlite { writer, .. } => Tx::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?),
            Self::Postgres { writers, .. } => Tx::Postgres(writers.begin().await?),
        })
    }

    /// Moves SQLite's write-ahead log into the main file and empties it, and with it any deleted text that it held.
    pub async fn fold_log(&self) -> Result<()> {
        match self {
            Self::Sqlite { .. } => sql!("PRAGMA wal_checkpoint(TRUNCATE)").run(self).await.map(drop),
            Self::Postgres { .. } => Ok(()),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite { readers, writer } => {
                readers.close().await;
                writer.close().await;
            }
            Self::Postgres { readers, writers } => {
                readers.close().await;
                writers.close().await;
            }
        }
    }
}

/// Of the texts that a query found, at most `limit`: how many to load together (at least one, and about 4 MiB of
/// them), and whether more may follow.
pub fn how_many_at_once(sizes: impl ExactSizeIterator<Item = Option<i64>>, limit: usize) -> (usize, bool) {
    let found = sizes.len();
    let before_each = sizes.scan(0, |total, size| Some(std::mem::replace(total, *total + size.unwrap_or(0))));
    let taken = before_each.take_while(|bytes| *bytes < 4 << 20).count();
    (taken, taken < found || taken == limit)
}

fn pool<D: sqlx::Database>(size: u32) -> PoolOptions<D> {
    PoolOptions::new().max_connections(size).test_before_acquire(false)
}

impl Tx {
    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(tx) => tx.commit().await,
            Self::Postgres(tx) => tx.commit().await,
        }
    }

    /// Waits for any other transaction that named the same `key` to end.
    pub async fn take_turns_on(&mut self, key: i64) -> Result<()> {
        match self {
            Self::Sqlite(_) => Ok(()),
            Self::Postgres(_) => sql!("SELECT pg_advisory_xact_lock($1)", key).run(self).await.map(drop),
        }
    }

    /// The clause that makes a `SELECT` hold its rows until the commit. SQLite's one writer holds everything.
    pub fn lock_clause(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "",
            Self::Postgres(_) => "FOR NO KEY UPDATE",
        }
    }
}
