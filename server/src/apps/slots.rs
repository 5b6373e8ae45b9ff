//! A prompt's `{{name}}` slots.

use std::sync::LazyLock;

use cothread_app::wire::AppFields;
use regex::{Captures, Regex};

use crate::input::fold;

pub(super) const NAME: &str = r"[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]*";
/// Escaped braces, or a slot.
static SLOT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"\\\{{\{{|\{{\{{\s*({NAME})\s*\}}\}}")).expect("it is well formed"));

fn names(prompt: &str) -> impl Iterator<Item = &str> {
    SLOT.captures_iter(prompt).filter_map(|slot| Some(slot.get(1)?.as_str().trim()))
}

/// The slots that no input fills, each once.
pub(super) fn unfilled(app: &AppFields) -> Vec<String> {
    let mut known: std::collections::HashSet<String> = app.inputs.iter().map(|input| fold(&input.name)).collect();
    names(&app.prompt).filter(|name| known.insert(fold(name))).map(str::to_owned).collect()
}

/// Text that stays as it is in a prompt.
pub(super) fn escaped(text: &str) -> String {
    text.replace("{{", r"\{{")
}

/// `values` are in the order of the inputs. They go in in one pass, so a value that looks like a slot stays text.
/// It stops growing once it is past `most_bytes`.
pub fn fill(app: &AppFields, values: &[String], most_bytes: usize) -> String {
    let (folded, mut bytes): (Vec<String>, usize) = (app.inputs.iter().map(|input| fold(&input.name)).collect(), 0);
    let mut used = vec![false; values.len()];
    let value = |slot: &Captures| {
        let Some(index) = slot.get(1).and_then(|name| folded.iter().position(|it| *it == fold(name.as_str()))) else {
            return "{{";
        };
        let value = if bytes > most_bytes { "" } else { values[index].as_str() };
        (used[index], bytes) = (true, bytes + value.len());
        let (before, after) = (&app.prompt[..slot.get_match().start()], &app.prompt[slot.get_match().end()..]);
        let fills_a_line =
            (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'));
        // A gap in a sentence would leave the model to guess.
        if value.is_empty() && !fills_a_line { "(not given)" } else { value }
    };
    let mut text = SLOT.replace_all(&app.prompt, value).into_owned();
    for ((input, value), _) in
        app.inputs.iter().zip(values).zip(used).filter(|((_, value), used)| !used && !value.is_empty())
    {
        text += &format!("\n\n{}: {value}", input.caption());
    }
    text
}
