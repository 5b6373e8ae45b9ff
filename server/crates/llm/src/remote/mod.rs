//! Calls providers over HTTP. What they share is here; how they differ is in `dialect`.

mod address;
mod allowances;
mod dialect;
mod draft;
mod failure;
mod kept;
mod response;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use reqwest::header::HeaderValue;
use reqwest::{RequestBuilder, Response};
use tokio::sync::OnceCell;

use self::allowances::{Allowances, Subject};
use self::dialect::{Chat, Wire};
use self::draft::Draft;
use crate::history::History;
use crate::think::ThinkSplitter;
use crate::{Endpoint, Failure, ListedModel, Piece, Pieces, Prompt, schema};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Long, since a model may load, read the prompt or think in silence.
const READ_TIMEOUT: Duration = Duration::from_secs(300);
const LISTING_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    http: OnceCell<reqwest::Client>,
    read_timeout: Duration,
    learned: Mutex<HashMap<Subject, Allowances>>,
}

impl Default for Client {
    fn default() -> Self {
        Self::new()
    }
}

impl Client {
    pub fn new() -> Self {
        Self::with_read_timeout(READ_TIMEOUT)
    }

    /// A client that gives up on a provider that sends nothing for this long.
    pub fn with_read_timeout(read_timeout: Duration) -> Self {
        Self(Arc::new(Shared { http: OnceCell::new(), read_timeout, learned: Mutex::default() }))
    }

    pub fn stream(&self, endpoint: &Endpoint, prompt: Prompt) -> Pieces {
        let (client, endpoint, key) = (self.clone(), endpoint.clone(), endpoint.key.clone());
        let pieces = async_stream::try_stream! {
            let wire = dialect::wire(endpoint.dialect);
            let origin = kept::origin(endpoint.dialect, &prompt.model);
            let response = client.open_chat(wire, &endpoint, prompt, &origin).await?;
            let mut events = response::events(response, wire).await?;
            let mut splitter = wire.may_think_in_text().then(ThinkSplitter::default);
            let (mut draft, mut ready) = (Draft::default(), Vec::new());
            let ending = loop {
                let outcome = match draft.ending {
                    None => wire.decode(&events.next().await.ok_or_else(failure::cut_short)??, &mut draft),
                    // The reply is whole, so nothing that goes wrong from here on fails it.
                    Some(ending) => match response::next_in_tail(&mut events, wire).await {
                        Some(event) if wire.decode(&event, &mut draft).is_ok() => Ok(()),
                        _ => break ending,
                    },
                };
                for piece in draft.fresh.drain(..) {
                    match &mut splitter {
                        Some(splitter) => splitter.push(piece, &mut ready),
                        None => ready.push(piece),
                    }
                }
                for piece in ready.drain(..) {
                    yield piece;
                }
                outcome?;
                draft.check_limits()?;
            };
            for piece in splitter.and_then(|mut it| it.flush()).into_iter().chain(draft.finish(origin)) {
                yield piece;
            }
            response::finish_in_background(events);
            yield Piece::End(ending);
        };
        pieces.map_err(move |failure| failure::fit_to_show(failure, key.as_deref())).boxed()
    }

    /// The provider's models, in its own order.
    pub async fn models(&self, endpoint: &Endpoint) -> Result<Vec<ListedModel>, Failure> {
        let listing = async {
            let wire = dialect::wire(endpoint.dialect);
            let request = self.http().await?.get(wire.models_url(&endpoint.base_url)?).timeout(LISTING_TIMEOUT);
            let body = response::whole_body(send(request, wire, endpoint).await?).await?;
            let models = serde_json::from_str(&body).ok().and_then(|listing| wire.models(&listing));
            models.ok_or_else(|| failure::from_unexpected_body(&body))
        };
        listing.await.map_err(|failure| failure::fit_to_show(failure, endpoint.key.as_deref()))
    }

    /// Sends the request, and sends it again without whatever optional part the model refuses.
    async fn open_chat(
        &self,
        wire: &dyn Wire,
        endpoint: &Endpoint,
        mut prompt: Prompt,
        origin: &str,
    ) -> Result<Response, Failure> {
        let history = History::new(std::mem::take(&mut prompt.messages))?;
        prompt.tools.iter_mut().for_each(|tool| tool.parameters = schema::plain(&tool.parameters));
        let body_with = |allowed| wire.chat_body(&Chat::new(wire, &prompt, &history, origin, allowed));
        let url = wire.chat_url(&endpoint.base_url, &prompt.model)?;
        let http = self.http().await?;
        let subject = Subject::new(&url, &prompt);
        let known = self.learned().get(&subject).copied().unwrap_or(Allowances::of(endpoint.dialect));
        let mut allowances = known;
        let mut body = body_with(allowances)?;
        loop {
            let refusal = match send(http.post(url.clone()).json(&body), wire, endpoint).await {
                Ok(response) => {
                    // Only a request that then worked shows that the refusal was read rightly.
                    if allowances != known {
                        tracing::info!(model = prompt.model, ?allowances, "the model took only a narrower request");
                        if allowances.worth_remembering {
                            self.learned().insert(subject, allowances);
                        }
                    }
                    return Ok(response);
                }
                Err(refusal) => refusal,
            };
            let mut narrower = None;
            for candidate in allowances.narrowed_by(&refusal, &prompt.model) {
                let candidate_body = body_with(candidate)?;
                if candidate_body != body {
                    narrower = Some((candidate, candidate_body));
                    break;
                }
            }
            (allowances, body) = narrower.ok_or(refusal.failure)?;
        }
    }

    async fn http(&self) -> Result<&reqwest::Client, Failure> {
        let build = || async {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("cothread/", env!("CARGO_PKG_VERSION")))
                // reqwest would carry `x-api-key`, and the conversation, to wherever a redirect points.
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(self.0.read_timeout);
            // Building reads the system's certificates from disk.
            match tokio::task::spawn_blocking(|| builder.build()).await {
                Ok(built) => built.map_err(|error| failure::root_cause(&error)),
                Err(error) => Err(error.to_string()),
            }
        };
        let http = self.0.http.get_or_try_init(build).await;
        http.map_err(|cause| Failure::lasting(format!("Connections to providers could not be set up: {cause}")))
    }

    fn learned(&self) -> MutexGuard<'_, HashMap<Subject, Allowances>> {
        self.0.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A request that got no successful answer.
struct Refusal {
    failure: Failure,
    /// Whether the provider found fault with the request's content.
    invalid_request: bool,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { failure, invalid_request: false }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        refusal.failure
    }
}

async fn send(mut request: RequestBuilder, wire: &dyn Wire, endpoint: &Endpoint) -> Result<Response, Refusal> {
    if let Some(key) = endpoint.key.as_deref().map(str::trim).filter(|key| !key.is_empty()) {
        let (name, value) = wire.key_header(key);
        let mut value = HeaderValue::try_from(value)
            .map_err(|_| Failure::lasting("The provider's key holds characters that a key can't have."))?;
        value.set_sensitive(true);
        request = request.header(name, value);
    }
    for (name, value) in wire.fixed_headers() {
        request = request.header(*name, *value);
    }

    let response = request.send().await.map_err(|error| failure::unreachable(&error))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let headers = response.headers().clone();
    let body = response::whole_body(response).await.unwrap_or_default();
    Err(Refusal {
        failure: failure::from_response(status, &headers, &body),
        invalid_request: matches!(status.as_u16(), 400 | 422),
    })
}
