//! What a conversation's turns are equipped with, and the admins' settings of the tools.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Choice, Equipment, EquipmentFields, NetworkFields, ToolSettings};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Toolbox;
use crate::agents::{self, Agent};
use crate::db::sql;
use crate::feed::{Change, Edit};
use crate::input::{self, Json, filled};
use crate::learning;
use crate::models::checked_base_url;
use crate::network::Network;
use crate::problem::{Problem, Result};
use crate::skills::Skill;
use crate::turns::Turns;
use crate::viewer::{Admin, Collaborator};

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(read_equipment, change_equipment))
        .routes(routes!(end_conversation))
        .routes(routes!(read_tool_settings, set_tool_settings))
        .with_state(turns)
}

/// See a conversation's agent, and the tools, skills and connections that a turn of the caller's would have.
#[utoipa::path(get, path = "/conversations/{id}/equipment", tag = "agents", responses((status = 200, body = Equipment)))]
async fn read_equipment(State(turns): State<Turns>, viewer: Collaborator) -> Result<Json<Equipment>> {
    let (db, conversation, caller) = (&turns.hub.site.db, viewer.conversation(), &viewer.caller);
    let confinement: Option<String> =
        sql!("SELECT confinement FROM conversations WHERE id = $1", conversation).one(db).await?;
    let agent = Agent::of(db, conversation).await?.confined_by(confinement.as_deref())?;
    let Toolbox { standing, built_in, skills, connections, .. } =
        Toolbox::load(&turns, &agent, conversation, caller.id).await?;
    let skill = |Skill { id, name, description }| Choice { id: id.to_string(), name, description };
    Ok(Json(Equipment {
        agent: agent.choice(),
        agents: if caller.guest { Vec::new() } else { Agent::all(db).await?.iter().map(Agent::choice).collect() },
        tools: built_in,
        skills: skills.into_iter().map(skill).collect(),
        connections: connections.iter().map(|connection| connection.describe(caller.admin)).collect(),
        guest_tools: standing.guest_tools,
        guest_budget: standing.guest_budget,
    }))
}

/// Choose a conversation's agent, or (the owner) say what guests' turns may use.
#[utoipa::path(patch, path = "/conversations/{id}/equipment", tag = "agents", request_body = EquipmentFields,
    responses((status = 200, body = Equipment)))]
async fn change_equipment(
    State(turns): State<Turns>,
    viewer: Collaborator,
    Json(fields): Json<EquipmentFields>,
) -> Result<Json<Equipment>> {
    const TEXT: &str = "UPDATE conversations SET agent = COALESCE($2, agent), guest_tools = COALESCE($3, guest_tools),
        guest_budget = COALESCE($4, guest_budget) WHERE id = $1";
    viewer.caller.needs_account()?;
    viewer.unless_locked_out()?;
    if (fields.guest_tools.is_some() || fields.guest_budget.is_some()) && !viewer.is_owner() {
        return Err(Problem::forbidden("Only the owner can say what guests may use."));
    }
    let agent = match &fields.agent_id {
        Some(id) => Some(agents::existing(&turns.hub.site.db, id).await?),
        None => None,
    };
    let conversation = viewer.conversation();
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    sql!(TEXT, conversation, agent, fields.guest_tools, fields.guest_budget.map(i64::from)).run(&mut edit.tx).await?;
    edit.record(conversation, Change::Details, 0);
    // The new agent may fold sooner.
    edit.summarise_at(conversation, edit.last_position(conversation) + 1);
    edit.commit().await?;
    read_equipment(State(turns), viewer).await
}

/// End a conversation for now: agents whose memory is on learn from it, and its sandbox is released. It can still go on.
#[utoipa::path(post, path = "/conversations/{id}/end", tag = "agents", responses((status = 204)))]
async fn end_conversation(State(turns): State<Turns>, viewer: Collaborator) -> Result<StatusCode> {
    viewer.caller.needs_account()?;
    viewer.unless_locked_out()?;
    let conversation = viewer.conversation();
    let agent = Agent::of(&turns.hub.site.db, conversation).await?;
    let mut edit = Edit::of(&turns.hub, conversation).await?;
    learning::hurry(&mut edit.tx, conversation, agent.id).await?;
    edit.commit().await?;
    turns.sandboxes.release(conversation);
    Ok(StatusCode::NO_CONTENT)
}

/// See whether the sandbox and Chromium work, and what the tools may reach (admins).
#[utoipa::path(get, path = "/tool-settings", tag = "agents", responses((status = 200, body = ToolSettings)))]
async fn read_tool_settings(State(turns): State<Turns>, _: Admin) -> Result<Json<ToolSettings>> {
    let (Network(set), probed) = (Network::load(&turns.hub.site).await?, turns.sandboxes.probe(true).await);
    Ok(Json(ToolSettings {
        allowed_addresses: set.allowed_addresses,
        searxng_url: set.searxng_url,
        has_brave_key: set.brave_key.is_some(),
        sandbox_programs: probed.iter().flatten().map(|name| (*name).to_owned()).collect(),
        sandbox_trouble: probed.err(),
        has_chromium: super::web::CHROMIUM.is_some(),
    }))
}

/// Set the private addresses that tools may reach, and the search engine (admins). An empty `brave_key` removes the key.
#[utoipa::path(put, path = "/tool-settings", tag = "agents", request_body = NetworkFields, responses((status = 200, body = ToolSettings)))]
async fn set_tool_settings(
    State(turns): State<Turns>,
    admin: Admin,
    Json(fields): Json<NetworkFields>,
) -> Result<Json<ToolSettings>> {
    let site = &turns.hub.site;
    input::at_most("allowed addresses", fields.allowed_addresses.len(), 200)?;
    let set = NetworkFields {
        allowed_addresses: fields.allowed_addresses.into_iter().filter_map(filled).collect(),
        searxng_url: fields.searxng_url.and_then(filled),
        brave_key: fields.brave_key.or(Network::load(site).await?.0.brave_key).and_then(filled),
    };
    set.searxng_url
        .as_deref()
        .map(checked_base_url)
        .transpose()
        .map_err(|detail| Problem::invalid("bad_address", detail))?;
    Network(set).store(site).await?;
    read_tool_settings(State(turns), admin).await
}
