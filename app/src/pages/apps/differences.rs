//! How two versions of an app differ, line by line.

use leptos::prelude::*;

use crate::texts::agent_pages::agent_pages;
use crate::texts::apps::apps;
use crate::texts::tool_name;
use crate::widgets::hint;
use crate::wire::{AppPart, ComparedLine, Difference, LineChange, List};

pub fn differences(all: List<Difference>) -> AnyView {
    if all.items.is_empty() {
        return hint(apps().no_difference);
    }
    view! { <dl class="differences">{all.items.into_iter().map(difference).collect_view()}</dl> }.into_any()
}

fn difference(Difference { part, lines }: Difference) -> AnyView {
    let (a, p) = (apps(), agent_pages());
    let title = match part {
        AppPart::Name => a.name,
        AppPart::Description => p.description,
        AppPart::Inputs => a.inputs,
        AppPart::Prompt => a.prompt,
        AppPart::Agent => p.agent,
        AppPart::Tools => p.tools,
        AppPart::Connections => p.connections,
    };
    let line = |ComparedLine { change, text }| {
        let text = match part {
            AppPart::Tools | AppPart::Connections if text == "*" => a.all.to_owned(),
            AppPart::Tools => tool_name(&text),
            _ => text,
        };
        let (class, said) = match change {
            LineChange::Same => ("same", ""),
            LineChange::Removed => ("removed", a.removed),
            LineChange::Added => ("added", a.added),
        };
        view! { <p class=class><span class="unseen">{said}</span>{text}</p> }
    };
    view! { <dt>{title}</dt><dd>{lines.into_iter().map(line).collect_view()}</dd> }.into_any()
}
