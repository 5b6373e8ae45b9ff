//! JSON bodies, read as the OpenAPI document describes them.

use axum::body::Bytes;
use axum::extract::{FromRequest, OptionalFromRequest, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Error, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserializer, Serialize, forward_to_deserialize_any};
use serde_json::Value;

use crate::problem::{Problem, Result};

/// Room for the longest message with every character escaped.
pub const MAX_JSON_BYTES: usize = 16 << 20;
/// Bounds the memory that a parsed body takes, and still lets the longest message be all commas.
const MAX_SEPARATORS: usize = 2_200_000;

pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

pub async fn body(request: Request) -> Result<Bytes> {
    Bytes::from_request(request, &()).await.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Problem::too_large(format!("The request is larger than {} MiB.", MAX_JSON_BYTES >> 20))
        }
        status => Problem::new(status, "bad_request", rejection.body_text()),
    })
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
        if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
            let detail = "Send a body with `Content-Type: application/json`.";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "bad_request", detail));
        }
        let bytes = body(request).await?;
        if bytes.len() > MAX_SEPARATORS && bytes.iter().filter(|byte| b",:".contains(byte)).count() > MAX_SEPARATORS {
            return Err(Problem::too_large(format!("The request holds more than {MAX_SEPARATORS} values.")));
        }
        let malformed =
            |error| Problem::new(StatusCode::BAD_REQUEST, "bad_request", format!("The body is not JSON: {error}."));
        let read = serde_path_to_error::deserialize(BySchema(serde_json::from_slice(&bytes).map_err(malformed)?));
        read.map(Self)
            .map_err(|error| Problem::invalid("bad_request", format!("The body doesn't fit this request: {error}.")))
    }
}

/// A request with no body at all counts as `None`.
impl<T: DeserializeOwned, S: Send + Sync> OptionalFromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Option<Self>> {
        if axum::body::HttpBody::size_hint(request.body()).exact() == Some(0) {
            return Ok(None);
        }
        Ok(<Json<Option<T>> as FromRequest<S>>::from_request(request, state).await?.0.map(Self))
    }
}

/// Follows JSON Schema where serde doesn't: `5.0` is an integer, an array is no object, and an object no name.
struct BySchema(Value);

type Read<V> = std::result::Result<V, serde_json::Error>;

impl IntoDeserializer<'_, serde_json::Error> for BySchema {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for BySchema {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        match self.0 {
            Value::Array(items) => SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor),
            Value::Object(members) => {
                MapDeserializer::new(members.into_iter().map(|(name, value)| (name, Self(value))))
                    .deserialize_any(visitor)
            }
            Value::Number(number) => {
                match number
                    .as_f64()
                    .filter(|float| number.is_f64() && float.fract() == 0.0 && float.abs() < i64::MAX as f64)
                {
                    Some(whole) => visitor.visit_i64(whole as i64),
                    None => number.deserialize_any(visitor),
                }
            }
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Read<V::Value> {
        if self.0.is_array() {
            Err(Error::invalid_type(Unexpected::Seq, &"an object"))
        } else {
            self.deserialize_any(visitor)
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&str],
        visitor: V,
    ) -> Read<V::Value> {
        match self.0 {
            Value::Object(_) => Err(Error::invalid_type(Unexpected::Map, &"a name")),
            other => other.deserialize_enum(name, names, visitor),
        }
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}
