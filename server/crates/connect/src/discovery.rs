//! Finds out how an MCP server wants to be authorised, and registers with its authorisation server.

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::{Host, Url};

use crate::http::{is_under, web_url};
use crate::oauth::OFFLINE_ACCESS;
use crate::secrets::Secrets;
use crate::{Error, Http, OAuthClient, Server, Session};

const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const OAUTH_METADATA: &str = "/.well-known/oauth-authorization-server";
const OPENID_METADATA: &str = "/.well-known/openid-configuration";
const GIVE_A_CLIENT: &str = "Register Cothread with the service yourself, and enter the client id and secret.";

/// RFC 9728.
#[derive(Deserialize)]
struct Resource {
    resource: String,
    authorization_servers: Vec<String>,
    scopes_supported: Option<Vec<String>>,
}

/// RFC 8414, or OpenID Connect Discovery.
#[derive(Deserialize)]
struct Authority {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    revocation_endpoint: Option<String>,
    registration_endpoint: Option<String>,
    scopes_supported: Option<Vec<String>>,
    code_challenge_methods_supported: Option<Vec<String>>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    authorization_response_iss_parameter_supported: Option<bool>,
}

/// The client to authorise with, or `None` if the server needs no authorisation.
/// Registers one (RFC 7591) unless a client id and secret are `given`.
pub async fn discover(
    http: &Http,
    mcp_url: &str,
    redirect_uri: &str,
    given: Option<(String, Option<String>)>,
) -> Result<Option<OAuthClient>, Error> {
    let url = web_url(mcp_url)?;
    let challenge = challenge(http, mcp_url).await?;
    let asked = |name| parameter(challenge.as_deref()?, name);
    let resource = resource(http, &url, asked("resource_metadata")).await?;
    // A server that lists its tools to anyone may still guard the calls, and then it has this metadata.
    if challenge.is_none() && resource.is_none() {
        return Ok(None);
    }
    // Before resource metadata, the authorisation server was at the MCP server's origin.
    let named = resource.as_ref().and_then(|resource| resource.authorization_servers.first());
    let authority = authority(http, &url, named.unwrap_or(&url.origin().ascii_serialization())).await?;

    let mut scopes = match asked("scope") {
        Some(scope) => scope.split_whitespace().map(str::to_owned).collect(),
        None => resource.as_ref().and_then(|resource| resource.scopes_supported.clone()).unwrap_or_default(),
    };
    // Asked for alone, it would displace the server's default scopes.
    if lists(&authority.scopes_supported, OFFLINE_ACCESS)
        && !scopes.is_empty()
        && !scopes.iter().any(|scope| scope == OFFLINE_ACCESS)
    {
        scopes.push(OFFLINE_ACCESS.to_owned());
    }
    let (client_id, client_secret) = match (given, &authority.registration_endpoint) {
        (Some(given), _) => given,
        (None, Some(endpoint)) => register(http, endpoint, &authority, redirect_uri, &scopes).await?,
        (None, None) if challenge.is_none() => return Ok(None),
        (None, None) => return Err(Error::new(format!("The service doesn't register clients. {GIVE_A_CLIENT}"))),
    };
    Ok(Some(OAuthClient {
        authorize_url: authority.authorization_endpoint,
        token_url: authority.token_endpoint,
        revoke_url: authority.revocation_endpoint,
        client_id,
        client_secret,
        scopes,
        resource: Some(resource.map_or_else(|| mcp_url.to_owned(), |resource| resource.resource)),
        issuer: Some(authority.issuer),
        sends_issuer: authority.authorization_response_iss_parameter_supported.unwrap_or(false),
    }))
}

/// What the server says to someone without a token, if it refuses them.
async fn challenge(http: &Http, mcp_url: &str) -> Result<Option<String>, Error> {
    let server = Server::Http { url: mcp_url.to_owned(), token: None };
    match async { Session::open(http, &server).await?.tools().await }.await {
        Ok(_) => Ok(None),
        Err(error) if error.is_unauthorised() => Ok(Some(error.challenge)),
        Err(error) => Err(error),
    }
}

