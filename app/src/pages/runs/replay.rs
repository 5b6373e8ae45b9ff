//! A run's timeline, one step at a time.

use icondata_lu::{
    LuBrain, LuChevronLeft, LuChevronRight, LuCircleAlert, LuCornerDownRight, LuMessageSquare, LuPlay, LuWrench,
};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::brief::duration;
use crate::pages::conversation::{RunRecord, entries};
use crate::texts::runs::runs;
use crate::texts::{fill, texts, tool_name, transfer};
use crate::widgets::{icon, icon_button, set_if_changed};
use crate::wire::{List, Moment, MomentKind, Run, ToolCall};
use crate::{api, browser, markdown, paths};

pub fn replay(run: RwSignal<Run>, record: RunRecord) -> AnyView {
    let (r, moments, failure) = (runs(), RwSignal::new(Vec::<Moment>::new()), RwSignal::new(None));
    Effect::new(move || {
        record.track();
        let fresh = api::get::<List<Moment>>(&format!("/runs/{}/replay", run.read().id));
        spawn_local_scoped_with_cancellation(async move {
            let failed = fresh.await.map(|fresh| set_if_changed(moments, fresh.items)).err();
            set_if_changed(failure, failed);
        });
    });
    let (chosen, count) = (RwSignal::new(0usize), Memo::new(move |_| moments.read().len()));
    // Another attempt makes the timeline shorter.
    let at = Memo::new(move |_| chosen.get().min(count.get().saturating_sub(1)));
    let step = move |by: isize| {
        chosen.set(at.get_untracked().saturating_add_signed(by).min(count.get_untracked().saturating_sub(1)))
    };
    let on_key = move |key: KeyboardEvent| {
        if browser::closest(&key, ".moment-body").is_some() || key.alt_key() || key.meta_key() {
            return;
        }
        match key.key().as_str() {
            "ArrowDown" | "ArrowRight" => step(1),
            "ArrowUp" | "ArrowLeft" => step(-1),
            "Home" => step(isize::MIN),
            "End" => step(isize::MAX),
            _ => return,
        }
        key.prevent_default();
        request_animation_frame(|| browser::focus(".timeline [aria-current] > button"));
    };
    let entry = move |index: usize| {
        let (moment, is_current) =
            (Memo::new(move |_| moments.read().get(index).cloned()), Memo::new(move |_| at.get() == index));
        let body = move || is_current.get().then(|| Some(body(moment.get()?, &run.read_untracked()))).flatten();
        view! {
            <li aria-current=move || is_current.get().then_some("step") class:ahead={move || index > at.get()}>
                <button type="button" tabindex=move || if is_current.get() { "0" } else { "-1" } on:click=move |_| chosen.set(index)>
                    {move || moment.read().as_ref().map(heading)}
                </button>
                {body}
            </li>
        }
        .into_any()
    };
    let place = move || {
        if count.get() == 0 { texts().loading.to_owned() } else { format!("{} / {}", at.get() + 1, count.get()) }
    };
    view! {
        <div class="replay" on:keydown=on_key>
            <div class="stepper">
                {icon_button(LuChevronLeft, r.previous_step, move |_| step(-1))}
                <span role="status">{place}</span>
                {icon_button(LuChevronRight, r.next_step, move |_| step(1))}
                <span class="hint">{r.replay_keys}</span>
            </div>
            {move || failure.get().map(api::Error::line)}
            <ol class="timeline" aria-label=r.timeline><For each=move || 0..count.get() key=|index| *index children=entry /></ol>
        </div>
    }
    .into_any()
}

fn heading(moment: &Moment) -> AnyView {
    let (r, tool) = (runs(), tool_name(moment.tool.as_deref().unwrap_or_default()));
    let (picture, label) = match moment.kind {
        MomentKind::Instruction => (LuPlay, r.instruction),
        MomentKind::Reasoning => (LuBrain, texts().reasoning),
        MomentKind::Text => (LuMessageSquare, r.text),
        MomentKind::Call => (LuWrench, r.call),
        MomentKind::Result if moment.failed => (LuCircleAlert, r.call_failed),
        MomentKind::Result => (LuCornerDownRight, r.call_result),
        MomentKind::Error => (LuCircleAlert, r.error),
    };
    let failed = moment.kind == MomentKind::Error || moment.kind == MomentKind::Result && moment.failed;
    view! {
        <span class="knot" class:failed=failed>{icon(picture)}</span>
        <strong>{fill(label, &tool)}</strong>
        <span class="gist" aria-hidden="true">{moment.text.chars().take(120).collect::<String>()}</span>
        <span class="hint">{moment.at_ms.map(duration)}</span>
    }
    .into_any()
}

fn body(moment: Moment, run: &Run) -> AnyView {
    let (r, text) = (runs(), moment.text);
    let content = match moment.kind {
        MomentKind::Text => view! { <div class="prose" inner_html=markdown::render(&text, None)></div> }.into_any(),
        MomentKind::Call => {
            let named = |(name, text): (String, String)| {
                (if name.is_empty() { transfer().tool_input.into() } else { name }, text)
            };
            entries(
                ToolCall { name: String::new(), input: text, output: None }
                    .arguments()
                    .into_iter()
                    .map(named)
                    .collect(),
            )
        }
        MomentKind::Result => entries(vec![(transfer().tool_output.into(), text)]),
        MomentKind::Instruction | MomentKind::Reasoning | MomentKind::Error => {
            view! { <p class="verbatim">{text}</p> }.into_any()
        }
    };
    let position = run.reply.filter(|_| moment.kind != MomentKind::Instruction).unwrap_or(run.question);
    let rest = moment.cut.then(|| (paths::message(&run.id, position), r.see_all));
    let links = rest.into_iter().chain(moment.run_id.map(|id| (paths::run(&id), r.delegated_run)));
    let links = links.map(|(href, label)| view! { <a class="link" href=href>{label}</a> }).collect_view();
    view! { <div class="moment-body">{content}{links}</div> }.into_any()
}
