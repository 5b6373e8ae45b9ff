//! Writing, installing, switching and deleting skills.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{List, Skill, SkillFields};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::folder::{self, Folder};
use crate::db::{Db, Tx, args, for_rows, record, sql};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const MAX_PER_OWNER: usize = 100;
const MAX_INSTRUCTIONS_CHARS: usize = 100_000;

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_skills, create_skill))
        .routes(routes!(install_skills))
        .routes(routes!(change_skill, delete_skill))
        .with_state(site)
}

record! {
    struct Row {
        id: Id,
        owner: Id,
        name: String,
        description: String,
        instructions: String,
        enabled: bool,
        shared: bool,
        files: Option<String>,
    }
}

impl Row {
    fn may_edit(&self, caller: &Caller) -> bool {
        self.owner == caller.id || caller.admin
    }

    fn describe(self, caller: &Caller) -> Skill {
        let (editable, Self { id, name, description, instructions, enabled, shared, files, .. }) =
            (self.may_edit(caller), self);
        let files = files.iter().flat_map(|files| files.lines()).map(str::to_owned).collect();
        Skill { id: id.to_string(), name, description, instructions, enabled, shared, editable, files }
    }

    async fn store(mut self, tx: &mut Tx) -> Result<Self> {
        const OTHERS: &str =
            "SELECT COUNT(*), COUNT(CASE WHEN name = $3 THEN 1 END) FROM skills WHERE owner = $1 AND id <> $2";
        const STORE: &str = "INSERT INTO skills (id, owner, name, description, instructions, enabled, shared)
            VALUES ($1, $2, $3, $4, $5, $6, $7)
            ON CONFLICT (id) DO UPDATE SET name = $3, description = $4, instructions = $5, enabled = $6, shared = $7";
        self.name = input::label("skill's name", &stored_name(&self.name), 64)?;
        self.description = input::label("skill's description", &self.description, 1024)?;
        input::at_most("characters in the instructions", self.instructions.chars().count(), MAX_INSTRUCTIONS_CHARS)?;
        tx.take_turns_on(self.owner.0).await?;
        let (others, namesakes): (i64, i64) = sql!(OTHERS, self.owner, self.id, &self.name).one(&mut *tx).await?;
        input::at_most("skills of yours", others as usize + 1, MAX_PER_OWNER)?;
        if namesakes > 0 {
            return Err(Problem::conflict("name_taken", format!("You have a skill called {} already.", self.name)));
        }
        sql!(STORE, self.id, self.owner, &self.name, &self.description, &self.instructions, self.enabled, self.shared)
            .run(tx)
            .await?;
        Ok(self)
    }

    fn new(owner: Id) -> Self {
        let (name, description, instructions) = Default::default();
        Self { id: Id::random(), owner, name, description, instructions, enabled: true, shared: false, files: None }
    }

    async fn change(self, db: &Db, caller: &Caller, fields: SkillFields) -> Result<Json<Skill>> {
        if fields.shared == Some(true) && !self.shared && !caller.admin {
            return Err(Problem::forbidden("Only an admin can give a skill to everyone."));
        }
        let changed = Self {
            name: fields.name.unwrap_or(self.name),
            description: fields.description.unwrap_or(self.description),
            instructions: fields.instructions.unwrap_or(self.instructions),
            enabled: fields.enabled.unwrap_or(self.enabled),
            shared: fields.shared.unwrap_or(self.shared),
            ..self
        };
        let mut tx = db.write().await?;
        let stored = changed.store(&mut tx).await?;
        tx.commit().await?;
        Ok(Json(stored.describe(caller)))
    }
}

/// A name as the format wants it, however it was typed.
fn stored_name(name: &str) -> String {
    let folded = input::fold(name);
    let words: Vec<&str> =
        folded.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-")
}

