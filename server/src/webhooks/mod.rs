//! Outgoing webhooks. Each belongs to a person, and tells of what that person can read when it is delivered.

mod delivering;
mod payload;
mod routes;
mod target;

pub use delivering::keep_delivering;
pub use routes::routes;

use crate::db::record;
use crate::id::Id;

/// So many deliveries of each webhook are shown, and kept once they are over.
const HISTORY: i64 = 20;

record! {
    struct Hook {
        id: Id,
        owner: Id,
        admin: bool,
        sealed: String,
        events: Option<String>,
        enabled: bool,
    }
}

/// Selects the [`Hook`]s whose owners are not disabled. Further conditions on `w` may follow.
const HOOKS: &str = "SELECT w.id, w.owner, u.admin, w.sealed, w.events, w.enabled
    FROM webhooks w CROSS JOIN users u WHERE u.id = w.owner AND NOT u.disabled";
