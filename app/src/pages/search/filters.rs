//! The row of filters under the search field.

use js_sys::Date;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use crate::texts::{search, texts};
use crate::widgets::{check, select};
use crate::wire::{List, Tag};
use crate::{api, paths};

const DAY_MS: f64 = 86_400_000.0;
/// The API's parameters. Each is empty until it is set.
const NAMES: [&str; 6] = ["conversation", "author", "kind", "since", "tag", "archived"];

#[derive(Clone, Copy)]
pub struct Filters([RwSignal<String>; NAMES.len()]);

impl Filters {
    pub fn new() -> Self {
        Self(NAMES.map(|_| RwSignal::new(String::new())))
    }

    /// To follow `q` in the address. Empty if nothing is set.
    pub fn parameters(self) -> String {
        let set = NAMES.into_iter().zip(self.0.map(|value| value.get())).filter(|(_, value)| !value.is_empty());
        set.map(|(name, value)| format!("&{name}={}", paths::encode(&value))).collect()
    }

    /// `open` is the conversation on the page, which the search can be narrowed to.
    pub fn row(self, open: Option<String>) -> AnyView {
        let (t, [conversation, author, kind, since, tag, archived]) = (search(), self.0);
        let ago = |days: f64| String::from(Date::new(&(Date::now() - days * DAY_MS).into()).to_iso_string());
        let [day, week, month, year] = [1.0, 7.0, 31.0, 366.0].map(ago);
        let times =
            [("", t.any_time), (&day, t.past_day), (&week, t.past_week), (&month, t.past_month), (&year, t.past_year)];
        let kinds = [
            ("", t.any_kind),
            ("human", t.human),
            ("agent", t.agent),
            ("summary", t.summary),
            ("annotation", t.annotation),
            ("notes", t.notes),
            ("file", t.file),
            ("tool", t.tool),
            ("title", t.title),
        ];
        let shelves = [("", t.with_archived), ("false", t.not_archived), ("true", t.only_archived)];
        let narrowing = open.map(|id| {
            let narrow = move |on: bool| conversation.set(if on { id.clone() } else { String::new() });
            check(t.this_conversation.into_any(), Signal::derive(move || !conversation.read().is_empty()), narrow)
        });
        let choices = vec![
            choice(t.kind, &kinds, kind),
            choice(t.date, &times, since),
            tag_choice(tag),
            choice(t.archive, &shelves, archived),
        ];
        view! {
            <div class="search-filters" role="group" aria-label=t.filters>
                {narrowing}
                <input aria-label=t.author placeholder=t.author autocomplete="off" on:input=move |event| author.set(event_target_value(&event)) />
                {choices}
            </div>
        }
        .into_any()
    }
}

fn choice(label: &str, options: &[(&str, &str)], value: RwSignal<String>) -> AnyView {
    let options = options.iter().map(|(value, label)| ((*value).to_owned(), (*label).to_owned())).collect();
    select(label.into(), options, value.into(), move |chosen| value.set(chosen))
}

/// Shown only to someone whose conversations have tags.
fn tag_choice(tag: RwSignal<String>) -> AnyView {
    let (t, tags) = (texts(), RwSignal::new(Vec::new()));
    spawn_local_scoped_with_cancellation(async move {
        drop(api::get("/tags").await.map(|all: List<Tag>| tags.set(all.items)))
    });
    let choice = move || {
        let mut options = vec![(String::new(), t.any_tag.to_owned())];
        options.extend(tags.get().into_iter().map(|tag| (tag.name.clone(), format!("#{}", tag.name))));
        (options.len() > 1).then(|| select(t.tags.into(), options, tag.into(), move |name| tag.set(name)))
    };
    choice.into_any()
}
