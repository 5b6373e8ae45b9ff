//! Apps: a prompt with typed inputs, an agent and tools. Each change is a new version.

pub mod builder;
mod comparison;
pub mod inputs;
mod routes;
mod slots;
mod versions;

use cothread_app::wire::{AppFields, BuiltIn};
pub use routes::routes;
pub use slots::fill;

use crate::db::{Db, Statement, record, sql, storable};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::{agents, input};

const MAX_NAME_CHARS: usize = 100;
const MAX_DESCRIPTION_CHARS: usize = 500;
const MAX_PROMPT_CHARS: usize = 50_000;
const COLUMNS: &str = "a.id, a.owner, u.name, u.admin, a.shared, a.version, a.updated_at, v.fields";
const NEWEST: &str = "JOIN users u ON u.id = a.owner JOIN app_versions v ON v.app = a.id AND v.version = a.version";

/// With its newest version.
pub struct App {
    pub id: Id,
    pub owner: Id,
    owner_name: String,
    by_admin: bool,
    shared: bool,
    pub version: i64,
    updated_at: i64,
    pub fields: AppFields,
}

record! {
    struct Row {
        id: Id,
        owner: Id,
        owner_name: String,
        by_admin: bool,
        shared: bool,
        version: i64,
        updated_at: i64,
        fields: String,
    }
}

impl App {
    async fn load(db: &Db, query: Statement) -> Result<Vec<Self>> {
        let app = |Row { id, owner, owner_name, by_admin, shared, version, updated_at, fields }| {
            Ok(Self {
                id,
                owner,
                owner_name,
                by_admin,
                shared,
                version,
                updated_at,
                fields: serde_json::from_str(&fields)?,
            })
        };
        query.all(db).await?.into_iter().map(app).collect()
    }

    /// One that this person may run.
    pub async fn find(db: &Db, person: Id, id: Id) -> Result<Self> {
        let text = format!("SELECT {COLUMNS} FROM apps a {NEWEST} WHERE a.id = $1 AND (a.shared OR a.owner = $2)");
        Self::load(db, sql!(text, id, person)).await?.pop().ok_or_else(Problem::not_found)
    }

    /// The same, for an `app_id` in a request.
    pub async fn named(db: &Db, person: Id, id: &str) -> Result<Self> {
        match Self::find(db, person, id.parse().unwrap_or(Id(0))).await {
            Err(problem) if problem.status.is_client_error() => {
                Err(Problem::invalid("no_app", "The app was deleted, or is not shared with you."))
            }
            found => found,
        }
    }

    async fn owned(db: &Db, person: Id, id: Id) -> Result<Self> {
        Some(Self::find(db, person, id).await?)
            .filter(|app| app.owner == person)
            .ok_or_else(|| Problem::forbidden("Only its owner can do this with an app."))
    }

    /// The newest of this person's and the admins' shared apps, and if asked for, of their own private ones.
    pub async fn trusted_by(db: &Db, person: Id, with_private: bool, most: usize) -> Result<Vec<Self>> {
        let text = format!(
            "SELECT {COLUMNS} FROM (SELECT id, updated_at FROM apps WHERE owner = $1 AND (shared OR $2)
                UNION SELECT id, updated_at FROM apps WHERE shared AND (SELECT admin FROM users WHERE id = owner)
                ORDER BY 2 DESC LIMIT {most}) n
             JOIN apps a ON a.id = n.id {NEWEST} ORDER BY a.id"
        );
        Self::load(db, sql!(text, person, with_private)).await
    }

    /// Whether nobody but this person and the admins has a say in its prompt.
    pub fn is_trusted_by(&self, person: Id) -> bool {
        self.by_admin || self.owner == person
    }
}

async fn checked(db: &Db, mut fields: AppFields) -> Result<AppFields> {
    fields.name = input::label("name", &fields.name, MAX_NAME_CHARS)?;
    fields.description = input::one_line(&fields.description);
    input::at_most("characters in the description", fields.description.chars().count(), MAX_DESCRIPTION_CHARS)?;
    input::at_most("characters in the prompt", fields.prompt.chars().count(), MAX_PROMPT_CHARS)?;
    fields.prompt = input::filled(storable(fields.prompt.replace("\r\n", "\n")))
        .ok_or_else(|| Problem::invalid("empty", "The prompt is empty."))?;
    fields.inputs = inputs::checked(fields.inputs)?;
    if let Some(slot) = slots::unfilled(&fields).first() {
        let detail = format!(
            "The prompt has {{{{{slot}}}}}, but no input has that name. Add one, or write \\{{{{ for the braces."
        );
        return Err(Problem::invalid("bad_slot", detail));
    }
    if let Some(agent) = &fields.agent_id {
        fields.agent_id =
            Some(agents::existing(db, agent).await?).filter(|id| *id != agents::DEFAULT).map(|id| id.to_string());
    }
    fields.tools = fields.tools.map(|tools| BuiltIn::ALL.into_iter().filter(|tool| tools.contains(tool)).collect());
    for ids in fields.connections.iter_mut() {
        input::at_most("connections", ids.len(), 200)?;
        let refusal = |_| Problem::invalid("bad_request", "`connections` holds something that is not an id.");
        *ids =
            ids.iter().map(|id| id.parse::<Id>().map(|id| id.to_string())).collect::<Result<_>>().map_err(refusal)?;
    }
    Ok(fields)
}
