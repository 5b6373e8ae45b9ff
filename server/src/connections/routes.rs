//! Adding, changing and removing connections.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::api::BASE;
use cothread_app::wire::{self, ConnectionFields, ConnectionKind, List, NewConnection};
use cothread_connect::OAuthClient;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Connection, Secrets, authorising, service_failed};
use crate::db::{sql, stored_list};
use crate::id::Id;
use crate::input::{self, Json, Path, filled};
use crate::models::checked_base_url;
use crate::problem::{Problem, Result};
use crate::site::{BaseUrl, Site};
use crate::turns::Turns;
use crate::viewer::{Admin, Caller};

const MAX_PER_OWNER: usize = 50;

pub fn routes(turns: Turns) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(list_connections, add_connection))
        .routes(routes!(change_connection, remove_connection))
        .routes(routes!(refresh_tools))
        .routes(routes!(authorising::authorise, authorising::revoke_grant))
        .routes(routes!(authorising::finish_authorising))
        .with_state(turns)
}

/// List the caller's connections, and the shared ones.
#[utoipa::path(get, path = "/connections", tag = "connections", responses((status = 200, body = List<wire::Connection>)))]
async fn list_connections(State(site): State<Site>, caller: Caller) -> Result<Json<List<wire::Connection>>> {
    let all = Connection::all_of(&site, caller.id).await?;
    Ok(Json(List { items: all.iter().map(|connection| connection.describe(caller.admin)).collect() }))
}

fn address(text: &str) -> Result<String> {
    checked_base_url(text).map(|_| text.trim().to_owned()).map_err(|detail| Problem::invalid("bad_address", detail))
}

/// For an MCP server, this also finds out how it is authorised.
async fn secrets(site: &Site, admin: bool, base: &BaseUrl, new: NewConnection) -> Result<Secrets> {
    let invalid = |detail: &str| Problem::invalid("bad_request", detail);
    if new.kind == ConnectionKind::Command {
        shlex::split(&new.address)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| invalid("The command is empty, or has an open quote."))?;
        let variable =
            |line: &String| line.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.to_owned()));
        let environment =
            new.environment.iter().filter(|line| !line.trim().is_empty()).map(variable).collect::<Option<_>>();
        let environment = environment.ok_or_else(|| invalid("Write each variable as NAME=value."))?;
        return Ok(Secrets { address: new.address, environment, ..Secrets::default() });
    }
    let urls = [Some(new.address), new.authorize_url, new.token_url, new.revoke_url].map(|url| url.and_then(filled));
    let urls = urls.iter().map(|url| url.as_deref().map(address).transpose()).collect::<Result<Vec<_>>>()?;
    let host = |url: &String| url::Url::parse(url).ok()?.host_str().map(str::to_owned);
    let own_hosts = urls.iter().flatten().filter(|_| admin).filter_map(host).collect();
    let address = urls[0].clone().ok_or_else(|| invalid("The address is empty."))?;
    let secrets = Secrets { address, token: new.token.and_then(filled), own_hosts, ..Secrets::default() };
    let (http, callback) = (secrets.http(site).await?, format!("{}{BASE}/oauth/callback", base.0));
    (http.check)(&secrets.address).map_err(service_failed)?;
    let (client_id, client_secret) = (new.client_id.and_then(filled), new.client_secret.and_then(filled));
    let client = match (new.kind, urls[1].clone().zip(urls[2].clone()), client_id) {
        (ConnectionKind::Oauth, Some((authorize_url, token_url)), Some(client_id)) => {
            let (revoke_url, scopes) = (urls[3].clone(), new.scopes);
            Some(OAuthClient {
                authorize_url,
                token_url,
                revoke_url,
                client_id,
                client_secret,
                scopes,
                ..Default::default()
            })
        }
        (ConnectionKind::Oauth, ..) => return Err(invalid("A web API needs its two OAuth addresses and a client id.")),
        _ if secrets.token.is_some() => None,
        (.., client_id) => {
            let known = client_id.map(|id| (id, client_secret));
            cothread_connect::discover(&http, &secrets.address, &callback, known).await.map_err(service_failed)?
        }
    };
    Ok(Secrets { oauth: client.map(|client| (client, callback)), ..secrets })
}

