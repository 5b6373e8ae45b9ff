//! Turns: the durable queue of questions, and the workers that answer them one at a time for each conversation.

mod choice;
mod dispatch;
mod ending;
mod lease;
mod queue;
mod routes;
mod worker;

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRef;
pub use choice::fall_back_to_earlier_reply;
use parking_lot::Mutex;
pub use queue::enqueue;
pub use routes::routes;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use crate::context::{Contexts, Record};
use crate::feed::{Hub, LiveReply};
use crate::id::Id;
use crate::site::state_with_site;

#[derive(Clone)]
pub struct Turns(Arc<Workers>);
state_with_site!(Turns, |turns| turns.hub.site);

pub struct Workers {
    pub hub: Hub,
    contexts: Contexts,
    running: Mutex<HashMap<Id, Arc<Running>>>,
    /// Conversations whose queue may have a turn ready.
    woken: Mutex<HashSet<Id>>,
    any_woken: Notify,
    stopping: CancellationToken,
}

/// A turn that this node has claimed.
struct Running {
    conversation: Id,
    question: i64,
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
    pub fn start(contexts: Contexts) -> Self {
        let (running, woken, any_woken, stopping) = Default::default();
        let turns =
            Self(Arc::new(Workers { hub: contexts.hub.clone(), contexts, running, woken, any_woken, stopping }));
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
