//! The saved providers, and which of them answers (admins).

use icondata_lu::{LuInfo, LuPencil, LuSparkles, LuTrash2};
use leptos::prelude::*;

use super::provider_form::{PRESETS, Preset, provider_dialog};
use super::{frame, section};
use crate::api;
use crate::pages::workspace::Workspace;
use crate::texts::{fill, texts};
use crate::widgets::{button, confirm, failed_page, icon, icon_button, load_all, loaded, notice};
use crate::wire::{CurrentModel, List, ModelSource, Provider};

#[derive(Clone)]
enum Doing {
    Adding(&'static Preset),
    Changing(Provider),
    Removing(Provider),
}

pub fn models() -> AnyView {
    let (t, actions, doing) = (texts(), Workspace::get().actions, RwSignal::new(None));
    let saved = load_all(|| vec!["/model".into(), "/providers".into()]);
    let entry = move |provider: Provider, outranked: bool| {
        let begin = |picture, label, what: fn(Provider) -> Doing| {
            let provider = provider.clone();
            icon_button(picture, label, move |_| doing.set(Some(what(provider.clone()))))
        };
        let path = format!("/providers/{}/choose", provider.id);
        let choose = move || {
            let chosen = api::act(path.clone());
            actions.run(async move { chosen.await.map(|()| saved.refetch()) });
        };
        let state = match (provider.chosen, outranked) {
            (true, false) => view! { <span class="badge">{t.in_use}</span> }.into_any(),
            (true, true) => ().into_any(),
            (false, _) => button("link", t.use_this_model, choose),
        };
        view! {
            <li>
                {icon(LuSparkles)}
                <span class="stacked"><strong>{provider.model.clone()}</strong><span class="hint">{provider.base_url.clone()}</span></span>
                {state}
                {begin(LuPencil, t.edit, Doing::Changing)}
                {begin(LuTrash2, t.remove, Doing::Removing)}
            </li>
        }
    };
    let content = loaded(saved, failed_page, move |(current, providers): (CurrentModel, List<Provider>)| {
        let caveat = match current.source {
            ModelSource::Starter => Some(t.starter_in_use),
            ModelSource::Environment => Some(t.model_from_environment),
            ModelSource::Settings => None,
        };
        let list = view! {
            {caveat.map(|caveat| notice(LuInfo, fill(caveat, &current.name).into_any()))}
            <ul class="rows">{providers.items.into_iter().map(|provider| entry(provider, caveat.is_some())).collect_view()}</ul>
        };
        let presets = PRESETS
            .iter()
            .map(|preset| button("plain", preset.label(), move || doing.set(Some(Doing::Adding(preset)))));
        let presets = view! { <div class="presets">{presets.collect_view()}</div> };
        (section(t.model_in_use, "", list.into_any()), section(t.add_provider, t.add_provider_lead, presets.into_any()))
            .into_any()
    });
    let close = Callback::new(move |()| {
        doing.set(None);
        saved.refetch();
    });
    let dialog = move |doing| match doing {
        Doing::Adding(preset) => provider_dialog(preset.label(), preset.blank(), close),
        Doing::Changing(provider) => provider_dialog(t.edit, provider, close),
        Doing::Removing(Provider { id, model, .. }) => {
            confirm(t.remove, fill(t.remove_provider_warning, &model), t.remove, close, move || {
                api::delete(format!("/providers/{id}"))
            })
        }
    };
    frame(t.models, (content, move || doing.get().map(dialog)).into_any())
}
