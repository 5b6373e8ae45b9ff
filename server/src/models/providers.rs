//! The providers that admins save, try out and choose between.

use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{
    Choice, CurrentModel, Dialect, Event, List, ListedModel, ModelSource, Provider, ProviderFields, ProviderTrial,
    TrialResult,
};
use cothread_llm::{ChatMessage, Endpoint, Piece, Role};
use futures::TryStreamExt;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{DEFAULT_WINDOW, Models, Remote, checked_base_url};
use crate::agents::Agent;
use crate::clock;
use crate::db::{record, sql};
use crate::id::Id;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Admin, Anyone, Caller};

const SELECT: &str = "SELECT id, dialect, base_url, sealed_key, model, window_tokens, temperature,
    chosen_order = (SELECT MAX(chosen_order) FROM providers) FROM providers";
const NEXT_ORDER: &str = "(SELECT COALESCE(MAX(chosen_order), 0) + 1 FROM providers)";
const TRIAL_PATIENCE: Duration = Duration::from_secs(50);

pub fn routes(models: Models) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(current_model))
        .routes(routes!(list_saved_models))
        .routes(routes!(list_providers, add_provider))
        .routes(routes!(change_provider, remove_provider))
        .routes(routes!(choose_provider))
        .routes(routes!(list_models))
        .routes(routes!(try_provider))
        .with_state(models)
}

record! {
    struct Saved {
        id: Id,
        dialect: Dialect,
        base_url: String,
        sealed_key: Option<String>,
        model: String,
        window: i64,
        temperature: Option<f64>,
        chosen: bool,
    }
}

impl Saved {
    async fn find(site: &Site, id: Id) -> Result<Self> {
        sql!(format!("{SELECT} WHERE id = $1"), id).optional(&site.db).await?.ok_or_else(Problem::not_found)
    }

    /// Checks `fields`. A stored key is kept only for the address that it was given for, so it can't be sent elsewhere.
    fn from_fields(site: &Site, fields: ProviderFields, before: Option<Self>) -> Result<Self> {
        let invalid = |detail: &str| Problem::invalid("bad_request", detail);
        let base_url = checked_base_url(&fields.base_url).map_err(|detail| Problem::invalid("bad_address", detail))?;
        let window = fields.window.unwrap_or(DEFAULT_WINDOW);
        if !(1024..=100_000_000).contains(&window) {
            return Err(invalid("The window must be from 1,024 to 100,000,000 tokens."));
        }
        if fields.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
            return Err(invalid("The temperature must be from 0 to 2."));
        }
        let (id, chosen) = before.as_ref().map_or((Id::random(), true), |before| (before.id, before.chosen));
        let sealed_key = match (fields.key.as_deref().map(str::trim), before) {
            (Some(""), _) | (None, None) => None,
            (Some(key), _) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                return Err(invalid("The key holds a space or a character that no key has. Paste it again."));
            }
            (Some(key), _) => Some(site.vault.seal(key)?),
            (None, Some(before)) if before.sealed_key.is_some() && before.base_url != base_url => {
                return Err(Problem::invalid("key_needed", "The address has changed, so enter the key again."));
            }
            (None, Some(before)) => before.sealed_key,
        };
        let ProviderFields { dialect, model, temperature, .. } = fields;
        Ok(Self { id, dialect, base_url, sealed_key, model, window: window.into(), temperature, chosen })
    }

    /// The model, and whether its key could be read.
    fn open(self, site: &Site) -> (Remote, bool) {
        let dialect = match self.dialect {
            Dialect::OpenaiCompatible => cothread_llm::Dialect::OpenAiCompatible,
            Dialect::Openai => cothread_llm::Dialect::OpenAi,
            Dialect::Anthropic => cothread_llm::Dialect::Anthropic,
            Dialect::Gemini => cothread_llm::Dialect::Gemini,
            Dialect::Ollama => cothread_llm::Dialect::Ollama,
        };
        let key = self.sealed_key.as_ref().and_then(|sealed| site.vault.unseal(sealed));
        let readable = key.is_some() == self.sealed_key.is_some();
        let endpoint = Endpoint { dialect, base_url: self.base_url, key };
        (Remote { endpoint, model: self.model, window: self.window as u32, temperature: self.temperature }, readable)
    }

    async fn store(mut self, site: &Site) -> Result<Json<Provider>> {
        let text = format!(
            "INSERT INTO providers (id, dialect, base_url, sealed_key, model, window_tokens, temperature, created_at, chosen_order)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, {NEXT_ORDER}) ON CONFLICT (id) DO UPDATE
             SET dialect = $2, base_url = $3, sealed_key = $4, model = $5, window_tokens = $6, temperature = $7"
        );
        self.model = input::label("model's name", &self.model, 200)?;
        let Self { id, dialect, window, temperature, .. } = self;
        let key = self.sealed_key.clone();
        sql!(text, id, dialect, &self.base_url, key, &self.model, window, temperature, clock::now())
            .run(&site.db)
            .await?;
        Ok(Json(self.describe()))
    }

    fn describe(self) -> Provider {
        let Self { id, dialect, base_url, sealed_key, model, window, temperature, chosen } = self;
        let has_key = sealed_key.is_some();
        Provider { id: id.to_string(), dialect, base_url, model, window: window as u32, temperature, has_key, chosen }
    }
}

