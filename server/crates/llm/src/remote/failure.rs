//! Reads providers' errors: whether trying again can help, and what to tell people.

use std::error::Error;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::{Failure, FailureKind};

const LONGEST_MESSAGE: usize = 500;
/// Anything shorter is a placeholder, and hiding it would blot out parts of words.
const SHORTEST_KEY: usize = 4;

/// Lowercase fragments of the ways providers say that the prompt doesn't fit.
const OVERFLOW_SIGNS: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "maximum prompt length",
    "maximum model length",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "exceed context limit",
    "exceeds the context",
    "exceeds the available context",
    "context window exceed",
    "greater than the context length",
    "longer than the context length",
    "longer than the model's context length",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "range of input length",
    "reduce the length of the messages",
    // Larger than a whole minute's allowance, so no wait would let it through.
    "request too large",
];

/// Each way of stating the window captures it.
static STATED_WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"maximum (?:context|prompt|model) length (?:is|of) ([0-9]+)",
        r"([0-9]+) maximum context length",
        r"tokens > ([0-9]+) maximum",
        r"context limit: [0-9]+ \+ [0-9]+ > ([0-9]+)",
        r"(?:tokens allowed|context size|context length) \(([0-9]+)",
        r"model token limit: ([0-9]+)",
        r"input length should be \[1, ([0-9]+)\]",
        r#""n_ctx": ?([0-9]+)"#,
    ];
    Regex::new(&forms.join("|")).unwrap()
});

/// The status that an error's code or type stands for, when it arrives under a 200.
const STATUS_BY_LABEL: &[(&str, u16)] = &[
    ("rate_limit", 429),
    ("resource_exhausted", 429),
    ("authentication", 401),
    ("invalid_api_key", 401),
    ("permission", 403),
    ("not_found", 404),
    ("invalid", 400),
    ("content_filter", 400),
    ("policy", 400),
];

/// An error's content, whichever of the many shapes it came in.
#[derive(Default)]
struct Complaint {
    text: String,
    /// Its codes and types, in lowercase.
    labels: String,
    status: Option<u16>,
    window: Option<u32>,
    retry_after: Option<Duration>,
}

impl Complaint {
    fn read(body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = ["error", "detail"].iter().map(|name| &body[name]).find(|it| !it.is_null()).unwrap_or(body);
        let mut text = error.as_str().or(error["message"].as_str()).map_or_else(|| error.to_string(), str::to_owned);
        // OpenRouter's own message says only that the provider behind it failed.
        if let Some(upstream) = error["metadata"]["raw"].as_str() {
            text = format!("{text}: {upstream}");
        }
        let labels: Vec<_> = ["code", "type", "status"].iter().filter_map(|name| error[name].as_str()).collect();
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let mut details = error["details"].as_array().into_iter().flatten();
        Self {
            text,
            labels: labels.join(" ").to_lowercase(),
            status: code.filter(|code| (400..600).contains(code)).map(|code| code as u16),
            window: error["n_ctx"].as_u64().and_then(|window| window.try_into().ok()),
            retry_after: details.find_map(|it| seconds(it["retryDelay"].as_str()?.strip_suffix('s')?, 1.0)),
        }
    }

    fn into_failure(self, http_status: Option<u16>) -> Failure {
        let said = format!("{} {}", self.labels, self.text.to_lowercase());
        let labelled = STATUS_BY_LABEL.iter().find(|(label, _)| self.labels.contains(label)).map(|(_, it)| *it);
        let status = http_status.or(self.status).or(labelled);
        let passing = FailureKind::Passing { retry_after: self.retry_after };

        let (kind, cause) = match status {
            _ if status == Some(413) || OVERFLOW_SIGNS.iter().any(|sign| said.contains(sign)) => {
                let window = self.window.or_else(|| stated_window(&said));
                (FailureKind::Overflow { window }, "The conversation is too long for this model")
            }
            _ if status == Some(402) || said.contains("insufficient_quota") || self.labels.contains("billing") => {
                (FailureKind::Lasting, "The provider's account is out of credit")
            }
            Some(401) => (FailureKind::Lasting, "The provider did not accept the key"),
            Some(403) => (FailureKind::Lasting, "The provider denied access"),
            Some(404) => (FailureKind::Lasting, "The provider has no such model, or its address is wrong"),
            Some(429) => (passing, "The provider is limiting requests"),
            Some(503 | 529) => (passing, "The provider is overloaded or unavailable"),
            Some(408 | 409 | 500..) | None => (passing, "The provider failed"),
            Some(_) => (FailureKind::Lasting, "The provider refused the request"),
        };
        let status = http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let message = match self.text.trim() {
            "" => format!("{cause}{status}."),
            text => format!("{cause}{status}: {text}"),
        };
        Failure { kind, message }
    }
}

