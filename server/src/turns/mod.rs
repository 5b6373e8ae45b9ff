//! Turns: the durable queue of questions, and the workers that answer them one at a time for each conversation.

mod answerers;
mod calling;
mod choice;
mod dispatch;
mod ending;
mod journal;
mod lease;
mod queue;
mod relay;
mod requests;
mod routes;
mod worker;

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRef;
pub use choice::fall_back_to_earlier_reply;
use cothread_llm::estimate_tokens;
use parking_lot::Mutex;
pub use queue::enqueue;
pub use requests::decide;
pub use routes::routes;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::agents::Agent;
use crate::apps::builder::Builder;
use crate::context::{Contexts, Record};
use crate::feed::{Hub, LiveReply};
use crate::id::Id;
use crate::models::Model;
use crate::site::state_with_site;
use crate::tools::Sandboxes;
use crate::usage::Tokens;

#[derive(Clone)]
pub struct Turns(Arc<Workers>);
state_with_site!(Turns, |turns| turns.hub.site);

pub struct Workers {
    pub hub: Hub,
    pub contexts: Contexts,
    pub sandboxes: Sandboxes,
    running: Mutex<HashMap<Id, Arc<Running>>>,
    /// Conversations whose queue may have a turn ready.
    woken: Mutex<HashSet<Id>>,
    any_woken: Notify,
    stopping: CancellationToken,
}

/// Who answers a turn.
struct Answerer {
    agent: Agent,
    model: Model,
    /// The built-in skill, if the question woke it.
    builder: Option<Builder>,
}

/// A turn that this node has claimed.
struct Running {
    conversation: Id,
    question: i64,
    asker: Id,
    by_guest: bool,
    answerer: Arc<Answerer>,
    /// Its reply is one that an earlier attempt began.
    is_again: bool,
    /// Every write for this turn checks that the queue still holds this lease.
    lease: Id,
    reply: Arc<LiveReply>,
    unsaved: Mutex<Unsaved>,
    halted: CancellationToken,
}

/// What the next checkpoint has to write.
#[derive(Default)]
struct Unsaved {
    snapshot: Option<Record>,
    saved_bytes: usize,
    /// What the reply's finished model calls have used.
    tokens: Tokens,
    /// For the call under way: an estimate of its input, and how long the reply's text and reasoning were before it.
    calling: Option<(usize, usize, usize)>,
}

impl Running {
    /// With an estimate for a call under way, once that has written something.
    fn tokens(&self) -> Tokens {
        let (text, unsaved) = (self.reply.text.lock(), self.unsaved.lock());
        let Some((input, content, reasoning)) = unsaved.calling else { return unsaved.tokens };
        let output = estimate_tokens(&text.content[content..]) + estimate_tokens(&text.reasoning[reasoning..]);
        unsaved.tokens + Tokens { input: if output > 0 { input as i64 } else { 0 }, output: output as i64 }
    }
}

impl Deref for Turns {
    type Target = Workers;

    fn deref(&self) -> &Workers {
        &self.0
    }
}

impl FromRef<Turns> for Hub {
    fn from_ref(turns: &Turns) -> Self {
        turns.hub.clone()
    }
}

impl Turns {
    pub fn start(contexts: Contexts, sandboxes: Sandboxes) -> Self {
        let (running, woken, any_woken, stopping) = Default::default();
        let turns = Self(Arc::new(Workers {
            hub: contexts.hub.clone(),
            contexts,
            sandboxes,
            running,
            woken,
            any_woken,
            stopping,
        }));
        tokio::spawn(turns.clone().dispatch());
        tokio::spawn(turns.clone().keep_leases());
        turns
    }

    /// Call after a commit that may have made a turn ready. The queue is also polled, so a lost call only delays.
    pub fn wake(&self, conversations: impl IntoIterator<Item = Id>) {
        for conversation in conversations {
            self.woken.lock().insert(conversation);
            self.any_woken.notify_one();
        }
    }

    fn release(&self, running: &Arc<Running>) {
        running.reply.text.lock().frozen = true;
        running.halted.cancel();
        self.hub.end_live(running.conversation, &running.reply);
        let mut all = self.running.lock();
        if all.get(&running.conversation).is_some_and(|current| Arc::ptr_eq(current, running)) {
            all.remove(&running.conversation);
        }
    }
}
