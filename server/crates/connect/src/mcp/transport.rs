//! Streamable HTTP: rmcp's own client, with each request checked first and no secret in the errors, which rmcp logs.

use std::collections::HashMap;
use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::{HeaderName, HeaderValue, USER_AGENT};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::common::client_side_sse::{BoxedSseResponse, ExponentialBackoff};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransport, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse, StreamableHttpResponseLimits,
};

use crate::http::{CLIENT_NAME, MAX_ANSWER_BYTES};
use crate::secrets::Secrets;
use crate::{Error, Http};

const MAX_STREAM_RETRIES: usize = 3;

type Headers = HashMap<HeaderName, HeaderValue>;
type Outcome<T, E = Error> = Result<T, StreamableHttpError<E>>;

pub fn new(
    http: &Http,
    url: &str,
    token: Option<String>,
    secrets: &Secrets,
) -> Result<StreamableHttpClientTransport<Guarded>, Error> {
    http.permit(url)?;
    let mut retries = ExponentialBackoff::default();
    retries.max_times = Some(MAX_STREAM_RETRIES);
    let mut config = StreamableHttpClientTransportConfig::with_uri(url);
    config.auth_header = token;
    config.custom_headers.insert(USER_AGENT, HeaderValue::from_static(CLIENT_NAME));
    config.retry_config = Arc::new(retries);
    // That would send a call a second time.
    config.reinit_on_expired_session = false;
    Ok(StreamableHttpClientTransport::with_client(Guarded { http: http.clone(), secrets: secrets.clone() }, config))
}

#[derive(Clone)]
pub struct Guarded {
    http: Http,
    secrets: Secrets,
}

impl Guarded {
    async fn send<T>(&self, url: &str, request: impl Future<Output = Outcome<T, reqwest::Error>>) -> Outcome<T> {
        use StreamableHttpError as Failure;

        self.http.permit(url).map_err(Failure::Client)?;
        let error = match request.await {
            Ok(response) => return Ok(response),
            // rmcp acts on these two.
            Err(Failure::SessionExpired) => return Err(Failure::SessionExpired),
            Err(Failure::ServerDoesNotSupportSse) => return Err(Failure::ServerDoesNotSupportSse),
            Err(Failure::AuthRequired(refusal)) => Error::token_refused(refusal.www_authenticate_header),
            // rmcp keeps the status of a 401 without a challenge only in this text.
            Err(Failure::UnexpectedServerResponse(text)) if text.starts_with("HTTP 401") => {
                Error::token_refused(String::new())
            }
            Err(Failure::Client(error)) if error.status() == Some(StatusCode::UNAUTHORIZED) => {
                Error::token_refused(String::new())
            }
            Err(Failure::Client(error)) => error.into(),
            Err(Failure::InsufficientScope(_)) => {
                Error::new("The MCP server says that the authorisation doesn't allow this.")
            }
            Err(Failure::ResponseBodyTooLarge { max_size }) => Error::too_large(max_size),
            Err(Failure::HttpStatus(status)) => {
                Error::new(format!("The MCP server answered {status}. Try again later."))
            }
            // Only the status: rmcp has cut the body, perhaps within a secret.
            Err(Failure::UnexpectedServerResponse(text)) if text.starts_with("HTTP ") => {
                let status = text.split(':').next().unwrap_or_default();
                Error::new(format!("The MCP server answered {status}. Check its address."))
            }
            Err(_) => Error::new("The answer is not in MCP's Streamable HTTP format. Check the server's address."),
        };
        Err(Failure::Client(error.hiding(&self.secrets)))
    }
}

impl StreamableHttpClient for Guarded {
    type Error = Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<StreamableHttpPostResponse> {
        let mut limits = StreamableHttpResponseLimits::default();
        (limits.max_json_response_size, limits.max_sse_event_size) = (MAX_ANSWER_BYTES, MAX_ANSWER_BYTES);
        let client = &self.http.client;
        self.send(&uri, client.post_message_with_response_limits(uri.clone(), message, session, token, headers, limits))
            .await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<()> {
        self.send(&uri, self.http.client.delete_session(uri.clone(), session, token, headers)).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Outcome<BoxedSseResponse> {
        let client = &self.http.client;
        let stream = client.get_stream_with_max_sse_event_size(
            uri.clone(),
            session,
            last_event,
            token,
            headers,
            MAX_ANSWER_BYTES,
        );
        self.send(&uri, stream).await
    }
}