/// Add a connection. Its service must allow `/api/v1/oauth/callback` as a redirect address.
#[utoipa::path(post, path = "/connections", tag = "connections", request_body = NewConnection,
    responses((status = 201, body = wire::Connection)))]
async fn add_connection(
    State(site): State<Site>,
    caller: Caller,
    base: BaseUrl,
    Json(new): Json<NewConnection>,
) -> Result<(StatusCode, Json<wire::Connection>)> {
    const INSERT: &str = "INSERT INTO connections (id, owner, name, description, kind, shared, sealed, tools)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
    if !caller.admin && (new.shared || new.kind == ConnectionKind::Command) {
        return Err(Problem::forbidden("Only an admin can share a connection, or add one that runs a command."));
    }
    let owned: i64 = sql!("SELECT COUNT(*) FROM connections WHERE owner = $1", caller.id).one(&site.db).await?;
    input::at_most("connections of yours", owned as usize + 1, MAX_PER_OWNER)?;
    input::at_most("characters in the description", new.description.chars().count(), 4000)?;
    let mut made = Connection {
        id: Id::random(),
        name: input::label("name", &new.name, 64)?,
        description: new.description.trim().to_owned(),
        kind: new.kind,
        owner: caller.id,
        shared: new.shared,
        secrets: secrets(&site, caller.admin, &base, new).await?,
        person: caller.id,
        granted: false,
        tools: Vec::new(),
        read_only: Vec::new(),
    };
    if !made.needs_authorising() {
        made.list_tools(&site).await?;
    }
    let sealed = site.vault.seal_json(&made.secrets)?;
    sql!(
        INSERT,
        made.id,
        caller.id,
        &made.name,
        &made.description,
        made.kind,
        made.shared,
        sealed,
        stored_list(&made.tools)
    )
    .run(&site.db)
    .await?;
    Ok((StatusCode::CREATED, Json(Connection::find(&site, caller.id, made.id).await?.describe(caller.admin))))
}

/// Share a connection, or say which of its tools only read (admins).
#[utoipa::path(patch, path = "/connections/{id}", tag = "connections", request_body = ConnectionFields,
    responses((status = 204)))]
async fn change_connection(
    State(site): State<Site>,
    Admin(admin): Admin,
    Path(id): Path<Id>,
    Json(fields): Json<ConnectionFields>,
) -> Result<StatusCode> {
    let known = Connection::find(&site, admin.id, id).await?;
    let (shared, read_only) =
        (fields.shared.unwrap_or(known.shared), fields.read_only.unwrap_or(known.read_only.clone()));
    input::at_most("tools", read_only.len(), 500)?;
    sql!("UPDATE connections SET shared = $2, read_only = $3 WHERE id = $1", id, shared, stored_list(&read_only))
        .run(&site.db)
        .await?;
    if !shared {
        let owner = known.owner;
        known.revoke_all(&site, Some(owner)).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Ask an MCP server for its tools again.
#[utoipa::path(post, path = "/connections/{id}/refresh", tag = "connections", responses((status = 204)))]
async fn refresh_tools(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    Connection::find(&site, caller.id, id).await?.list_tools(&site).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a connection, with everyone's tokens for it (its owner, or an admin).
#[utoipa::path(delete, path = "/connections/{id}", tag = "connections", responses((status = 204)))]
async fn remove_connection(State(site): State<Site>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    let connection = Connection::find(&site, caller.id, id).await?;
    if !connection.describe(caller.admin).editable {
        return Err(Problem::forbidden("Only an admin can remove a shared connection."));
    }
    connection.revoke_all(&site, None).await?;
    sql!("DELETE FROM connections WHERE id = $1", id).run(&site.db).await?;
    Ok(StatusCode::NO_CONTENT)
}
