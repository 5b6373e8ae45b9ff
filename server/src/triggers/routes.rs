//! A person's triggers. Nobody else sees them.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, Attachment, Cause, List, TriggerFields, TriggerState};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::schedule::{self, Timetable};
use super::{SELECT, Trigger, webhook, work_of};
use crate::apps::inputs::text_of;
use crate::clock;
use crate::conversations::tags;
use crate::db::{Db, sql};
use crate::headline::headline;
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::secrets::{hash_token, new_token};
use crate::site::{BaseUrl, Site};
use crate::turns::Turns;
use crate::uploads::AtHand;
use crate::viewer::Caller;

const MAX_PER_OWNER: usize = 200;
const MAX_STORED_BYTES: usize = 256 << 10;

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_triggers, create_trigger))
        .routes(routes!(change_trigger, delete_trigger))
        .routes(routes!(schedule::schedule_times))
        .routes(routes!(schedule::list_time_zones))
        .routes(routes!(webhook::receive_webhook))
        .with_state(turns)
}

async fn describe(site: &Site, base: &BaseUrl, Trigger { row, fields }: Trigger) -> Result<wire::Trigger> {
    const APP: &str = "SELECT v.name FROM apps a JOIN app_versions v ON v.app = a.id AND v.version = a.version
        WHERE a.id = $1 AND (a.shared OR a.owner = $2)";
    const FILES: &str = "SELECT id, name, size FROM attachments WHERE conversation = $1 AND expires_at IS NULL";
    let (title, files): (_, Vec<(Id, _, _)>) = match &fields.app_id {
        Some(app) => (
            sql!(APP, app.parse::<Id>()?, row.owner).optional(&site.db).await?.unwrap_or_default(),
            sql!(FILES, row.id).all(&site.db).await?,
        ),
        None => (headline(fields.instruction.as_deref().unwrap_or_default()), Vec::new()),
    };
    let timetable = fields.schedule.as_ref().and_then(|schedule| Timetable::of(schedule).ok());
    let token = site.vault.unseal(&row.sealed_token).filter(|_| fields.on == Cause::Webhook);
    Ok(wire::Trigger {
        id: row.id.to_string(),
        title,
        state: match (fields.paused, fields.on, row.due) {
            (true, ..) => TriggerState::Paused,
            (_, Cause::Schedule, None) => TriggerState::Finished,
            _ => TriggerState::Active,
        },
        files: files.into_iter().map(|(id, name, size)| Attachment { id: id.to_string(), name, size }).collect(),
        next: timetable.map(|timetable| timetable.coming(row.due, row.runs)).unwrap_or_default(),
        url: token.map(|token| format!("{}{}/hooks/{token}", base.0, cothread_app::api::BASE)),
        runs: row.runs,
        last_error: row.last_error,
        fields,
    })
}

async fn own(db: &Db, caller: &Caller, id: Id) -> Result<Trigger> {
    Trigger::find(db, id).await?.filter(|trigger| trigger.row.owner == caller.id).ok_or_else(Problem::not_found)
}

/// Drops what doesn't belong to its kind.
fn checked(mut fields: TriggerFields) -> Result<TriggerFields> {
    let refusal = |detail: &str| Err(Problem::invalid("bad_request", detail));
    fields.inputs.retain(|_, value| !text_of(value).trim().is_empty());
    fields.schedule = fields.schedule.filter(|_| fields.on == Cause::Schedule);
    fields.tag = fields.tag.and_then(input::filled).filter(|_| matches!(fields.on, Cause::Tagged | Cause::Archived));
    match (fields.on, &fields.tag) {
        (Cause::Person | Cause::Delegation, _) => {
            refusal("`on` must be `schedule`, `webhook`, `tagged` or `archived`.")
        }
        (Cause::Schedule, _) if fields.schedule.is_none() => refusal("The `schedule` is missing."),
        (Cause::Tagged, None) => refusal("Say which `tag` starts it."),
        (_, Some(tag)) if !tags::is_valid(tag) => refusal("The tag is empty, or longer than any tag can be."),
        _ => Ok(fields),
    }
}

