//! Starting, reading, cancelling and repeating runs.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Cause, NewRun, NewTask, Run};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Occasion, Work, debugging, describe, history, replay};
use crate::apps::{App, inputs};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::turns::Turns;
use crate::viewer::Caller;

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(run_app))
        .routes(routes!(history::list_runs, run_task))
        .routes(routes!(get_run))
        .routes(routes!(cancel_run))
        .routes(routes!(rerun))
        .routes(routes!(replay::replay_run))
        .routes(routes!(debugging::debug_run))
        .with_state(turns)
}

async fn started(turns: &Turns, caller: &Caller, work: Work, occasion: Occasion) -> Result<(StatusCode, Json<Run>)> {
    let (id, is_new) = super::start(turns, caller, work, occasion).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, Json(describe(&turns.hub.site.db, caller.id, id).await?)))
}

fn by_hand(client_id: Option<String>) -> Result<Occasion> {
    let key = client_id.map(|id| input::client_id(&id)).transpose()?.map(|id| format!("client {id}"));
    Ok(Occasion { key, ..Occasion::of(Cause::Person) })
}

/// Run an app's newest version, with the caller's rights and connections.
#[utoipa::path(post, path = "/apps/{id}/runs", tag = "runs", request_body = Option<NewRun>, responses(
    (status = 201, body = Run, description = "Started"),
    (status = 200, body = Run, description = "This `client_id` started it before")))]
async fn run_app(
    State(turns): State<Turns>,
    caller: Caller,
    Path(id): Path<Id>,
    new: Option<Json<NewRun>>,
) -> Result<(StatusCode, Json<Run>)> {
    let NewRun { inputs, client_id } = new.map(|Json(new)| new).unwrap_or_default();
    App::find(&turns.hub.site.db, caller.id, id).await?;
    started(&turns, &caller, Work { app_id: Some(id.to_string()), inputs, ..Work::default() }, by_hand(client_id)?)
        .await
}

/// Give an agent a one-off task.
#[utoipa::path(post, path = "/runs", tag = "runs", request_body = NewTask, responses(
    (status = 201, body = Run, description = "Started"),
    (status = 200, body = Run, description = "This `client_id` started it before")))]
async fn run_task(
    State(turns): State<Turns>,
    caller: Caller,
    Json(task): Json<NewTask>,
) -> Result<(StatusCode, Json<Run>)> {
    let NewTask { instruction, agent_id, attachments, client_id } = task;
    let work = Work { instruction: Some(instruction), agent_id, attachments, ..Work::default() };
    started(&turns, &caller, work, by_hand(client_id)?).await
}

/// Read a run (anyone who reads all of its conversation).
#[utoipa::path(get, path = "/runs/{id}", tag = "runs", responses((status = 200, body = Run)))]
async fn get_run(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<Json<Run>> {
    describe(&site.db, caller.id, id).await.map(Json)
}

async fn own(db: &Db, caller: &Caller, id: Id) -> Result<Run> {
    let run = describe(db, caller.id, id).await?;
    match sql!("SELECT owner = $2 FROM runs WHERE conversation = $1", id, caller.id).optional(db).await? {
        Some(true) => Ok(run),
        _ => Err(Problem::forbidden("Only the person whose run it is can do this.")),
    }
}

/// Cancel a run, and keep its output so far. One that has finished stays as it is.
#[utoipa::path(post, path = "/runs/{id}/cancel", tag = "runs", responses((status = 200, body = Run)))]
async fn cancel_run(State(turns): State<Turns>, caller: Caller, Path(id): Path<Id>) -> Result<Json<Run>> {
    let db = &turns.hub.site.db;
    own(db, &caller, id).await?;
    super::cancel(&turns, id).await?;
    describe(db, caller.id, id).await.map(Json)
}

/// Start a new run with the same inputs, and its app's newest version.
#[utoipa::path(post, path = "/runs/{id}/rerun", tag = "runs", responses((status = 201, body = Run)))]
async fn rerun(State(turns): State<Turns>, caller: Caller, Path(id): Path<Id>) -> Result<(StatusCode, Json<Run>)> {
    const STORED: &str = "SELECT work, source FROM runs WHERE conversation = $1";
    let db = &turns.hub.site.db;
    if own(db, &caller, id).await?.cause == Cause::Delegation {
        return Err(Problem::conflict(
            "delegated",
            "This run belongs to the reply that delegated it. Ask there again.",
        ));
    }
    let (work, source): (Option<String>, _) = sql!(STORED, id).optional(db).await?.unwrap_or_default();
    let gone =
        || Problem::conflict("deleted", "This run's instruction was edited or deleted, so it can't be repeated.");
    let mut work: Work = serde_json::from_str(&work.ok_or_else(gone)?)?;
    if let Some(app) = &work.app_id {
        let app = App::named(db, caller.id, app).await?;
        work.inputs.retain(|name, _| inputs::position(&app.fields.inputs, name).is_some());
    }
    started(&turns, &caller, work, Occasion { source, files_of: Some(id), ..Occasion::of(Cause::Person) }).await
}
