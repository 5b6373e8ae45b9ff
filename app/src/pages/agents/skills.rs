//! Writing, installing and switching skills.

use futures::FutureExt;
use icondata_lu::{LuBookOpen, LuCheck, LuPencil, LuTrash2, LuWandSparkles};
use leptos::prelude::*;
use web_sys::File;

use super::{frame, sample};
use crate::api;
use crate::boot::is_admin;
use crate::browser::upload::upload;
use crate::pages::settings::section;
use crate::pages::workspace::Workspace;
use crate::texts::agent_pages::agent_pages;
use crate::texts::apps::apps;
use crate::texts::together::together;
use crate::texts::{fill, memory, texts};
use crate::widgets::input::{Input, disclosure, inputs, switch};
use crate::widgets::{
    Data, Fields, Task, button, confirm, dialog, drop_zone, entry, failed_page, form, hint, icon_button, load, loaded,
    notice, rows,
};
use crate::wire::{List, Skill, SkillFields};

#[derive(Clone)]
enum Doing {
    Writing,
    Changing(Skill),
    Deleting(Skill),
}

pub fn skills() -> AnyView {
    let (t, a, doing, skills) = (texts(), agent_pages(), RwSignal::new(None), load("/skills"));
    let list = loaded(skills, failed_page, move |skills: List<Skill>| {
        let write = button("primary", a.write_skill, move || doing.set(Some(Doing::Writing)));
        let list = rows(skills.items.into_iter().map(|skill| row(skill, doing)).collect(), a.no_skills);
        section(a.your_skills, a.skills_lead, view! { <div>{write}</div>{list} }.into_any())
    });
    let close = Callback::new(move |()| {
        doing.set(None);
        skills.refetch();
    });
    let dialog = move |doing| match doing {
        Doing::Writing => editor(None, close),
        Doing::Changing(skill) => editor(Some(skill), close),
        Doing::Deleting(Skill { id, name, .. }) => {
            confirm(a.delete_skill, fill(a.delete_skill_warning, &name), t.delete, close, move || {
                api::delete(format!("/skills/{id}"))
            })
        }
    };
    let builder =
        entry(LuWandSparkles, apps().builder.into(), vec![apps().builder_note.into()], Vec::new(), Vec::new());
    let built_in = section(apps().built_in, "", rows(vec![builder], ""));
    frame(
        a.skills,
        (list, built_in, section(a.install, a.install_lead, installing(skills)), move || doing.get().map(dialog))
            .into_any(),
    )
}

fn row(skill: Skill, doing: RwSignal<Option<Doing>>) -> AnyView {
    let (t, a) = (texts(), agent_pages());
    let toggle = |label: &'static str, on, change: fn(Option<bool>) -> SkillFields| {
        let path = format!("/skills/{}", skill.id);
        let save = move |on| {
            let path = path.clone();
            async move { api::patch::<Skill>(&path, &change(Some(on))).await.map(drop) }.boxed_local()
        };
        switch(label.into_any(), on, Workspace::get().actions, Box::new(save))
    };
    let begin = |picture, label, what: fn(Skill) -> Doing| {
        let skill = skill.clone();
        icon_button(picture, label, move |_| doing.set(Some(what(skill.clone()))))
    };
    let (mut notes, mut actions, mut below) = (vec![skill.description.clone()], Vec::new(), Vec::new());
    if skill.editable {
        actions.push(toggle(a.on, skill.enabled, |enabled| SkillFields { enabled, ..Default::default() }));
        actions.extend([begin(LuPencil, t.edit, Doing::Changing), begin(LuTrash2, t.delete, Doing::Deleting)]);
    } else {
        notes.extend((!skill.enabled).then(|| a.switched_off.to_owned()));
        below.push(disclosure(memory().instructions, vec![sample(skill.instructions.clone())]));
    }
    if is_admin() {
        below.push(toggle(a.for_everyone, skill.shared, |shared| SkillFields { shared, ..Default::default() }));
    } else if skill.shared {
        notes.push(a.for_everyone.into());
    }
    if !skill.files.is_empty() {
        below.push(disclosure(fill(a.files, &skill.files.len().to_string()), vec![sample(skill.files.join("\n"))]));
    }
    entry(LuBookOpen, skill.name, notes, actions, below)
}

fn editor(skill: Option<Skill>, close: Callback<()>) -> AnyView {
    let (t, a) = (texts(), agent_pages());
    let title = if skill.is_some() { a.edit_skill } else { a.write_skill };
    let (id, name, description, instructions) =
        skill.map(|skill| (Some(skill.id), skill.name, skill.description, skill.instructions)).unwrap_or_default();
    let controls = inputs(vec![
        Input::text(t.name, "name").value(name).placeholder("release-notes"),
        Input::text(a.description, "description").value(description).note(a.skill_description_note),
        Input::lines(memory().instructions, "instructions").maybe(Some(instructions)).placeholder("Markdown"),
    ]);
    let save = move |fields: Fields| {
        let [name, description, instructions] =
            ["name", "description", "instructions"].map(|name| Some(fields.get(name)));
        let (id, fields) = (id.clone(), SkillFields { name, description, instructions, ..Default::default() });
        async move {
            let _: Skill = match id {
                Some(id) => api::patch(&format!("/skills/{id}"), &fields).await?,
                None => api::post("/skills", &fields).await?,
            };
            close.try_run(());
            Ok(())
        }
    };
    dialog("medium", title, close, form(t.save, controls, save))
}

fn installing(skills: Data<List<Skill>>) -> AnyView {
    let (a, task, installed) = (agent_pages(), Task::default(), RwSignal::new(Vec::<String>::new()));
    let start = move |files: Vec<File>| {
        installed.set(Vec::new());
        task.run(async move {
            for file in files {
                let new: List<Skill> = api::read(upload(&format!("{}/skill-archives", api::BASE), &file, drop).await)?;
                installed.try_update(|names| names.extend(new.items.into_iter().map(|skill| skill.name)));
                skills.refetch();
            }
            Ok(())
        });
    };
    let outcome = move || {
        let names = installed.read().join(together().comma);
        let done = (!names.is_empty()).then(|| notice(LuCheck, fill(a.installed, &names).into_any()));
        (done, task.busy.get().then(|| hint(a.installing)))
    };
    view! {
        {drop_zone(a.choose_skill, a.skill_formats, task.busy, Box::new(start))}
        <div role="status">{outcome}</div>
        {task.error_line()}
    }
    .into_any()
}
