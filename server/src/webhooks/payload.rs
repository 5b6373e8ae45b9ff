//! What a webhook is told of each event. It is worked out for each attempt, as the webhook's owner.

use cothread_app::paths;
use cothread_app::wire::WebhookEvent;
use serde_json::{Value, json};

use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::collaborates;
use crate::{clock, todos};

const MOST_OCCURRENCES: i64 = 20;

record! {
    pub(super) struct Occasion {
        pub event: WebhookEvent,
        pub subject: Id,
        pub conversation: Id,
        pub at: i64,
    }
}

impl Occasion {
    /// `None` if `owner` may not hear of it, or its subject has gone.
    pub(super) async fn payload(&self, site: &Site, owner: Id) -> Result<Option<String>> {
        let db = &site.db;
        let base = match &site.public_url {
            Some(url) => url.to_string(),
            None => sql!("SELECT COALESCE(address, '') FROM workspace").one(db).await?,
        };
        let data = match self.event {
            WebhookEvent::TodoCreated => self.todo(db, owner, &base).await?,
            WebhookEvent::RunFinished | WebhookEvent::DocumentCreated => self.in_conversation(db, owner, &base).await?,
            WebhookEvent::Test => Some(json!({"id": self.subject.to_string()})),
        };
        Ok(data.map(|data| json!({"type": self.event, "timestamp": clock::rfc3339(self.at), "data": data}).to_string()))
    }

    async fn todo(&self, db: &Db, owner: Id, base: &str) -> Result<Option<Value>> {
        let Some(todo) = todos::describe(db, owner, self.subject, MOST_OCCURRENCES).await? else { return Ok(None) };
        let mut data = json!(todo);
        data["url"] = format!("{base}{}", paths::todo(&todo.id)).into();
        for (at, it) in todo.occurrences.iter().enumerate() {
            data["occurrences"][at]["url"] =
                format!("{base}{}", paths::message(&it.conversation_id, it.position)).into();
        }
        Ok(Some(data))
    }

    /// For a subject that whoever reads all of its conversation may know of.
    async fn in_conversation(&self, db: &Db, owner: Id, base: &str) -> Result<Option<Value>> {
        let text = format!("SELECT title FROM conversations WHERE id = $1 AND {}", collaborates("$1", "$2", "$3"));
        let title: Option<String> = sql!(text, self.conversation, owner, clock::now()).optional(db).await?;
        let (id, conversation) = (self.subject.to_string(), self.conversation.to_string());
        let url = format!("{base}{}", paths::conversation(&conversation));
        Ok(title.map(|title| json!({"id": id, "conversation_id": conversation, "title": title, "url": url})))
    }
}
