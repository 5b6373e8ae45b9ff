//! Queues an event for people's webhooks, in the transaction that causes it. `webhooks` delivers it.

use cothread_app::wire::WebhookEvent;

use crate::clock;
use crate::db::{Tx, args, for_rows, sql, stored_by_name};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::collaborates;

stored_by_name!(WebhookEvent);

/// `subject` is the run, the todo or the document. Only those who read all of `conversation` hear of it.
pub async fn announce(tx: &mut Tx, event: WebhookEvent, subject: Id, conversation: Id) -> Result<()> {
    const QUEUE: &str = "INSERT INTO webhook_deliveries (id, webhook, event, subject, due, created_at) {rows}";
    let text = format!(
        "SELECT w.id FROM webhooks w WHERE w.enabled AND replace(w.events, $1, '') <> w.events AND {}",
        collaborates("$2", "w.owner", "$3")
    );
    let now = clock::now();
    let listening: Vec<Id> = sql!(text, event, conversation, now).all(&mut *tx).await?;
    let rows = listening.into_iter().map(|webhook| args![Id::random(), webhook, event, subject, now, now]);
    for_rows(QUEUE, rows).run(tx).await?;
    Ok(())
}
