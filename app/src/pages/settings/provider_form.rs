//! The form for one provider, with its model list and its test.

use icondata_lu::LuCheck;
use leptos::prelude::*;

use crate::api;
use crate::texts::{count, fill, texts};
use crate::widgets::{Task, dialog, form, notice};
use crate::wire::{Dialect, List, ListedModel, Provider, ProviderFields, ProviderTrial, TrialResult};

pub struct Preset {
    name: &'static str,
    dialect: Dialect,
    base_url: &'static str,
    /// A safe guess, until the provider's list or the admin says more.
    window: u32,
}

pub static PRESETS: [Preset; 7] = [
    Preset { name: "OpenAI", dialect: Dialect::Openai, base_url: "https://api.openai.com/v1", window: 128_000 },
    Preset { name: "Anthropic", dialect: Dialect::Anthropic, base_url: "https://api.anthropic.com", window: 200_000 },
    Preset {
        name: "Gemini",
        dialect: Dialect::Gemini,
        base_url: "https://generativelanguage.googleapis.com",
        window: 200_000,
    },
    Preset {
        name: "DeepSeek",
        dialect: Dialect::OpenaiCompatible,
        base_url: "https://api.deepseek.com/v1",
        window: 128_000,
    },
    Preset {
        name: "OpenRouter",
        dialect: Dialect::OpenaiCompatible,
        base_url: "https://openrouter.ai/api/v1",
        window: 32_768,
    },
    // Ollama sets aside memory for whatever window it is asked for.
    Preset { name: "Ollama", dialect: Dialect::Ollama, base_url: "http://127.0.0.1:11434", window: 8192 },
    Preset { name: "", dialect: Dialect::OpenaiCompatible, base_url: "", window: 32_768 },
];

impl Preset {
    pub fn label(&self) -> &'static str {
        if self.name.is_empty() { texts().compatible_server } else { self.name }
    }

    pub fn blank(&self) -> Provider {
        let Self { dialect, window, .. } = *self;
        let (id, base_url, model) = (String::new(), self.base_url.to_owned(), String::new());
        Provider { id, dialect, base_url, model, window, temperature: Some(0.3), has_key: false, chosen: false }
    }
}

/// A provider with an empty id has not been saved yet.
pub fn provider_dialog(title: &'static str, provider: Provider, close: Callback<()>) -> AnyView {
    let (t, dialect, trying) = (texts(), provider.dialect, Task::default());
    let id = StoredValue::new(Some(provider.id).filter(|id| !id.is_empty()));
    let temperature = provider.temperature.map(|value| value.to_string()).unwrap_or_default();
    let [base_url, key, model, window, temperature] =
        [provider.base_url, String::new(), provider.model, provider.window.to_string(), temperature].map(RwSignal::new);
    let (listed, outcome) = (RwSignal::new(Vec::<ListedModel>::new()), RwSignal::new(None::<String>));
    let trial = move || ProviderTrial {
        id: id.get_value(),
        fields: ProviderFields {
            dialect,
            base_url: base_url.get_untracked(),
            model: model.get_untracked(),
            key: Some(key.get_untracked()).filter(|key| !key.is_empty()),
            window: window.read_untracked().parse().ok(),
            temperature: temperature.read_untracked().parse().ok(),
        },
    };
    let list = move |_| {
        let trial = (outcome.set(None), trial()).1;
        trying.run(async move {
            let models: List<ListedModel> = api::post("/providers/models", &trial).await?;
            outcome.try_set(Some(fill(t.models_listed, &count(models.items.len(), t.one_model, t.n_models))));
            if let ([only], true) = (models.items.as_slice(), trial.fields.model.is_empty()) {
                model.try_set(only.name.clone());
            }
            listed.try_set(models.items);
            Ok(())
        });
    };
    let test = move |_| {
        let trial = (outcome.set(None), trial()).1;
        trying.run(async move {
            let result: TrialResult = api::post("/providers/test", &trial).await?;
            outcome.try_set(Some(fill(&fill(t.test_passed, &result.milliseconds.to_string()), result.reply.trim())));
            Ok(())
        });
    };
    Effect::new(move || {
        let stated = listed.read().iter().find(|listed| listed.name == *model.read()).and_then(|listed| listed.window);
        stated.inspect(|stated| window.set(stated.to_string()));
    });
    let fields = view! {
        <label class="field">
            <span>{t.address}</span>
            <input type="url" required placeholder="http://127.0.0.1:8080/v1" bind:value=base_url />
        </label>
        <label class="field">
            <span>{t.api_key}</span>
            <input type="password" data-first=!base_url.read_untracked().is_empty() autocomplete="new-password" placeholder=if provider.has_key { t.key_is_stored } else { t.key_hint } bind:value=key />
        </label>
        <div class="field-row">
            <label class="field">
                <span>{t.model}</span>
                <input required list="listed-models" autocomplete="off" spellcheck="false" bind:value=model />
            </label>
            <button type="button" class="plain" on:click=list>{t.list_models}</button>
            <button type="button" class="plain" on:click=test>{t.test}</button>
        </div>
        <datalist id="listed-models">{move || listed.get().into_iter().map(|model| view! { <option value=model.name></option> }).collect_view()}</datalist>
        <div role="status">
            {move || trying.busy.get().then(|| view! { <p class="hint">{t.asking_provider}</p> })}
            {move || outcome.get().map(|outcome| notice(LuCheck, outcome.into_any()))}
        </div>
        {trying.error_line()}
        <div class="field-row">
            <label class="field"><span>{t.window}</span><input type="number" required min="1024" bind:value=window /></label>
            <label class="field">
                <span>{t.temperature}</span>
                <input type="number" min="0" max="2" step="any" placeholder=t.model_default bind:value=temperature />
            </label>
        </div>
    };
    let save = move |_| {
        let ProviderTrial { id, fields } = trial();
        async move {
            let _: Provider = match id {
                Some(id) => api::put(&format!("/providers/{id}"), &fields).await?,
                None => api::post("/providers", &fields).await?,
            };
            close.try_run(());
            Ok(())
        }
    };
    dialog("medium", title, close, form(t.save, fields.into_any(), save))
}
