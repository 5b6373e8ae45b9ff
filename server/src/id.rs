//! Ids: random 63-bit numbers, shown as 16 hex digits. They are not secrets.

use std::fmt;
use std::str::FromStr;

use crate::db::{self, Arg, Column, Row};
use crate::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Id(pub i64);

impl Id {
    pub fn random() -> Self {
        Self(rand::random::<i64>() & i64::MAX)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

impl FromStr for Id {
    type Err = Problem;

    /// What is not an id names nothing, like an unknown one.
    fn from_str(text: &str) -> Result<Self, Problem> {
        i64::from_str_radix(text, 16).map(Self).map_err(|_| Problem::not_found())
    }
}

impl TryFrom<String> for Id {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl From<Id> for Arg {
    fn from(id: Id) -> Self {
        id.0.into()
    }
}

impl From<Option<Id>> for Arg {
    fn from(id: Option<Id>) -> Self {
        id.map(|id| id.0).into()
    }
}

impl Column for Id {
    fn read(row: &Row, index: usize) -> db::Result<Self> {
        i64::read(row, index).map(Self)
    }
}
