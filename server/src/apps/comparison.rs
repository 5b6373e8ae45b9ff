//! What differs between two versions of an app.

use std::time::Duration;

use axum::extract::State;
use cothread_app::wire::{AppFields, AppPart, ComparedLine, Difference, LineChange, List};
use serde::Deserialize;
use similar::{ChangeTag, TextDiff};
use utoipa::IntoParams;

use super::{App, inputs, versions};
use crate::agents::{self, Agent};
use crate::connections::Connection;
use crate::id::Id;
use crate::input::{Json, Path, Query};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::Caller;

/// After this long, a coarser difference will do.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Versions {
    from: i64,
    /// By default, the newest.
    to: Option<i64>,
}

/// Compare two of an app's versions, line by line (its owner).
#[utoipa::path(get, path = "/apps/{id}/comparison", tag = "apps", params(Versions),
    responses((status = 200, body = List<Difference>)))]
pub(super) async fn compare_versions(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Query(Versions { from, to }): Query<Versions>,
) -> Result<Json<List<Difference>>> {
    let app = App::owned(&site.db, caller.id, id).await?;
    let new = versions::fields_of(&site.db, &app, to.unwrap_or(app.version)).await?;
    differences(&site, &app, from, new).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Basis {
    /// By default, the newest.
    from: Option<i64>,
}

/// Check a next version without saving it, and see how it differs from a saved one (its owner).
#[utoipa::path(post, path = "/apps/{id}/comparison", tag = "apps", params(Basis), request_body = AppFields,
    responses((status = 200, body = List<Difference>)))]
pub(super) async fn compare_draft(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Query(Basis { from }): Query<Basis>,
    Json(draft): Json<AppFields>,
) -> Result<Json<List<Difference>>> {
    let app = App::owned(&site.db, caller.id, id).await?;
    differences(&site, &app, from.unwrap_or(app.version), super::checked(&site.db, draft).await?).await
}

async fn differences(site: &Site, app: &App, from: i64, new: AppFields) -> Result<Json<List<Difference>>> {
    let connections = Connection::all_of(site, app.owner).await?;
    let old = parts(site, versions::fields_of(&site.db, app, from).await?, &connections).await?;
    let differing = old.into_iter().zip(parts(site, new, &connections).await?).filter(|(old, new)| old != new);
    Ok(Json(List {
        items: differing.map(|((part, old), (_, new))| Difference { part, lines: lines(&old, &new) }).collect(),
    }))
}

async fn parts(site: &Site, app: AppFields, connections: &[Connection]) -> Result<[(AppPart, String); 7]> {
    let agent = app.agent_id.and_then(|id| id.parse().ok()).unwrap_or(agents::DEFAULT);
    let listed = |names: Option<Vec<String>>| names.map_or("*".to_owned(), |names| names.join("\n"));
    let connection =
        |id: String| connections.iter().find(|it| it.id.to_string() == id).map_or(id, |it| it.name.clone());
    Ok([
        (AppPart::Name, app.name),
        (AppPart::Description, app.description),
        (AppPart::Inputs, listed(Some(app.inputs.iter().map(inputs::signature).collect()))),
        (AppPart::Prompt, app.prompt),
        (AppPart::Agent, Agent::or_default(&site.db, agent).await?.fields.name),
        (AppPart::Tools, listed(app.tools.map(|tools| tools.iter().map(|tool| tool.name().to_owned()).collect()))),
        (AppPart::Connections, listed(app.connections.map(|ids| ids.into_iter().map(connection).collect()))),
    ])
}

fn lines(old: &str, new: &str) -> Vec<ComparedLine> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let line = |line: similar::Change<&str>| ComparedLine {
        text: line.value().to_owned(),
        change: match line.tag() {
            ChangeTag::Equal => LineChange::Same,
            ChangeTag::Delete => LineChange::Removed,
            ChangeTag::Insert => LineChange::Added,
        },
    };
    TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new).iter_all_changes().map(line).collect()
}
