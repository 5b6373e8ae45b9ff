//! A gateway's row.

use cothread_app::wire::{GatewayFields, GatewayKind, GatewayStatus};
use sha2::{Digest, Sha256};

use super::words::{self, Words};
use crate::db::{Db, sql, stored_by_name};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::{agents, clock, input};

stored_by_name!(GatewayKind, GatewayStatus);

pub struct Gateway {
    pub id: Id,
    pub sealed: String,
    pub fields: GatewayFields,
    pub cursor: Option<String>,
    /// The admin who set it up or, while that account is disabled, the oldest other.
    pub owner: Id,
}

impl Gateway {
    pub async fn find(db: &Db, id: Id) -> Result<Self> {
        const TEXT: &str = "SELECT sealed, fields, cursor, COALESCE((SELECT id FROM users WHERE id = owner AND NOT disabled),
            (SELECT id FROM users WHERE folded_name IS NOT NULL AND admin AND NOT disabled ORDER BY created_at LIMIT 1), owner)
            FROM gateways WHERE id = $1";
        let (sealed, fields, cursor, owner): (_, String, _, _) =
            sql!(TEXT, id).optional(db).await?.ok_or_else(Problem::not_found)?;
        Ok(Self { id, sealed, fields: serde_json::from_str(&fields)?, cursor, owner })
    }

    pub fn agent(&self) -> Id {
        self.fields.agent_id.as_deref().and_then(|id| id.parse().ok()).unwrap_or(agents::DEFAULT)
    }

    pub fn words(&self) -> &'static Words {
        words::of(self.fields.language)
    }

    /// The number that a channel's conversations, and what is learnt in them, share.
    pub fn channel_number(&self, channel: &str) -> Id {
        let digest = Sha256::digest(format!("{} {channel}", self.id));
        Id(digest[..8].iter().fold(0, |number, byte| number << 8 | i64::from(*byte)) & i64::MAX)
    }
}

/// Whether a gateway's settings name this agent.
pub async fn names_agent(db: &Db, agent: Id) -> Result<bool> {
    let stored: Vec<String> = sql!("SELECT fields FROM gateways").all(db).await?;
    let named = |json: &String| serde_json::from_str::<GatewayFields>(json).ok()?.agent_id?.parse::<Id>().ok();
    Ok(stored.iter().any(|json| named(json) == Some(agent)))
}

/// Shows a failure on the admins' page. It must hold nothing that was said in a chat.
pub async fn note_error(db: &Db, gateway: Id, error: &str) -> Result<()> {
    const TEXT: &str = "UPDATE gateways SET last_error = $2, last_error_at = $3 WHERE id = $1";
    sql!(TEXT, gateway, input::shortened(error, 500), clock::now()).run(db).await?;
    Ok(())
}
