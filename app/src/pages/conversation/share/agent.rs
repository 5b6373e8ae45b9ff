//! What sharing means for the agent: the replies that drew on more than this conversation, and what guests may use.

use icondata_lu::LuInfo;
use leptos::prelude::*;

use crate::pages::conversation::equipment::change;
use crate::pages::conversation::session::Session;
use crate::texts::gateways::gateways;
use crate::texts::{equipment, texts};
use crate::widgets::{Task, check, form, notice};
use crate::wire::{EquipmentFields, Positions};
use crate::{api, paths};

pub fn outside_replies(conversation: String, dismiss: Callback<()>) -> AnyView {
    let (task, positions) = (Task::default(), RwSignal::new(Vec::new()));
    let listed = api::get::<Positions>(&format!("/conversations/{conversation}/outside-replies"));
    task.run(async move { listed.await.map(|listed| drop(positions.try_set(listed.items))) });
    let link = move |position| {
        view! { " "<a href=paths::message(&conversation, position) on:click=move |_| dismiss.run(())>{format!("#{position}")}</a> }
    };
    let warning = move || {
        let links = Some(positions.get()).filter(|all| !all.is_empty())?.into_iter().map(&link).collect_view();
        Some(view! { <div class="outside">{notice(LuInfo, (equipment().outside_replies, links).into_any())}</div> })
    };
    (warning, task.error_line()).into_any()
}

pub fn guests(session: Session) -> AnyView {
    let (t, task, saved, now) = (equipment(), Task::default(), RwSignal::new(false), session.equipped.now);
    // A refusal puts the tick back.
    let allowed =
        Signal::derive(move || (task.error.track(), now.read().as_ref().is_some_and(|now| now.guest_tools)).1);
    let allow = move |on| task.run(change(session, EquipmentFields { guest_tools: Some(on), ..Default::default() }));
    let budget = Memo::new(move |_| now.read().as_ref().map(|now| now.guest_budget.to_string()).unwrap_or_default());
    let renews = session.conversation.read_untracked().channel.as_ref().is_some_and(|channel| !channel.linked);
    let field = view! {
        <label class="field">
            <span>{if renews { gateways().daily_budget } else { t.guest_budget }}</span>
            <input type="number" name="budget" required min="0" max="1000000000" prop:value=budget on:input=move |_| saved.set(false) />
        </label>
        <span class="hint" role="status">{move || saved.get().then_some(t.saved)}</span>
    };
    let budgeting = form(texts().save, field.into_any(), move |fields| {
        // A number field also takes "1e6".
        let guest_budget = Some(js_sys::parse_float(&fields.get("budget")) as u32);
        let changed = change(session, EquipmentFields { guest_budget, ..Default::default() });
        async move { changed.await.map(|()| _ = saved.try_set(true)) }
    });
    view! { <h3>{t.guests}</h3>{check(t.guest_tools.into_any(), allowed, allow)}{task.error_line()}<div class="budget">{budgeting}</div> }
        .into_any()
}
