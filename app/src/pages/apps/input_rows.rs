//! The part of the editor where inputs are added, changed, ordered and removed.

use icondata_lu::{LuArrowDown, LuArrowUp, LuX};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser;
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::input::{Input, group, options, pick, tick};
use crate::widgets::{Fields, button, icon_button};
use crate::wire::{AppInput, InputType};

const TYPES: [(&str, InputType); 4] = [
    ("text", InputType::Text),
    ("number", InputType::Number),
    ("choice", InputType::Choice),
    ("file", InputType::File),
];

/// Each row's key, and what it held at first. The form holds what it is now, in the order shown.
type Rows = RwSignal<Vec<(usize, AppInput)>>;

pub fn input_rows(inputs: Vec<AppInput>) -> AnyView {
    let (a, made) = (apps(), StoredValue::new(inputs.len()));
    let rows: Rows = RwSignal::new(inputs.into_iter().enumerate().collect());
    let add = move || {
        let key = made.get_value();
        made.set_value(key + 1);
        rows.write().push((key, AppInput::new(String::new(), InputType::Text)));
        request_animation_frame(move || browser::focus(&format!("#input-{key} [name=input-name]")));
    };
    let list = view! { <For each=move || rows.get() key=|(key, _)| *key children=move |(key, input)| row(rows, key, input) /> };
    group(a.inputs, vec![list.into_any(), button("link", a.add_input, add)])
}

fn row(rows: Rows, key: usize, input: AppInput) -> AnyView {
    let (a, at) = (apps(), move || rows.read().iter().position(|row| row.0 == key).unwrap_or_default());
    let kind =
        RwSignal::new(TYPES.iter().find(|(_, kind)| *kind == input.kind).map_or("", |(name, _)| name).to_owned());
    let mover = |picture, label, by: isize| {
        icon_button(picture, label, move |click| {
            let from = untrack(at);
            if let Some(to) = from.checked_add_signed(by).filter(|to| *to < rows.read_untracked().len()) {
                rows.write().swap(from, to);
            }
            // An element loses focus when it is moved.
            let pressed = browser::closest(&click, "button").map(JsCast::unchecked_into::<HtmlElement>);
            request_animation_frame(move || drop(pressed.map(|pressed| pressed.focus())));
        })
    };
    let kinds = options(&[("text", a.text), ("number", a.number), ("choice", a.choice), ("file", a.file)]);
    let controls = vec![
        Input::text(a.input_name, "input-name").value(input.name).view(),
        Input::text(a.input_label, "input-label").maybe(Some(input.label)).view(),
        pick(a.input_type, "input-type", kinds, kind),
        Input::lines(a.default, "input-default").maybe(Some(input.default)).view(),
        Input::lines(a.choices, "input-choices").maybe(Some(input.choices.join("\n"))).view(),
    ];
    let actions = vec![
        tick(a.required, "input-required", &key.to_string(), input.required),
        mover(LuArrowUp, a.move_up, -1),
        mover(LuArrowDown, a.move_down, 1),
        icon_button(LuX, texts().remove, move |_| rows.write().retain(|row| row.0 != key)),
    ];
    view! {
        <div class="input-row" id=format!("input-{key}") role="group" data-type=kind aria-label=move || fill(a.input_number, &(at() + 1).to_string())>
            <input type="hidden" name="input-key" value=key />
            {controls}
            <div class="buttons">{actions}</div>
        </div>
    }
    .into_any()
}

pub fn read(fields: &Fields) -> Vec<AppInput> {
    let [keys, names, labels, kinds, defaults, choices, required] =
        ["key", "name", "label", "type", "default", "choices", "required"]
            .map(|part| fields.all(&format!("input-{part}")));
    let input = |(at, key): (usize, &String)| {
        let kind = TYPES.iter().find(|(name, _)| *name == kinds[at]).map(|(_, kind)| *kind).unwrap_or_default();
        let choices =
            choices[at].lines().map(str::trim).filter(|choice| kind == InputType::Choice && !choice.is_empty());
        AppInput {
            name: names[at].trim().to_owned(),
            kind,
            label: labels[at].trim().to_owned(),
            required: required.contains(key),
            choices: choices.map(str::to_owned).collect(),
            default: if kind == InputType::File { String::new() } else { defaults[at].clone() },
        }
    };
    keys.iter().enumerate().map(input).collect()
}
