//! The form for a one-off task.

use leptos::prelude::*;

use crate::pages::apps::agent_choice;
use crate::pages::apps::values::Uploading;
use crate::pages::workspace::Workspace;
use crate::texts::apps::apps;
use crate::texts::fill;
use crate::texts::runs::runs;
use crate::widgets::input::Input;
use crate::widgets::{Fields, dialog, form, hint, load, loaded};
use crate::wire::{Agent, List, NewTask, Run};
use crate::{api, browser, paths};

/// The fields `instruction` and `agent`.
pub fn task_fields(instruction: String, agents: &[Agent], agent_id: Option<String>) -> AnyView {
    vec![Input::lines(runs().instruction, "instruction").value(instruction).view(), agent_choice(agents, agent_id)]
        .into_any()
}

pub fn new_task(dismiss: Callback<()>) -> AnyView {
    let (r, workspace, uploading) = (runs(), Workspace::get(), Uploading::default());
    let start = move |fields: Fields| async move {
        let mut task =
            NewTask { instruction: fields.get("instruction"), agent_id: fields.given("agent"), ..Default::default() };
        for file in fields.files("files") {
            task.attachments.push(uploading.send(&file).await?);
        }
        let run: Run = api::post("/runs", &task).await?;
        workspace.go(paths::run(&run.id));
        Ok(())
    };
    let content = loaded(load("/agents"), api::Error::line, move |agents: List<Agent>| {
        Effect::new(|| request_animation_frame(|| browser::focus("dialog [name=instruction]")));
        let controls = view! {
            {hint(r.task_lead)}
            {task_fields(String::new(), &agents.items, None)}
            <label class="field"><span>{fill(apps().optional, r.files)}</span><input type="file" name="files" multiple /></label>
            {uploading.view()}
        };
        form(r.start, controls.into_any(), start)
    });
    dialog("medium", r.new_task, dismiss, content)
}
