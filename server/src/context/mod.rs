//! What the model is given: instructions, the summary, pinned, recent and recalled messages, and the question.

mod documents;
pub mod extract;
mod files;
pub mod folding;
mod gather;
mod learnt;
pub mod lines;
mod memory;
mod pins;
pub mod room;
mod snapshot;
pub mod steps;
mod unfolded;
mod wording;

use cothread_app::wire::ReplyContext;
pub use gather::Asking;
pub use pins::MAX_PINNED;
pub use snapshot::{Record, forget_snapshots};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::agents::Agent;
use crate::db::sql;
use crate::feed::Hub;
use crate::id::Id;
use crate::models::Models;
use crate::problem::Result;
use crate::search::Search;
use crate::site::state_with_site;
use crate::viewer::Collaborator;

#[derive(Clone)]
pub struct Contexts {
    pub hub: Hub,
    pub models: Models,
    pub search: Search,
}
state_with_site!(Contexts, |contexts| contexts.hub.site);

pub fn routes(contexts: Contexts) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(memory::read_memory, memory::change_memory))
        .routes(routes!(pins::pin, pins::unpin))
        .with_state(contexts)
}

impl Contexts {
    pub async fn recorded(&self, viewer: &Collaborator, reply: i64) -> Result<Option<ReplyContext>> {
        let context = snapshot::Context::load(&self.hub.site, viewer.conversation(), reply, viewer.caller.id).await?;
        Ok(context.map(|context| context.describe(false)))
    }

    /// The context of a reply, or of the reply to a question. Where none was recorded, what it would be today.
    pub async fn as_it_stood(&self, viewer: &Collaborator, position: i64) -> Result<ReplyContext> {
        const CHOSEN: &str = "SELECT position FROM messages
            WHERE conversation = $1 AND reply_to = $2 AND author_type = 'agent' AND NOT replaced";
        let (site, conversation) = (&self.hub.site, viewer.conversation());
        let message = viewer.message(site, position).await?;
        let reply = sql!(CHOSEN, conversation, position).optional(&site.db).await?.unwrap_or(position);
        if let Some(recorded) = self.recorded(viewer, reply).await? {
            return Ok(recorded);
        }
        Ok(self.as_usual(conversation, message.question().unwrap_or(position)).await?.describe(true))
    }

    /// What the conversation's agent would be given for a question, whoever asked it.
    async fn as_usual(&self, conversation: Id, question: i64) -> Result<snapshot::Context> {
        let agent = Agent::of(&self.hub.site.db, conversation).await?;
        let model = self.models.of(&agent.fields).await?;
        let asking = Asking { conversation, question, agent: &agent, private_to: None, has_files: true };
        self.gather(asking, &model, model.prompt_budget()).await
    }
}
