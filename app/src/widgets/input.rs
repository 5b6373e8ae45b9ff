//! The labelled controls of longer forms, which `Fields` reads by name.

use futures::future::LocalBoxFuture;
use leptos::prelude::*;

use super::{Task, check};
use crate::{api, browser};

const LINES: &str = "lines";

#[derive(Default)]
pub struct Input {
    label: &'static str,
    name: &'static str,
    kind: &'static str,
    value: String,
    placeholder: &'static str,
    note: &'static str,
    optional: bool,
    range: Option<(u32, u32)>,
    step: Option<&'static str>,
}

impl Input {
    pub fn text(label: &'static str, name: &'static str) -> Self {
        Self { label, name, kind: "text", ..Self::default() }
    }

    pub fn lines(label: &'static str, name: &'static str) -> Self {
        Self { kind: LINES, ..Self::text(label, name) }
    }

    pub fn address(label: &'static str, name: &'static str) -> Self {
        Self { kind: "url", ..Self::text(label, name) }
    }

    pub fn secret(label: &'static str, name: &'static str) -> Self {
        Self { kind: "password", optional: true, ..Self::text(label, name) }
    }

    pub fn whole(label: &'static str, name: &'static str, least: u32, most: u32) -> Self {
        Self { kind: "number", range: Some((least, most)), ..Self::text(label, name) }
    }

    pub fn decimal(label: &'static str, name: &'static str, most: u32) -> Self {
        Self { step: Some("any"), ..Self::whole(label, name, 0, most) }
    }

    /// Another of HTML's types of input.
    pub fn of_type(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }

    pub fn value(self, value: impl ToString) -> Self {
        Self { value: value.to_string(), ..self }
    }

    /// It may be left empty.
    pub fn maybe(self, value: Option<impl ToString>) -> Self {
        Self { value: value.map(|value| value.to_string()).unwrap_or_default(), ..self.optional() }
    }

    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }

    pub fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub fn view(self) -> AnyView {
        let Self { label, name, kind, value, placeholder, note, optional, range, step } = self;
        let note_id = (!note.is_empty()).then(|| format!("about-{name}"));
        let note = note_id.clone().map(|id| view! { <p class="hint" id=id>{note}</p> });
        // The browser can't point at a mistake inside a closed disclosure.
        let reveal = |event: web_sys::Event| {
            browser::closest(&event, "details").map(|details| details.set_attribute("open", ""));
        };
        let control = if kind == LINES {
            view! { <textarea name=name required=!optional placeholder=placeholder aria-describedby=note_id prop:value=value></textarea> }
                .into_any()
        } else {
            let (least, most) = range.unzip();
            let autocomplete = if kind == "password" { "new-password" } else { "off" };
            view! {
                <input type=kind name=name value=value required=!optional placeholder=placeholder min=least max=most step=step
                    autocomplete=autocomplete autocapitalize="off" aria-describedby=note_id on:invalid=reveal />
            }
            .into_any()
        };
        view! { <div class="field"><label class="field"><span>{label}</span>{control}</label>{note}</div> }.into_any()
    }
}

pub fn inputs(inputs: Vec<Input>) -> AnyView {
    inputs.into_iter().map(Input::view).collect_view().into_any()
}

pub fn side_by_side(fields: Vec<Input>) -> AnyView {
    view! { <div class="field-row">{inputs(fields)}</div> }.into_any()
}

/// A checkbox that gives `value` for `name` when it is ticked.
pub fn tick(label: &str, name: &'static str, value: &str, ticked: bool) -> AnyView {
    let (label, value) = (label.to_owned(), value.to_owned());
    view! { <label class="check"><input type="checkbox" name=name value=value checked=ticked /><span>{label}</span></label> }
        .into_any()
}

/// A select that gives its choice for `name`. Each option is a value and its label.
pub fn pick(
    label: &'static str,
    name: &'static str,
    options: Vec<(String, String)>,
    chosen: RwSignal<String>,
) -> AnyView {
    let now = chosen.get_untracked();
    let option = |(value, label): (String, String)| {
        let selected = value == now;
        view! { <option value=value selected=selected>{label}</option> }
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <select name=name aria-label=label on:change=move |event| chosen.set(event_target_value(&event))>
                {options.into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

pub fn options(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|(value, label)| (value.to_string(), label.to_string())).collect()
}

/// Controls that show, and give the form anything, only while `chosen` is one of `values`.
pub fn only_for(chosen: RwSignal<String>, values: &'static [&'static str], controls: Vec<AnyView>) -> AnyView {
    view! { <fieldset class="only-for" disabled=move || !values.contains(&chosen.read().as_str())>{controls}</fieldset> }
        .into_any()
}

pub fn group(legend: &'static str, controls: Vec<AnyView>) -> AnyView {
    view! { <fieldset class="field-group"><legend>{legend}</legend>{controls}</fieldset> }.into_any()
}

pub fn disclosure(summary: impl Into<String>, content: Vec<AnyView>) -> AnyView {
    let summary: String = summary.into();
    view! { <details class="disclosure"><summary>{summary}</summary><div>{content}</div></details> }.into_any()
}

type Save = Box<dyn Fn(bool) -> LocalBoxFuture<'static, api::Result<()>>>;

/// A checkbox that saves itself, and goes back if that fails.
pub fn switch(label: AnyView, on: bool, task: Task, save: Save) -> AnyView {
    let shown = RwSignal::new(on);
    check(label, shown.into(), move |on| {
        shown.set(on);
        let saved = save(on);
        task.run(async move { saved.await.inspect_err(|_| _ = shown.try_set(!on)) });
    })
}
