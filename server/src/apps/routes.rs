//! Listing, making, sharing and deleting apps.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, AppFields, AppPage, AppSharing};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{App, COLUMNS, NEWEST, builder, comparison, versions};
use crate::clock;
use crate::context::Contexts;
use crate::db::{Db, sql};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::Caller;

const MAX_PER_OWNER: usize = 1000;

pub fn routes(contexts: Contexts) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_apps, create_app))
        .routes(routes!(get_app, versions::change_app, share_app, delete_app))
        .routes(routes!(versions::list_versions))
        .routes(routes!(versions::get_version))
        .routes(routes!(versions::restore_version))
        .routes(routes!(comparison::compare_versions, comparison::compare_draft))
        .routes(routes!(builder::propose))
        .with_state(contexts)
}

fn describe(app: App, caller: &Caller) -> wire::App {
    wire::App {
        id: app.id.to_string(),
        owner: app.owner_name,
        editable: app.owner == caller.id,
        shared: app.shared,
        version: app.version,
        fields: app.fields,
        updated_at: clock::rfc3339(app.updated_at),
    }
}

pub(super) async fn described(db: &Db, caller: &Caller, id: Id) -> Result<Json<wire::App>> {
    Ok(Json(describe(App::find(db, caller.id, id).await?, caller)))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Only those with this in their name or description, in any letter case.
    q: Option<String>,
    /// Only the caller's own.
    #[serde(default)]
    mine: bool,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 50 by default, up to 200.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// List the apps that the caller can run: their own, and those that are shared.
#[utoipa::path(get, path = "/apps", tag = "apps", params(Listing), responses((status = 200, body = AppPage)))]
async fn list_apps(State(site): State<Site>, caller: Caller, Query(listing): Query<Listing>) -> Result<Json<AppPage>> {
    let (limit, (at, id)) = (input::limit(listing.limit, 50, 200)?, input::page_mark(listing.before.as_deref())?);
    let newest = |which: &str| {
        format!(
            "(SELECT id FROM apps WHERE {which} AND (updated_at, id) < ($2, $3) AND ($5 = '' OR replace(folded, $5, '') <> folded)
              ORDER BY updated_at DESC, id DESC LIMIT $4)"
        )
    };
    let text = format!(
        "SELECT {COLUMNS} FROM (SELECT id FROM {} own UNION SELECT id FROM {} others) n JOIN apps a ON a.id = n.id {NEWEST}
         ORDER BY a.updated_at DESC, a.id DESC LIMIT $4",
        newest("owner = $1"),
        newest("shared AND NOT $6")
    );
    let words = input::fold(listing.q.as_deref().unwrap_or_default());
    let mut apps = App::load(&site.db, sql!(text, caller.id, at, id, limit + 1, words, listing.mine)).await?;
    let next = input::cut_page(&mut apps, limit).map(|last| format!("{}_{}", last.updated_at, last.id));
    Ok(Json(AppPage { items: apps.into_iter().map(|app| describe(app, &caller)).collect(), next }))
}

/// Save an app. It is the caller's alone until they share it.
#[utoipa::path(post, path = "/apps", tag = "apps", request_body = AppFields, responses((status = 201, body = wire::App)))]
async fn create_app(
    State(site): State<Site>,
    caller: Caller,
    Json(fields): Json<AppFields>,
) -> Result<(StatusCode, Json<wire::App>)> {
    const INSERT: &str = "INSERT INTO apps (id, owner, version, folded, updated_at) VALUES ($1, $2, 0, '', 0)";
    let (id, fields) = (Id::random(), super::checked(&site.db, fields).await?);
    let owned: i64 = sql!("SELECT COUNT(*) FROM apps WHERE owner = $1", caller.id).one(&site.db).await?;
    input::at_most("apps of yours", owned as usize + 1, MAX_PER_OWNER)?;
    let mut tx = site.db.write().await?;
    sql!(INSERT, id, caller.id).run(&mut tx).await?;
    versions::add(&mut tx, id, 0, &fields, None).await?;
    tx.commit().await?;
    Ok((StatusCode::CREATED, described(&site.db, &caller, id).await?))
}

/// Read an app's newest version.
#[utoipa::path(get, path = "/apps/{id}", tag = "apps", responses((status = 200, body = wire::App)))]
async fn get_app(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<Json<wire::App>> {
    described(&site.db, &caller, id).await
}

/// Let every account run an app, or stop that (its owner; an admin can stop it).
#[utoipa::path(patch, path = "/apps/{id}", tag = "apps", request_body = AppSharing, responses((status = 200, body = wire::App)))]
async fn share_app(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(AppSharing { shared }): Json<AppSharing>,
) -> Result<Json<wire::App>> {
    let app = match caller.admin {
        true => App::find(&site.db, caller.id, id).await?,
        false => App::owned(&site.db, caller.id, id).await?,
    };
    let may_share = app.owner == caller.id;
    sql!("UPDATE apps SET shared = $2 AND (shared OR $3) WHERE id = $1", id, shared, may_share).run(&site.db).await?;
    Ok(Json(describe(App { shared, ..app }, &caller)))
}

/// Delete an app and its versions (its owner). Its runs stay.
#[utoipa::path(delete, path = "/apps/{id}", tag = "apps", responses((status = 204)))]
async fn delete_app(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    App::owned(&site.db, caller.id, id).await?;
    sql!("DELETE FROM apps WHERE id = $1", id).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
