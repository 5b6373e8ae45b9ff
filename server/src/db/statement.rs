//! A statement and its arguments, written once for both databases.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;
use sqlx::AssertSqlSafe;

use super::{Db, FromRow, Result, Row, Tx};

/// Rows sent in one statement. Each count is prepared separately, so this also bounds the statement cache.
const ROWS_AT_ONCE: usize = 32;

/// A null keeps its type, which PostgreSQL needs.
#[derive(Clone)]
pub enum Arg {
    Int(Option<i64>),
    Float(Option<f64>),
    Bool(Option<bool>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

/// PostgreSQL can't store NUL, so on both databases it becomes the replacement character.
pub fn storable(text: String) -> String {
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}

macro_rules! conversions {
    ($($type:ty => |$value:ident| $arg:expr;)*) => {$(
        impl From<$type> for Arg {
            fn from($value: $type) -> Self {
                $arg
            }
        }
    )*};
}
conversions! {
    i64 => |value| Self::Int(Some(value));
    Option<i64> => |value| Self::Int(value);
    Option<f64> => |value| Self::Float(value);
    bool => |value| Self::Bool(Some(value));
    Option<bool> => |value| Self::Bool(value);
    Option<String> => |value| Self::Text(value.map(storable));
    Option<&str> => |value| value.map(str::to_owned).into();
    String => |value| Some(value).into();
    &String => |value| value.clone().into();
    &str => |value| Some(value).into();
    Option<Vec<u8>> => |value| Self::Bytes(value);
}

impl Arg {
    /// The name that serde gives an enum's variant.
    pub fn name_of(variant: Option<impl Serialize>) -> Self {
        serde_json::to_value(variant).unwrap_or_default().as_str().into()
    }
}

macro_rules! args {
    ($($arg:expr),* $(,)?) => { vec![$($crate::db::Arg::from($arg)),*] };
}
pub(crate) use args;

/// A statement with `$1`, `$2`… and their values. Its text may be built only from the program's own constants.
macro_rules! sql {
    ($text:expr $(, $arg:expr)* $(,)?) => { $crate::db::Statement::new($text, $crate::db::args![$($arg),*]) };
}
pub(crate) use sql;

/// A statement in which `{rows}` stands for a `VALUES` list, whose columns are `column1`, `column2`…
/// With no rows it does nothing; with many it runs several times.
pub fn for_rows(text: impl Into<Cow<'static, str>>, rows: impl IntoIterator<Item = Vec<Arg>>) -> Statement {
    Statement { text: text.into(), args: Args::Rows(rows.into_iter().collect()) }
}

pub struct Statement {
    text: Cow<'static, str>,
    args: Args,
}

enum Args {
    Numbered(Vec<Arg>),
    Rows(Vec<Vec<Arg>>),
}

/// Where a statement runs: by itself, or in a transaction.
pub enum On<'a> {
    Db(&'a Db),
    Tx(&'a mut Tx),
}

impl On<'_> {
    /// The same place, for one of several statements.
    pub fn again(&mut self) -> On<'_> {
        match self {
            Self::Db(db) => On::Db(db),
            Self::Tx(tx) => On::Tx(tx),
        }
    }
}

impl<'a> From<&'a Db> for On<'a> {
    fn from(db: &'a Db) -> Self {
        Self::Db(db)
    }
}

impl<'a> From<&'a mut Tx> for On<'a> {
    fn from(tx: &'a mut Tx) -> Self {
        Self::Tx(tx)
    }
}

macro_rules! bound {
    ($text:expr, $args:expr) => {
        $args.into_iter().fold(sqlx::query(AssertSqlSafe($text)), |query, arg| match arg {
            Arg::Int(value) => query.bind(value),
            Arg::Float(value) => query.bind(value),
            Arg::Bool(value) => query.bind(value),
            Arg::Text(value) => query.bind(value),
            Arg::Bytes(value) => query.bind(value),
        })
    };
}

impl Statement {
    pub fn new(text: impl Into<Cow<'static, str>>, args: Vec<Arg>) -> Self {
        Self { text: text.into(), args: Args::Numbered(args) }
    }

    /// Outside a transaction this can only read.
    pub async fn all<'a, T: FromRow>(self, on: impl Into<On<'a>>) -> Result<Vec<T>> {
        self.fetch(on.into()).await?.iter().map(|row| T::take(row, &mut 0)).collect()
    }

    pub async fn optional<'a, T: FromRow>(self, on: impl Into<On<'a>>) -> Result<Option<T>> {
        Ok(self.all(on).await?.into_iter().next())
    }

    pub async fn one<'a, T: FromRow>(self, on: impl Into<On<'a>>) -> Result<T> {
        self.optional(on).await?.ok_or(sqlx::Error::RowNotFound)
    }

    /// Returns how many rows it changed.
    pub fn run<'a>(self, on: impl Into<On<'a>>) -> impl Future<Output = Result<u64>> {
        self.execute(on.into())
    }

    async fn fetch(self, mut on: On<'_>) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        for (text, args) in self.expand(&on) {
            match &mut on {
                On::Db(Db::Sqlite { readers, .. }) => {
                    rows.extend(bound!(text, args).fetch_all(readers).await?.into_iter().map(Row::Sqlite));
                }
                On::Db(Db::Postgres { readers, .. }) => {
                    rows.extend(bound!(text, args).fetch_all(readers).await?.into_iter().map(Row::Postgres));
                }
                On::Tx(Tx::Sqlite(tx)) => {
                    rows.extend(bound!(text, args).fetch_all(&mut **tx).await?.into_iter().map(Row::Sqlite));
                }
                On::Tx(Tx::Postgres(tx)) => {
                    rows.extend(bound!(text, args).fetch_all(&mut **tx).await?.into_iter().map(Row::Postgres));
                }
            }
        }
        Ok(rows)
    }

    async fn execute(self, mut on: On<'_>) -> Result<u64> {
        let mut changed = 0;
        for (text, args) in self.expand(&on) {
            changed += match &mut on {
                On::Db(Db::Sqlite { writer, .. }) => bound!(text, args).execute(writer).await?.rows_affected(),
                On::Db(Db::Postgres { writers, .. }) => bound!(text, args).execute(writers).await?.rows_affected(),
                On::Tx(Tx::Sqlite(tx)) => bound!(text, args).execute(&mut **tx).await?.rows_affected(),
                On::Tx(Tx::Postgres(tx)) => bound!(text, args).execute(&mut **tx).await?.rows_affected(),
            };
        }
        Ok(changed)
    }

    fn expand(self, on: &On<'_>) -> Vec<(Cow<'static, str>, Vec<Arg>)> {
        let mut rows = match self.args {
            Args::Numbered(args) => return vec![(self.text, args)],
            Args::Rows(rows) => rows.into_iter(),
        };
        // SQLite finds a numbered parameter by linear search, which adds up over hundreds of them.
        let numbered = matches!(on, On::Db(Db::Postgres { .. }) | On::Tx(Tx::Postgres(_)));
        let mut statements = Vec::new();
        while rows.len() > 0 {
            let (mut values, mut args) = (String::from("VALUES "), Vec::new());
            for row in rows.by_ref().take(ROWS_AT_ONCE) {
                values.push('(');
                for arg in row {
                    args.push(arg);
                    let _ = if numbered { write!(values, "${},", args.len()) } else { values.write_str("?,") };
                }
                values.pop();
                values.push_str("),");
            }
            values.pop();
            statements.push((self.text.replace("{rows}", &values).into(), args));
        }
        statements
    }
}