fn stated_window(said: &str) -> Option<u32> {
    STATED_WINDOW.captures(said)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}

fn seconds(number: &str, unit: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(number.trim().parse::<f64>().ok()? / unit).ok()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    header("retry-after-ms").and_then(|millis| seconds(millis, 1000.0)).or_else(|| {
        let value = header("retry-after")?;
        seconds(value, 1.0).or_else(|| {
            // The provider's clock may differ from ours.
            let now = header("date").and_then(|now| httpdate::parse_http_date(now).ok());
            let then = httpdate::parse_http_date(value).ok()?;
            Some(then.duration_since(now.unwrap_or_else(SystemTime::now)).unwrap_or_default())
        })
    })
}

pub fn from_response(status: StatusCode, headers: &HeaderMap, body: &str) -> Failure {
    if status.is_redirection() {
        let target = headers.get("location").and_then(|value| value.to_str().ok()).unwrap_or("another address");
        return Failure::lasting(format!(
            "The provider redirects to {target}, and redirects are not followed. Correct the provider's address."
        ));
    }
    let mut complaint = match serde_json::from_str(body) {
        Ok(body) => Complaint::read(&body),
        // A proxy's error page says no more than its status.
        Err(_) if body.trim_start().starts_with('<') => Complaint::default(),
        Err(_) => Complaint { text: body.into(), ..Complaint::default() },
    };
    complaint.retry_after = retry_after(headers).or(complaint.retry_after);
    complaint.into_failure(Some(status.as_u16()))
}

/// An error that came after the 200.
pub fn from_error(error: &Value) -> Failure {
    Complaint::read(error).into_failure(None)
}

/// A 200 whose body is not what was asked for.
pub fn from_unexpected_body(body: &str) -> Failure {
    match serde_json::from_str::<Value>(body) {
        Ok(json) if !json.get(0).unwrap_or(&json)["error"].is_null() || json["object"] == "error" => from_error(&json),
        _ => Failure::lasting(format!(
            "The address did not answer as this kind of provider does. Check the address and the kind. It said: {body}"
        )),
    }
}

pub fn unreadable(event: &str) -> Failure {
    match serde_json::from_str::<Value>(event) {
        Ok(json) if json[0].get("error").is_some() => from_error(&json),
        _ => Failure::passing(format!("The provider sent something unreadable: {event}")),
    }
}

pub fn stopped_early(reason: &str) -> Failure {
    Failure::passing(format!("The provider stopped before the reply was finished: {reason}"))
}

pub fn cut_short() -> Failure {
    Failure::passing("The provider stopped before the reply was finished.")
}

pub fn unreachable(error: &reqwest::Error) -> Failure {
    let origin = error.url().map(|url| format!(" at {}", url.origin().ascii_serialization())).unwrap_or_default();
    Failure::passing(format!("The provider{origin} could not be reached: {}", root_cause(error)))
}

pub fn interrupted(error: &dyn Error) -> Failure {
    Failure::passing(format!("The connection to the provider broke: {}", root_cause(error)))
}

/// The outer errors say little, and reqwest's holds the whole URL.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// Hides the key first, so that the cut can't leave half of it.
pub fn fit_to_show(Failure { kind, mut message }: Failure, key: Option<&str>) -> Failure {
    if let Some(key) = key.map(str::trim).filter(|key| key.len() >= SHORTEST_KEY) {
        message = message.replace(key, "[key]");
    }
    let mut printable = message.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut message: String = printable.by_ref().take(LONGEST_MESSAGE).collect();
    message.extend(printable.next().map(|_| '…'));
    Failure { kind, message }
}
