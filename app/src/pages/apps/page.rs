//! One app: its form, the reader's runs of it, and their triggers.

use icondata_lu::{LuHistory, LuLock, LuPencil, LuTrash2};
use leptos::prelude::*;

use super::editor::{self, Draft};
use super::gallery::byline;
use super::values::{self, Uploading};
use super::versions::versions;
use crate::boot::is_admin;
use crate::pages::agents::sample;
use crate::pages::runs::{gone, path_id, rows};
use crate::pages::settings::section;
use crate::pages::triggers;
use crate::pages::workspace::{Workspace, top_bar};
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::input::disclosure;
use crate::widgets::{Data, bar_button, confirm, form, hint, item, load_all, loaded, menu, page_title};
use crate::wire::{App, AppSharing, List, NewRun, Run, RunPage, Trigger};
use crate::{api, paths};

type Opening = (App, RunPage, List<Trigger>);

#[derive(Clone, Copy)]
enum Doing {
    Editing,
    Comparing,
    Unsharing,
    Deleting,
}

fn recent_runs(id: &str) -> String {
    format!("/runs?app={id}&limit=5")
}

pub fn app() -> AnyView {
    let id = path_id();
    let opening = load_all::<Opening>(move || {
        let id = id.get();
        vec![format!("/apps/{id}"), recent_runs(&id), triggers::listing(Some(&id))]
    });
    // A closure is drawn anew where a view would be patched, so nothing typed for one app stays for another.
    loaded(opening, gone, move |opened| (move || untrack(|| page(opened.clone(), opening))).into_any())
}

fn page((app, recent, own_triggers): Opening, opening: Data<Opening>) -> AnyView {
    let (t, a, workspace, doing) = (texts(), apps(), Workspace::get(), RwSignal::new(None));
    workspace.follow_sidebar();
    let begin = move |what| move || doing.set(Some(what));
    let actions = match app.editable {
        true => vec![
            bar_button(LuPencil, t.edit, begin(Doing::Editing)),
            bar_button(LuHistory, a.versions, begin(Doing::Comparing)),
            menu("more-here".into(), t.more, Box::new(move || vec![item(LuTrash2, t.delete, begin(Doing::Deleting))])),
        ],
        false => Vec::from_iter(is_admin().then(|| bar_button(LuLock, a.unshare, begin(Doing::Unsharing)))),
    };
    let recent = RwSignal::new(recent);
    workspace.keep_fresh(recent, recent_runs(&app.id), || ());
    let all = format!("{}?app={}", paths::RUNS, app.id);
    let to_all = move || match recent.read().items.is_empty() {
        true => hint(a.not_run_yet),
        false => view! { <p><a class="link" href=all.clone()>{a.all_runs}</a></p> }.into_any(),
    };
    let (name, description, shown) = (app.fields.name.clone(), app.fields.description.clone(), app.clone());
    view! {
        {top_bar(view! { <h1>{name.clone()}</h1>{actions} }.into_any())}
        {page_title(move || name.clone())}
        <div class="page">
            <section class="app-form">
                {(!description.is_empty()).then(|| view! { <p class="verbatim">{description}</p> })}
                {byline(&app)}
                {run_form(&app)}
                {disclosure(a.from_the_api, vec![sample(request(&app))])}
            </section>
            {section(a.recent_runs, "", (rows(recent, false), to_all).into_any())}
            {triggers::section(Some(app.id.clone()), own_triggers)}
        </div>
        {move || doing.get().map(|what| untrack(|| dialog(what, shown.clone(), doing, opening)))}
    }
    .into_any()
}

fn run_form(app: &App) -> AnyView {
    let (a, workspace, uploading) = (apps(), Workspace::get(), Uploading::default());
    let (inputs, path) = (app.fields.inputs.clone(), format!("/apps/{}/runs", app.id));
    let controls = vec![
        values::controls(&inputs, &values::defaults(&inputs), &[], Signal::stored(true)),
        hint(if inputs.is_empty() { a.no_inputs } else { a.runs_as_you }),
        uploading.view(),
    ];
    form(a.run, controls.into_any(), move |fields| {
        let (inputs, path) = (inputs.clone(), path.clone());
        async move {
            let inputs = values::read(&inputs, &fields, uploading).await?;
            let run: Run = api::post(&path, &NewRun { inputs, client_id: None }).await?;
            workspace.go(paths::run(&run.id));
            Ok(())
        }
    })
}

fn request(app: &App) -> String {
    let inputs =
        app.fields.inputs.iter().map(|input| format!("\"{}\": \"…\"", input.name)).collect::<Vec<_>>().join(", ");
    format!("POST {}/apps/{}/runs\nAuthorization: Bearer TOKEN\n\n{{\"inputs\": {{{inputs}}}}}", api::BASE, app.id)
}

fn dialog(what: Doing, app: App, doing: RwSignal<Option<Doing>>, opening: Data<Opening>) -> AnyView {
    let (a, workspace, path) = (apps(), Workspace::get(), format!("/apps/{}", app.id));
    let dismiss = Callback::new(move |()| doing.set(None));
    let saved = Callback::new(move |_: App| (doing.set(None), opening.refetch()).1);
    let leave = move || workspace.go(paths::APPS.into());
    match what {
        Doing::Editing => {
            editor::in_dialog(a.edit_app, Draft { fields: app.fields.clone(), of: Some(app) }, saved, dismiss)
        }
        Doing::Comparing => versions(app.id, saved, dismiss),
        Doing::Unsharing => {
            confirm(a.unshare, fill(a.unshare_warning, &app.fields.name), a.unshare, dismiss, move || {
                let path = path.clone();
                async move { api::patch::<App>(&path, &AppSharing { shared: false }).await.map(|_| leave()) }
            })
        }
        Doing::Deleting => {
            confirm(a.delete_app, fill(a.delete_app_warning, &app.fields.name), texts().delete, dismiss, move || {
                let deleted = api::delete(path.clone());
                async move { deleted.await.map(|()| leave()) }
            })
        }
    }
}
