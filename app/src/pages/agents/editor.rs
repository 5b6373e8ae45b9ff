//! The form for one agent.

use leptos::prelude::*;

use crate::api;
use crate::texts::agent_pages::agent_pages;
use crate::texts::{memory, texts, tool_name};
use crate::widgets::input::{Input, disclosure, group, inputs, side_by_side, tick};
use crate::widgets::{Fields, check, dialog, form, hint, labelled_select, load_all, loaded};
use crate::wire::{Agent, AgentFields, BuiltIn, Choice, Folding, FoldingUnit, List};

const MOST_TOKENS: u32 = 100_000_000;

/// Models, skills and connections. Each has at least what a choice has.
type Offered = (List<Choice>, List<Choice>, List<Choice>);

/// Without an id, it makes a new agent.
pub fn editor(id: Option<String>, agent: AgentFields, close: Callback<()>) -> AnyView {
    let title = if id.is_some() { agent_pages().edit_agent } else { agent_pages().new_agent };
    let offered = load_all(|| vec!["/models".into(), "/skills".into(), "/connections".into()]);
    let content = loaded(offered, api::Error::line, move |offered| filled(id.clone(), agent.clone(), offered, close));
    dialog("medium", title, close, content)
}

fn filled(
    id: Option<String>,
    agent: AgentFields,
    (models, skills, connections): Offered,
    close: Callback<()>,
) -> AnyView {
    let (t, a) = (texts(), agent_pages());
    let still_saved = agent.provider_id.filter(|id| models.items.iter().any(|model| model.id == *id));
    let model = RwSignal::new(still_saved.unwrap_or_default());
    let mut options = vec![("", a.workspace_model)];
    options.extend(models.items.iter().map(|model| (model.id.as_str(), model.name.as_str())));
    let tool = |tool: BuiltIn| tick(&tool_name(tool.name()), "tools", tool.name(), agent.tools.contains(&tool));
    let rarer = vec![
        subset(a.skills, a.all_skills, "skills", agent.skills, skills.items),
        subset(a.connections, a.all_connections, "connections", agent.connections, connections.items),
        side_by_side(vec![
            Input::decimal(t.temperature, "temperature", 2).maybe(agent.temperature).placeholder(t.model_default),
            Input::whole(a.context_limit, "window", 1024, MOST_TOKENS).maybe(agent.window).placeholder(t.model_default),
        ]),
        group(memory().context, vec![tick(a.recall, "recall", "on", agent.recall), folding(agent.folding)]),
        group(
            a.turn_limits,
            vec![side_by_side(vec![
                Input::whole(a.token_budget, "token_budget", 1, MOST_TOKENS).value(agent.token_budget),
                Input::whole(a.max_steps, "max_steps", 1, 200).value(agent.max_steps),
                Input::whole(a.timeout, "timeout_seconds", 1, 21_600).value(agent.timeout_seconds),
            ])],
        ),
    ];
    let controls = vec![
        inputs(vec![
            Input::text(t.name, "name").value(agent.name).note(a.name_note),
            Input::text(a.description, "description").maybe(Some(agent.description)),
            Input::lines(memory().instructions, "instructions")
                .maybe(Some(agent.instructions))
                .placeholder(a.instructions_placeholder),
        ]),
        labelled_select(t.model, &options, model),
        group(a.tools, BuiltIn::ALL.map(tool).into()),
        group(a.habits, vec![tick(a.plan, "plan", "on", agent.plan), tick(a.learns, "memory", "on", agent.memory)]),
        disclosure(a.more_settings, rarer),
    ];
    let save = move |fields: Fields| {
        let (id, fields) = (id.clone(), read(&fields, model.get_untracked()));
        async move {
            let _: Agent = match id {
                Some(id) => api::put(&format!("/agents/{id}"), &fields).await?,
                None => api::post("/agents", &fields).await?,
            };
            close.try_run(());
            Ok(())
        }
    };
    // The dialog opened before there was a field to focus.
    Effect::new(|| request_animation_frame(|| crate::browser::focus("dialog [name=name]")));
    form(t.save, controls.into_any(), save)
}

fn read(fields: &Fields, model: String) -> AgentFields {
    let (tools, whole) = (fields.all("tools"), |name| fields.whole(name).unwrap_or_default());
    let subset = |name| fields.has(&format!("only-{name}")).then(|| fields.all(name));
    let unit = if fields.get("unit") == "messages" { FoldingUnit::Messages } else { FoldingUnit::Turns };
    AgentFields {
        name: fields.get("name"),
        description: fields.get("description"),
        instructions: fields.get("instructions"),
        provider_id: Some(model).filter(|id| !id.is_empty()),
        temperature: fields.decimal("temperature"),
        tools: BuiltIn::ALL.into_iter().filter(|tool| tools.iter().any(|name| name == tool.name())).collect(),
        skills: subset("skills"),
        connections: subset("connections"),
        folding: fields.whole("after").map(|after| Folding { after: after.into(), keep: whole("keep").into(), unit }),
        recall: fields.has("recall"),
        window: fields.whole("window"),
        token_budget: whole("token_budget"),
        max_steps: whole("max_steps"),
        timeout_seconds: whole("timeout_seconds"),
        plan: fields.has("plan"),
        memory: fields.has("memory"),
    }
}

fn hidden(name: String, value: String) -> AnyView {
    view! { <input type="hidden" name=name value=value /> }.into_any()
}

/// A checkbox for the usual way. Unticking it brings out `controls`, which otherwise give the form nothing.
fn unless(label: &'static str, usual: bool, controls: Vec<AnyView>) -> AnyView {
    let usual = RwSignal::new(usual);
    view! {
        {check(label.into_any(), usual.into(), move |ticked| usual.set(ticked))}
        <fieldset class="field-group" disabled=usual>{controls}</fieldset>
    }
    .into_any()
}

/// Either all of what is `offered`, or those ticked, in which case the form has `only-{name}`.
pub fn subset(
    legend: &'static str,
    all: &'static str,
    name: &'static str,
    chosen: Option<Vec<String>>,
    offered: Vec<Choice>,
) -> AnyView {
    let (usual, chosen) = (chosen.is_none(), chosen.unwrap_or_default());
    let mut controls = vec![hidden(format!("only-{name}"), "on".into())];
    controls.extend(offered.iter().map(|choice| tick(&choice.name, name, &choice.id, chosen.contains(&choice.id))));
    controls.extend(offered.is_empty().then(|| hint(agent_pages().none_to_choose)));
    // An admin who edits someone's agent is not offered that person's own, and must not drop them.
    let unseen = chosen.into_iter().filter(|id| offered.iter().all(|choice| choice.id != *id));
    controls.extend(unseen.map(|id| hidden(name.into(), id)));
    group(legend, vec![unless(all, usual, controls)])
}

fn folding(own: Option<Folding>) -> AnyView {
    let (m, Folding { after, keep, unit }) = (memory(), own.unwrap_or(Folding::USUAL));
    let figures = view! {
        <div class="field-row">
            {Input::whole(m.fold_after, "after", 4, 500).value(after).view()}
            {Input::whole(m.keep, "keep", 1, 498).value(keep).view()}
            <label class="field">
                <span>{m.unit}</span>
                <select name="unit" aria-label=m.unit>
                    <option value="turns">{m.turns}</option>
                    <option value="messages" selected={unit == FoldingUnit::Messages}>{m.messages}</option>
                </select>
            </label>
        </div>
    };
    unless(agent_pages().usual_folding, own.is_none(), vec![figures.into_any()])
}
