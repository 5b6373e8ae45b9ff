//! The tokens that turns use, and the limits on them.

mod report;

use jiff::Timestamp;
use jiff::tz::Offset;
pub use report::routes;

use crate::db::{Db, sql};
use crate::id::Id;
use crate::problem::Result;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tokens {
    pub input: i64,
    pub output: i64,
}

impl Tokens {
    pub fn total(self) -> i64 {
        self.input + self.output
    }

    /// What earlier attempts at a reply have used.
    pub async fn of(db: &Db, conversation: Id, reply: i64) -> Result<Self> {
        const TEXT: &str = "SELECT input, output FROM usage WHERE conversation = $1 AND position = $2";
        let (input, output) = sql!(TEXT, conversation, reply).optional(db).await?.unwrap_or_default();
        Ok(Self { input, output })
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { input: self.input + other.input, output: self.output + other.output }
    }
}

/// A person's tokens in this calendar month, in UTC.
pub async fn this_month(db: &Db, person: Id) -> Result<i64> {
    const TEXT: &str =
        "SELECT CAST(COALESCE(SUM(input + output), 0) AS BIGINT) FROM usage WHERE user_id = $1 AND at >= $2";
    let first = Offset::UTC.to_datetime(Timestamp::now()).first_of_month().start_of_day();
    Ok(sql!(TEXT, person, Offset::UTC.to_timestamp(first).map_or(0, Timestamp::as_millisecond)).one(db).await?)
}

pub async fn of_guests(db: &Db, conversation: Id) -> Result<i64> {
    const TEXT: &str =
        "SELECT CAST(COALESCE(SUM(input + output), 0) AS BIGINT) FROM usage WHERE conversation = $1 AND by_guest";
    Ok(sql!(TEXT, conversation).one(db).await?)
}

/// Over all the conversations of a gateway's channel, since midnight in UTC.
pub async fn of_guests_today(db: &Db, channel: Id) -> Result<i64> {
    const TEXT: &str =
        "SELECT CAST(COALESCE(SUM(u.input + u.output), 0) AS BIGINT) FROM conversations c CROSS JOIN usage u
        WHERE c.channel = $1 AND c.updated_at >= $2 AND u.conversation = c.id AND u.by_guest AND u.at >= $2";
    let now = crate::clock::now();
    Ok(sql!(TEXT, channel, now - now % crate::clock::DAY.as_millis() as i64).one(db).await?)
}