fn parameter(challenge: &str, name: &str) -> Option<String> {
    let pairs = Regex::new(r#"([\w-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s,]+)"#).expect("the pattern is valid");
    let pair = pairs.captures_iter(challenge).find(|pair| pair[1].eq_ignore_ascii_case(name))?;
    Some(pair[2].trim_matches('"').to_owned()).filter(|value| !value.is_empty())
}

async fn resource(http: &Http, mcp_url: &Url, named: Option<String>) -> Result<Option<Resource>, Error> {
    let (origin, path) = (mcp_url.origin().ascii_serialization(), mcp_url.path().trim_end_matches('/'));
    let usual = [format!("{origin}{RESOURCE_METADATA}{path}"), format!("{origin}{RESOURCE_METADATA}")];
    let found: Option<Resource> = first_document(http, mcp_url, named.into_iter().chain(usual).collect()).await?;
    // Otherwise a server could collect tokens that are good at another.
    if found.as_ref().is_some_and(|found| !web_url(&found.resource).is_ok_and(|url| is_under(mcp_url, &url))) {
        return Err(Error::new(
            "The MCP server asks for a token that is meant for another address. Check its address.",
        ));
    }
    Ok(found)
}

async fn authority(http: &Http, mcp_url: &Url, issuer: &str) -> Result<Authority, Error> {
    let url = web_url(issuer)?;
    let (origin, path) = (url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
    let places = vec![
        format!("{origin}{OAUTH_METADATA}{path}"),
        format!("{origin}{OPENID_METADATA}{path}"),
        format!("{origin}{path}{OPENID_METADATA}"),
    ];
    let found: Authority = first_document(http, mcp_url, places).await?.ok_or_else(|| {
        Error::new("The MCP server needs authorisation, but no OAuth 2 settings were found for it. Check its address.")
    })?;
    if found.issuer.trim_end_matches('/') != issuer.trim_end_matches('/') {
        return Err(Error::new("The authorisation server's settings name another issuer, so they can't be trusted."));
    }
    if !lists(&found.code_challenge_methods_supported, "S256") {
        return Err(Error::new("The authorisation server doesn't offer PKCE with S256, which MCP requires."));
    }
    let endpoints = [&found.authorization_endpoint, &found.token_endpoint].into_iter();
    for endpoint in endpoints.chain(&found.revocation_endpoint).chain(&found.registration_endpoint) {
        keep_secure(mcp_url, endpoint)?;
        http.permit(endpoint)?;
    }
    Ok(found)
}

async fn first_document<T: DeserializeOwned>(
    http: &Http,
    mcp_url: &Url,
    mut places: Vec<String>,
) -> Result<Option<T>, Error> {
    places.dedup();
    for place in places {
        keep_secure(mcp_url, &place)?;
        let reply = http.send_oauth(http.client.get(place).header(ACCEPT, "application/json")).await?;
        // Many sites answer any path with a page.
        if reply.status == StatusCode::OK
            && let Ok(document) = serde_json::from_slice(&reply.body)
        {
            return Ok(Some(document));
        }
    }
    Ok(None)
}

fn keep_secure(mcp_url: &Url, found: &str) -> Result<(), Error> {
    if web_url(found)?.scheme() == "http" && mcp_url.scheme() == "https" {
        return Err(Error::new("The MCP server uses HTTPS, but its authorisation doesn't, so it isn't safe to use."));
    }
    Ok(())
}

async fn register(
    http: &Http,
    endpoint: &str,
    authority: &Authority,
    redirect_uri: &str,
    scopes: &[String],
) -> Result<(String, Option<String>), Error> {
    let loopback = match web_url(redirect_uri)?.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    // A registered secret may expire, so none is best where PKCE guards the code.
    let methods = ["none", "client_secret_basic", "client_secret_post"];
    let method = methods.into_iter().find(|method| lists(&authority.token_endpoint_auth_methods_supported, method));
    let mut client = json!({
        "client_name": "Cothread",
        "application_type": if loopback { "native" } else { "web" },
        "redirect_uris": [redirect_uri],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method.unwrap_or("client_secret_basic"),
    });
    if !scopes.is_empty() {
        client["scope"] = scopes.join(" ").into();
    }
    let reply = http.send_oauth(http.client.post(endpoint).json(&client)).await?;
    let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let field = |name: &str| json[name].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let secret = field("client_secret");
    match field("client_id") {
        Some(id) if reply.status.is_success() => Ok((id, secret)),
        _ => {
            let reason = field("error_description").or_else(|| field("error"));
            let reason = reason.unwrap_or_else(|| format!("HTTP {}", reply.status));
            let error = Error::new(format!("The service refused to register a client ({reason}). {GIVE_A_CLIENT}"));
            Err(error.hiding(&Secrets::new(secret.as_deref())?))
        }
    }
}

fn lists(values: &Option<Vec<String>>, wanted: &str) -> bool {
    values.iter().flatten().any(|value| value == wanted)
}
