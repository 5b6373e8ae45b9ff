//! Turns result rows into Rust values, column by column, in order.

use cothread_app::wire::{
    AuthorType, Cause, ConnectionKind, Dialect, InvitationKind, Mark, NoticeKind, Role, RunStatus, ShareRole, Status,
    Trouble,
};
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row as _, ValueRef};

use super::Result;

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

pub trait Column: Sized {
    fn read(row: &Row, index: usize) -> Result<Self>;
}

pub trait FromRow: Sized {
    /// Reads from column `next` on, and moves it past what was read.
    fn take(row: &Row, next: &mut usize) -> Result<Self>;
}

impl<T: Column> FromRow for T {
    fn take(row: &Row, next: &mut usize) -> Result<Self> {
        *next += 1;
        T::read(row, *next - 1)
    }
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Column for $scalar {
            fn read(row: &Row, index: usize) -> Result<Self> {
                match row {
                    // SQLite has no column types for expressions, so there is nothing to check against.
                    Row::Sqlite(row) => row.try_get_unchecked(index),
                    Row::Postgres(row) => row.try_get(index),
                }
            }
        }
    )*};
}
scalars!(i64, f64, bool, String, Vec<u8>);

impl<T: Column> Column for Option<T> {
    fn read(row: &Row, index: usize) -> Result<Self> {
        let null = match row {
            Row::Sqlite(row) => row.try_get_raw(index)?.is_null(),
            Row::Postgres(row) => row.try_get_raw(index)?.is_null(),
        };
        if null { Ok(None) } else { T::read(row, index).map(Some) }
    }
}

macro_rules! tuples {
    ($(($($part:ident),*))*) => {$(
        impl<$($part: FromRow),*> FromRow for ($($part,)*) {
            fn take(row: &Row, next: &mut usize) -> Result<Self> {
                Ok(($($part::take(row, next)?,)*))
            }
        }
    )*};
}
tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

/// Declares a struct whose fields are a query's columns, in order.
macro_rules! record {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type,)*
        }

        impl $crate::db::FromRow for $name {
            fn take(row: &$crate::db::Row, next: &mut usize) -> $crate::db::Result<Self> {
                Ok(Self { $($field: $crate::db::FromRow::take(row, next)?,)* })
            }
        }
    };
}
pub(crate) use record;

/// Stores enums as text, under the names that serde gives their variants.
macro_rules! stored_by_name {
    ($($name:ty),*) => {$(
        impl $crate::db::Column for $name {
            fn read(row: &$crate::db::Row, index: usize) -> $crate::db::Result<Self> {
                let name = <String as $crate::db::Column>::read(row, index)?;
                serde_json::from_value(name.into()).map_err(|error| sqlx::Error::Decode(error.into()))
            }
        }

        impl From<$name> for $crate::db::Arg {
            fn from(value: $name) -> Self {
                Self::name_of(Some(value))
            }
        }
    )*};
}
pub(crate) use stored_by_name;

stored_by_name!(
    AuthorType,
    Cause,
    RunStatus,
    ConnectionKind,
    Dialect,
    InvitationKind,
    Mark,
    NoticeKind,
    Role,
    ShareRole,
    Status,
    Trouble
);

/// A list as a column holds it: JSON, or NULL while it is empty.
pub fn stored_list(items: &[impl serde::Serialize]) -> Option<String> {
    (!items.is_empty()).then(|| serde_json::to_string(items).expect("lists hold plain data"))
}

pub fn list_from<T: serde::de::DeserializeOwned>(stored: Option<&str>) -> Vec<T> {
    stored.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}
