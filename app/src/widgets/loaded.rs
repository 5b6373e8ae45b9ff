//! Data that a page needs before it can be drawn.

use std::sync::Arc;

use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::page_title;
use crate::api;
use crate::texts::texts;

pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// The answer to a `GET`, fetched by the server for the first page and by the browser afterwards.
pub fn load<T: Data>(path: impl Into<String>) -> Resource<api::Result<T>> {
    let path = path.into();
    Resource::new(|| (), move |()| api::get(&path))
}

/// Draws `data` with `show`, or its error with `failed`.
pub fn loaded<T: Data>(
    data: Resource<api::Result<T>>,
    failed: fn(api::Error) -> AnyView,
    show: impl Fn(T) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    transition(Arc::new(move || data.get().map(|answer| answer.map_or_else(failed, &show))))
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