impl Models {
    /// Passes on the answer to a change of the settings, once everyone knows of it.
    fn changed<T>(&self, answer: Result<T>) -> Result<T> {
        self.stated_windows.lock().clear();
        self.hub.tell_everyone(&Event::Model {});
        answer
    }
}

/// The chosen provider's model, and whether its key could be read.
pub async fn chosen(site: &Site) -> Result<Option<(Remote, bool)>> {
    let saved: Option<Saved> = sql!(format!("{SELECT} ORDER BY chosen_order DESC LIMIT 1")).optional(&site.db).await?;
    Ok(saved.map(|saved| saved.open(site)))
}

pub async fn named(site: &Site, id: Option<Id>) -> Result<Option<(Remote, bool)>> {
    let Some(id) = id else { return Ok(None) };
    let saved: Option<Saved> = sql!(format!("{SELECT} WHERE id = $1"), id).optional(&site.db).await?;
    Ok(saved.map(|saved| saved.open(site)))
}

/// List the saved models that an agent can be given.
#[utoipa::path(get, path = "/models", tag = "models", responses((status = 200, body = List<Choice>)))]
async fn list_saved_models(State(site): State<Site>, _: Caller) -> Result<Json<List<Choice>>> {
    let saved: Vec<(Id, String)> = sql!("SELECT id, model FROM providers ORDER BY model, id").all(&site.db).await?;
    let choice = |(id, name): (Id, String)| Choice { id: id.to_string(), name, description: String::new() };
    Ok(Json(List { items: saved.into_iter().map(choice).collect() }))
}

async fn on_trial(site: &Site, trial: ProviderTrial) -> Result<Remote> {
    let before = match trial.id {
        Some(id) => Some(Saved::find(site, id.parse()?).await?),
        None => None,
    };
    Ok(Saved::from_fields(site, trial.fields, before)?.open(site).0)
}

fn provider_failed(cause: impl ToString) -> Problem {
    Problem::invalid("provider", cause.to_string())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct OfAgent {
    /// An agent's id. By default, the workspace's model.
    agent: Option<String>,
}

/// The model that answers questions now.
#[utoipa::path(get, path = "/model", tag = "models", params(OfAgent), responses((status = 200, body = CurrentModel)))]
async fn current_model(
    State(models): State<Models>,
    Anyone(caller): Anyone,
    Query(of): Query<OfAgent>,
) -> Result<Json<CurrentModel>> {
    if caller.guest && caller.readable_conversations(&models.hub.site.db, None, None).await?.is_empty() {
        caller.needs_account()?;
    }
    let model = match of.agent {
        Some(id) => models.of(&Agent::find(&models.hub.site.db, id.parse()?).await?.fields).await?,
        None => models.current().await?,
    };
    Ok(Json(model.describe()))
}

/// List the saved providers (admins).
#[utoipa::path(get, path = "/providers", tag = "models", responses((status = 200, body = List<Provider>)))]
async fn list_providers(State(site): State<Site>, _: Admin) -> Result<Json<List<Provider>>> {
    let saved = sql!(format!("{SELECT} ORDER BY created_at")).all(&site.db).await?;
    Ok(Json(List { items: saved.into_iter().map(Saved::describe).collect() }))
}

/// Save a provider and choose it (admins).
#[utoipa::path(post, path = "/providers", tag = "models", request_body = ProviderFields,
    responses((status = 201, body = Provider)))]
