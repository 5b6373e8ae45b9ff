//! Requests to a plain service, which carry the user's token and so never leave its base address.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderName, LINK, LOCATION};
use reqwest::{Method, StatusCode};
use serde_json::Value;

use crate::http::{MAX_ANSWER_BYTES, Reply, is_under, web_url};
use crate::secrets::Secrets;
use crate::{Answer, Error, Http};

const MAX_PATH_BYTES: usize = 8000;
const TIME: Duration = Duration::from_secs(60);
const METHODS: [Method; 6] = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];

/// The exact URL that [`request`] uses. `path` may have a query, or be a whole URL under `base_url`, as links to
/// a next page are.
pub fn resolve(base_url: &str, path: &str) -> Result<String, Error> {
    let base = web_url(base_url)?;
    if base.query().is_some() || base.fragment().is_some() {
        return Err(Error::new("The service's base address can't have a part after ? or #. Remove that part."));
    }
    if path.len() > MAX_PATH_BYTES {
        return Err(Error::new(format!("The path is longer than {MAX_PATH_BYTES} bytes. Shorten it.")));
    }
    if path.contains(|character: char| character.is_control() || matches!(character, '#' | '\\')) {
        return Err(Error::new("The path holds a #, a backslash or a control character. Percent-encode it."));
    }
    let route = path.split('?').next().unwrap_or_default();
    let url = if route.contains("://") || route.starts_with("//") {
        web_url(path)
    } else if route.is_empty() {
        web_url(&format!("{base}{path}"))
    } else {
        web_url(&format!("{}/{}", base.as_str().trim_end_matches('/'), path.trim_start_matches('/')))
    };
    let url = url.ok().filter(|url| is_under(url, &base) && !climbs(route));
    url.map(String::from).ok_or_else(|| Error::new(format!("The path must stay under {base}, with no `..` in it.")))
}

/// Servers and their proxies may each decode a path, and some read `..;` and `..\` as `../`.
fn climbs(route: &str) -> bool {
    let mut route = route.to_owned();
    loop {
        let decoded = percent_decode_str(&route).decode_utf8_lossy().into_owned();
        if decoded == route {
            return route.split(['/', '\\', ';', '?', '#', '\0']).any(|segment| segment.trim() == "..");
        }
        route = decoded;
    }
}

/// Sends one request. A 401 is an error, and any other status outside 2xx is a failed answer.
pub async fn request(
    http: &Http,
    base_url: &str,
    token: &str,
    method: &str,
    path: &str,
    json_body: Option<&Value>,
) -> Result<Answer, Error> {
    let secrets = Secrets::new([token])?;
    let reply = async {
        let method = METHODS.into_iter().find(|known| known.as_str().eq_ignore_ascii_case(method));
        let method = method.ok_or_else(|| Error::new("The method must be GET, HEAD, POST, PUT, PATCH or DELETE."))?;
        let reads = method.is_safe();
        let request = http.client.request(method, resolve(base_url, path)?);
        let request = request.bearer_auth(token).header(ACCEPT, "application/json, */*;q=0.8");
        let request = match json_body {
            None | Some(Value::Null) => request,
            Some(body) if !reads => request.json(body),
            // Models fill in an optional argument with an empty value.
            Some(Value::Object(fields)) if fields.is_empty() => request,
            Some(_) => return Err(Error::new("GET and HEAD take no body. Put the values in the path's query.")),
        };
        http.send(request, MAX_ANSWER_BYTES, TIME).await
    };
    let reply = reply.await.map_err(|error| error.hiding(&secrets))?;
    if reply.status == StatusCode::UNAUTHORIZED {
        return Err(Error::token_refused(String::new()));
    }
    Ok(answer(reply, &secrets))
}

fn answer(Reply { status, headers, body }: Reply, secrets: &Secrets) -> Answer {
    let header = |name: &HeaderName| headers.get(name).and_then(|value| value.to_str().ok());
    let mut answer = Answer { failed: !status.is_success(), ..Answer::default() };
    if answer.failed || body.is_empty() {
        answer.add_text(&format!("HTTP {status}"), secrets);
    }
    let media_type = header(&CONTENT_TYPE).and_then(|value| value.split(';').next()).unwrap_or("text/plain");
    let media_type = media_type.trim().to_ascii_lowercase();
    let text_endings = ["json", "xml", "yaml", "javascript", "urlencoded"];
    if body.is_empty() || media_type.starts_with("text/") || text_endings.iter().any(|end| media_type.ends_with(end)) {
        answer.add_text(&String::from_utf8_lossy(&body), secrets);
    } else {
        answer.add_file(&media_type, body, secrets);
    }
    // These say where a redirect, a new thing or the next page is.
    for name in [LOCATION, LINK] {
        if let Some(value) = header(&name) {
            answer.add_text(&format!("{name}: {value}"), secrets);
        }
    }
    answer
}
