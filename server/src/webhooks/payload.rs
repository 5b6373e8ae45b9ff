//! What a webhook is told of each event. It is worked out for each attempt, as the webhook's owner.

use cothread_app::paths;
use cothread_app::wire::{Document, WebhookEvent};
use serde::Serialize;
use serde_json::{Value, json};

use crate::db::{Db, record};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::Caller;
use crate::{clock, documents, runs, todos};

const MOST_OCCURRENCES: i64 = 20;

record! {
    pub(super) struct Occasion {
        pub event: WebhookEvent,
        pub subject: Id,
        pub at: i64,
    }
}

impl Occasion {
    /// `None` if `owner` may not hear of it, or its subject has gone.
    pub(super) async fn payload(&self, site: &Site, owner: Id) -> Result<Option<String>> {
        let (db, base) = (&site.db, site.address().await?);
        let data = match self.event {
            WebhookEvent::TodoCreated => self.todo(db, owner, &base).await?,
            WebhookEvent::RunFinished => {
                linked(runs::describe(db, owner, self.subject).await, &base, paths::run(&self.subject.to_string()))?
            }
            WebhookEvent::DocumentCreated => {
                let document = documents::read(db, &Caller::absent(db, owner).await?, self.subject).await;
                let absolute =
                    |it: Document| Document { content: it.content.replace("](/c/", &format!("]({base}/c/")), ..it };
                linked(document.map(absolute), &base, paths::document(&self.subject.to_string()))?
            }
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
}

/// What the API would give, with the address of its page. `None` where the API would refuse.
fn linked(found: Result<impl Serialize>, base: &str, page: String) -> Result<Option<Value>> {
    let mut data = match found {
        Err(refusal) if refusal.status.is_client_error() => return Ok(None),
        found => json!(found?),
    };
    data["url"] = format!("{base}{page}").into();
    Ok(Some(data))
}
