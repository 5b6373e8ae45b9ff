//! A tool call: one line that opens to its whole input and output.

use icondata_lu::{LuCircleAlert, LuWrench};
use leptos::prelude::*;

use super::session::Session;
use crate::api;
use crate::texts::{texts, transfer, turn};
use crate::widgets::{Task, icon};
use crate::wire::{ToolCall, ToolState, ToolUse};

pub fn call(session: Session, position: i64, number: usize) -> AnyView {
    let brief = Memo::new(move |_| session.with_message(position, |message| message.tools.get(number).cloned())?);
    let (opened, whole, task) = (RwSignal::new(false), RwSignal::new(None::<ToolCall>), Task::default());
    Effect::new(move || {
        if opened.get() && brief.read().is_some() {
            let loading = api::get(&session.path(&format!("messages/{position}/tools/{number}")));
            task.run(async move { loading.await.map(|call| drop(whole.try_set(Some(call)))) });
        }
    });
    let content = move || match whole.get() {
        Some(call) => in_full(call),
        None if task.busy.get() => view! { <p class="waiting">{texts().loading}</p> }.into_any(),
        None => task.error_line(),
    };
    let on_toggle =
        move |event: web_sys::Event| opened.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! { <details class="tool" on:toggle=on_toggle><summary>{move || brief.get().map(line)}</summary>{content}</details> }
        .into_any()
}

fn line(ToolUse { name, summary, state, .. }: ToolUse) -> AnyView {
    let (picture, class, state) = match state {
        ToolState::Queued => (LuWrench, "state", turn().queued),
        ToolState::Running => (LuWrench, "state", turn().running),
        ToolState::Waiting => (LuWrench, "state", turn().waiting),
        ToolState::Done => (LuWrench, "state", ""),
        ToolState::Failed => (LuCircleAlert, "error", transfer().tool_failed),
        ToolState::Unanswered => (LuWrench, "state", transfer().no_result),
    };
    view! { {icon(picture)}<strong>{name}</strong><code>{summary}</code><span class=class>{state}</span> }.into_any()
}

fn in_full(call: ToolCall) -> AnyView {
    let t = transfer();
    let entry = |(name, text): (String, String)| {
        let name = if name.is_empty() { t.tool_input.to_owned() } else { name };
        view! { <dt>{name}</dt><dd><pre tabindex="0">{text}</pre></dd> }
    };
    let entries = call.arguments().into_iter().chain(call.output.map(|output| (t.tool_output.to_owned(), output)));
    view! { <dl>{entries.map(entry).collect_view()}</dl> }.into_any()
}
