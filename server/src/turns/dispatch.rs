//! Claims the turns that are ready, together, and starts a worker for each.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{AuthorType, Status, Trouble};

use super::ending::Ending;
use super::queue::{self, Turn};
use super::{Running, Turns, choice, lease};
use crate::clock;
use crate::db::sql;
use crate::feed::{Change, Edit, LiveReply};
use crate::id::Id;
use crate::models::Model;
use crate::problem::{Result, contained};
use crate::viewer::MessageRow;

pub const MAX_ATTEMPTS: i64 = 5;
const POLL: Duration = Duration::from_millis(500);

impl Turns {
    pub(super) async fn dispatch(self) {
        let mut poll = tokio::time::interval(POLL);
        poll.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                () = self.stopping.cancelled() => return,
                // Finds backoffs that have ended, leases that have run out, and wake-ups that were lost.
                _ = poll.tick() => {
                    let due = sql!("SELECT DISTINCT conversation FROM turns WHERE due <= $1", clock::now());
                    match due.all::<Id>(&self.hub.site.db).await {
                        Ok(due) => self.woken.lock().extend(due),
                        Err(error) => tracing::error!("the queue could not be read: {error}"),
                    }
                }
                () = self.any_woken.notified() => {}
            }
            let mut woken = std::mem::take(&mut *self.woken.lock());
            woken.retain(|conversation| !self.running.lock().contains_key(conversation));
            let mut claimed = Vec::new();
            if contained(self.claim_ready(woken, &mut claimed)).await.is_err() {
                claimed.iter().for_each(|running| self.release(running));
            }
        }
    }

    async fn claim_ready(&self, conversations: HashSet<Id>, claimed: &mut Vec<Arc<Running>>) -> Result<()> {
        let is_ready = |turn: &Turn| turn.due <= clock::now();
        // Looked at without a lock first, since most wake-ups find an empty queue.
        let heads: Vec<Turn> = queue::heads(conversations).all(&self.hub.site.db).await?;
        let ready: Vec<Id> = heads.iter().filter(|turn| is_ready(turn)).map(|turn| turn.conversation).collect();
        if ready.is_empty() {
            return Ok(());
        }
        let model = Arc::new(self.contexts.models.current().await?);
        let mut edit = Edit::begin(&self.hub, ready.clone()).await?;
        let heads: Vec<Turn> = queue::heads(ready.clone()).all(&mut edit.tx).await?;
        for turn in heads.into_iter().filter(is_ready) {
            if turn.attempts >= MAX_ATTEMPTS {
                let cause = "The server stopped while it was answering, on every attempt.".to_owned();
                self.end(&mut edit, &turn, Ending::Failed(Trouble::Model, cause)).await?;
                continue;
            }
            let running = Arc::new(claim(&mut edit, &turn, &model).await?);
            // Listed while the conversation is still held, so that a stop always finds it.
            self.running.lock().insert(turn.conversation, running.clone());
            claimed.push(running);
        }
        edit.commit().await?;
        for running in claimed.drain(..) {
            self.hub.go_live(running.conversation, running.reply.clone());
            tokio::spawn(self.clone().work(running, model.clone()));
        }
        Ok(())
    }
}

async fn claim(edit: &mut Edit, turn: &Turn, model: &Model) -> Result<Running> {
    const TAKE: &str =
        "UPDATE turns SET state = 'dispatching', attempts = attempts + 1, reply = $3, lease = $4, due = $5
        WHERE conversation = $1 AND question = $2";
    const RESTART: &str =
        "UPDATE messages SET status = 'streaming', attempt = attempt + 1, content = '', reasoning = '',
            last_error = NULL, trouble = NULL, replaced = FALSE, author_name = $3, model = $3
        WHERE conversation = $1 AND position = $2 RETURNING attempt";
    let Turn { conversation, question, .. } = *turn;
    edit.record(conversation, Change::State, question);
    let earlier = choice::replies(edit, conversation, question).await?;
    // A retry keeps the reply's position and starts its text again.
    let failed =
        earlier.iter().rfind(|reply| reply.status == Status::Failed && !reply.deleted).map(|reply| reply.position);
    let (position, attempt) = match turn.reply.or(failed) {
        Some(position) => {
            if turn.reply.is_none() {
                edit.reopen(conversation, position).await?;
            }
            edit.record(conversation, Change::Text, position);
            (position, sql!(RESTART, conversation, position, model.name()).one(&mut edit.tx).await?)
        }
        None => {
            let mut reply = MessageRow {
                reply_to: Some(question),
                status: Status::Streaming,
                attempt: 1,
                model: Some(model.name().to_owned()),
                ..MessageRow::new(AuthorType::Agent, model.name().to_owned(), String::new())
            };
            edit.append(conversation, &mut reply, Change::State, None);
            (reply.position, reply.attempt)
        }
    };
    choice::choose(edit, conversation, &earlier, position).await?;
    let lease = Id::random();
    sql!(TAKE, conversation, question, position, lease, clock::after(lease::LIFE)).run(&mut edit.tx).await?;
    let reply = Arc::new(LiveReply::new(position, attempt));
    Ok(Running { conversation, question, lease, reply, unsaved: Default::default(), halted: Default::default() })
}
