//! An app's inputs, and the values that people give for them.

use std::collections::HashSet;
use std::sync::LazyLock;

use cothread_app::wire::{AppInput, InputType, Values};
use regex::Regex;
use serde_json::Value;

use super::slots::NAME;
use crate::db::storable;
use crate::input::{self, fold};
use crate::problem::{Problem, Result};

pub(super) const MAX_INPUTS: usize = 50;
const MAX_CHOICES: usize = 200;
const MAX_LABEL_CHARS: usize = 200;
const MAX_DEFAULT_CHARS: usize = 10_000;

static WHOLE_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^{NAME}$")).expect("it is well formed"));
/// With any of the usual separators. It reaches the model as it was typed, so `1,234` needs no guess.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[-+−]?([0-9]+([,.'’ _][0-9]{2,3})*([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?$")
        .expect("it is well formed")
});

fn refusal(input: &AppInput, cause: &str) -> Problem {
    Problem::invalid("bad_input", format!("The input “{}” {cause}.", input.caption()))
}

pub(super) fn checked(mut inputs: Vec<AppInput>) -> Result<Vec<AppInput>> {
    input::at_most("inputs", inputs.len(), MAX_INPUTS)?;
    let mut names = HashSet::new();
    for it in &mut inputs {
        it.name = input::label("input's name", &it.name, 64)?;
        it.label = input::one_line(&it.label);
        input::at_most("characters in a label", it.label.chars().count(), MAX_LABEL_CHARS)?;
        input::at_most("characters in a default", it.default.chars().count(), MAX_DEFAULT_CHARS)?;
        input::at_most("choices", it.choices.len(), MAX_CHOICES)?;
        if !WHOLE_NAME.is_match(&it.name) {
            return Err(refusal(it, "needs a name of letters, digits, spaces, _ and -"));
        }
        if !names.insert(fold(&it.name)) {
            return Err(refusal(it, "has the same name as another"));
        }
        let (mut seen, is_choice) = (HashSet::from([String::new()]), it.kind == InputType::Choice);
        let choices = it.choices.iter().filter(|choice| is_choice && seen.insert(fold(choice)));
        it.choices = choices.map(|choice| input::label("choice", choice, MAX_LABEL_CHARS)).collect::<Result<_>>()?;
        if is_choice && it.choices.is_empty() {
            return Err(refusal(it, "is a choice, and has no choices"));
        }
        it.default = if it.kind == InputType::File { String::new() } else { accepted(it, &it.default)? };
    }
    Ok(inputs)
}

/// On one line, for a model or a comparison.
pub fn signature(input: &AppInput) -> String {
    let kind = match input.kind {
        InputType::Text => "text".to_owned(),
        InputType::Number => "number".to_owned(),
        InputType::Choice => input.choices.join(" | "),
        InputType::File => "file".to_owned(),
    };
    let label = if input.label.is_empty() { String::new() } else { format!(" “{}”", input.label) };
    let default = if input.default.is_empty() { String::new() } else { format!(" = {:?}", input.default) };
    format!("{}{}{label} ({kind}){default}", input.name, if input.required { "" } else { "?" })
}

pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn accepted(input: &AppInput, given: &str) -> Result<String> {
    match input.kind {
        _ if given.trim().is_empty() => Ok(String::new()),
        InputType::Text | InputType::File => Ok(storable(given.to_owned())),
        InputType::Number if given.len() <= 100 && NUMBER.is_match(&fold(given)) => Ok(fold(given)),
        InputType::Number => Err(refusal(input, "must be a number")),
        InputType::Choice => {
            let given = fold(given);
            let choice = input.choices.iter().find(|choice| fold(choice) == given).cloned();
            choice.ok_or_else(|| refusal(input, &format!("must be one of: {}", input.choices.join(", "))))
        }
    }
}

/// The input that a name stands for, in any letter case.
pub fn position(inputs: &[AppInput], name: &str) -> Option<usize> {
    let name = fold(name);
    inputs.iter().position(|input| fold(&input.name) == name)
}

/// A value for each input, in their order; empty where there is none. Unless `whole`, required ones may be missing.
pub fn values(inputs: &[AppInput], given: &Values, whole: bool) -> Result<Vec<String>> {
    let mut values = vec![String::new(); inputs.len()];
    for (name, value) in given {
        let Some(index) = position(inputs, name) else {
            let (name, known) =
                (input::shortened(name, 64), Vec::from_iter(inputs.iter().map(|input| input.name.as_str())));
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(Problem::invalid("bad_input", format!("The app has no input “{name}”. It has: {known}.")));
        };
        if !values[index].is_empty() {
            return Err(refusal(&inputs[index], "is given twice"));
        }
        values[index] = accepted(&inputs[index], &text_of(value))?;
    }
    for (input, value) in inputs.iter().zip(&mut values).filter(|(_, value)| value.is_empty()) {
        value.clone_from(&input.default);
        if whole && input.required && value.is_empty() {
            return Err(refusal(input, "is required"));
        }
    }
    Ok(values)
}
