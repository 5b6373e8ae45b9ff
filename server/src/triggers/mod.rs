//! Triggers start runs while their owner is away: by the clock, on a webhook, or when a conversation is tagged or archived.

mod firing;
mod routes;
mod schedule;
mod webhook;

use cothread_app::wire::TriggerFields;
pub use firing::{archived, fire_due, tagged};
pub use routes::routes;

use crate::db::{Db, Statement, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::runs::{Occasion, Work};

const SELECT: &str = "SELECT id, owner, sealed_token, due, runs, last_error, fields FROM triggers";

record! {
    struct Row {
        id: Id,
        owner: Id,
        sealed_token: String,
        due: Option<i64>,
        runs: i64,
        last_error: Option<String>,
    }
}

struct Trigger {
    row: Row,
    fields: TriggerFields,
}

impl Trigger {
    async fn load(db: &Db, query: Statement) -> Result<Vec<Self>> {
        let rows: Vec<(Row, String)> = query.all(db).await?;
        rows.into_iter().map(|(row, fields)| Ok(Self { row, fields: serde_json::from_str(&fields)? })).collect()
    }

    async fn find(db: &Db, id: Id) -> Result<Option<Self>> {
        Ok(Self::load(db, sql!(format!("{SELECT} WHERE id = $1"), id)).await?.pop())
    }

    /// `instance` tells this time that it fires from every other.
    fn occasion(&self, instance: Option<String>) -> Occasion {
        let id = self.row.id;
        let key = instance.map(|instance| format!("trigger {id} {instance}"));
        Occasion { key, trigger: Some(id), files_of: Some(id), ..Occasion::of(self.fields.on) }
    }

    async fn note_error(&self, db: &Db, error: &str) -> Result<()> {
        sql!("UPDATE triggers SET last_error = $2 WHERE id = $1", self.row.id, error).run(db).await?;
        Ok(())
    }
}

fn work_of(fields: &TriggerFields) -> Work {
    let TriggerFields { app_id, inputs, instruction, agent_id, .. } = fields.clone();
    Work { app_id, inputs, instruction, agent_id, ..Work::default() }
}