async fn add_provider(
    State(models): State<Models>,
    _: Admin,
    Json(fields): Json<ProviderFields>,
) -> Result<(StatusCode, Json<Provider>)> {
    let site = &models.hub.site;
    models.changed(Ok((StatusCode::CREATED, Saved::from_fields(site, fields, None)?.store(site).await?)))
}

/// Change a saved provider (admins).
#[utoipa::path(put, path = "/providers/{id}", tag = "models", request_body = ProviderFields,
    responses((status = 200, body = Provider)))]
async fn change_provider(
    State(models): State<Models>,
    _: Admin,
    Path(id): Path<Id>,
    Json(fields): Json<ProviderFields>,
) -> Result<Json<Provider>> {
    let site = &models.hub.site;
    models.changed(Saved::from_fields(site, fields, Some(Saved::find(site, id).await?))?.store(site).await)
}

/// Remove a provider and its key (admins).
#[utoipa::path(delete, path = "/providers/{id}", tag = "models", responses((status = 204)))]
async fn remove_provider(State(models): State<Models>, _: Admin, Path(id): Path<Id>) -> Result<StatusCode> {
    let site = &models.hub.site;
    let removed = sql!("DELETE FROM providers WHERE id = $1", id).run(&site.db).await? > 0;
    models.changed(removed.then_some(StatusCode::NO_CONTENT).ok_or_else(Problem::not_found))
}

/// Make a provider the one that answers (admins).
#[utoipa::path(post, path = "/providers/{id}/choose", tag = "models", responses((status = 204)))]
async fn choose_provider(State(models): State<Models>, _: Admin, Path(id): Path<Id>) -> Result<StatusCode> {
    let site = &models.hub.site;
    let chosen =
        sql!(format!("UPDATE providers SET chosen_order = {NEXT_ORDER} WHERE id = $1"), id).run(&site.db).await? > 0;
    models.changed(chosen.then_some(StatusCode::NO_CONTENT).ok_or_else(Problem::not_found))
}

/// Ask a provider which models it has (admins).
#[utoipa::path(post, path = "/providers/models", tag = "models", request_body = ProviderTrial,
    responses((status = 200, body = List<ListedModel>)))]
async fn list_models(
    State(models): State<Models>,
    _: Admin,
    Json(trial): Json<ProviderTrial>,
) -> Result<Json<List<ListedModel>>> {
    let listed =
        models.client.models(&on_trial(&models.hub.site, trial).await?.endpoint).await.map_err(provider_failed)?;
    Ok(Json(List {
        items: listed.into_iter().map(|model| ListedModel { name: model.name, window: model.window }).collect(),
    }))
}

/// Put one short question to a provider (admins).
#[utoipa::path(post, path = "/providers/test", tag = "models", request_body = ProviderTrial,
    responses((status = 200, body = TrialResult)))]
async fn try_provider(
    State(models): State<Models>,
    _: Admin,
    Json(trial): Json<ProviderTrial>,
) -> Result<Json<TrialResult>> {
    input::label("model's name", &trial.fields.model, 200)?;
    let model = models.at(on_trial(&models.hub.site, trial).await?, ModelSource::Settings);
    let started = Instant::now();
    let mut pieces = model.stream(vec![ChatMessage::new(Role::User, "Say hello in five words.".into())], Vec::new());
    let mut reply = String::new();
    let read = async {
        while reply.len() < 200
            && let Some(piece) = pieces.try_next().await.map_err(provider_failed)?
        {
            if let Piece::Text(text) = piece {
                reply.push_str(&text);
            }
        }
        Ok::<(), Problem>(())
    };
    let slow = |_| provider_failed(format!("The model gave no answer in {} s.", TRIAL_PATIENCE.as_secs()));
    tokio::time::timeout(TRIAL_PATIENCE, read).await.map_err(slow)??;
    if reply.trim().is_empty() {
        return Err(provider_failed("The model ended without writing a reply."));
    }
    Ok(Json(TrialResult { reply, milliseconds: started.elapsed().as_millis() as u64 }))
}
