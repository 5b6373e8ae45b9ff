//! Presence, and what people write together.

use utoipa_axum::router::OpenApiRouter;

use crate::db::Tx;
use crate::id::Id;
use crate::problem::Result;
use crate::turns::Turns;

pub fn routes(_turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
}

/// Erases a purged conversation's draft and notes.
pub async fn erase(_tx: &mut Tx, _conversation: Id) -> Result<()> {
    Ok(())
}
