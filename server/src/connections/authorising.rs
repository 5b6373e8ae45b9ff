//! The OAuth flow in a person's browser, and taking its grant back.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Redirect;
use cothread_app::paths;
use cothread_app::wire::{Authorising, Redirection};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{Connection, Refusal, service_failed};
use crate::db::sql;
use crate::id::Id;
use crate::input::{Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::secrets::{hash_token, new_token};
use crate::site::Site;
use crate::turns::Turns;
use crate::viewer::Caller;
use crate::{clock, input};

const LIFE: Duration = Duration::from_secs(30 * 60);

/// Begin to authorise a connection. Send the caller's browser to the `url`.
#[utoipa::path(post, path = "/connections/{id}/grant", tag = "connections", request_body = Option<Authorising>,
    responses((status = 200, body = Redirection)))]
pub async fn authorise(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
    asked: Option<Json<Authorising>>,
) -> Result<Json<Redirection>> {
    const INSERT: &str = "INSERT INTO authorisations (state_hash, connection, user_id, sealed, back, expires_at)
        VALUES ($1, $2, $3, $4, $5, $6)";
    let (connection, state) = (Connection::find(&site, caller.id, id).await?, new_token());
    let (client, callback) =
        connection.secrets.oauth.ok_or_else(|| service_failed("This connection needs no authorising."))?;
    let (url, pending) = client.begin(&callback, &state).map_err(service_failed)?;
    let back = asked.and_then(|Json(asked)| asked.back).unwrap_or(paths::CONNECTIONS.into());
    let back = paths::within_site(&back);
    sql!("DELETE FROM authorisations WHERE expires_at < $1", clock::now()).run(&site.db).await?;
    sql!(INSERT, hash_token(&state), id, caller.id, site.vault.seal_json(&pending)?, back, clock::after(LIFE))
        .run(&site.db)
        .await?;
    Ok(Json(Redirection { url }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Callback {
    state: String,
    code: Option<String>,
    iss: Option<String>,
    error: Option<String>,
}

/// Where a service sends the browser back to. It leads on to the page that the caller came from.
#[utoipa::path(get, path = "/oauth/callback", tag = "connections", params(Callback), responses((status = 303)))]
pub async fn finish_authorising(
    State(turns): State<Turns>,
    caller: Caller,
    Query(callback): Query<Callback>,
) -> Result<Redirect> {
    caller.may_write()?;
    Ok(Redirect::to(&match finish(&turns, &caller, callback).await {
        Ok(back) => back,
        Err(problem) => {
            format!("{}?failed={}", paths::CONNECTIONS, paths::encode(&input::shortened(&problem.to_string(), 300)))
        }
    }))
}

async fn finish(turns: &Turns, caller: &Caller, Callback { state, code, iss, error }: Callback) -> Result<String> {
    // Only for whoever began it, or a link could tie one person's account at the service to another's here.
    const TAKE: &str = "DELETE FROM authorisations WHERE state_hash = $1 AND user_id = $2 AND expires_at > $3
        RETURNING connection, sealed, back";
    const GRANT: &str = "INSERT INTO grants (connection, user_id, sealed_tokens) VALUES ($1, $2, $3)
        ON CONFLICT (connection, user_id) DO UPDATE SET sealed_tokens = $3";
    let (site, stale) =
        (&turns.hub.site, || service_failed("This authorisation has expired, or is someone else's. Start it again."));
    let mut tx = site.db.write().await?;
    let taken: Option<(Id, String, String)> =
        sql!(TAKE, hash_token(&state), caller.id, clock::now()).optional(&mut tx).await?;
    tx.commit().await?;
    let (id, sealed, back) = taken.ok_or_else(stale)?;
    let mut connection = Connection::find(site, caller.id, id).await?;
    let ((client, _), pending) =
        connection.secrets.oauth.as_ref().zip(site.vault.unseal_json(&sealed)).ok_or_else(stale)?;
    let code = code
        .ok_or_else(|| service_failed(format!("{} gave no access: {}.", connection.name, error.unwrap_or_default())))?;
    let tokens = client
        .finish(&connection.secrets.http(site).await?, pending, &code, iss.as_deref())
        .await
        .map_err(service_failed)?;
    sql!(GRANT, id, caller.id, site.vault.seal_json(&tokens)?).run(&site.db).await?;
    if let Err(refusal) = connection.list_tools(site).await {
        connection.forget_grant(site).await?;
        return Err(refusal.into());
    }
    turns.resume_authorised(caller.id, id).await?;
    Ok(back)
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Unauthorised => {
                service_failed("The service refused the token. Authorise the connection, or check its token.")
            }
            Refusal::Failed(cause) => service_failed(cause),
        }
    }
}

/// Forget the caller's tokens for a connection, and ask the service to revoke them.
#[utoipa::path(delete, path = "/connections/{id}/grant", tag = "connections", responses((status = 204)))]
pub async fn revoke_grant(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    Connection::find(&site, caller.id, id).await?.revoke(&site).await.map(|()| StatusCode::NO_CONTENT)
}

impl Connection {
    /// Revokes the grants of everyone but `spared`.
    pub(super) async fn revoke_all(mut self, site: &Site, spared: Option<Id>) -> Result<()> {
        let holders: Vec<Id> = sql!("SELECT user_id FROM grants WHERE connection = $1", self.id).all(&site.db).await?;
        for holder in holders.into_iter().filter(|holder| Some(*holder) != spared) {
            self.person = holder;
            self.revoke(site).await?;
        }
        Ok(())
    }

    async fn revoke(&self, site: &Site) -> Result<()> {
        let tokens = self.tokens(site).await?;
        self.forget_grant(site).await?;
        if let Some(((client, _), tokens)) = self.secrets.oauth.as_ref().zip(tokens)
            && let Err(error) = client.revoke(&self.secrets.http(site).await?, &tokens).await
        {
            tracing::warn!("a connection's tokens were forgotten, but its service did not revoke them. {error}");
        }
        Ok(())
    }
}
