//! Making, changing and deleting agents.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, AgentFields, List};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Agent, DEFAULT};
use crate::context::folding;
use crate::db::{Db, sql};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const MAX_PER_OWNER: usize = 100;
const MAX_INSTRUCTIONS_CHARS: usize = 20_000;

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(change_agent, delete_agent))
        .with_state(site)
}

fn may_edit(agent: &Agent, caller: &Caller) -> bool {
    caller.admin || agent.owner == Some(caller.id)
}

fn describe(agent: Agent, caller: &Caller) -> wire::Agent {
    wire::Agent {
        id: agent.id.to_string(),
        editable: may_edit(&agent, caller),
        owner: agent.owner_name,
        fields: agent.fields,
    }
}

async fn editable(db: &Db, caller: &Caller, id: Id) -> Result<Agent> {
    let agent = Agent::find(db, id).await?;
    if may_edit(&agent, caller) {
        Ok(agent)
    } else {
        Err(Problem::forbidden("Only its owner, or an admin, can change an agent."))
    }
}

fn checked(mut fields: AgentFields) -> Result<AgentFields> {
    fields.name = input::label("name", fields.name.trim_start_matches('@'), 64)?;
    fields.description = input::one_line(&fields.description);
    input::at_most("characters in the description", fields.description.chars().count(), 300)?;
    input::at_most("characters in the instructions", fields.instructions.chars().count(), MAX_INSTRUCTIONS_CHARS)?;
    for ids in [&fields.skills, &fields.connections].into_iter().flatten() {
        input::at_most("skills or connections", ids.len(), 200)?;
    }
    input::within("temperature", fields.temperature.unwrap_or(0.0), 0.0..=2.0)?;
    input::within("context limit", fields.window.unwrap_or(1024), 1024..=100_000_000)?;
    input::within("token budget", fields.token_budget, 1..=100_000_000)?;
    input::within("limit of steps", fields.max_steps, 1..=200)?;
    input::within("timeout, in seconds,", fields.timeout_seconds, 1..=21_600)?;
    fields.folding.map(folding::checked).transpose()?;
    fields.tools = wire::BuiltIn::ALL.into_iter().filter(|tool| fields.tools.contains(tool)).collect();
    Ok(fields)
}

async fn store(db: &Db, caller: &Caller, id: Id, fields: AgentFields) -> Result<Json<wire::Agent>> {
    // `@Name` must mean one thing.
    const TAKEN: &str = "SELECT EXISTS (SELECT 1 FROM agents WHERE folded_name = $1 AND id <> $2)
        OR EXISTS (SELECT 1 FROM users WHERE folded_name = $1) AND NOT EXISTS (SELECT 1 FROM agents WHERE folded_name = $1)";
    const STORE: &str = "INSERT INTO agents (id, owner, folded_name, fields, folding) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (id) DO UPDATE SET folded_name = $3, fields = $4, folding = $5";
    let (fields, mut tx) = (checked(fields)?, db.write().await?);
    let (folded, folding) =
        (input::fold(&fields.name), fields.folding.as_ref().map(serde_json::to_string).transpose()?);
    tx.take_turns_on(DEFAULT.0).await?;
    if sql!(TAKEN, &folded, id).one(&mut tx).await? {
        return Err(Problem::conflict("name_taken", format!("Another agent or a person is called {}.", fields.name)));
    }
    sql!(STORE, id, caller.id, folded, serde_json::to_string(&fields)?, folding).run(&mut tx).await?;
    tx.commit().await?;
    Ok(Json(describe(Agent::find(db, id).await?, caller)))
}

/// List the workspace's agents, the default one first.
#[utoipa::path(get, path = "/agents", tag = "agents", responses((status = 200, body = List<wire::Agent>)))]
async fn list_agents(State(site): State<Site>, caller: Caller) -> Result<Json<List<wire::Agent>>> {
    Ok(Json(List { items: Agent::all(&site.db).await?.into_iter().map(|agent| describe(agent, &caller)).collect() }))
}

/// Make an agent. Only its name is needed.
#[utoipa::path(post, path = "/agents", tag = "agents", request_body = AgentFields, responses((status = 201, body = wire::Agent)))]
async fn create_agent(
    State(site): State<Site>,
    caller: Caller,
    Json(fields): Json<AgentFields>,
) -> Result<(StatusCode, Json<wire::Agent>)> {
    let owned: i64 = sql!("SELECT COUNT(*) FROM agents WHERE owner = $1", caller.id).one(&site.db).await?;
    input::at_most("agents of yours", owned as usize + 1, MAX_PER_OWNER)?;
    Ok((StatusCode::CREATED, store(&site.db, &caller, Id::random(), fields).await?))
}

/// Replace an agent's settings (its owner, or an admin).
#[utoipa::path(put, path = "/agents/{id}", tag = "agents", request_body = AgentFields, responses((status = 200, body = wire::Agent)))]
async fn change_agent(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<AgentFields>,
) -> Result<Json<wire::Agent>> {
    editable(&site.db, &caller, id).await?;
    store(&site.db, &caller, id, fields).await
}

/// Delete an agent and what it has learnt (its owner, or an admin). Its conversations go on with the default one.
/// One that a gateway names can't be deleted.
#[utoipa::path(delete, path = "/agents/{id}", tag = "agents", responses((status = 204)))]
async fn delete_agent(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    if editable(&site.db, &caller, id).await?.id == DEFAULT {
        return Err(Problem::forbidden("The default agent can be changed, but not deleted."));
    }
    if crate::gateways::names_agent(&site.db, id).await? {
        let detail = "A gateway uses this agent. An admin must first give that gateway another one.";
        return Err(Problem::conflict("agent_in_use", detail));
    }
    sql!("DELETE FROM agents WHERE id = $1", id).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
