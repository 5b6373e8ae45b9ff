//! An app's versions. Only its owner sees the earlier ones, which may hold what they have since taken out.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, AppFields, AppVersion, List};
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::routes::described;
use crate::clock;
use crate::db::{Db, Tx, sql};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const MAX_VERSIONS: usize = 1000;

fn overtaken() -> Problem {
    Problem::conflict("outdated", "The app has a newer version than the one that you changed. Look at that first.")
}

/// Stores the version that follows `after`.
pub(super) async fn add(
    tx: &mut Tx,
    app: Id,
    after: i64,
    fields: &AppFields,
    restored_from: Option<i64>,
) -> Result<()> {
    const ADVANCE: &str =
        "UPDATE apps SET version = $2 + 1, folded = $3, updated_at = $4 WHERE id = $1 AND version = $2";
    const INSERT: &str = "INSERT INTO app_versions (app, version, restored_from, name, created_at, fields)
        VALUES ($1, $2, $3, $4, $5, $6)";
    input::at_most("versions of this app", after as usize + 1, MAX_VERSIONS)?;
    let (folded, now) = (input::fold(&format!("{} {}", fields.name, fields.description)), clock::now());
    if sql!(ADVANCE, app, after, folded, now).run(&mut *tx).await? == 0 {
        return Err(overtaken());
    }
    sql!(INSERT, app, after + 1, restored_from, &fields.name, now, serde_json::to_string(fields)?).run(tx).await?;
    Ok(())
}

async fn replace(db: &Db, app: &App, fields: &AppFields, restored_from: Option<i64>) -> Result<()> {
    if *fields != app.fields {
        let mut tx = db.write().await?;
        add(&mut tx, app.id, app.version, fields, restored_from).await?;
        tx.commit().await?;
    }
    Ok(())
}

pub(super) async fn fields_of(db: &Db, app: &App, version: i64) -> Result<AppFields> {
    const TEXT: &str = "SELECT fields FROM app_versions WHERE app = $1 AND version = $2";
    let missing = || Problem::new(StatusCode::NOT_FOUND, "not_found", format!("The app has no version {version}."));
    let stored: String = sql!(TEXT, app.id, version).optional(db).await?.ok_or_else(missing)?;
    Ok(serde_json::from_str(&stored)?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Basis {
    /// The version that was changed. If it is no longer the newest, the answer is 409.
    from: Option<i64>,
}

/// Save an app's next version, unless nothing has changed (its owner).
#[utoipa::path(put, path = "/apps/{id}", tag = "apps", params(Basis), request_body = AppFields,
    responses((status = 200, body = wire::App)))]
pub(super) async fn change_app(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Query(Basis { from }): Query<Basis>,
    Json(fields): Json<AppFields>,
) -> Result<Json<wire::App>> {
    let app = App::owned(&site.db, caller.id, id).await?;
    let fields = super::checked(&site.db, fields).await?;
    if from.is_some_and(|from| from != app.version) && fields != app.fields {
        return Err(overtaken());
    }
    replace(&site.db, &app, &fields, None).await?;
    described(&site.db, &caller, id).await
}

/// List an app's versions, the newest first (its owner).
#[utoipa::path(get, path = "/apps/{id}/versions", tag = "apps", responses((status = 200, body = List<AppVersion>)))]
pub(super) async fn list_versions(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<Json<List<AppVersion>>> {
    const TEXT: &str =
        "SELECT version, restored_from, name, created_at FROM app_versions WHERE app = $1 ORDER BY version DESC";
    App::owned(&site.db, caller.id, id).await?;
    let version = |(version, restored_from, name, at)| AppVersion {
        version,
        restored_from,
        name,
        created_at: clock::rfc3339(at),
    };
    Ok(Json(List { items: sql!(TEXT, id).all(&site.db).await?.into_iter().map(version).collect() }))
}

/// Read one of an app's versions (its owner).
#[utoipa::path(get, path = "/apps/{id}/versions/{number}", tag = "apps", responses((status = 200, body = AppFields)))]
pub(super) async fn get_version(
    State(site): State<Site>,
    caller: Caller,
    Path((id, number)): Path<(Id, i64)>,
) -> Result<Json<AppFields>> {
    fields_of(&site.db, &App::owned(&site.db, caller.id, id).await?, number).await.map(Json)
}

/// Save a copy of an earlier version as the next one (its owner).
#[utoipa::path(post, path = "/apps/{id}/versions/{number}/restore", tag = "apps", responses((status = 200, body = wire::App)))]
pub(super) async fn restore_version(
    State(site): State<Site>,
    caller: Caller,
    Path((id, number)): Path<(Id, i64)>,
) -> Result<Json<wire::App>> {
    let app = App::owned(&site.db, caller.id, id).await?;
    replace(&site.db, &app, &fields_of(&site.db, &app, number).await?, Some(number)).await?;
    described(&site.db, &caller, id).await
}
