//! A model behind an OpenAI-compatible `/embeddings` endpoint.

use std::sync::OnceLock;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::runtime::Handle;

use super::vocabulary::Tokens;
use super::{TEXT_PER_AUTHOR_TOKEN, pieces};
use crate::{Error, Result, pack_vectors};

/// In estimated tokens. It leaves room for error under the 512 that many models take.
const WINDOW: usize = 256;
/// Some services take no more in one request.
const INPUTS_AT_ONCE: usize = 10;
/// Someone waits for a query. A model may have to load before it answers the first request.
const QUERY_TIMEOUT: Duration = Duration::from_secs(3);
const BATCH_TIMEOUT: Duration = Duration::from_secs(120);
const LONGEST_CAUSE: usize = 300;

#[derive(Clone)]
pub struct Endpoint {
    /// Ends in `/v1`.
    pub base_url: String,
    pub model: String,
    pub key: Option<String>,
}

pub(super) struct Remote {
    endpoint: Endpoint,
    http: reqwest::Client,
    runtime: Handle,
    /// Set by the first answer.
    dimensions: OnceLock<usize>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    /// Some services leave out an index of 0.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, runtime: Handle) -> Result<Self> {
        // A redirect would carry the messages to wherever it points.
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build();
        Ok(Self { endpoint, http: http.map_err(unreachable)?, runtime, dimensions: OnceLock::new() })
    }

    pub fn query(&self, text: &str) -> Result<Vec<f32>> {
        let end = estimate_tokens(text).offsets.get(WINDOW).map_or(text.len(), |(start, _)| *start);
        Ok(self.request(&[&text[..end]], QUERY_TIMEOUT)?.remove(0))
    }

    pub fn texts(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let batches = texts.chunks(INPUTS_AT_ONCE).map(|batch| self.request(batch, BATCH_TIMEOUT));
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn messages(&self, messages: &[(&str, &str)]) -> Result<Vec<Vec<u8>>> {
        let (mut inputs, mut ranges) = (Vec::new(), Vec::new());
        for (author, text) in messages {
            let pieces = pieces::split(text, WINDOW, |text| Ok(estimate_tokens(text)))?;
            let name_length = estimate_tokens(author).ids.len() + 1;
            inputs.extend(pieces.iter().map(|piece| match &text[piece.range.clone()] {
                text if author.is_empty() || name_length * TEXT_PER_AUTHOR_TOKEN > piece.ids.len() => text.to_owned(),
                text => format!("{author}: {text}"),
            }));
            ranges.push(pieces.into_iter().map(|piece| piece.range));
        }
        let mut vectors = self.texts(&inputs.iter().map(String::as_str).collect::<Vec<_>>())?.into_iter();
        Ok(ranges.into_iter().map(|ranges| pack_vectors(&ranges.zip(&mut vectors).collect::<Vec<_>>())).collect())
    }

    fn request(&self, inputs: &[&str], timeout: Duration) -> Result<Vec<Vec<f32>>> {
        let Endpoint { base_url, model, key } = &self.endpoint;
        let mut request = self.http.post(format!("{base_url}/embeddings")).timeout(timeout);
        if let Some(key) = key {
            request = request.bearer_auth(key);
        }
        let request = request.json(&json!({ "model": model, "input": inputs, "encoding_format": "float" }));
        let exchange = async {
            let response = request.send().await?;
            Ok((response.status(), response.bytes().await?))
        };
        let (status, body) = self.runtime.block_on(exchange).map_err(unreachable)?;
        if !status.is_success() {
            let cause = format!("it answered {status}{}", self.cause(&body));
            return Err(if matches!(status.as_u16(), 400 | 413 | 422) {
                Error::Refused(cause)
            } else {
                Error::Service(cause)
            });
        }
        let Answer { mut data } = serde_json::from_slice(&body)
            .map_err(|error| Error::Service(format!("its answer is not a list of embeddings ({error})")))?;
        data.sort_by_key(|entry| entry.index);
        let Some(first) = data.first().filter(|_| data.len() == inputs.len()) else {
            return Err(Error::Service(format!("it gave {} vectors for {} texts", data.len(), inputs.len())));
        };
        let dimensions = *self.dimensions.get_or_init(|| first.embedding.len());
        if !(1..=usize::from(u16::MAX)).contains(&dimensions) || data.iter().any(|it| it.embedding.len() != dimensions)
        {
            return Err(Error::Service("its vectors are empty, too long, or differ in length".into()));
        }
        Ok(data.into_iter().map(|entry| entry.embedding).collect())
    }

    /// The service's own words, which anyone who searches may see.
    fn cause(&self, body: &[u8]) -> String {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let said = [&body["error"]["message"], &body["error"], &body["message"]].into_iter().find_map(Value::as_str);
        let Some(mut said) = said.map(str::to_owned) else { return String::new() };
        if let Some(key) = &self.endpoint.key {
            said = said.replace(key, "…");
        }
        format!(": {}", said[..said.floor_char_boundary(LONGEST_CAUSE)].trim_end_matches('.'))
    }
}

fn unreachable(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    Error::Service(causes.last().map(ToString::to_string).unwrap_or_default())
}

/// The model's own vocabulary is unknown, so a token is up to four ASCII letters, or any other character.
fn estimate_tokens(text: &str) -> Tokens {
    let mut offsets: Vec<(usize, usize)> = Vec::new();
    for (at, character) in text.char_indices().filter(|(_, character)| !character.is_whitespace()) {
        let joins = |start: usize| at - start < 4 && text[start..=at].bytes().all(|byte| byte.is_ascii_alphabetic());
        match offsets.last_mut() {
            Some((start, end)) if character.is_ascii() && joins(*start) => *end = at + 1,
            _ => offsets.push((at, at + character.len_utf8())),
        }
    }
    Tokens { ids: vec![0; offsets.len()], offsets }
}
