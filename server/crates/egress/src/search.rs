use reqwest::header::{ACCEPT, HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode};
use serde::Deserialize;
use url::Url;

use crate::error::within;
use crate::{Error, body, client};

const BRAVE: &str = "https://api.search.brave.com";
const SECONDS: u64 = 20;
const MAX_MEGABYTES: usize = 5;
const MAX_RESULTS: usize = 10;
// Brave's limits, applied to both engines.
const MAX_QUERY_CHARS: usize = 400;
const MAX_QUERY_WORDS: usize = 50;

/// An admin sets this, so its address is not put to the guard. A `url` may leave out the engine's usual path.
#[derive(Clone, PartialEq, Eq)]
pub enum SearchEngine {
    Searxng { url: String },
    Brave { key: String, url: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

#[derive(Default, Deserialize)]
struct Results {
    results: Vec<Entry>,
    #[serde(default)]
    unresponsive_engines: Vec<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
struct BraveAnswer {
    /// Absent when nothing is found.
    web: Option<Results>,
}

#[derive(Deserialize)]
struct Entry {
    title: Option<String>,
    url: Option<String>,
    content: Option<String>,
    description: Option<String>,
}

pub async fn search(engine: &SearchEngine, query: &str) -> Result<Vec<Found>, Error> {
    if !(1..=MAX_QUERY_WORDS).contains(&query.split_whitespace().count()) || query.chars().count() > MAX_QUERY_CHARS {
        let limits = format!("1 to {MAX_QUERY_WORDS} words and at most {MAX_QUERY_CHARS} characters");
        return Err(Error::Search(format!("Search with {limits}.")));
    }
    let mut found = match engine {
        SearchEngine::Searxng { url } => searxng(url, query).await?,
        SearchEngine::Brave { key, url } => brave(url.as_deref().unwrap_or(BRAVE), key, query).await?,
    };
    found.retain(|found| found.url.starts_with("https://") || found.url.starts_with("http://"));
    found.truncate(MAX_RESULTS);
    Ok(found)
}

async fn searxng(base: &str, query: &str) -> Result<Vec<Found>, Error> {
    let url = endpoint(base, "/search", &[("q", query), ("format", "json")])?;
    let answer: Results = match get(url, HeaderMap::new()).await? {
        (StatusCode::FORBIDDEN, _) => {
            return Err(failed("SearXNG refused the search. An admin needs to add json to its search.formats."));
        }
        (status, body) => parse(status, &body)?,
    };
    if answer.results.is_empty() && !answer.unresponsive_engines.is_empty() {
        return Err(failed("SearXNG found nothing, and some of its engines did not answer. Try again later."));
    }
    let found = answer.results.into_iter().map(|entry| Found {
        title: entry.title.unwrap_or_default(),
        url: entry.url.unwrap_or_default(),
        snippet: entry.content.unwrap_or_default(),
    });
    Ok(found.collect())
}

async fn brave(base: &str, key: &str, query: &str) -> Result<Vec<Found>, Error> {
    let bad_key = || failed("Brave Search did not accept the API key. An admin needs to check it.");
    let mut key = HeaderValue::from_str(key.trim()).map_err(|_| bad_key())?;
    key.set_sensitive(true);
    let mut headers = HeaderMap::new();
    headers.insert("x-subscription-token", key);

    let count = MAX_RESULTS.to_string();
    let url = endpoint(base, "/res/v1/web/search", &[("q", query), ("count", &count), ("text_decorations", "false")])?;
    let (status, body) = get(url, headers).await?;
    // A wrong key can get a 422, which is also the status of a bad query.
    let names_key = String::from_utf8_lossy(&body).contains("SUBSCRIPTION_TOKEN_INVALID");
    if matches!(status.as_u16(), 401 | 403) || (status.is_client_error() && names_key) {
        return Err(bad_key());
    }
    let text = |html: Option<String>| html_escape::decode_html_entities(&html.unwrap_or_default()).into_owned();
    let found = parse::<BraveAnswer>(status, &body)?.web.unwrap_or_default().results.into_iter().map(|entry| Found {
        title: text(entry.title),
        url: entry.url.unwrap_or_default(),
        snippet: text(entry.description),
    });
    Ok(found.collect())
}

fn endpoint(base: &str, path: &str, parameters: &[(&str, &str)]) -> Result<Url, Error> {
    let url = Url::parse_with_params(base.trim(), parameters).ok().filter(|url| url.scheme().starts_with("http"));
    let mut url =
        url.ok_or_else(|| failed("The search engine's address is not valid. An admin needs to correct it."))?;
    url.set_path(&format!("{}{path}", url.path().trim_end_matches('/').trim_end_matches(path)));
    Ok(url)
}

async fn get(url: Url, headers: HeaderMap) -> Result<(StatusCode, Vec<u8>), Error> {
    let asking = within(SECONDS, async {
        // Building reads the system's certificates from disk.
        let building = tokio::task::spawn_blocking(|| client::builder().build());
        let client: Client = building.await.map_err(|error| Error::behind(&error))??;
        let response = client.get(url).headers(headers).header(ACCEPT, "application/json").send().await?;
        Ok((response.status(), body::read(response, MAX_MEGABYTES).await?))
    });
    asking.await.map_err(|error| Error::Search(format!("The search engine gave no results. {error}")))
}

fn parse<'a, T: Deserialize<'a>>(status: StatusCode, body: &'a [u8]) -> Result<T, Error> {
    match status {
        StatusCode::OK => serde_json::from_slice(body).map_err(|_| {
            failed("The search engine's answer holds no list of results. An admin should check its address.")
        }),
        StatusCode::TOO_MANY_REQUESTS => Err(failed("The search engine's rate limit is reached. Try again later.")),
        _ => {
            Err(Error::Search(format!("The search engine answered {status}. Try again, or ask an admin to check it.")))
        }
    }
}

fn failed(message: &str) -> Error {
    Error::Search(message.into())
}
