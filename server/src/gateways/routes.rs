//! The admins' routes.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{self, GatewayFields, GatewayStatus, GatewayTest, List};
use cothread_services::Service;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Gateway, Gateways, chats, linking, people, settings};
use crate::clock;
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::viewer::Admin;

const MAX_GATEWAYS: usize = 50;

record! {
    struct Row {
        id: Id,
        fields: String,
        status: GatewayStatus,
        held_until: i64,
        bot: Option<String>,
        last_error: Option<String>,
        last_error_at: Option<i64>,
        waiting: i64,
    }
}

/// All of them, or `only` one.
async fn describe(db: &Db, only: Option<Id>) -> Result<Vec<wire::Gateway>> {
    const TEXT: &str = "SELECT id, fields, status, held_until, bot, last_error, last_error_at,
        (SELECT COUNT(*) FROM deliveries WHERE gateway = g.id AND due IS NOT NULL)
            + (SELECT COUNT(*) FROM gateway_events WHERE gateway = g.id AND state = 'new')
        FROM gateways g WHERE id = COALESCE($1, id) ORDER BY created_at, id";
    let mut described = Vec::new();
    for row in sql!(TEXT, only).all::<Row>(db).await? {
        let fields: GatewayFields = serde_json::from_str(&row.fields)?;
        described.push(wire::Gateway {
            id: row.id.to_string(),
            bot: row.bot,
            status: match row.status {
                _ if fields.paused => GatewayStatus::Paused,
                GatewayStatus::Connected if row.held_until < clock::now() => GatewayStatus::Connecting,
                status => status,
            },
            last_error: row.last_error,
            last_error_at: row.last_error_at.map(clock::rfc3339),
            waiting: row.waiting,
            strangers: people::strangers(db, row.id, &fields).await?,
            fields,
        });
    }
    Ok(described)
}

async fn describe_one(db: &Db, id: Id) -> Result<Json<wire::Gateway>> {
    describe(db, Some(id)).await?.pop().map(Json).ok_or_else(Problem::not_found)
}

async fn test(service: &Service) -> Result<GatewayTest> {
    let bot = service.test().await.map_err(|error| Problem::invalid("service", error.to_string()))?;
    Ok(GatewayTest { bot: bot.name })
}

fn bot_taken() -> Problem {
    Problem::conflict("bot_taken", "Another gateway uses this bot already.")
}

/// List the gateways, each with its status and last error (admins).
#[utoipa::path(get, path = "/gateways", tag = "gateways", responses((status = 200, body = List<wire::Gateway>)))]
pub async fn list_gateways(State(gateways): State<Gateways>, _: Admin) -> Result<Json<List<wire::Gateway>>> {
    Ok(Json(List { items: describe(gateways.db(), None).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Testing {
    /// Try the secrets first, and store nothing if the service refuses them.
    #[serde(default)]
    test: bool,
}

/// Add a gateway (admins). It connects in the background, and the caller owns its groups' conversations.
#[utoipa::path(post, path = "/gateways", tag = "gateways", params(Testing), request_body = GatewayFields,
    responses((status = 201, body = wire::Gateway)))]
pub async fn create_gateway(
    State(gateways): State<Gateways>,
    Admin(admin): Admin,
    Query(testing): Query<Testing>,
    Json(mut fields): Json<GatewayFields>,
) -> Result<(StatusCode, Json<wire::Gateway>)> {
    const INSERT: &str = "INSERT INTO gateways (id, kind, owner, fingerprint, sealed, fields, paused, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING";
    let (db, id) = (gateways.db(), Id::random());
    input::at_most("gateways", sql!("SELECT COUNT(*) + 1 FROM gateways").one::<i64>(db).await? as usize, MAX_GATEWAYS)?;
    let secrets = settings::take_secrets(db, &mut fields, None).await?;
    let service = settings::service(&secrets)?;
    if testing.test {
        test(&service).await?;
    }
    let (sealed, json) = (gateways.turns.hub.site.vault.seal_json(&secrets)?, serde_json::to_string(&fields)?);
    let bot = settings::fingerprint(&secrets);
    if sql!(INSERT, id, fields.kind, admin.id, bot, &sealed, json, fields.paused, clock::now()).run(db).await? == 0 {
        return Err(bot_taken());
    }
    gateways.services.lock().insert(id, (sealed, service));
    Ok((StatusCode::CREATED, describe_one(db, id).await?))
}

/// Replace a gateway's settings (admins). A new agent or new terms for guests also reach its current conversations.
/// A new `api_url` unlinks every account.
#[utoipa::path(put, path = "/gateways/{id}", tag = "gateways", request_body = GatewayFields,
    responses((status = 200, body = wire::Gateway)))]
