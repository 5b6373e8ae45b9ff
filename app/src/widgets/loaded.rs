//! Data that a page needs before it can be drawn.

use std::marker::PhantomData;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::try_join_all;
use leptos::prelude::*;
use leptos::server::codee::string::FromToStringCodec;
use serde::de::DeserializeOwned;

use super::page_title;
use crate::api;
use crate::texts::texts;

/// Answers to `GET`s, fetched by the server for the first page and by the browser afterwards.
pub struct Data<T> {
    /// An `api::Result<T>` as JSON. Keeping it as text means one copy of the resource code in the bundle, not one a type.
    json: Resource<String, FromToStringCodec>,
    kind: PhantomData<fn() -> T>,
}

impl<T> Clone for Data<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Data<T> {}

impl<T> Data<T> {
    pub fn refetch(self) {
        self.json.refetch();
    }
}

pub fn load<T>(path: impl Into<String>) -> Data<T> {
    let path = path.into();
    load_all(move || vec![path.clone()])
}

/// With several paths, `T` is a tuple; a path that starts with `?` gives `None` if it is forbidden.
/// They are fetched again when a signal that `paths` reads changes them.
pub fn load_all<T>(paths: impl Fn() -> Vec<String> + Send + Sync + 'static) -> Data<T> {
    Data { json: fetch_all(Box::new(paths)), kind: PhantomData }
}

fn fetch_all(paths: Box<dyn Fn() -> Vec<String> + Send + Sync>) -> Resource<String, FromToStringCodec> {
    Resource::new_str(paths, |paths| {
        let body = |path: &String| {
            let optional = path.starts_with('?');
            api::get_text(path.trim_start_matches('?')).map(move |body| match body {
                Err(error) if optional && error.status == 403 => Ok("null".to_owned()),
                body => body,
            })
        };
        let bodies = try_join_all(paths.iter().map(body));
        async {
            match bodies.await.as_deref() {
                Ok([only]) => format!(r#"{{"Ok":{only}}}"#),
                Ok(several) => format!(r#"{{"Ok":[{}]}}"#, several.join(",")),
                Err(error) => format!(r#"{{"Err":{}}}"#, serde_json::to_string(error).unwrap_or_default()),
            }
        }
    })
}

/// Draws `data` with `show`, or its error with `failed`.
pub fn loaded<T: DeserializeOwned + 'static>(
    data: Data<T>,
    failed: fn(api::Error) -> AnyView,
    show: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let parse = |json: &String| serde_json::from_str(json).unwrap_or(Err(api::Error::unreachable(0)));
    transition(Arc::new(move || {
        data.json.with(|json| json.as_ref().map(parse)).map(|answer| answer.map_or_else(failed, &show))
    }))
}

fn transition(content: Arc<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    let waiting = || view! { <p class="waiting" role="status">{texts().loading}</p> };
    view! { <Transition fallback=waiting>{move || content()}</Transition> }.into_any()
}

pub fn failed_page(error: api::Error) -> AnyView {
    let t = texts();
    api::set_page_status(error.status);
    let title = if error.is_passing() { t.could_not_load } else { t.not_available };
    view! {
        {page_title(move || title.to_owned())}
        <section class="empty">
            <h1>{title}</h1>
            <p>{error.explain()}</p>
            <a class="plain" href="/" rel="external">{t.go_home}</a>
        </section>
    }
    .into_any()
}

impl api::Error {
    pub(crate) fn line(self) -> AnyView {
        view! { <p class="error" role="alert">{self.explain()}</p> }.into_any()
    }
}
