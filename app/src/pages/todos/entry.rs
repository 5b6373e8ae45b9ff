//! One todo, and what can be done with it.

use icondata_lu::{LuCircleCheck, LuListTodo, LuRepeat};
use leptos::prelude::*;

use crate::boot::is_guest;
use crate::pages::workspace::Workspace;
use crate::texts::todos::todos;
use crate::texts::{count, fill, title_or_default};
use crate::widgets::{self, button, dialog, form, hint, labelled_select, load, loaded, named, time};
use crate::wire::{Author, List, Occurrence, Todo, TodoFields};
use crate::{api, paths};

#[derive(Clone, Copy)]
pub struct Changing {
    workspace: Workspace,
    /// A todo's id, and its assignee's.
    reassigning: RwSignal<Option<(String, String)>>,
}

impl Changing {
    pub fn new() -> Self {
        Self { workspace: Workspace::get(), reassigning: RwSignal::new(None) }
    }

    async fn save(self, id: String, fields: TodoFields) -> api::Result<()> {
        api::patch::<()>(&format!("/todos/{id}"), &fields).await?;
        self.reassigning.try_set(None);
        self.workspace.sidebar_stale.notify();
        Ok(())
    }

    pub fn dialog(self) -> AnyView {
        (move || self.reassigning.try_get()?.map(|(id, assignee)| untrack(|| self.reassign(id, assignee)))).into_any()
    }

    fn reassign(self, id: String, assignee: String) -> AnyView {
        let (t, people) = (todos(), load(format!("/todos/{id}/people")));
        let content = loaded(people, api::Error::line, move |people: List<Author>| {
            let options: Vec<_> = people.items.iter().filter_map(|it| Some((it.id.as_deref()?, &*it.name))).collect();
            // The assignee may have lost access.
            let first = options.iter().find(|(id, _)| *id == assignee).or(options.first());
            let (id, chosen) = (id.clone(), RwSignal::new(first.map(|(id, _)| id.to_string()).unwrap_or_default()));
            let fields = (labelled_select(t.assignee, &options, chosen), hint(t.who_can));
            form(t.reassign, fields.into_any(), move |_| {
                self.save(id.clone(), TodoFields { done: None, assignee_id: Some(chosen.get_untracked()) })
            })
        });
        dialog("narrow", t.reassign, Callback::new(move |()| self.reassigning.set(None)), content)
    }
}

/// `whole` is for its own page.
pub fn entry(changing: Changing, todo: Todo, whole: bool) -> AnyView {
    let (t, Todo { id, title, note, made_by, assignee, done, count: times, occurrences }) = (todos(), todo);
    let (picture, origin) = match made_by {
        Some(maker) => (LuListTodo, fill(t.made_by, &named(&maker.name, maker.guest))),
        None => (LuRepeat, count(times as usize, t.asked_once, t.asked_times)),
    };
    let state = if done && whole { format!("{} · ", t.done) } else { String::new() };
    let about = format!("{state}{origin} · {}", fill(t.assigned_to, &assignee.name));
    let rest = (!whole && times > occurrences.len() as i64)
        .then(|| view! { <a href=paths::todo(&id)>{fill(t.all_occurrences, &times.to_string())}</a> });
    let target = (id.clone(), assignee.id.unwrap_or_default());
    let actions = vec![
        button("link", t.reassign, move || changing.reassigning.set(Some(target.clone()))),
        button("plain", if done { t.reopen } else { t.mark_done }, move || {
            changing
                .workspace
                .actions
                .run(changing.save(id.clone(), TodoFields { done: Some(!done), assignee_id: None }));
        }),
    ];
    let heading = note.unwrap_or(if title.is_empty() { t.no_text.into() } else { title });
    let links: Vec<_> = occurrences.into_iter().map(|it| occurrence(it, &heading)).collect();
    widgets::entry(
        if done { LuCircleCheck } else { picture },
        heading,
        vec![about],
        if is_guest() { Vec::new() } else { actions },
        vec![view! { <div class="occurrences">{links}{rest}</div> }.into_any()],
    )
}

fn occurrence(occurrence: Occurrence, heading: &str) -> AnyView {
    let Occurrence { conversation_id, title, position, author, snippet, created_at } = occurrence;
    view! {
        <div>
            <a href=paths::message(&conversation_id, position)>{format!("{} #{position}", title_or_default(&title))}</a>
            {format!(" · {} · ", named(&author.name, author.guest))}{time(created_at)}
            {(snippet != heading).then(|| hint(snippet))}
        </div>
    }
    .into_any()
}
