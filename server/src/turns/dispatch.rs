//! Claims the turns that are ready, together, and starts a worker for each.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{AuthorType, Status, Trouble};

use super::ending::Ending;
use super::queue::{self, Turn};
use super::{Answerer, Running, Turns, choice, journal, lease};
use crate::db::sql;
use crate::feed::{Change, Edit, LiveReply, ReplyText};
use crate::id::Id;
use crate::problem::{Result, contained};
use crate::viewer::MessageRow;
use crate::{agents, clock, learning, summaries};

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
                // Finds backoffs that have ended, leases and requests that have run out, and wake-ups that were lost.
                _ = poll.tick() => drop(contained(self.find_due()).await),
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

    async fn find_due(&self) -> Result<()> {
        const DUE: &str = "SELECT DISTINCT conversation, state = 'waiting' FROM turns WHERE due <= $1";
        const EXPIRE: &str = "UPDATE turns SET state = 'pending' WHERE state = 'waiting' AND due <= $1";
        let due: Vec<(Id, bool)> = sql!(DUE, clock::now()).all(&self.hub.site.db).await?;
        if due.iter().any(|(_, waiting)| *waiting) {
            sql!(EXPIRE, clock::now()).run(&self.hub.site.db).await?;
        }
        self.woken.lock().extend(due.into_iter().map(|(conversation, _)| conversation));
        Ok(())
    }

    async fn claim_ready(&self, conversations: HashSet<Id>, claimed: &mut Vec<Arc<Running>>) -> Result<()> {
        let is_ready = |turn: &Turn| turn.due <= clock::now();
        // Looked at without a lock first, since most wake-ups find an empty queue.
        let mut heads: Vec<Turn> = queue::heads(conversations).all(&self.hub.site.db).await?;
        heads.retain(is_ready);
        let ready: Vec<Id> = heads.iter().map(|turn| turn.conversation).collect();
        if ready.is_empty() {
            return Ok(());
        }
        let mut answerers = self.answerers(&heads).await?;
        let mut edit = Edit::begin(&self.hub, ready.clone()).await?;
        let heads: Vec<Turn> = queue::heads(ready.clone()).all(&mut edit.tx).await?;
        for turn in heads.into_iter().filter(is_ready) {
            if turn.attempts >= MAX_ATTEMPTS {
                let cause = "The server stopped while it was answering, on every attempt.".to_owned();
                self.end(&mut edit, &turn, Ending::Failed(Trouble::Model, cause)).await?;
                continue;
            }
            let Some((answerer, by_guest)) = answerers.remove(&(turn.conversation, turn.question, turn.asker)) else {
                // Another turn came to the front meanwhile.
                self.wake([turn.conversation]);
                continue;
            };
            let running = Arc::new(claim(&mut edit, &turn, answerer, by_guest).await?);
            // Listed while the conversation is still held, so that a stop always finds it.
            self.running.lock().insert(turn.conversation, running.clone());
            claimed.push(running);
        }
        edit.commit().await?;
        for running in claimed.drain(..) {
            self.hub.go_live(running.conversation, running.reply.clone());
            tokio::spawn(self.clone().work(running));
        }
        Ok(())
    }
}

async fn claim(edit: &mut Edit, turn: &Turn, answerer: Arc<Answerer>, by_guest: bool) -> Result<Running> {
    const TAKE: &str =
        "UPDATE turns SET state = 'dispatching', attempts = attempts + 1, reply = $3, lease = $4, due = $5,
        paused = FALSE, agent = $6 WHERE conversation = $1 AND question = $2";
    const RESTART: &str =
        "UPDATE messages SET status = 'streaming', attempt = attempt + $5, content = $6, reasoning = $7,
            last_error = NULL, trouble = NULL, replaced = FALSE, author_name = $3, model = $4
        WHERE conversation = $1 AND position = $2 RETURNING attempt";
    let Turn { conversation, question, .. } = *turn;
    edit.record(conversation, Change::State, question);
    if edit.is_run(conversation) {
        edit.refresh_sidebars([turn.asker]);
    }
    if turn.paused {
        // Summaries went ahead while it waited.
        summaries::outdate(edit, conversation, question).await?;
    }
    let earlier = choice::replies(edit, conversation, question).await?;
    let Answerer { agent, model, .. } = &*answerer;
    let author = if agent.id == agents::DEFAULT { model.name() } else { &agent.fields.name };
    // A retry keeps the reply's position, and goes on from its last step, so that no call is repeated.
    let failed = earlier.iter().rfind(|reply| reply.status == Status::Failed && !reply.deleted);
    let (begun, mut text) = (turn.reply.or(failed.map(|reply| reply.position)), ReplyText::default());
    let (position, attempt) = match begun {
        Some(position) => {
            if turn.reply.is_none() {
                edit.reopen(conversation, position).await?;
            }
            text = journal::text_of_steps(edit, conversation, position).await?;
            edit.record(conversation, Change::Text, position);
            let restart = sql!(
                RESTART,
                conversation,
                position,
                author,
                model.name(),
                i64::from(!turn.paused),
                &text.content,
                &text.reasoning
            );
            (position, restart.one(&mut edit.tx).await?)
        }
        None => {
            let mut reply = MessageRow {
                reply_to: Some(question),
                status: Status::Streaming,
                attempt: 1,
                model: Some(model.name().to_owned()),
                ..MessageRow::new(AuthorType::Agent, author.to_owned(), String::new())
            };
            edit.append(conversation, &mut reply, Change::State, None);
            (reply.position, reply.attempt)
        }
    };
    choice::choose(edit, conversation, &earlier, position).await?;
    let lease = Id::random();
    sql!(TAKE, conversation, question, position, lease, clock::after(lease::LIFE), agent.id).run(&mut edit.tx).await?;
    if agent.fields.memory {
        learning::put_off(&mut edit.tx, conversation, agent.id).await?;
    }
    let (reply, (unsaved, halted)) = (Arc::new(LiveReply { position, attempt, text: text.into() }), Default::default());
    Ok(Running {
        conversation,
        question,
        asker: turn.asker,
        by_guest,
        answerer,
        is_again: begun.is_some(),
        lease,
        reply,
        unsaved,
        halted,
    })
}
