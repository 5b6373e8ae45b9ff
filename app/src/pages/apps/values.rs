//! The form that an app's inputs make, and the values that it gives.

use leptos::html::Textarea;
use leptos::prelude::*;
use serde_json::Value;
use web_sys::File;

use crate::browser::upload::upload;
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::{Fields, hint, progress_bar};
use crate::wire::{AppInput, Attachment, InputType, MAX_ATTACHMENT_BYTES, Progress, Values};
use crate::{api, paths};

/// How far the file that a form is sending has got.
#[derive(Clone, Copy, Default)]
pub struct Uploading(RwSignal<Option<Progress>>);

impl Uploading {
    /// Gives the file's id.
    pub async fn send(self, file: &File) -> api::Result<String> {
        if file.size() > MAX_ATTACHMENT_BYTES as f64 {
            let detail = fill(texts().file_too_large, &(MAX_ATTACHMENT_BYTES >> 20).to_string());
            return Err(api::Error { status: 413, code: "too_large".into(), detail });
        }
        let url = format!("{}/uploads?name={}", api::BASE, paths::encode(&file.name()));
        let answer = upload(&url, file, move |progress| _ = self.0.try_set(Some(progress))).await;
        self.0.try_set(None);
        api::read::<Attachment>(answer).map(|stored| stored.id)
    }

    pub fn view(self) -> AnyView {
        (move || self.0.try_get()?.map(|progress| progress_bar(texts().uploading, progress))).into_any()
    }
}

pub fn defaults(inputs: &[AppInput]) -> Values {
    inputs.iter().map(|input| (input.name.clone(), input.default.clone().into())).collect()
}

/// Keeps an input's name apart from those of the form's other fields.
fn field_name(input: &AppInput) -> String {
    format!("input:{}", input.name)
}

/// `files` are those that `given` names. Unless `complete`, even a required input may be left empty.
pub fn controls(inputs: &[AppInput], given: &Values, files: &[Attachment], complete: Signal<bool>) -> AnyView {
    let control = |input: &AppInput| {
        let value = match given.get(&input.name) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) | None => String::new(),
            Some(other) => other.to_string(),
        };
        let kept = files.iter().find(|file| input.kind == InputType::File && file.id == value);
        control(input, value, kept, complete)
    };
    inputs.iter().map(control).collect_view().into_any()
}

fn control(input: &AppInput, value: String, kept: Option<&Attachment>, complete: Signal<bool>) -> AnyView {
    let (a, name, default) = (apps(), field_name(input), input.default.clone());
    let needed = input.required && default.is_empty() && kept.is_none();
    let required = move || needed && complete.get();
    let control = match input.kind {
        InputType::Text => {
            let node = NodeRef::<Textarea>::new();
            // What was typed before the browser took the page over stays.
            node.on_load(move |area| {
                if area.value().is_empty() {
                    area.set_value(&value)
                }
            });
            view! { <textarea class="growing" rows="1" name=name required=required placeholder=default node_ref=node></textarea> }.into_any()
        }
        InputType::Number => {
            view! { <input type="number" step="any" name=name required=required placeholder=default value=value /> }
                .into_any()
        }
        InputType::Choice => {
            let blank = (value.is_empty() || default.is_empty())
                .then(|| (String::new(), if default.is_empty() { a.choose.into() } else { format!("({default})") }));
            let option = |(own, label): (String, String)| {
                let selected = own == value;
                view! { <option value=own selected=selected>{label}</option> }
            };
            let options = blank.into_iter().chain(input.choices.iter().map(|choice| (choice.clone(), choice.clone())));
            view! { <select name=name required=required>{options.map(option).collect_view()}</select> }.into_any()
        }
        InputType::File => view! { <input type="file" name=name required=required /> }.into_any(),
    };
    let caption = if input.required { input.caption().to_owned() } else { fill(a.optional, input.caption()) };
    let kept = kept.map(|file| {
        view! { <input type="hidden" name=format!("kept-{}", field_name(input)) value=file.id.clone() />{hint(fill(a.kept_file, &file.name))} }
    });
    view! { <div class="field"><label class="field"><span>{caption}</span>{control}</label>{kept}</div> }.into_any()
}

/// Uploads the chosen files, and leaves out what is empty.
pub async fn read(inputs: &[AppInput], fields: &Fields, uploading: Uploading) -> api::Result<Values> {
    let mut values = Values::new();
    for input in inputs {
        let name = field_name(input);
        let value = match (input.kind, fields.files(&name).first()) {
            (_, Some(file)) => uploading.send(file).await?,
            (InputType::File, None) => fields.get(&format!("kept-{name}")),
            (InputType::Text | InputType::Number | InputType::Choice, None) => fields.get(&name),
        };
        values.extend((!value.is_empty()).then(|| (input.name.clone(), value.into())));
    }
    Ok(values)
}
