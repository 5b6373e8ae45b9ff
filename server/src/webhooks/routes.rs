//! Managing one's own webhooks.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{List, Webhook, WebhookDelivery, WebhookEvent, WebhookFields};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::payload::Occasion;
use super::target::Target;
use super::{HISTORY, HOOKS, Hook, delivering};
use crate::clock;
use crate::db::{list_from, sql, stored_list};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Caller;

const MAX_PER_OWNER: usize = 20;

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_webhooks, add_webhook))
        .routes(routes!(change_webhook, remove_webhook))
        .routes(routes!(replace_webhook_secret))
        .routes(routes!(test_webhook))
        .routes(routes!(retry_webhook))
        .with_state(site)
}

async fn own(site: &Site, caller: &Caller, id: Id) -> Result<Hook> {
    let found = sql!(format!("{HOOKS} AND w.id = $1 AND w.owner = $2"), id, caller.id).optional(&site.db).await?;
    found.ok_or_else(Problem::not_found)
}

async fn describe(site: &Site, caller: &Caller, hook: &Hook, with_secret: bool) -> Result<Webhook> {
    const DELIVERIES: &str = "SELECT id, event, attempts, tried_at, error, due FROM webhook_deliveries
        WHERE webhook = $1 AND tried_at IS NOT NULL ORDER BY created_at DESC LIMIT $2";
    let delivery =
        |((id, event, attempts), (tried_at, error, due)): ((Id, _, _), (_, _, Option<i64>))| WebhookDelivery {
            id: id.to_string(),
            event,
            attempts,
            tried_at: clock::rfc3339(tried_at),
            error,
            next_attempt_at: due.map(clock::rfc3339),
        };
    let target = hook.target(site).ok();
    // The rest of an address is often a key to the receiver.
    let shown = |url: url::Url| if caller.read_only { url.origin().ascii_serialization() } else { url.into() };
    Ok(Webhook {
        id: hook.id.to_string(),
        url: target.as_ref().and_then(|target| target.url.parse().ok()).map(shown).unwrap_or_default(),
        events: list_from(hook.events.as_deref()),
        enabled: hook.enabled,
        secret: target.filter(|_| with_secret).map(|target| target.secret()),
        deliveries: sql!(DELIVERIES, hook.id, HISTORY).all(&site.db).await?.into_iter().map(delivery).collect(),
    })
}

/// The sealed target, the events and the switch, as they are stored.
async fn checked(
    site: &Site,
    caller: &Caller,
    fields: WebhookFields,
    key: [u8; 32],
) -> Result<(String, Option<String>, bool)> {
    let mut events = vec![WebhookEvent::RunFinished, WebhookEvent::TodoCreated, WebhookEvent::DocumentCreated];
    events.retain(|event| fields.events.contains(event));
    if events.is_empty() {
        return Err(Problem::invalid("no_events", "Choose at least one event."));
    }
    let target = Target { url: fields.url.trim().to_owned(), key };
    target.guard(site, caller.admin).await?;
    Ok((site.vault.seal_json(&target)?, stored_list(&events), fields.enabled != Some(false)))
}

/// List the caller's webhooks, with their recent deliveries.
#[utoipa::path(get, path = "/webhooks", tag = "webhooks", responses((status = 200, body = List<Webhook>)))]
async fn list_webhooks(State(site): State<Site>, caller: Caller) -> Result<Json<List<Webhook>>> {
    let (text, mut items) = (format!("{HOOKS} AND w.owner = $1 ORDER BY w.created_at"), Vec::new());
    for hook in sql!(text, caller.id).all::<Hook>(&site.db).await? {
        items.push(describe(&site, &caller, &hook, false).await?);
    }
    Ok(Json(List { items }))
}

/// Add a webhook. The answer holds its secret, which is not shown again.
#[utoipa::path(post, path = "/webhooks", tag = "webhooks", request_body = WebhookFields,
    responses((status = 201, body = Webhook)))]
