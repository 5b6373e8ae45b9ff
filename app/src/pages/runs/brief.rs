//! A run in brief, and what can be done to it.

use icondata_core::Icon;
use icondata_lu::{LuBan, LuCircleAlert, LuCircleCheck, LuCircleStop, LuClock, LuLoaderCircle, LuRotateCw};
use leptos::prelude::*;

use crate::pages::workspace::Workspace;
use crate::texts::apps::apps;
use crate::texts::fill;
use crate::texts::runs::runs;
use crate::widgets::{icon, icon_button, time};
use crate::wire::{Cause, Run, RunPage, RunStatus};
use crate::{api, paths};

/// Its name in the API, its label and its picture.
pub fn describe(status: RunStatus) -> (&'static str, &'static str, Icon) {
    let r = runs();
    match status {
        RunStatus::Waiting => ("waiting", r.waiting, LuClock),
        RunStatus::Running => ("running", r.running, LuLoaderCircle),
        RunStatus::Completed => ("completed", r.completed, LuCircleCheck),
        RunStatus::Failed => ("failed", r.failed, LuCircleAlert),
        RunStatus::Cancelled => ("cancelled", r.cancelled, LuBan),
    }
}

pub fn status(run: &Run) -> AnyView {
    let (name, label, picture) = describe(run.status);
    let (name, label) = if run.needs_answer { ("asking", runs().needs_you) } else { (name, label) };
    view! { <span class="run-status" data-status=name>{icon(picture)}{label}</span> }.into_any()
}

pub fn duration(ms: i64) -> String {
    let (r, seconds) = (runs(), ms.max(0) / 1000);
    match seconds {
        ..10 => fill(r.seconds, &format!("{seconds}.{}", ms.max(0) / 100 % 10)),
        10..60 => fill(r.seconds, &seconds.to_string()),
        _ => {
            format!("{} {}", fill(r.minutes, &(seconds / 60).to_string()), fill(r.seconds, &(seconds % 60).to_string()))
        }
    }
}

/// What started it, what it used, and when it finished.
pub fn facts(run: &Run) -> AnyView {
    let r = runs();
    let cause = match run.cause {
        Cause::Person => r.by_person,
        Cause::Schedule => r.by_schedule,
        Cause::Webhook => r.by_webhook,
        Cause::Tagged => r.by_tag,
        Cause::Archived => r.by_archiving,
        Cause::Delegation => r.by_delegation,
    };
    let facts = [
        Some(cause.to_owned()),
        run.version.map(|version| fill(apps().version, &version.to_string())),
        (run.tokens > 0 || !run.status.is_open()).then(|| fill(r.tokens, &run.tokens.to_string())),
        run.duration_ms.map(duration),
    ];
    let (event, at) = run.finished_at.as_ref().map_or((r.created, &run.created_at), |at| (r.finished, at));
    let words: String = facts.into_iter().flatten().map(|fact| fact + " · ").collect();
    view! { <span class="hint">{words + event}{time(at.clone())}</span> }.into_any()
}

/// The picture, the label and the deed that cancel it, or once it has finished run it again and open that run.
pub fn action(run: &Run) -> (Icon, &'static str, impl Fn() + use<>) {
    let (workspace, is_open) = (Workspace::get(), run.status.is_open());
    let path = format!("/runs/{}/{}", run.id, if is_open { "cancel" } else { "rerun" });
    // A delegated run belongs to its reply.
    let source = run.source_id.clone().filter(|_| !is_open && run.cause == Cause::Delegation);
    let again = if source.is_some() { runs().ask_again_there } else { runs().rerun };
    let act = move || {
        let path = path.clone();
        if let Some(source) = &source {
            workspace.go(paths::conversation(source));
        } else if !workspace.actions.busy.get_untracked() {
            workspace.actions.run(async move {
                let run: Run = api::post(&path, &()).await?;
                if is_open {
                    workspace.sidebar_stale.notify()
                } else {
                    workspace.go(paths::run(&run.id))
                }
                Ok(())
            });
        }
    };
    if is_open { (LuCircleStop, runs().cancel, act) } else { (LuRotateCw, again, act) }
}

/// An app's own page leaves the instruction out, since that is its prompt.
pub fn rows(page: RwSignal<RunPage>, with_instruction: bool) -> AnyView {
    let row = move |run: Run| {
        let (picture, label, act) = action(&run);
        let is_in_title = run.app_id.is_none() && run.instruction.starts_with(run.title.trim_end_matches('…'));
        let instruction = (with_instruction && !is_in_title).then(|| run.instruction.clone());
        view! {
            <li class="run-row">
                <a class="stacked" href=paths::run(&run.id)>
                    <span><strong>{run.title.clone()}</strong>{status(&run)}</span>
                    {instruction.map(|instruction| view! { <span class="instruction">{instruction}</span> })}
                    {facts(&run)}
                </a>
                {icon_button(picture, label, move |_| act())}
            </li>
        }
        .into_any()
    };
    let key = |run: &Run| (run.id.clone(), run.title.clone(), run.status as u8, run.needs_answer, run.tokens);
    view! { <ul class="rows"><For each=move || page.try_with(|page| page.items.clone()).unwrap_or_default() key=key children=row /></ul> }.into_any()
}