async fn visible(db: &Db, caller: &Caller) -> Result<Vec<Row>> {
    const TEXT: &str = "SELECT id, owner, name, description, instructions, enabled, shared,
            (SELECT string_agg(path, '\n' ORDER BY path) FROM skill_files WHERE skill = s.id)
        FROM skills s WHERE owner = $1 OR shared ORDER BY name";
    Ok(sql!(TEXT, caller.id).all(db).await?)
}

async fn editable(db: &Db, caller: &Caller, id: Id) -> Result<Row> {
    let skill = visible(db, caller).await?.into_iter().find(|skill| skill.id == id).ok_or_else(Problem::not_found)?;
    if skill.may_edit(caller) { Ok(skill) } else { Err(Problem::forbidden("Only an admin can change a shared skill.")) }
}

/// List the caller's skills, and the shared ones.
#[utoipa::path(get, path = "/skills", tag = "skills", responses((status = 200, body = List<Skill>)))]
async fn list_skills(State(site): State<Site>, caller: Caller) -> Result<Json<List<Skill>>> {
    Ok(Json(List {
        items: visible(&site.db, &caller).await?.into_iter().map(|skill| skill.describe(&caller)).collect(),
    }))
}

/// Write a skill.
#[utoipa::path(post, path = "/skills", tag = "skills", request_body = SkillFields, responses((status = 201, body = Skill)))]
async fn create_skill(
    State(site): State<Site>,
    caller: Caller,
    Json(fields): Json<SkillFields>,
) -> Result<(StatusCode, Json<Skill>)> {
    Ok((StatusCode::CREATED, Row::new(caller.id).change(&site.db, &caller, fields).await?))
}

/// Install the skills in a zip of up to 16 MiB, or a bare `SKILL.md`. Each replaces the caller's own of that name.
#[utoipa::path(post, path = "/skill-archives", tag = "skills",
    request_body(content = String, content_type = "application/octet-stream", description = "The file's bytes"),
    responses((status = 201, body = List<Skill>)))]
async fn install_skills(
    State(site): State<Site>,
    caller: Caller,
    bytes: Bytes,
) -> Result<(StatusCode, Json<List<Skill>>)> {
    let folders = tokio::task::spawn_blocking(move || folder::read(&bytes)).await??;
    let (mut known, mut installed, mut tx) = (visible(&site.db, &caller).await?, Vec::new(), site.db.write().await?);
    for Folder { name, description, instructions, files } in folders {
        let earlier = known.iter().position(|it| it.owner == caller.id && it.name == stored_name(&name));
        let earlier = earlier.map_or_else(|| Row::new(caller.id), |index| known.swap_remove(index));
        let paths = Some(files.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>().join("\n"));
        let skill = Row { name, description, instructions, files: paths, ..earlier }.store(&mut tx).await?;
        sql!("DELETE FROM skill_files WHERE skill = $1", skill.id).run(&mut tx).await?;
        let rows: Vec<_> = files.into_iter().map(|(path, content)| args![skill.id, path, Some(content)]).collect();
        for_rows("INSERT INTO skill_files (skill, path, content) {rows} ON CONFLICT DO NOTHING", rows)
            .run(&mut tx)
            .await?;
        installed.push(skill.describe(&caller));
    }
    tx.commit().await?;
    Ok((StatusCode::CREATED, Json(List { items: installed })))
}

/// Change a skill, or switch it on or off.
#[utoipa::path(patch, path = "/skills/{id}", tag = "skills", request_body = SkillFields, responses((status = 200, body = Skill)))]
async fn change_skill(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<SkillFields>,
) -> Result<Json<Skill>> {
    editable(&site.db, &caller, id).await?.change(&site.db, &caller, fields).await
}

/// Delete a skill.
#[utoipa::path(delete, path = "/skills/{id}", tag = "skills", responses((status = 204)))]
async fn delete_skill(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    sql!("DELETE FROM skills WHERE id = $1", editable(&site.db, &caller, id).await?.id).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
