//! A tool call: one line that opens to its whole input and output.

use icondata_lu::{LuCircle, LuCircleAlert, LuCircleCheck, LuClock, LuLoaderCircle, LuWrench};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::session::Session;
use super::{Overlay, requests, scroll};
use crate::api;
use crate::boot::is_guest;
use crate::pages::apps::{Building, proposal_card};
use crate::texts::{texts, tool_name, transfer, turn};
use crate::widgets::{button, icon, set_if_changed};
use crate::wire::{Message, PROPOSE_APP, PlanStep, ToolCall, ToolState, ToolUse};

pub fn call(session: Session, position: i64, number: usize) -> AnyView {
    let brief = Memo::new(move |_| session.with_message(position, |message| message.tools.get(number).cloned())?);
    let has_plan = Memo::new(move |_| session.with_message(position, latest_plan) == Some(Some(number)));
    let opened = RwSignal::new(false);
    let whole = Whole::load(session, position, number, Signal::derive(move || opened.get() && brief.read().is_some()));
    let on_toggle =
        move |event: web_sys::Event| opened.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    let below = move || {
        let brief = brief.get()?;
        if brief.name == PROPOSE_APP && brief.state == ToolState::Done && !is_guest() {
            return Some(proposal_card(move || {
                session.overlay.set(Some(Overlay::Build(Building::Proposed(position))))
            }));
        }
        if has_plan.get() { Some(plan(brief.plan)) } else { requests::verdict(*brief.request?) }
    };
    view! {
        <details class="tool" on:toggle=on_toggle>
            <summary on:click=move |_| if !opened.get_untracked() { scroll::hold_place() }>{move || brief.get().map(line)}</summary>
            {whole.view()}
        </details>
        {below}
    }
    .into_any()
}

fn line(ToolUse { name, summary, state, request, plan, .. }: ToolUse) -> AnyView {
    let (picture, class, state) = match state {
        ToolState::Queued => (LuClock, "state", turn().queued),
        ToolState::Running => (LuLoaderCircle, "state running", turn().running),
        ToolState::Waiting => (LuClock, "state", turn().waiting),
        ToolState::Done => (LuWrench, "state", ""),
        ToolState::Failed => (LuCircleAlert, "error", transfer().tool_failed),
        ToolState::Unanswered => (LuWrench, "state", transfer().no_result),
    };
    let (name, summary) = match request {
        Some(request) => (request.connection, format!("{} {summary}", request.action)),
        None if plan.is_empty() => (tool_name(&name), summary),
        None => (tool_name(&name), format!("{} / {}", plan.iter().filter(|step| step.done).count(), plan.len())),
    };
    view! { {icon(picture)}<strong>{name}</strong><code>{summary}</code><span class=class>{state}</span> }.into_any()
}

fn latest_plan(reply: &Message) -> Option<usize> {
    reply.tools.iter().rposition(|call| !call.plan.is_empty() && call.state != ToolState::Failed)
}

fn plan(steps: Vec<PlanStep>) -> AnyView {
    let t = turn();
    let step = |PlanStep { title, done }| {
        let (class, picture, state) =
            if done { ("done", LuCircleCheck, t.step_done) } else { ("", LuCircle, t.step_open) };
        view! { <li class=class>{icon(picture)}<span class="unseen">{state}</span>{title}</li> }.into_any()
    };
    view! { <footer class="plan"><ol aria-label=t.plan>{steps.into_iter().map(step).collect_view()}</ol></footer> }
        .into_any()
}

/// A call's whole input and output.
#[derive(Clone, Copy)]
pub struct Whole {
    found: RwSignal<Option<api::Result<ToolCall>>>,
    again: Trigger,
}

impl Whole {
    /// Loads it while it is `wanted`, and again whenever something that `wanted` reads changes.
    pub fn load(session: Session, position: i64, number: usize, wanted: Signal<bool>) -> Self {
        let (found, again) = (RwSignal::new(None), Trigger::new());
        Effect::new(move || {
            again.track();
            if wanted.get() {
                let fresh = api::get(&session.path(&format!("messages/{position}/tools/{number}")));
                spawn_local_scoped_with_cancellation(async move { set_if_changed(found, Some(fresh.await)) });
            }
        });
        Self { found, again }
    }

    pub fn is_shown(self) -> bool {
        matches!(*self.found.read(), Some(Ok(_)))
    }

    pub fn view(self) -> AnyView {
        let content = move || match self.found.get() {
            Some(Ok(call)) => in_full(call),
            Some(Err(error)) => {
                let retry = button("link", texts().retry, move || self.again.notify());
                view! { <p class="error" role="alert">{error.explain()}" "{retry}</p> }.into_any()
            }
            None => view! { <p class="waiting">{texts().loading}</p> }.into_any(),
        };
        content.into_any()
    }
}

fn in_full(call: ToolCall) -> AnyView {
    let t = transfer();
    let named = |(name, text): (String, String)| (if name.is_empty() { t.tool_input.to_owned() } else { name }, text);
    let arguments = call.arguments().into_iter().map(named);
    entries(arguments.chain(call.output.map(|output| (t.tool_output.to_owned(), output))).collect())
}

pub fn entries(entries: Vec<(String, String)>) -> AnyView {
    let entry = |(name, text): (String, String)| view! { <dt>{name}</dt><dd><pre tabindex="0">{text}</pre></dd> };
    view! { <dl>{entries.into_iter().map(entry).collect_view()}</dl> }.into_any()
}
