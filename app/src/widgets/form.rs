//! Forms, and the state of a request that someone is waiting for.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, File, FormData};

use super::is_live;
use crate::api;
use crate::wire::MIN_PASSWORD_CHARS;

#[derive(Clone, Copy, Default)]
pub struct Task {
    pub busy: RwSignal<bool>,
    pub error: RwSignal<Option<String>>,
}

impl Task {
    pub fn run(self, work: impl Future<Output = api::Result<()>> + 'static) {
        self.run_boxed(work.boxed_local());
    }

    fn run_boxed(self, work: LocalBoxFuture<'static, api::Result<()>>) {
        self.busy.set(true);
        self.error.set(None);
        leptos::task::spawn_local(async move {
            let outcome = work.await;
            // The view may have gone meanwhile.
            self.error.try_set(outcome.err().map(|error| error.explain()));
            self.busy.try_set(false);
        });
    }

    pub fn error_line(self) -> AnyView {
        // Inside a transition, a view outlives its signals by a moment.
        (move || self.error.try_get()?.map(|error| view! { <p class="error" role="alert">{error}</p> })).into_any()
    }
}

pub struct Fields(FormData);

impl Fields {
    /// Those of the form that `element` is in, as they stand.
    pub fn around(element: &Element) -> Option<Self> {
        FormData::new_with_form(element.closest("form").ok()??.unchecked_ref()).ok().map(Self)
    }

    /// A file field with nothing chosen gives a file without a name.
    pub fn files(&self, name: &str) -> Vec<File> {
        let files = self.0.get_all(name).into_iter().filter_map(|value| value.dyn_into::<File>().ok());
        files.filter(|file| !file.name().is_empty()).collect()
    }

    pub fn get(&self, name: &str) -> String {
        self.0.get(name).as_string().unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.has(name)
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.0.get_all(name).iter().filter_map(|value| value.as_string()).collect()
    }

    /// Trimmed, and `None` if that leaves nothing.
    pub fn given(&self, name: &str) -> Option<String> {
        Some(self.get(name).trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub fn words(&self, name: &str) -> Vec<String> {
        self.get(name).split_whitespace().map(str::to_owned).collect()
    }

    pub fn decimal(&self, name: &str) -> Option<f64> {
        self.get(name).parse().ok()
    }

    /// A number field also takes `1e6`, which only a decimal's parser reads.
    pub fn whole(&self, name: &str) -> Option<u32> {
        self.decimal(name).map(|number| number as u32)
    }
}

pub fn form<Work: Future<Output = api::Result<()>> + 'static>(
    label: &'static str,
    fields: AnyView,
    submit: impl Fn(Fields) -> Work + 'static,
) -> AnyView {
    erased_form(label, fields, Box::new(move |fields| submit(fields).boxed_local()))
}

type Submit = Box<dyn Fn(Fields) -> LocalBoxFuture<'static, api::Result<()>>>;

fn erased_form(label: &'static str, fields: AnyView, submit: Submit) -> AnyView {
    let (task, live) = (Task::default(), is_live());
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Ok(data) = FormData::new_with_form(&event_target(&event))
            && !task.busy.get_untracked()
        {
            task.run_boxed(submit(Fields(data)));
        }
    };
    // `post`, so that no mishap can put a password in an address.
    view! {
        <form class="form" method="post" on:submit=on_submit>
            {fields}
            {task.error_line()}
            <button class="primary" disabled=move || !live.get() class:busy=move || task.busy.try_get() == Some(true)>{label}</button>
        </form>
    }
    .into_any()
}

pub fn field(label: &'static str, name: &'static str, value: String, autocomplete: &'static str) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input name=name value=value required autocomplete=autocomplete autocapitalize="off" spellcheck="false" />
        </label>
    }
    .into_any()
}

pub fn password_field(label: &'static str, name: &'static str, new: bool) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input
                type="password"
                name=name
                required
                minlength=new.then_some(MIN_PASSWORD_CHARS)
                autocomplete=if new { "new-password" } else { "current-password" }
            />
        </label>
    }
    .into_any()
}
