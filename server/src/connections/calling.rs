//! Uses a connection with its person's token, which is refreshed when it has to be.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use cothread_app::wire::ConnectionKind;
use cothread_connect::{Answer, Error, Http, Server, Session, Tokens};
use serde_json::{Map, Value};
use tokio::sync::Mutex;

use super::{Connection, GET};
use crate::clock;
use crate::db::{sql, stored_list};
use crate::id::Id;
use crate::problem::Problem;
use crate::site::Site;

/// A refresh token may work only once, so one grant's refreshes take turns.
static REFRESHING: [Mutex<()>; 16] = [const { Mutex::const_new(()) }; 16];
const EXPIRY_MARGIN_MS: i64 = 30_000;

pub enum Refusal {
    /// Its person has to authorise it, and nothing was done.
    Unauthorised,
    Failed(String),
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if error.is_unauthorised() { Self::Unauthorised } else { Self::Failed(error.to_string()) }
    }
}

/// The MCP servers that one turn is talking to.
#[derive(Default)]
pub struct Sessions(HashMap<Id, Session>);

/// The method, the path and the body of a web API's request.
fn request_of<'a>(tool: &str, arguments: &'a Map<String, Value>) -> Result<(&'a str, &'a str, Option<Value>), String> {
    let text = |name: &str| arguments.get(name).and_then(Value::as_str).ok_or(format!("`{name}` is missing."));
    let body = match arguments.get("body").filter(|body| tool != GET && !body.is_null() && *body != "") {
        Some(Value::String(json)) => {
            Some(serde_json::from_str(json).map_err(|error| format!("`body` is not JSON: {error}."))?)
        }
        other => other.cloned(),
    };
    Ok((if tool == GET { "GET" } else { text("method")? }, text("path")?, body))
}

impl Connection {
    /// What a call would do, to show for approval.
    pub fn action(&self, tool: &str, arguments: &Map<String, Value>) -> Result<String, String> {
        if self.kind != ConnectionKind::Oauth {
            return Ok(tool.to_owned());
        }
        let (method, path, _) = request_of(tool, arguments)?;
        Ok(format!(
            "{method} {}",
            cothread_connect::resolve(&self.secrets.address, path).map_err(|error| error.to_string())?
        ))
    }

    pub async fn call(
        &self,
        site: &Site,
        sessions: &mut Sessions,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Result<Answer, Refusal> {
        let http = self.secrets.http(site).await?;
        let token = self.token(site, &http, None).await?;
        match self.try_call(&http, token.clone(), sessions, tool, arguments).await {
            // It was refused, so it did nothing and can be sent again.
            Err(Refusal::Unauthorised) if self.secrets.oauth.is_some() => {
                let fresh = self.token(site, &http, token).await?;
                let again = self.try_call(&http, fresh, sessions, tool, arguments).await;
                if matches!(again, Err(Refusal::Unauthorised)) {
                    self.forget_grant(site).await?;
                }
                again
            }
            Err(Refusal::Unauthorised) => {
                Err(Refusal::Failed(format!("{} refused its token. Add it again in Settings.", self.name)))
            }
            other => other,
        }
    }

    async fn try_call(
        &self,
        http: &Http,
        token: Option<String>,
        Sessions(open): &mut Sessions,
        tool: &str,
        arguments: &Map<String, Value>,
    ) -> Result<Answer, Refusal> {
        if self.kind == ConnectionKind::Oauth {
            let (method, path, body) = request_of(tool, arguments).map_err(Refusal::Failed)?;
            let token = token.unwrap_or_default();
            return Ok(
                cothread_connect::request(http, &self.secrets.address, &token, method, path, body.as_ref()).await?
            );
        }
        let session = match open.entry(self.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(Session::open(http, &self.server(token)).await?),
        };
        let answer = session.call(tool, arguments.clone()).await;
        Ok(answer.inspect_err(|_| drop(open.remove(&self.id)))?)
    }

    fn server(&self, token: Option<String>) -> Server {
        match self.kind {
            ConnectionKind::Command => Server::Stdio {
                command: shlex::split(&self.secrets.address).unwrap_or_default(),
                environment: self.secrets.environment.clone(),
            },
            _ => Server::Http { url: self.secrets.address.clone(), token },
        }
    }

    /// Asks an MCP server for its tools, and stores them.
    pub(super) async fn list_tools(&mut self, site: &Site) -> Result<(), Refusal> {
        const OWN: &str = "UPDATE grants SET tools = $2 WHERE connection = $1 AND user_id = $3";
        if self.kind == ConnectionKind::Oauth {
            return Ok(());
        }
        let http = self.secrets.http(site).await?;
        let server = self.server(self.token(site, &http, None).await?);
        self.tools = Session::open(&http, &server).await?.tools().await?;
        let store = match self.secrets.oauth {
            Some(_) => sql!(OWN, self.id, stored_list(&self.tools), self.person),
            None => sql!("UPDATE connections SET tools = $2 WHERE id = $1", self.id, stored_list(&self.tools)),
        };
        store.run(&site.db).await.map_err(Problem::from)?;
        Ok(())
    }

    pub(super) async fn tokens(&self, site: &Site) -> Result<Option<Tokens>, Problem> {
        const TEXT: &str = "SELECT sealed_tokens FROM grants WHERE connection = $1 AND user_id = $2";
        let sealed: Option<String> = sql!(TEXT, self.id, self.person).optional(&site.db).await?;
        Ok(sealed.and_then(|sealed| site.vault.unseal_json(&sealed)))
    }

    pub(super) async fn forget_grant(&self, site: &Site) -> Result<(), Problem> {
        sql!("DELETE FROM grants WHERE connection = $1 AND user_id = $2", self.id, self.person).run(&site.db).await?;
        Ok(())
    }

    /// A bearer token other than `refused`.
    async fn token(&self, site: &Site, http: &Http, refused: Option<String>) -> Result<Option<String>, Refusal> {
        const RENEW: &str = "UPDATE grants SET sealed_tokens = $3 WHERE connection = $1 AND user_id = $2";
        let Some((client, _)) = &self.secrets.oauth else { return Ok(self.secrets.token.clone()) };
        let _turn = REFRESHING[(self.id.0 ^ self.person.0) as usize % REFRESHING.len()].lock().await;
        let tokens = self.tokens(site).await?.ok_or(Refusal::Unauthorised)?;
        let is_ending =
            tokens.refresh.is_some() && tokens.expires_at.is_some_and(|at| at < clock::now() + EXPIRY_MARGIN_MS);
        if !is_ending && refused.as_ref() != Some(&tokens.access) {
            return Ok(Some(tokens.access));
        }
        let fresh = client.refresh(http, &tokens).await.map_err(Refusal::from);
        match &fresh {
            Ok(fresh) => drop(
                sql!(RENEW, self.id, self.person, site.vault.seal_json(fresh)?)
                    .run(&site.db)
                    .await
                    .map_err(Problem::from)?,
            ),
            Err(Refusal::Unauthorised) => self.forget_grant(site).await?,
            Err(Refusal::Failed(_)) => {}
        }
        Ok(Some(fresh?.access))
    }
}
