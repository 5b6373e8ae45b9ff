//! Incoming webhooks. Whoever has the address can start a run, and learns nothing of its result.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use cothread_app::wire::{InputType, Started, Values};
use serde_json::Value;

use super::{SELECT, Trigger, work_of};
use crate::apps::{App, inputs};
use crate::db::sql;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::runs::{self, Work};
use crate::secrets::hash_token;
use crate::turns::Turns;
use crate::uploads;
use crate::viewer::Caller;

const MAX_BODY_BYTES: usize = 1 << 20;
/// The headers by which senders mark a repeated delivery.
const DELIVERY_IDS: [&str; 4] = ["idempotency-key", "webhook-id", "x-github-delivery", "x-gitlab-event-uuid"];

/// Start a trigger's run. The members of a JSON or form body fill inputs by name; a body that holds more is attached.
#[utoipa::path(post, path = "/hooks/{token}", tag = "runs", security(()),
    request_body(content = String, content_type = "application/octet-stream", description = "JSON, a form, or any text"),
    responses((status = 202, body = Started)))]
pub(super) async fn receive_webhook(
    State(turns): State<Turns>,
    Path(token): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<(StatusCode, Json<Started>)> {
    let site = &turns.hub.site;
    let found = sql!(format!("{SELECT} WHERE token_hash = $1 AND cause = 'webhook'"), hash_token(&token));
    let trigger = Trigger::load(&site.db, found).await?.pop().ok_or_else(Problem::not_found)?;
    let owner = Caller::absent(&site.db, trigger.row.owner).await?;
    site.limits.write(trigger.row.id)?;
    if trigger.fields.paused {
        return Err(Problem::conflict("paused", "This trigger is paused."));
    }
    if body.len() > MAX_BODY_BYTES {
        return Err(Problem::too_large(format!("A webhook's body is limited to {} MiB.", MAX_BODY_BYTES >> 20)));
    }
    let delivery = DELIVERY_IDS
        .iter()
        .find_map(|name| headers.get(*name)?.to_str().ok().filter(|id| !id.is_empty()))
        .map(hash_token);
    let started = async {
        let work = work_with(&turns, &trigger, &headers, body).await?;
        let (payload, started) =
            (work.attachments.clone(), runs::start(&turns, &owner, work, trigger.occasion(delivery)).await);
        uploads::release(&site.db, &payload).await.and(started)
    };
    match started.await {
        Ok((run, _)) => Ok((StatusCode::ACCEPTED, Json(Started { id: run.to_string() }))),
        Err(problem) => trigger.note_error(&site.db, &problem.to_string()).await.and(Err(problem)),
    }
}

async fn work_with(turns: &Turns, trigger: &Trigger, headers: &HeaderMap, body: Bytes) -> Result<Work> {
    let (site, mut work) = (&turns.hub.site, work_of(&trigger.fields));
    work.inherited.distrust_input();
    let inputs = match &work.app_id {
        Some(id) => App::named(&site.db, trigger.row.owner, id).await?.fields.inputs,
        None => Vec::new(),
    };
    // curl calls whatever it sends a form, so JSON goes first.
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body).trim_ascii();
    let json = match serde_json::from_slice::<Value>(text) {
        Err(error) if text.starts_with(b"{") && !inputs.is_empty() => {
            return Err(Problem::new(
                StatusCode::BAD_REQUEST,
                "bad_request",
                format!("The body is not JSON: {error}."),
            ));
        }
        json => json.ok(),
    };
    let is_form =
        headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/x-www-form"));
    let name = if json.is_some() { "payload.json" } else { "payload.txt" };
    let members: Option<Values> = match json {
        Some(json) => serde_json::from_value(json).ok(),
        None => is_form
            .then(|| url::form_urlencoded::parse(&body).map(|(name, value)| (name.into(), value.into())).collect()),
    };
    let fixed: Vec<usize> = work.inputs.keys().filter_map(|name| inputs::position(&inputs, name)).collect();
    let mut holds_more = members.is_none() && !text.is_empty();
    for (name, value) in members.unwrap_or_default() {
        // What the owner has set stays, and no sender can name one of the owner's files.
        match inputs::position(&inputs, &name) {
            Some(index) if !fixed.contains(&index) && inputs[index].kind != InputType::File => {
                drop(work.inputs.insert(name, value))
            }
            _ => holds_more = true,
        }
    }
    if holds_more {
        work.attachments.push(uploads::receive(site, trigger.row.owner, name, body.into()).await?.id);
    }
    Ok(work)
}
