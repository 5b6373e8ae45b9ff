//! Agents: a model with instructions, tools and limits. Every account can use every agent.

mod confinement;
mod routes;

pub use confinement::Confinement;
use cothread_app::wire::{AgentFields, Choice};
pub use routes::routes;

use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::{cues, mentions};

/// The migration makes it, and it can't be deleted.
pub const DEFAULT: Id = Id(1);
const SELECT: &str =
    "SELECT a.id, a.owner, u.name, COALESCE(u.admin, TRUE), a.fields FROM agents a LEFT JOIN users u ON u.id = a.owner";

pub struct Agent {
    pub id: Id,
    pub owner: Option<Id>,
    owner_name: Option<String>,
    by_admin: bool,
    pub fields: AgentFields,
    pub confinement: Confinement,
}

record! {
    struct Row {
        id: Id,
        owner: Option<Id>,
        owner_name: Option<String>,
        by_admin: bool,
        fields: String,
    }
}

impl TryFrom<Row> for Agent {
    type Error = Problem;

    fn try_from(Row { id, owner, owner_name, by_admin, fields }: Row) -> Result<Self> {
        Ok(Self {
            id,
            owner,
            owner_name,
            by_admin,
            fields: serde_json::from_str(&fields)?,
            confinement: Confinement::default(),
        })
    }
}

impl Agent {
    pub async fn find(db: &Db, id: Id) -> Result<Self> {
        sql!(format!("{SELECT} WHERE a.id = $1"), id)
            .optional::<Row>(db)
            .await?
            .ok_or_else(Problem::not_found)?
            .try_into()
    }

    /// The default one first.
    pub async fn all(db: &Db) -> Result<Vec<Self>> {
        let rows: Vec<Row> = sql!(format!("{SELECT} ORDER BY a.owner IS NOT NULL, a.folded_name")).all(db).await?;
        rows.into_iter().map(Self::try_from).collect()
    }

    /// The one whose id the SQL expression gives for `$1`. One that was deleted gives way to the default.
    async fn named_by(db: &Db, expression: &str, id: Id) -> Result<Self> {
        let text = format!("{SELECT} WHERE a.id IN ($2, {expression}) ORDER BY a.id DESC LIMIT 1");
        sql!(text, id, DEFAULT).one::<Row>(db).await?.try_into()
    }

    pub async fn or_default(db: &Db, id: Id) -> Result<Self> {
        Self::named_by(db, "$1", id).await
    }

    pub async fn of(db: &Db, conversation: Id) -> Result<Self> {
        Self::named_by(db, "(SELECT agent FROM conversations WHERE id = $1)", conversation).await
    }

    /// With a conversation's stored confinement, if it has one.
    pub fn confined_by(self, stored: Option<&str>) -> Result<Self> {
        Ok(match stored {
            Some(json) => self.confined(serde_json::from_str(json)?),
            None => self,
        })
    }

    /// The first agent that a question mentions, outside code and quotations. A teammate's must open the question:
    /// anyone can make an agent called `media`, and a pasted `@media` must not hand them the conversation.
    pub async fn mentioned_in(db: &Db, question: &str, asker: Id) -> Result<Option<Id>> {
        let names: Vec<(Id, String)> = sql!("SELECT id, folded_name FROM agents").all(db).await?;
        let tails = mentions::mention_tails(&cues::own_words(question));
        let opening = &tails[..tails.len().min(question.trim_start().starts_with(['@', '＠']).into())];
        if let Some(id) = mentions::named(opening, &names).first() {
            return Ok(Some(*id));
        }
        for id in mentions::named(&tails, &names) {
            if Self::or_default(db, id).await?.is_trusted_by(asker) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Whether nobody but this person and the admins has a say in what it is told.
    pub fn is_trusted_by(&self, person: Id) -> bool {
        (self.by_admin || self.owner == Some(person)) && !self.confinement.lets_others_in()
    }

    /// Who besides `person` and the admins has a say in what it does.
    pub fn untrusted_author(&self, person: Option<Id>) -> Option<Id> {
        self.owner.filter(|owner| !self.by_admin && Some(*owner) != person)
    }

    pub fn choice(&self) -> Choice {
        Choice { id: self.id.to_string(), name: self.fields.name.clone(), description: self.fields.description.clone() }
    }
}

/// The id of an agent that a request names.
pub async fn existing(db: &Db, id: &str) -> Result<Id> {
    let found = sql!("SELECT id FROM agents WHERE id = $1", id.parse::<Id>().ok()).optional(db).await?;
    found.ok_or_else(|| Problem::invalid("bad_request", "`agent_id` names no agent. It may have been deleted."))
}
