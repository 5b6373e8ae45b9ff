//! The outline: stages, and the turning points in each. It is worked out at each read, so it holds no copy.

mod topics;

use std::collections::HashMap;

use axum::extract::State;
use cothread_app::wire::{Mark, Outline, STAGE, Stage, Turning, TurningPoint, stage_start};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::context::Contexts;
use crate::context::extract::{Gist, Kind};
use crate::context::lines::{self, Line};
use crate::db::sql;
use crate::headline::headline;
use crate::input::{self, Json, Query};
use crate::problem::Result;
use crate::viewer::Collaborator;

const START_CHARS: usize = 400;
/// Of those that only their wording gives away. Every mark counts.
const CUED_PER_STAGE: usize = 4;

pub fn routes(contexts: Contexts) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(outline)).with_state(contexts)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// Only stages that start before this position.
    before: Option<i64>,
    /// How many stages, the newest first: 200 by default, and at most.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// Read the summary tree: stages of 50 positions, and under each its new topics, decisions and corrections.
#[utoipa::path(get, path = "/conversations/{id}/outline", tag = "context", params(Paging), responses((status = 200, body = Outline)))]
async fn outline(
    State(contexts): State<Contexts>,
    viewer: Collaborator,
    Query(paging): Query<Paging>,
) -> Result<Json<Outline>> {
    const SUMMARIES: &str = "SELECT s.first, s.position, s.title FROM stages s CROSS JOIN messages m
        WHERE s.conversation = $1 AND s.first BETWEEN $2 AND $3 AND m.conversation = $1 AND m.position = s.position AND NOT m.deleted";
    let (db, conversation, limit) =
        (&contexts.hub.site.db, viewer.conversation(), input::limit(paging.limit, 200, 200)?);
    let newest = paging.before.map_or(viewer.last_position, |before| before.clamp(1, viewer.last_position + 1) - 1);
    let last = if newest == 0 { 0 } else { (stage_start(newest) + STAGE - 1).min(viewer.last_position) };
    let first = (stage_start(newest) - (limit - 1) * STAGE).max(1);
    // A topic is new compared with what came before, so a stage reads the same on every page.
    let run = (first - topics::REACH, if last == 0 { 0 } else { last + topics::REACH });
    let mut lines: Vec<Line> = lines::in_runs(conversation, [run], Some(START_CHARS)).all(db).await?;
    lines.retain(|line| line.usable);
    lines.sort_by_key(|line| line.position);
    let summaries: Vec<(i64, (i64, Option<String>))> = sql!(SUMMARIES, conversation, first, last).all(db).await?;
    let positions: Vec<i64> = lines.iter().map(|line| line.position).collect();
    let vectors = contexts.search.vectors(conversation, &positions).await?;

    let build = move || {
        let novelty = topics::novelty(&lines, &vectors);
        let (mut summaries, mut gists) =
            (HashMap::<_, _>::from_iter(summaries), lines.into_iter().map(Gist::of).zip(novelty).peekable());
        let stage = |position: i64| {
            let last = (position + STAGE - 1).min(last);
            let within = std::iter::from_fn(|| gists.next_if(|(gist, _)| gist.line.position <= last));
            let within: Vec<(Gist, f32)> = within.filter(|(gist, _)| gist.line.position >= position).collect();
            let (children, (summary, title)) = (turning_points(&within), summaries.remove(&position).unzip());
            let topic = || children.iter().find(|point| point.kind == Turning::Topic).map(|point| point.title.clone());
            let opening = || {
                within
                    .iter()
                    .find(|(gist, _)| topics::says_something(&gist.line))
                    .or(within.first())
                    .map(|(gist, _)| headline(gist.text()))
            };
            let title = title.flatten().filter(|title| !title.is_empty()).or_else(topic).or_else(opening)?;
            Some(Stage { position, last, title, summary, children })
        };
        (first..=last).step_by(STAGE as usize).filter_map(stage).collect()
    };
    Ok(Json(Outline { items: tokio::task::spawn_blocking(build).await?, next: (first > 1).then_some(first) }))
}

fn turning_points(stage: &[(Gist, f32)]) -> Vec<TurningPoint> {
    let topics = topics::strongest(stage.iter().map(|(gist, novelty)| (gist.line.position, *novelty)));
    let mut cued = 0..CUED_PER_STAGE;
    let point = |(gist, _): &(Gist, f32)| {
        let kind = match (gist.line.mark, gist.kind) {
            (Some(Mark::Decision), _) => Turning::Decision,
            (Some(Mark::Wrong), _) => Turning::Correction,
            (_, Kind::Decision) if cued.next().is_some() => Turning::Decision,
            (_, Kind::Correction) if cued.next().is_some() => Turning::Correction,
            _ if topics.contains(&gist.line.position) => Turning::Topic,
            _ => return None,
        };
        Some(TurningPoint { position: gist.line.position, title: headline(gist.text()), kind, children: Vec::new() })
    };
    stage.iter().filter_map(point).collect()
}
