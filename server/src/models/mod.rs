//! Which model answers: the one named at start, else the provider that an admin chose, else the starter.

mod providers;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cothread_app::wire::{AgentFields, CurrentModel, ModelSource};
use cothread_llm::{
    ChatMessage, Client, Ending, Endpoint, Failure, FailureKind, Piece, Pieces, Prompt, Role, Starter, Tool,
};
use futures::StreamExt;
use parking_lot::Mutex;
pub use providers::routes;

use crate::feed::Hub;
use crate::id::Id;
use crate::problem::Result;
use crate::site::state_with_site;

/// For a model whose window nobody has stated. If it is smaller, the provider's refusal corrects this.
pub const DEFAULT_WINDOW: u32 = 32_768;
pub const DEFAULT_TEMPERATURE: f64 = 0.3;
/// Someone may restart a local server with a larger window, so what it said is not believed for ever.
const STATED_WINDOW_LIFE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Models {
    hub: Hub,
    client: Client,
    starter: Arc<Model>,
    fixed: Option<Remote>,
    /// By model: the window that its provider stated when it last refused a prompt, and when. A change of settings forgets it.
    stated_windows: Arc<Mutex<HashMap<String, (u32, Instant)>>>,
}
state_with_site!(Models, |models| models.hub.site);

/// A model at a provider.
#[derive(Clone)]
pub struct Remote {
    pub endpoint: Endpoint,
    pub model: String,
    pub window: u32,
    pub temperature: Option<f64>,
}

#[derive(Clone)]
pub struct Model {
    name: String,
    window: u32,
    temperature: Option<f64>,
    source: ModelSource,
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    Starter(Starter),
    Remote(Client, Endpoint),
    /// The stored key can't be read. Falling back to another model would hide that.
    Locked,
}

impl Models {
    pub fn new(hub: Hub, fixed: Option<Remote>, starter: String) -> Self {
        let starter = Model {
            name: starter.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned(),
            window: Starter::WINDOW,
            temperature: Some(DEFAULT_TEMPERATURE),
            source: ModelSource::Starter,
            backend: Backend::Starter(Starter::new(starter)),
        };
        Self { hub, client: Client::new(), starter: Arc::new(starter), fixed, stated_windows: Arc::default() }
    }

    pub async fn current(&self) -> Result<Model> {
        self.at_provider(None).await
    }

    /// An agent's model: the workspace's, unless it names a provider that is still there.
    pub async fn of(&self, agent: &AgentFields) -> Result<Model> {
        let mut model = self.at_provider(agent.provider_id.as_ref().and_then(|id| id.parse().ok())).await?;
        model.narrow_to(agent.window);
        Ok(Model { temperature: agent.temperature.or(model.temperature), ..model })
    }

    async fn at_provider(&self, id: Option<Id>) -> Result<Model> {
        let saved = match (providers::named(&self.hub.site, id).await?, &self.fixed) {
            (None, Some(fixed)) => return Ok(self.at(fixed.clone(), ModelSource::Environment)),
            (None, None) => providers::chosen(&self.hub.site).await?,
            (named, _) => named,
        };
        Ok(match saved {
            None => Model::clone(&self.starter),
            Some((remote, true)) => self.at(remote, ModelSource::Settings),
            Some((remote, false)) => Model { backend: Backend::Locked, ..self.at(remote, ModelSource::Settings) },
        })
    }

    fn at(&self, Remote { endpoint, model, window, temperature }: Remote, source: ModelSource) -> Model {
        let stated =
            self.stated_windows.lock().get(&model).copied().filter(|(_, when)| when.elapsed() < STATED_WINDOW_LIFE);
        let window = stated.map_or(window, |(stated, _)| window.min(stated));
        Model { name: model, window, temperature, source, backend: Backend::Remote(self.client.clone(), endpoint) }
    }

    /// The budget to try after a prompt of about `refused` tokens was too long.
    pub fn shrunk_budget(&self, model: &Model, stated_window: Option<u32>, refused: usize) -> usize {
        let smaller = stated_window.filter(|stated| *stated < model.window);
        if let Some(window) = smaller {
            self.stated_windows.lock().insert(model.name.clone(), (window, Instant::now()));
        }
        smaller.map_or(usize::MAX, prompt_budget).min(refused * 2 / 3)
    }
}

pub fn lasting(message: &str) -> Failure {
    Failure { kind: FailureKind::Lasting, message: message.to_owned() }
}

fn reply_tokens(window: u32) -> u32 {
    (window / 4).min(8192)
}

fn prompt_budget(window: u32) -> usize {
    (window - reply_tokens(window)) as usize
}

impl Model {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn temperature(&self) -> Option<f64> {
        self.temperature
    }

    pub fn describe(&self) -> CurrentModel {
        CurrentModel { name: self.name.clone(), source: self.source }
    }

    pub fn window(&self) -> u32 {
        self.window
    }

    /// For when the provider has stated a smaller window than the settings.
    pub fn narrow_to(&mut self, stated_window: Option<u32>) {
        self.window = self.window.min(stated_window.unwrap_or(u32::MAX));
    }

    /// The starter talks, but it can't call a tool, and what it would call a summary is not one.
    pub fn is_capable(&self) -> bool {
        self.source != ModelSource::Starter
    }

    pub fn prompt_budget(&self) -> usize {
        prompt_budget(self.window)
    }

    /// One answer with no tools, cut off soon after `most_bytes`.
    pub async fn complete(
        &self,
        instructions: String,
        given: String,
        most_bytes: usize,
    ) -> std::result::Result<String, Failure> {
        let prompt = vec![ChatMessage::new(Role::System, instructions), ChatMessage::new(Role::User, given)];
        let (mut pieces, mut text) = (self.stream(prompt, Vec::new()), String::new());
        while text.len() <= most_bytes {
            match pieces.next().await.ok_or_else(|| lasting("The reply broke off."))?? {
                Piece::Text(more) => text += &more,
                Piece::End(Ending::Filtered) => return Err(lasting("The provider's content filter refused.")),
                Piece::End(_) => break,
                _ => {}
            }
        }
        Ok(text)
    }

    pub fn stream(&self, messages: Vec<ChatMessage>, tools: Vec<Tool>) -> Pieces {
        let Self { window, temperature, .. } = *self;
        let prompt = Prompt {
            model: self.name.clone(),
            messages,
            tools,
            temperature,
            window,
            reply_tokens: reply_tokens(window),
        };
        match &self.backend {
            Backend::Starter(starter) => starter.stream(prompt),
            Backend::Remote(client, endpoint) => client.stream(endpoint, prompt),
            Backend::Locked => {
                let message = "The provider's key was stored under another secret key. An admin must enter it again.";
                futures::stream::iter([Err(lasting(message))]).boxed()
            }
        }
    }
}

/// An address that a request can be sent to, with no secret in it.
pub fn checked_base_url(text: &str) -> std::result::Result<String, String> {
    match url::Url::parse(text.trim()) {
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            Err("The address holds a name or password. Give the key separately.".into())
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(text.trim().trim_end_matches('/').to_owned()),
        _ => Err("The address must start with http:// or https://.".into()),
    }
}
