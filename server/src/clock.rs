//! Time, stored as milliseconds since the epoch.

use std::time::Duration;

use jiff::Timestamp;

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The expiry of what doesn't expire.
pub const NEVER: i64 = i64::MAX;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn after(duration: Duration) -> i64 {
    now() + duration.as_millis() as i64
}

pub fn rfc3339(milliseconds: i64) -> String {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default().to_string()
}
