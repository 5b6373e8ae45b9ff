//! The lists of todos, and one todo's page.

mod entry;
mod rules;

use entry::{Changing, entry};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_params_map;
pub use rules::rules;

use super::settings::tabbed;
use super::workspace::Workspace;
use crate::boot::is_admin;
use crate::texts::texts;
use crate::texts::todos::todos;
use crate::widgets::{button, check, failed_page, load, load_all, loaded};
use crate::wire::{Todo, TodoPage};
use crate::{api, paths};

/// The API's.
const PAGE: usize = 30;

fn frame(title: &'static str, content: AnyView) -> AnyView {
    let t = todos();
    let mut tabs = vec![(paths::TODOS, t.open), (paths::TODOS_DONE, t.done)];
    tabs.extend(is_admin().then_some((paths::TODO_RULES, t.rules)));
    tabbed(t.todos, &tabs, title, content)
}

pub fn open() -> AnyView {
    frame(todos().open, list(false))
}

pub fn done() -> AnyView {
    frame(todos().done, list(true))
}

fn list(done: bool) -> AnyView {
    let (t, workspace) = (todos(), Workspace::get());
    loaded(load(format!("/todos?done={done}")), failed_page, move |first: TodoPage| {
        let (page, mine, changing) = (RwSignal::new(first), RwSignal::new(false), Changing::new());
        let path = move |rest: String| format!("/todos?done={done}&mine={}&{rest}", mine.get_untracked());
        // Only the answer to the latest request counts.
        let asked = StoredValue::new(0u32);
        let refresh = move |_: &bool, _: Option<&bool>, _| {
            let request = asked.try_update_value(|asked| (*asked += 1, *asked).1);
            let fresh = api::get(&path(format!("limit={}", page.read_untracked().items.len().clamp(PAGE, 200))));
            spawn_local(async move {
                if let Ok(fresh) = fresh.await
                    && asked.try_get_value() == request
                {
                    page.try_set(fresh);
                }
            });
        };
        Effect::watch(move || (workspace.sidebar_stale.track(), mine.get()).1, refresh, false);
        let more = move |next: String| {
            button("link", texts().show_more, move || {
                let (older, next) = (api::get::<TodoPage>(&path(format!("before={next}"))), Some(next.clone()));
                workspace.actions.run(async move {
                    let older = older.await?;
                    page.try_update(|page| {
                        (page.next == next).then(|| (page.items.extend(older.items), page.next = older.next))
                    });
                    Ok(())
                });
            })
        };
        let key = |todo: &Todo| (todo.id.clone(), todo.title.clone(), todo.assignee.name.clone(), todo.count);
        view! {
            <section>
                {check(t.only_mine.into_any(), mine.into(), move |on| mine.set(on))}
                <ul class="rows">
                    <For each=move || page.read().items.clone() key=key children=move |todo| entry(changing, todo, false) />
                </ul>
                {move || page.read().items.is_empty().then(|| view! { <p class="empty quiet">{if done { t.none_done } else { t.none_open }}</p> })}
                {move || page.read().next.clone().map(more)}
                {changing.dialog()}
            </section>
        }
        .into_any()
    })
}

pub fn one() -> AnyView {
    let (workspace, parameters, changing) = (Workspace::get(), use_params_map(), Changing::new());
    let id = move || parameters.try_with(|parameters| parameters.get("id")).flatten().unwrap_or_default();
    let todo = load_all::<Todo>(move || vec![format!("/todos/{}", paths::encode(&id()))]);
    Effect::watch(move || workspace.sidebar_stale.track(), move |(), _, _| todo.refetch(), false);
    let content = loaded(todo, failed_page, move |todo| {
        view! { <section><ul class="rows">{entry(changing, todo, true)}</ul></section> }.into_any()
    });
    frame(todos().todos, (content, changing.dialog()).into_any())
}
