//! Reading, correcting and deleting what an agent has learnt.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Learning, LearningFields, List};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::MAX_CHARS;
use crate::agents::Agent;
use crate::clock;
use crate::db::sql;
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Caller, collaborates};

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_learnings))
        .routes(routes!(change_learning, delete_learning))
        .with_state(site)
}

/// The SQL condition that the user `$1` may see and change an item at the time `$2`.
fn theirs() -> String {
    format!("COALESCE(learnings.user_id, $1) = $1 AND {}", collaborates("learnings.conversation", "$1", "$2"))
}

/// List the newest 1,000 things that an agent has learnt where the caller can read.
#[utoipa::path(get, path = "/agents/{id}/learnings", tag = "agents", responses((status = 200, body = List<Learning>)))]
async fn list_learnings(
    State(site): State<Site>,
    caller: Caller,
    Path(agent): Path<Id>,
) -> Result<Json<List<Learning>>> {
    let text = format!(
        "SELECT id, text, user_id IS NOT NULL, created_at, channel IS NOT NULL, conversation, position,
            (SELECT title FROM conversations WHERE id = learnings.conversation)
         FROM learnings WHERE agent = $3 AND {} ORDER BY created_at DESC, id LIMIT 1000",
        theirs()
    );
    let learning =
        |((id, text, personal, at, channel), (conversation, position, title)): ((Id, _, _, _, _), (Id, _, _))| {
            Learning {
                id: id.to_string(),
                conversation_id: conversation.to_string(),
                created_at: clock::rfc3339(at),
                text,
                personal,
                channel,
                position,
                title,
            }
        };
    let rows = sql!(text, caller.id, clock::now(), Agent::find(&site.db, agent).await?.id).all(&site.db).await?;
    Ok(Json(List { items: rows.into_iter().map(learning).collect() }))
}

fn found(changed: u64) -> Result<StatusCode> {
    if changed == 0 { Err(Problem::not_found()) } else { Ok(StatusCode::NO_CONTENT) }
}

/// Correct something that an agent has learnt.
#[utoipa::path(patch, path = "/learnings/{id}", tag = "agents", request_body = LearningFields, responses((status = 204)))]
async fn change_learning(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<LearningFields>,
) -> Result<StatusCode> {
    let (text, wording) = (
        format!("UPDATE learnings SET text = $4 WHERE id = $3 AND {}", theirs()),
        input::label("text", &fields.text, MAX_CHARS)?,
    );
    found(sql!(text, caller.id, clock::now(), id, wording).run(&site.db).await?)
}

/// Make an agent forget something.
#[utoipa::path(delete, path = "/learnings/{id}", tag = "agents", responses((status = 204)))]
async fn delete_learning(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    found(
        sql!(format!("DELETE FROM learnings WHERE id = $3 AND {}", theirs()), caller.id, clock::now(), id)
            .run(&site.db)
            .await?,
    )
}
