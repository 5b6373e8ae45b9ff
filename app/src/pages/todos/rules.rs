//! When a question counts as recurring, and who is responsible for each tag (admins).

use icondata_lu::{LuCheck, LuTag};
use leptos::prelude::*;

use super::frame;
use crate::api;
use crate::pages::settings::section;
use crate::pages::workspace::Workspace;
use crate::texts::texts;
use crate::texts::todos::todos;
use crate::widgets::input::{Input, side_by_side, tick};
use crate::widgets::{Fields, button, entry, failed_page, form, load, loaded, notice, rows};
use crate::wire::{Responsibility, TodoRules};

pub fn rules() -> AnyView {
    let content = loaded(load("/todo-rules"), failed_page, |first: TodoRules| {
        let (t, rules) = (todos(), RwSignal::new(first));
        (
            section(t.recurring, t.recurring_lead, recurrence(rules)),
            section(t.responsible, t.responsible_lead, responsibilities(rules)),
        )
            .into_any()
    });
    frame(todos().rules, content)
}

/// It starts from the stored rules, which another admin may have changed since the page was drawn.
async fn save(rules: RwSignal<TodoRules>, change: Box<dyn FnOnce(&mut TodoRules)>) -> api::Result<()> {
    let mut changed = api::get("/todo-rules").await?;
    change(&mut changed);
    rules.try_set(api::put("/todo-rules", &changed).await?);
    Ok(())
}

fn recurrence(rules: RwSignal<TodoRules>) -> AnyView {
    let (t, now, saved) = (todos(), rules.get_untracked(), RwSignal::new(false));
    let numbers = vec![
        Input::whole(t.times, "times", 2, 20).value(now.times),
        Input::whole(t.days, "days", 1, 365).value(now.days),
    ];
    let submit = move |fields: Fields| async move {
        let change = move |rules: &mut TodoRules| {
            let number = |name| fields.whole(name).unwrap_or_default();
            (rules.enabled, rules.times, rules.days) = (fields.has("enabled"), number("times"), number("days"));
        };
        save(rules, Box::new(change)).await.map(|()| _ = saved.try_set(true))
    };
    let fields = (tick(t.enabled, "enabled", "on", now.enabled), side_by_side(numbers));
    view! {
        <div on:input=move |_| saved.set(false)>{form(texts().save, fields.into_any(), submit)}</div>
        <div role="status">{move || saved.get().then(|| notice(LuCheck, t.saved.into_any()))}</div>
    }
    .into_any()
}

fn responsibilities(rules: RwSignal<TodoRules>) -> AnyView {
    let (t, workspace) = (todos(), Workspace::get());
    let row = move |Responsibility { tag, name }| {
        let heading = format!("#{tag}");
        let remove = button("link", texts().remove, move || {
            let tag = tag.clone();
            workspace.actions.run(save(rules, Box::new(move |rules| rules.responsible.retain(|it| it.tag != tag))));
        });
        entry(LuTag, heading, vec![name], vec![remove], Vec::new())
    };
    let add = move |fields: Fields| {
        let new = Responsibility { tag: fields.get("tag"), name: fields.get("name") };
        save(rules, Box::new(|rules| rules.responsible.push(new)))
    };
    // Drawn anew with the list, which empties them.
    let fields =
        move || (rules.track(), side_by_side(vec![Input::text(t.tag, "tag"), Input::text(t.person, "name")])).1;
    view! {
        {move || rows(rules.get().responsible.into_iter().map(row).collect(), t.nobody_responsible)}
        <div>{form(t.add, fields.into_any(), add)}</div>
    }
    .into_any()
}
