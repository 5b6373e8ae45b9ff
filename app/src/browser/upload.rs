//! Uploads a file with progress, which `fetch` can't report.

use futures::channel::oneshot;
use gloo_events::EventListener;
use wasm_bindgen::JsCast;
use web_sys::{File, ProgressEvent, XmlHttpRequest};

use crate::wire::{CSRF_HEADER, Progress};

/// The answer's status and body, if one came.
pub async fn upload(url: &str, file: &File, progress: impl Fn(Progress) + 'static) -> Option<(u16, Vec<u8>)> {
    let request = XmlHttpRequest::new().ok()?;
    let (end, ended) = oneshot::channel();
    let _ending = EventListener::once(&request, "loadend", move |_| end.send(()).unwrap_or_default());
    let sending = request.upload().ok()?;
    let _progress = EventListener::new(&sending, "progress", move |event| {
        let event = event.unchecked_ref::<ProgressEvent>();
        progress(Progress { done: event.loaded() as u64, total: event.total() as u64 });
    });
    request.open("POST", url).ok()?;
    request.set_request_header(CSRF_HEADER, "cothread").ok()?;
    request.send_with_opt_blob(Some(file)).ok()?;
    ended.await.ok()?;
    Some((request.status().ok().filter(|status| *status > 0)?, request.response_text().ok()??.into_bytes()))
}
