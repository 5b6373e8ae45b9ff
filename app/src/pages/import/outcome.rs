//! What came in and what was left out, over all the files of one import.

use leptos::prelude::*;

use crate::texts::{count, fill, texts, title_or_default, transfer};
use crate::widgets::button;
use crate::wire::{ImportReport, ImportedConversation, Skipped};
use crate::{api, paths};

/// A whole history can have thousands.
const LISTED_AT_ONCE: usize = 50;

#[derive(Clone, Default)]
pub struct Outcome {
    conversations: Vec<ImportedConversation>,
    skipped: Vec<Skipped>,
}

impl Outcome {
    /// `file` is its name, when there are several.
    pub fn add(&mut self, file: Option<String>, report: api::Result<ImportReport>) {
        match report {
            Ok(ImportReport { conversations, skipped }) => {
                let named = |place: String| file.as_ref().map_or(place.clone(), |file| format!("{file}, {place}"));
                self.conversations.extend(conversations);
                self.skipped.extend(skipped.into_iter().map(|it| Skipped { place: named(it.place), ..it }));
            }
            Err(error) => self
                .skipped
                .insert(0, Skipped { title: None, place: file.unwrap_or_default(), reason: error.explain() }),
        }
    }

    fn summary(&self) -> String {
        let t = transfer();
        let added: usize = self.conversations.iter().map(|conversation| conversation.added as usize).sum();
        let changed = self.conversations.iter().filter(|conversation| conversation.has_changed()).count();
        let changed_ones = count(changed, t.one_conversation, t.n_conversations);
        match added {
            0 if self.conversations.is_empty() => t.nothing_imported.to_owned(),
            0 if changed == 0 => t.nothing_new.to_owned(),
            0 => fill(t.brought_up_to_date, &changed_ones),
            _ => fill(&fill(t.imported, &count(added, texts().one_message, texts().messages)), &changed_ones),
        }
    }

    pub fn view(self) -> AnyView {
        let (summary, Self { mut conversations, skipped }) = (self.summary(), self);
        conversations.sort_by_key(|conversation| !conversation.has_changed());
        let left_out = (!skipped.is_empty()).then(|| {
            let rows = rows(skipped.len(), Box::new(move |at| left_out(&skipped[at])));
            view! { <h2>{transfer().left_out}</h2>{rows} }
        });
        let imported = rows(conversations.len(), Box::new(move |at| imported(&conversations[at])));
        view! { <h2>{summary}</h2>{imported}{left_out} }.into_any()
    }
}

fn rows(total: usize, row: Box<dyn Fn(usize) -> AnyView + Send + Sync>) -> AnyView {
    let shown = RwSignal::new(LISTED_AT_ONCE.min(total));
    let more = move || {
        let show = move || shown.update(|shown| *shown = total.min(*shown * 4));
        let rest = fill(transfer().and_more, &(total - shown.get()).to_string());
        (shown.get() < total)
            .then(|| view! { <li class="hint"><span>{rest}</span>{button("link", transfer().show_more, show)}</li> })
    };
    view! { <ul class="rows">{move || (0..shown.get()).map(&row).collect_view()}{more}</ul> }.into_any()
}

fn imported(item: &ImportedConversation) -> AnyView {
    let mut size = count(item.messages as usize, texts().one_message, texts().messages);
    if item.added < item.messages {
        size = format!("{size} · {}", fill(transfer().n_new, &item.added.to_string()));
    }
    view! { <li><a href=paths::conversation(&item.id)>{title_or_default(&item.title)}</a><span class="hint">{size}</span></li> }
        .into_any()
}

fn left_out(item: &Skipped) -> AnyView {
    let name = item.title.as_ref().map_or(item.place.clone(), |title| format!("{title} ({})", item.place));
    view! { <li><span class="stacked">{name}<span class="hint">{item.reason.clone()}</span></span></li> }.into_any()
}
