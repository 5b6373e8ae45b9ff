//! Cuts a response's body into events, each a JSON text.

use std::future::ready;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::SseByteStream;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::dialect::{Framing, Wire};
use super::draft::Draft;
use super::failure;
use crate::Failure;

/// The largest model lists are about a megabyte.
const LARGEST_BODY: usize = 16 << 20;
const WAIT_FOR_TAIL: Duration = Duration::from_secs(2);

pub type Events = BoxStream<'static, Result<String, Failure>>;

pub async fn events(response: Response, wire: &dyn Wire) -> Result<Events, Failure> {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (is_page, is_json) = (content_type.starts_with("text/html"), content_type.starts_with("application/json"));

    if is_page || (is_json && wire.framing() == Framing::ServerSentEvents) {
        // Not a stream: an error under a 200, the wrong address, or a server that answers all at once.
        let body = whole_body(response).await?;
        let mut draft = Draft::default();
        return match (wire.decode(&body, &mut draft), draft.ending) {
            (Ok(()), Some(_)) => Ok(futures::stream::iter([Ok(body)]).boxed()),
            _ => Err(failure::from_unexpected_body(&body)),
        };
    }

    let bytes = response.bytes_stream().map_err(io::Error::other);
    Ok(match wire.framing() {
        Framing::ServerSentEvents => {
            // The parser would hold an event of any size.
            let pending = Arc::new(AtomicUsize::new(0));
            let counted = pending.clone();
            let bounded = bytes.and_then(move |chunk| {
                let fits = counted.fetch_add(chunk.len(), Relaxed) <= LARGEST_BODY;
                ready(if fits { Ok(chunk) } else { Err(io::Error::other("an event was too large")) })
            });
            SseByteStream::new(bounded)
                .inspect_ok(move |_| pending.store(0, Relaxed))
                .map_err(|error| failure::interrupted(&error))
                .try_filter_map(|event| ready(Ok(event.data.filter(|data| !data.is_empty()))))
                .fuse()
                .boxed()
        }
        Framing::Lines => {
            let reader = StreamReader::new(bytes);
            FramedRead::new(reader, LinesCodec::new_with_max_length(LARGEST_BODY))
                .map_err(|error| failure::interrupted(&error))
                .try_filter(|line| ready(!line.is_empty()))
                .boxed()
        }
    })
}

/// The next event after the ending, from a provider that has more to say and says it soon.
pub async fn next_in_tail(events: &mut Events, wire: &dyn Wire) -> Option<String> {
    if !wire.continues_after_ending() {
        return None;
    }
    tokio::time::timeout(WAIT_FOR_TAIL, events.next()).await.ok()??.ok()
}

/// A connection is reused only once its body has been read, and the reply shouldn't wait for that.
pub fn finish_in_background(mut events: Events) {
    tokio::spawn(tokio::time::timeout(WAIT_FOR_TAIL, async move { while let Some(Ok(_)) = events.next().await {} }));
}

pub async fn whole_body(mut response: Response) -> Result<String, Failure> {
    let mut body = Vec::new();
    while body.len() < LARGEST_BODY
        && let Some(chunk) = response.chunk().await.map_err(|error| failure::interrupted(&error))?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).into_owned())
}