async fn store(site: &Site, caller: &Caller, id: Id, fields: TriggerFields, before: Option<Trigger>) -> Result<()> {
    // While its times stay the same, so do its count and a time that is due at this moment.
    const STORE: &str =
        "INSERT INTO triggers (id, owner, cause, paused, tag, token_hash, sealed_token, due, created_at, fields)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
        ON CONFLICT (id) DO UPDATE SET cause = $3, paused = $4, tag = $5, fields = $10, last_error = NULL,
            runs = CASE WHEN $11 THEN triggers.runs ELSE 0 END,
            due = CASE WHEN $11 AND triggers.paused = $4 THEN triggers.due ELSE $8 END";
    let (fields, at_hand) = (checked(fields)?, AtHand { person: caller.id, holder: Some(id) });
    let stored = serde_json::to_string(&fields)?;
    if stored.len() > MAX_STORED_BYTES {
        let limit = MAX_STORED_BYTES >> 10;
        return Err(Problem::too_large(format!(
            "A trigger holds {limit} KiB of text at most. Give long text as a file."
        )));
    }
    // One whose app has changed or gone can still be paused.
    let only_pauses = before.as_ref().is_some_and(|it| TriggerFields { paused: true, ..it.fields.clone() } == fields);
    let plan = if only_pauses {
        None
    } else {
        Some(work_of(&fields).plan(&site.db, at_hand, fields.on != Cause::Webhook).await?)
    };
    let unchanged = before.filter(|it| (it.fields.on, &it.fields.schedule) == (fields.on, &fields.schedule));
    let due = match (fields.schedule.as_ref().map(Timetable::of).transpose()?, &unchanged) {
        (Some(timetable), Some(it)) => timetable.next(clock::now()).filter(|_| it.row.runs < timetable.most_runs),
        (timetable, _) => timetable.map(|timetable| timetable.first_due()).transpose()?,
    };
    let (due, tag, token) = (due.filter(|_| !fields.paused), fields.tag.as_deref().map(tags::folded), new_token());
    let (hash, sealed, mut tx) = (hash_token(&token), site.vault.seal(&token)?, site.db.write().await?);
    sql!(
        STORE,
        id,
        caller.id,
        fields.on,
        fields.paused,
        tag,
        hash,
        sealed,
        due,
        clock::now(),
        stored,
        unchanged.is_some()
    )
    .run(&mut tx)
    .await?;
    if let Some(plan) = plan {
        at_hand.keep_only(&mut tx, &plan.files, id).await?;
    }
    Ok(tx.commit().await?)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Listing {
    /// Only this app's.
    app: Option<String>,
}

/// List the caller's triggers, the newest first.
#[utoipa::path(get, path = "/triggers", tag = "runs", params(Listing), responses((status = 200, body = List<wire::Trigger>)))]
async fn list_triggers(
    State(site): State<Site>,
    caller: Caller,
    base: BaseUrl,
    Query(Listing { app }): Query<Listing>,
) -> Result<Json<List<wire::Trigger>>> {
    let all =
        Trigger::load(&site.db, sql!(format!("{SELECT} WHERE owner = $1 ORDER BY created_at DESC"), caller.id)).await?;
    let mut items = Vec::new();
    for trigger in all.into_iter().filter(|trigger| app.is_none() || trigger.fields.app_id == app) {
        let trigger = describe(&site, &base, trigger).await?;
        // The address would let a read-only token start runs.
        items.push(wire::Trigger { url: trigger.url.filter(|_| !caller.read_only), ..trigger });
    }
    Ok(Json(List { items }))
}

/// Have an app or a task run by itself, with the caller's rights.
#[utoipa::path(post, path = "/triggers", tag = "runs", request_body = TriggerFields, responses((status = 201, body = wire::Trigger)))]
async fn create_trigger(
    State(site): State<Site>,
    caller: Caller,
    base: BaseUrl,
    Json(fields): Json<TriggerFields>,
) -> Result<(StatusCode, Json<wire::Trigger>)> {
    let (id, owned) =
        (Id::random(), sql!("SELECT COUNT(*) FROM triggers WHERE owner = $1", caller.id).one::<i64>(&site.db).await?);
    input::at_most("triggers of yours", owned as usize + 1, MAX_PER_OWNER)?;
    store(&site, &caller, id, fields, None).await?;
    Ok((StatusCode::CREATED, Json(describe(&site, &base, own(&site.db, &caller, id).await?).await?)))
}

/// Change or pause a trigger. A changed schedule counts its runs afresh; a webhook keeps its address.
#[utoipa::path(put, path = "/triggers/{id}", tag = "runs", request_body = TriggerFields, responses((status = 200, body = wire::Trigger)))]
async fn change_trigger(
    State(site): State<Site>,
    caller: Caller,
    base: BaseUrl,
    Path(id): Path<Id>,
    Json(fields): Json<TriggerFields>,
) -> Result<Json<wire::Trigger>> {
    store(&site, &caller, id, fields, Some(own(&site.db, &caller, id).await?)).await?;
    describe(&site, &base, own(&site.db, &caller, id).await?).await.map(Json)
}

/// Delete a trigger. Its runs stay.
#[utoipa::path(delete, path = "/triggers/{id}", tag = "runs", responses((status = 204)))]
async fn delete_trigger(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    own(&site.db, &caller, id).await?;
    let mut tx = site.db.write().await?;
    sql!("DELETE FROM triggers WHERE id = $1", id).run(&mut tx).await?;
    AtHand { person: caller.id, holder: None }.keep_only(&mut tx, &[], id).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
