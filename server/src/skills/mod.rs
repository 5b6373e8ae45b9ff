//! Skills, in the open `SKILL.md` format. A person's are their own, unless an admin shares one or an agent lists it.

mod folder;
mod routes;

pub use routes::routes;

use crate::agents::Agent;
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::Result;

record! {
    #[derive(Clone)]
    pub struct Skill {
        pub id: Id,
        pub name: String,
        pub description: String,
    }
}

/// Those that an agent has in a turn of `asker`'s, by name. Of two with one name, the one that isn't shared wins.
pub async fn of(db: &Db, agent: &Agent, asker: Id) -> Result<Vec<Skill>> {
    const TEXT: &str =
        "SELECT id, name, description FROM skills WHERE enabled AND (shared OR owner = $1) ORDER BY name, shared";
    let listed = agent.fields.skills.as_ref();
    let owner =
        if listed.is_some() { agent.owner } else { Some(asker).filter(|_| !agent.confinement.lets_others_in()) };
    let mut skills: Vec<Skill> = sql!(TEXT, owner).all(db).await?;
    skills.retain(|skill| listed.is_none_or(|listed| listed.contains(&skill.id.to_string())));
    skills.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(skills)
}

impl Skill {
    pub async fn instructions(&self, db: &Db) -> Result<String> {
        Ok(sql!("SELECT instructions FROM skills WHERE id = $1", self.id).optional(db).await?.unwrap_or_default())
    }

    /// Each one's path and bytes.
    pub async fn files(&self, db: &Db) -> Result<Vec<(String, Vec<u8>)>> {
        Ok(sql!("SELECT path, content FROM skill_files WHERE skill = $1 ORDER BY path", self.id).all(db).await?)
    }
}
