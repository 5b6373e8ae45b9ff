//! Carries the `oauth2` crate's requests through [`Http`], and words the refusals.

use std::pin::Pin;

use oauth2::{AsyncHttpClient, ErrorResponse, HttpRequest, HttpResponse, RequestTokenError};
use reqwest::StatusCode;
use serde_json::Value;
use url::Url;

use crate::secrets::Secrets;
use crate::{Error, Http};

/// The standard's codes first, then the words that some services use for the same.
const DEAD_GRANT: [&str; 4] = ["invalid_grant", "invalid_token", "bad_refresh_token", "invalid_refresh_token"];
const BAD_CLIENT: [&str; 3] = ["invalid_client", "unauthorized_client", "incorrect_client_credentials"];

pub struct Endpoint {
    pub http: Http,
    pub url: Url,
    pub secrets: Secrets,
}

#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct Failure {
    pub error: Error,
    pub may_want_secret_in_body: bool,
}

impl Endpoint {
    async fn post(&self, request: HttpRequest) -> Result<HttpResponse, Failure> {
        let (head, body) = request.into_parts();
        let request = self.http.client.post(self.url.clone()).headers(head.headers).body(body);
        let reply = self.http.send_oauth(request).await?;
        let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        // Some services refuse under a 200.
        let code = json["error"].as_str().unwrap_or_default();
        if reply.status.is_success() && code.is_empty() {
            return Ok(HttpResponse::new(reply.body));
        }
        let status = reply.status;
        let reason = format!("HTTP {} {code} {}", status.as_u16(), json["error_description"].as_str().unwrap_or(""));
        let refusal = format!("The authorisation server refused ({}).", reason.trim_end());
        let error = if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
            Error::new(format!("{refusal} Try again later."))
        } else if DEAD_GRANT.contains(&code) {
            Error::unauthorised(format!("{refusal} Authorise the connection again."))
        } else if BAD_CLIENT.contains(&code) || status == StatusCode::UNAUTHORIZED {
            Error::client_refused(format!("{refusal} Check the connection's client id and secret."))
        } else {
            Error::new(format!("{refusal} Check the connection's settings."))
        };
        let may_want_secret_in_body =
            error.is_client_refused() || status == StatusCode::BAD_REQUEST && matches!(code, "" | "invalid_request");
        Err(Failure { error: error.hiding(&self.secrets), may_want_secret_in_body })
    }
}

impl<'c> AsyncHttpClient<'c> for Endpoint {
    type Error = Failure;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, Failure>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(self.post(request))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, may_want_secret_in_body: false }
    }
}

impl<T: ErrorResponse + 'static> From<RequestTokenError<Failure, T>> for Failure {
    fn from(error: RequestTokenError<Failure, T>) -> Self {
        match error {
            RequestTokenError::Request(failure) => failure,
            // The parser's own words could quote a new token.
            _ => {
                Error::new("The authorisation server's answer is not an OAuth 2 token. Check the token address.").into()
            }
        }
    }
}