pub async fn change_gateway(
    State(gateways): State<Gateways>,
    _: Admin,
    Path(id): Path<Id>,
    Json(mut fields): Json<GatewayFields>,
) -> Result<Json<wire::Gateway>> {
    const UPDATE: &str = "UPDATE gateways SET fields = $2, paused = $3, sealed = $4, fingerprint = $5,
        status = CASE WHEN sealed = $4 THEN status ELSE 'connecting' END, cursor = CASE WHEN fingerprint = $5 THEN cursor END
        WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM gateways WHERE fingerprint = $5 AND id <> $1)";
    let (db, vault) = (gateways.db(), &gateways.turns.hub.site.vault);
    let before = Gateway::find(db, id).await?;
    if fields.kind != before.fields.kind {
        return Err(Problem::invalid("bad_request", "A gateway's `kind` can't change. Add another gateway."));
    }
    let old = vault.unseal_json(&before.sealed);
    let secrets = settings::take_secrets(db, &mut fields, old.clone()).await?;
    settings::keep_bot(db, &before, old.as_ref(), &secrets).await?;
    // The holder connects again when the sealed text changes, so it stays as it is unless a secret does.
    let sealed = match old.as_ref() == Some(&secrets) {
        true => before.sealed.clone(),
        false => settings::service(&secrets).and_then(|_| vault.seal_json(&secrets))?,
    };
    // Whoever answers at the new address could else speak as anyone who has linked their account.
    if fields.api_url != before.fields.api_url {
        linking::unlink_everyone(&gateways.turns.hub, id).await?;
    }
    let json = serde_json::to_string(&fields)?;
    if sql!(UPDATE, id, json, fields.paused, sealed, settings::fingerprint(&secrets)).run(db).await? == 0 {
        return Err(bot_taken());
    }
    linking::shut_out_blocked(&gateways.turns.hub, id, &fields.blocked_users).await?;
    chats::equip_again(&gateways.turns.hub, &before, &Gateway::find(db, id).await?).await?;
    describe_one(db, id).await
}

/// Remove a gateway, and the accounts linked to it (admins). Its conversations stay on the web.
#[utoipa::path(delete, path = "/gateways/{id}", tag = "gateways", responses((status = 204)))]
pub async fn delete_gateway(State(gateways): State<Gateways>, _: Admin, Path(id): Path<Id>) -> Result<StatusCode> {
    let mut edit = chats::detach_all(&gateways.turns.hub, id).await?;
    if sql!("DELETE FROM gateways WHERE id = $1", id).run(&mut edit.tx).await? == 0 {
        return Err(Problem::not_found());
    }
    edit.commit().await?;
    gateways.services.lock().remove(&id);
    Ok(StatusCode::NO_CONTENT)
}

/// Try a gateway's secrets with its service (admins).
#[utoipa::path(post, path = "/gateways/{id}/test", tag = "gateways", responses((status = 200, body = GatewayTest)))]
pub async fn test_gateway(State(gateways): State<Gateways>, _: Admin, Path(id): Path<Id>) -> Result<Json<GatewayTest>> {
    test(&gateways.bridge(id).await?.service).await.map(Json)
}