async fn add_webhook(
    State(site): State<Site>,
    caller: Caller,
    Json(fields): Json<WebhookFields>,
) -> Result<(StatusCode, Json<Webhook>)> {
    const ADD: &str =
        "INSERT INTO webhooks (id, owner, sealed, events, enabled, created_at) VALUES ($1, $2, $3, $4, $5, $6)";
    let (id, (sealed, events, enabled)) = (Id::random(), checked(&site, &caller, fields, rand::random()).await?);
    let mut tx = site.db.write().await?;
    tx.take_turns_on(caller.id.0).await?;
    let count: i64 = sql!("SELECT COUNT(*) FROM webhooks WHERE owner = $1", caller.id).one(&mut tx).await?;
    input::at_most("webhooks", count as usize + 1, MAX_PER_OWNER)?;
    sql!(ADD, id, caller.id, sealed, events, enabled, clock::now()).run(&mut tx).await?;
    tx.commit().await?;
    Ok((StatusCode::CREATED, Json(describe(&site, &caller, &own(&site, &caller, id).await?, true).await?)))
}

fn target_of(site: &Site, hook: &Hook) -> Result<Target> {
    hook.target(site).map_err(|reason| Problem::conflict("unsealable", reason))
}

/// Change a webhook's address or events, or switch it off or on. It keeps its secret.
#[utoipa::path(put, path = "/webhooks/{id}", tag = "webhooks", request_body = WebhookFields, responses((status = 204)))]
async fn change_webhook(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<WebhookFields>,
) -> Result<StatusCode> {
    const CHANGE: &str = "UPDATE webhooks SET sealed = $2, events = $3, enabled = $4 WHERE id = $1";
    let key = target_of(&site, &own(&site, &caller, id).await?)?.key;
    let (sealed, events, enabled) = checked(&site, &caller, fields, key).await?;
    sql!(CHANGE, id, sealed, events, enabled).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a webhook a new secret, which signs every delivery from now on.
#[utoipa::path(post, path = "/webhooks/{id}/secret", tag = "webhooks", responses((status = 200, body = Webhook)))]
async fn replace_webhook_secret(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<Json<Webhook>> {
    let mut hook = own(&site, &caller, id).await?;
    hook.sealed = site.vault.seal_json(&Target { key: rand::random(), ..target_of(&site, &hook)? })?;
    sql!("UPDATE webhooks SET sealed = $2 WHERE id = $1", id, &hook.sealed).run(&site.db).await?;
    Ok(Json(describe(&site, &caller, &hook, true).await?))
}

/// Delete a webhook, and what it had yet to deliver.
#[utoipa::path(delete, path = "/webhooks/{id}", tag = "webhooks", responses((status = 204)))]
async fn remove_webhook(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    own(&site, &caller, id).await?;
    let mut tx = site.db.write().await?;
    sql!("DELETE FROM webhooks WHERE id = $1", id).run(&mut tx).await?;
    sql!("DELETE FROM webhook_deliveries WHERE webhook = $1", id).run(&mut tx).await?;
    tx.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send a `webhook.test` event now, once. The first of the answer's deliveries says how that went.
#[utoipa::path(post, path = "/webhooks/{id}/test", tag = "webhooks", responses((status = 200, body = Webhook)))]
async fn test_webhook(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<Json<Webhook>> {
    const NOTE: &str = "INSERT INTO webhook_deliveries (id, webhook, event, subject, attempts, created_at)
        VALUES ($1, $2, $3, $2, 1, $4)";
    let (hook, delivery) = (own(&site, &caller, id).await?, Id::random());
    let occasion = Occasion { event: WebhookEvent::Test, subject: id, at: clock::now() };
    let failure = hook.post(&site, delivery, occasion.payload(&site, caller.id).await?.unwrap_or_default()).await.err();
    sql!(NOTE, delivery, id, occasion.event, clock::now()).run(&site.db).await?;
    delivering::record(&site.db, id, delivery, 1, failure, None).await?;
    Ok(Json(describe(&site, &caller, &hook, false).await?))
}

/// Try each delivery that has failed again now, also those that were given up.
#[utoipa::path(post, path = "/webhooks/{id}/retry", tag = "webhooks", responses((status = 204)))]
async fn retry_webhook(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    const RETRY: &str =
        "UPDATE webhook_deliveries SET due = $2 WHERE webhook = $1 AND error IS NOT NULL AND event <> $3";
    sql!(RETRY, own(&site, &caller, id).await?.id, clock::now(), WebhookEvent::Test).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
