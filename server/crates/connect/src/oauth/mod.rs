//! OAuth 2's authorisation code flow, with PKCE.

mod endpoint;

use endpoint::Endpoint;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AccessToken, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, RefreshToken, RevocationUrl, Scope, StandardRevocableToken, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};

use crate::http::web_url;
use crate::secrets::Secrets;
use crate::{Error, Http};

pub const OFFLINE_ACCESS: &str = "offline_access";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct OAuthClient {
    pub authorize_url: String,
    pub token_url: String,
    pub revoke_url: Option<String>,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub scopes: Vec<String>,
    /// What the tokens are for (RFC 8707).
    pub resource: Option<String>,
    /// What `iss` must be, if the browser comes back with one (RFC 9207).
    pub issuer: Option<String>,
    /// The server promised to send `iss`, so a code without it is from someone else.
    #[serde(default)]
    pub sends_issuer: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    pub access: String,
    pub refresh: Option<String>,
    /// Milliseconds since the epoch.
    pub expires_at: Option<i64>,
}

/// The secret half of a flow that has begun.
#[derive(Serialize, Deserialize)]
pub struct Pending {
    verifier: String,
    redirect_uri: RedirectUrl,
    token_url: String,
}

impl OAuthClient {
    /// Where to send the browser, and what to keep until it comes back.
    pub fn begin(&self, redirect_uri: &str, state: &str) -> Result<(String, Pending), Error> {
        let authorize_url = web_url(&self.authorize_url)?;
        let has_prompt = authorize_url.query_pairs().any(|(name, _)| name == "prompt");
        let redirect_uri = RedirectUrl::new(redirect_uri.to_owned())
            .map_err(|_| Error::new("The address to come back to must be a whole URL."))?;
        let client = self.client(AuthType::BasicAuth).set_auth_uri(AuthUrl::from_url(authorize_url));
        let client = client.set_redirect_uri(redirect_uri.clone());
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let mut request = client.authorize_url(|| CsrfToken::new(state.to_owned())).set_pkce_challenge(challenge);
        request = request.add_scopes(self.scopes.iter().cloned().map(Scope::new));
        if let Some(resource) = &self.resource {
            request = request.add_extra_param("resource", resource);
        }
        // OpenID Connect ignores this scope unless consent is asked for.
        if !has_prompt && self.scopes.iter().any(|scope| scope == OFFLINE_ACCESS) {
            request = request.add_extra_param("prompt", "consent");
        }
        let pending = Pending { verifier: verifier.into_secret(), redirect_uri, token_url: self.token_url.clone() };
        Ok((request.url().0.into(), pending))
    }

    /// Trades the code that the browser came back with. The caller has checked `state`.
    pub async fn finish(&self, http: &Http, pending: Pending, code: &str, iss: Option<&str>) -> Result<Tokens, Error> {
        if pending.token_url != self.token_url {
            return Err(Error::new("The connection was changed while it was being authorised. Authorise it again."));
        }
        if self.issuer.as_deref().is_some_and(|issuer| iss.map_or(self.sends_issuer, |iss| iss != issuer)) {
            return Err(Error::new(
                "The answer is not from this connection's authorisation server. Authorise it again.",
            ));
        }
        let (endpoint, pending) = (&self.endpoint(http, &self.token_url, &[code, &pending.verifier])?, &pending);
        let exchange = |auth| async move {
            let client = self.client(auth).set_token_uri(TokenUrl::from_url(endpoint.url.clone()));
            let client = client.set_redirect_uri(pending.redirect_uri.clone());
            let mut request = client.exchange_code(AuthorizationCode::new(code.to_owned()));
            request = request.set_pkce_verifier(PkceCodeVerifier::new(pending.verifier.clone()));
            if let Some(resource) = &self.resource {
                request = request.add_extra_param("resource", resource);
            }
            Ok(request.request_async(endpoint).await?)
        };
        tokens_from(self.authenticated(exchange).await?, None)
    }

