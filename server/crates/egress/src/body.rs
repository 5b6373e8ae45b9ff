use std::io::Read;

use flate2::read::MultiGzDecoder;
use reqwest::Response;
use reqwest::header::CONTENT_ENCODING;

use crate::Error;

pub(crate) const MB: usize = 1_000_000;

/// Reads a body that is at most `megabytes` long, both as sent and unpacked.
pub(crate) async fn read(mut response: Response, megabytes: usize) -> Result<Vec<u8>, Error> {
    let limit = megabytes * MB;
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return Err(Error::TooLarge(megabytes));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(Error::TooLarge(megabytes));
        }
        body.extend_from_slice(&chunk);
    }
    let encoding = response.headers().get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase());
    match encoding.as_deref() {
        None | Some(b"" | b"identity") => Ok(body),
        Some(b"gzip" | b"x-gzip") => tokio::task::spawn_blocking(move || unpack(&body, megabytes))
            .await
            .map_err(|error| Error::behind(&error))?,
        Some(_) => Err(Error::Unreadable("it is compressed in a format that was not asked for")),
    }
}

fn unpack(packed: &[u8], megabytes: usize) -> Result<Vec<u8>, Error> {
    let limit = megabytes * MB;
    let mut body = Vec::new();
    let mut unpacking = MultiGzDecoder::new(packed).take(limit as u64 + 1);
    unpacking.read_to_end(&mut body).map_err(|_| Error::Unreadable("its compressed data is damaged"))?;
    if body.len() > limit { Err(Error::TooLarge(megabytes)) } else { Ok(body) }
}
