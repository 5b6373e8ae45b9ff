//! Reads a request in any of the forms that the services take, and passes it on.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::books::{Books, No};
use super::{Double, Kind, feishu, slack, socket, telegram, telegram_events};

type Serve = fn(&mut Books, &Call) -> Result<Response, No>;

pub struct Call {
    pub method: Method,
    pub path: String,
    pub bearer: String,
    /// From the query and the body.
    pub fields: Value,
    pub is_json: bool,
    /// The field, the name and the bytes.
    pub file: Option<(String, String, Bytes)>,
    pub body: Bytes,
}

impl Call {
    pub fn text(&self, name: &str) -> String {
        match &self.fields[name] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }

    /// Given as JSON, or as a string that holds it.
    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap_or_default()
    }

    async fn read(request: Request) -> Option<Self> {
        let (head, body) = request.into_parts();
        let header = |name: &str| head.headers.get(name).map_or("", |value| value.to_str().unwrap());
        let body = axum::body::to_bytes(body, usize::MAX).await.ok()?;
        let (mut fields, mut file, form) = (json!({}), None, header("content-type"));
        let mut pairs = head.uri.query().unwrap_or_default().as_bytes().to_vec();
        let is_json = form.starts_with("application/json");
        if is_json {
            fields = serde_json::from_slice(&body).ok()?;
        } else if form.starts_with("application/x-www-form-urlencoded") {
            pairs = [&pairs[..], b"&", &body].concat();
        } else if let Ok(boundary) = multer::parse_boundary(form) {
            let stream = futures::stream::iter([Ok::<_, std::io::Error>(body.clone())]);
            let mut parts = multer::Multipart::new(stream, boundary);
            while let Some(part) = parts.next_field().await.ok()? {
                let field = part.name()?.to_owned();
                match part.file_name().map(str::to_owned) {
                    Some(name) => file = Some((field, name, part.bytes().await.ok()?)),
                    None => fields[field] = part.text().await.ok()?.into(),
                }
            }
        }
        for (name, value) in url::form_urlencoded::parse(&pairs) {
            fields[&*name] = value.into();
        }
        let bearer = header("authorization").strip_prefix("Bearer ").unwrap_or_default().into();
        Some(Self { method: head.method.clone(), path: head.uri.path().into(), bearer, fields, is_json, file, body })
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn is_image(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

pub fn answer(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}

pub fn gateway_page(status: StatusCode) -> Response {
    (status, axum::response::Html(format!("<h1>{status}</h1>"))).into_response()
}

pub async fn serve(State(double): State<Double>, request: Request) -> Response {
    if request.uri().path() == "/socket" {
        return socket::accept(double, request);
    }
    let Some(call) = Call::read(request).await else { return StatusCode::BAD_REQUEST.into_response() };
    if double.kind == Kind::Telegram && call.path == format!("/bot{}/getUpdates", telegram::TOKEN) {
        return telegram_events::poll(&double, &call).await;
    }
    double.change(|books| {
        let (serve, word): (Serve, fn(No) -> Response) = match double.kind {
            Kind::Slack => (slack::serve, slack::word),
            Kind::Telegram => (telegram::serve, telegram::word),
            Kind::Feishu | Kind::FeishuWebhook => (feishu::serve, feishu::word),
        };
        let withheld = books.withheld.iter().any(|path| call.path.contains(path));
        let result = if withheld { Err(No::Permission) } else { serve(books, &call) };
        if let Err(No::Malformed(_, why)) = &result {
            books.faults.push(format!("{}: {why}", call.path));
        }
        if std::mem::take(&mut books.losing) {
            gateway_page(StatusCode::BAD_GATEWAY)
        } else {
            result.unwrap_or_else(word)
        }
    })
}