    /// The error [is unauthorised](Error::is_unauthorised) if the grant is dead, and not if trying later may work.
    pub async fn refresh(&self, http: &Http, tokens: &Tokens) -> Result<Tokens, Error> {
        let Some(refresh) = &tokens.refresh else {
            return Err(Error::unauthorised("The authorisation has run out. Authorise the connection again."));
        };
        let endpoint = &self.endpoint(http, &self.token_url, &[&tokens.access, refresh])?;
        let exchange = |auth| async move {
            let client = self.client(auth).set_token_uri(TokenUrl::from_url(endpoint.url.clone()));
            let refresh = RefreshToken::new(refresh.clone());
            let mut request = client.exchange_refresh_token(&refresh);
            if let Some(resource) = &self.resource {
                request = request.add_extra_param("resource", resource);
            }
            Ok(request.request_async(endpoint).await?)
        };
        tokens_from(self.authenticated(exchange).await?, Some(refresh))
    }

    /// Revokes both tokens (RFC 7009). Without a `revoke_url` there is nothing to do.
    pub async fn revoke(&self, http: &Http, tokens: &Tokens) -> Result<(), Error> {
        let Some(url) = &self.revoke_url else { return Ok(()) };
        let endpoint = &self.endpoint(http, url, &[&tokens.access, tokens.refresh.as_deref().unwrap_or_default()])?;
        let access = AccessToken::new(tokens.access.clone()).into();
        let Some(refresh) = &tokens.refresh else { return self.revoke_one(endpoint, &access).await };
        let grant = self.revoke_one(endpoint, &RefreshToken::new(refresh.clone()).into()).await;
        // The grant decides: the access token may have gone with it, and a server needn't revoke that kind at all.
        let _ = self.revoke_one(endpoint, &access).await;
        grant
    }

    async fn revoke_one(&self, endpoint: &Endpoint, token: &StandardRevocableToken) -> Result<(), Error> {
        // `oauth2` refuses plain HTTP here alone. The endpoint posts to its own URL, whatever the request names.
        let mut secure = endpoint.url.clone();
        secure.set_scheme("https").expect("a web URL can be https");
        let secure = &RevocationUrl::from_url(secure);
        let revoke = |auth| async move {
            let client = self.client(auth).set_revocation_url(secure.clone());
            let request = client.revoke_token(token.clone()).expect("the URL is https");
            Ok(request.request_async(endpoint).await?)
        };
        self.authenticated(revoke).await
    }

    /// Servers must take the secret in a header, but many read it only from the body.
    async fn authenticated<T, F>(&self, attempt: impl Fn(AuthType) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, endpoint::Failure>>,
    {
        let first = match attempt(AuthType::BasicAuth).await {
            Err(failure) if failure.may_want_secret_in_body && self.client_secret.is_some() => failure.error,
            outcome => return outcome.map_err(|failure| failure.error),
        };
        let second = attempt(AuthType::RequestBody).await;
        second.map_err(|failure| if failure.may_want_secret_in_body { first } else { failure.error })
    }

    fn client(&self, auth: AuthType) -> BasicClient {
        let client = BasicClient::new(ClientId::new(self.client_id.clone())).set_auth_type(auth);
        match self.client_secret.clone().filter(|secret| !secret.is_empty()) {
            Some(secret) => client.set_client_secret(ClientSecret::new(secret)),
            None => client,
        }
    }

    fn endpoint(&self, http: &Http, url: &str, secrets: &[&str]) -> Result<Endpoint, Error> {
        let secrets = Secrets::new(secrets.iter().copied().chain(self.client_secret.as_deref()))?;
        Ok(Endpoint { http: http.clone(), url: web_url(url)?, secrets })
    }
}

fn tokens_from(response: BasicTokenResponse, old_refresh: Option<&String>) -> Result<Tokens, Error> {
    let access = response.access_token().secret().clone();
    if access.is_empty() {
        return Err(Error::new("The authorisation server sent an empty token. Check the connection's settings."));
    }
    let refresh = response.refresh_token().map(RefreshToken::secret).filter(|token| !token.is_empty());
    // Some servers say 0 for a token that never expires.
    let life = response.expires_in().filter(|life| !life.is_zero());
    let expiry = life.and_then(|life| jiff::Timestamp::now().checked_add(life).ok());
    Ok(Tokens { access, refresh: refresh.or(old_refresh).cloned(), expires_at: expiry.map(|at| at.as_millisecond()) })
}
