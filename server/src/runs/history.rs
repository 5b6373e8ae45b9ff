//! Runs as people see them, read from their conversations.

use axum::extract::State;
use cothread_app::wire::{Attachment, Cause, Run, RunPage, RunStatus, Trouble};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Work;
use crate::apps::inputs::text_of;
use crate::clock;
use crate::db::{Arg, Db, list_from, record, sql};
use crate::id::Id;
use crate::input::{self, Json, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Caller, collaborates};

const STATUS: &str =
    "CASE WHEN t.state = 'dispatching' THEN 'running' WHEN t.state IS NULL THEN r.status ELSE 'waiting' END";
const WHOLE: &str = "q.content, COALESCE(a.content, ''), a.attachments, q.attachments, r.work";
const BRIEF: &str = "substr(q.content, 1, 200), '', CAST(NULL AS TEXT), CAST(NULL AS TEXT), CAST(NULL AS TEXT)";

record! {
    struct Row {
        id: Id,
        title: String,
        status: RunStatus,
        cause: Cause,
        app: Option<Id>,
        version: Option<i64>,
        trigger: Option<Id>,
        source: Option<Id>,
        error: Option<String>,
        trouble: Option<Trouble>,
        needs_answer: bool,
        question: i64,
        reply: Option<i64>,
        tokens: Option<i64>,
        created_at: i64,
        started_at: Option<i64>,
        finished_at: Option<i64>,
        instruction: String,
        output: String,
        made: Option<String>,
        given: Option<String>,
        work: Option<String>,
    }
}

/// Selects the runs `r` that the user `$1` reads at the time `$2`.
fn select(texts: &str) -> String {
    format!(
        "SELECT r.conversation, (SELECT title FROM conversations WHERE id = r.conversation), {STATUS}, r.cause, r.app,
            r.version, r.trigger_id, CASE WHEN r.source IS NOT NULL AND {} THEN r.source END,
            COALESCE(a.last_error, q.last_error), a.trouble, COALESCE(t.state, '') = 'waiting', r.question, a.position,
            (SELECT input + output FROM usage WHERE conversation = r.conversation AND position = a.position),
            r.created_at, a.created_at, CASE WHEN t.state IS NULL THEN r.finished_at END, {texts}
         FROM runs r LEFT JOIN turns t ON t.conversation = r.conversation AND t.question = r.question
         LEFT JOIN messages q ON q.conversation = r.conversation AND q.position = r.question
         LEFT JOIN messages a ON a.conversation = r.conversation AND a.position = COALESCE(t.reply, r.reply)
         WHERE {}",
        collaborates("r.source", "$1", "$2"),
        collaborates("r.conversation", "$1", "$2")
    )
}

fn into_run(row: Row) -> Run {
    let given: Vec<Attachment> = list_from(row.given.as_deref());
    let shown = |value: String| given.iter().find(|file| file.id == value).map_or(value, |file| file.name.clone());
    let work: Work = row.work.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let cut_short = match row.trouble {
        Some(Trouble::Length) => Some("The reply reached a length limit before it ended."),
        Some(Trouble::Filtered) => Some("The provider's content filter ended the reply."),
        _ => None,
    };
    Run {
        id: row.id.to_string(),
        title: row.title,
        status: row.status,
        cause: row.cause,
        app_id: row.app.map(|id| id.to_string()),
        version: row.version,
        trigger_id: row.trigger.map(|id| id.to_string()),
        source_id: row.source.map(|id| id.to_string()),
        instruction: row.instruction,
        inputs: work.inputs.into_iter().map(|(name, value)| (name, shown(text_of(&value)))).collect(),
        output: row.output,
        files: list_from(row.made.as_deref()),
        error: row.error.or(cut_short.map(str::to_owned)).filter(|_| row.status != RunStatus::Cancelled),
        needs_answer: row.needs_answer,
        question: row.question,
        reply: row.reply,
        tokens: row.tokens.unwrap_or(0),
        created_at: clock::rfc3339(row.created_at),
        finished_at: row.finished_at.map(clock::rfc3339),
        duration_ms: row.started_at.zip(row.finished_at).map(|(start, finish)| (finish - start).max(0)),
    }
}

/// A run, for someone who reads all of its conversation.
pub async fn describe(db: &Db, reader: Id, id: Id) -> Result<Run> {
    let row = sql!(format!("{} AND r.conversation = $3", select(WHOLE)), reader, clock::now(), id).optional(db).await?;
    row.map(into_run).ok_or_else(Problem::not_found)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Listing {
    /// Only this app's.
    #[param(value_type = Option<String>)]
    app: Option<Id>,
    /// Only those that this trigger started.
    #[param(value_type = Option<String>)]
    trigger: Option<Id>,
    #[param(inline)]
    status: Option<RunStatus>,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 50 by default, up to 200.
    #[param(minimum = 1, maximum = 200)]
    limit: Option<i64>,
}

/// List the caller's runs.
#[utoipa::path(get, path = "/runs", tag = "runs", params(Listing), responses((status = 200, body = RunPage)))]
pub(super) async fn list_runs(
    State(site): State<Site>,
    caller: Caller,
    Query(listing): Query<Listing>,
) -> Result<Json<RunPage>> {
    let (limit, (at, id)) = (input::limit(listing.limit, 50, 200)?, input::page_mark(listing.before.as_deref())?);
    let stored = listing.status.map(|status| if status.is_open() { RunStatus::Waiting } else { status });
    // A filter that is there must be a plain comparison, for its index to be used.
    let filter = |column: &str, parameter: &str, is_given: bool| match is_given {
        true => format!("{column} = {parameter}"),
        false => format!("{parameter} IS NULL"),
    };
    let text = format!(
        "{} AND r.owner = $1 AND (r.created_at, r.conversation) < ($3, $4) AND {} AND {} AND {} AND {}
         ORDER BY r.created_at DESC, r.conversation DESC LIMIT $5",
        select(BRIEF),
        filter("r.app", "$6", listing.app.is_some()),
        filter("r.trigger_id", "$7", listing.trigger.is_some()),
        filter("r.status", "$8", stored.is_some()),
        filter(STATUS, "$9", stored.is_some()),
    );
    let (stored, status) = (Arg::name_of(stored), Arg::name_of(listing.status));
    let query = sql!(text, caller.id, clock::now(), at, id, limit + 1, listing.app, listing.trigger, stored, status);
    let mut rows: Vec<Row> = query.all(&site.db).await?;
    let next = input::cut_page(&mut rows, limit).map(|last| format!("{}_{}", last.created_at, last.id));
    Ok(Json(RunPage { items: rows.into_iter().map(into_run).collect(), next }))
}
