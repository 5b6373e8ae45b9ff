//! The form for one trigger.

use leptos::prelude::*;

use super::schedule;
use crate::api;
use crate::pages::apps::values::{self, Uploading};
use crate::pages::runs::task_fields;
use crate::texts::texts;
use crate::texts::triggers::triggers;
use crate::widgets::input::{Input, only_for, options, pick};
use crate::widgets::{Fields, dialog, form, hint, load_all, loaded};
use crate::wire::{Agent, App, AppPage, Cause, List, Trigger, TriggerFields};

const CAUSES: [(&str, Cause); 4] = [
    ("schedule", Cause::Schedule),
    ("webhook", Cause::Webhook),
    ("tagged", Cause::Tagged),
    ("archived", Cause::Archived),
];

/// The apps that it could run, the agents, and the time zones.
type Offered<Apps> = (Apps, List<Agent>, List<String>);

/// Without `app_id`, the form offers a task or any app.
pub fn editor(app_id: Option<String>, trigger: Option<Trigger>, close: Callback<()>) -> AnyView {
    let title = if trigger.is_some() { triggers().edit_trigger } else { triggers().new_trigger };
    let paths = |apps: String| move || vec![apps.clone(), "/agents".into(), "/time-zones".into()];
    let content = match app_id {
        Some(id) => loaded(load_all(paths(format!("/apps/{id}"))), api::Error::line, move |(app, agents, zones)| {
            filled(Some(id.clone()), trigger.clone(), (vec![app], agents, zones), close)
        }),
        None => loaded(
            load_all(paths("/apps?limit=100".into())),
            api::Error::line,
            move |(apps, agents, zones): Offered<AppPage>| {
                filled(None, trigger.clone(), (apps.items, agents, zones), close)
            },
        ),
    };
    dialog("medium", title, close, content)
}

fn filled(
    app_id: Option<String>,
    trigger: Option<Trigger>,
    (apps, agents, zones): Offered<Vec<App>>,
    close: Callback<()>,
) -> AnyView {
    let (g, uploading) = (triggers(), Uploading::default());
    let (id, now, files) = trigger.map(|trigger| (Some(trigger.id), trigger.fields, trigger.files)).unwrap_or_default();
    let on = RwSignal::new(CAUSES.iter().find(|(_, cause)| *cause == now.on).map_or("", |(name, _)| name).to_owned());
    let (is_fixed, target) = (app_id.is_some() || id.is_some(), RwSignal::new(app_id.unwrap_or_default()));
    let mut targets = options(&[("", g.a_task)]);
    targets.extend(apps.iter().map(|app| (app.id.clone(), app.fields.name.clone())));
    let apps = StoredValue::new(apps);
    let app = move || apps.read_value().iter().find(|app| app.id == *target.read()).cloned();

    let (given, complete) = (now.clone(), Signal::derive(move || *on.read() != "webhook"));
    let work = move || match app() {
        Some(app) => untrack(|| values::controls(&app.fields.inputs, &given.inputs, &files, complete)),
        None => untrack(|| {
            task_fields(given.instruction.clone().unwrap_or_default(), &agents.items, given.agent_id.clone())
        }),
    };
    let causes =
        [("schedule", g.on_schedule), ("webhook", g.on_webhook), ("tagged", g.on_tagged), ("archived", g.on_archived)];
    let controls = vec![
        (!is_fixed).then(|| pick(g.what, "app", targets, target)).into_any(),
        work.into_any(),
        pick(g.when, "on", options(&causes), on),
        only_for(on, &["webhook"], vec![hint(g.webhook_note)]),
        only_for(on, &["tagged"], vec![Input::text(g.tag, "tag").value(now.tag.clone().unwrap_or_default()).view()]),
        only_for(on, &["archived"], vec![Input::text(g.only_tag, "tag").maybe(now.tag).view()]),
        only_for(on, &["tagged", "archived"], vec![hint(g.copy_note)]),
        only_for(on, &["schedule"], schedule::controls(now.schedule, zones.items)),
        uploading.view(),
    ];
    let save = move |fields: Fields| {
        let (id, app) = (id.clone(), untrack(app));
        async move {
            let on =
                CAUSES.iter().find(|(name, _)| *name == fields.get("on")).map(|(_, cause)| *cause).unwrap_or_default();
            let (app_id, inputs) = app.map(|app| (Some(app.id), app.fields.inputs)).unwrap_or_default();
            let trigger = TriggerFields {
                on,
                app_id,
                inputs: values::read(&inputs, &fields, uploading).await?,
                instruction: fields.given("instruction"),
                agent_id: fields.given("agent"),
                schedule: (on == Cause::Schedule).then(|| schedule::read(&fields)),
                tag: fields.given("tag").map(|tag| tag.trim_start_matches('#').to_owned()),
                paused: now.paused,
            };
            let _: Trigger = match id {
                Some(id) => api::put(&format!("/triggers/{id}"), &trigger).await?,
                None => api::post("/triggers", &trigger).await?,
            };
            close.try_run(());
            Ok(())
        }
    };
    // The dialog opened before there was a field to focus.
    Effect::new(|| request_animation_frame(|| crate::browser::focus("dialog form :is(select, textarea, input)")));
    form(texts().save, controls.into_any(), save)
}
