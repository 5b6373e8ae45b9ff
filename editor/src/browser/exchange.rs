//! Keeps the copy in step with the server, one request at a time.

use std::cell::Cell;
use std::rc::Rc;

use futures::future::select;
use gloo_timers::future::TimeoutFuture;

use super::binding::Binding;
use super::server::{Failure, Server};

/// Keys that fall within this time share a request, and so a write to the server's disk.
const GATHER_MS: u32 = 120;
const RETRY_MS: u32 = 2000;

pub struct Exchange {
    server: Server,
    binding: Rc<Binding>,
    /// Every update up to this version has been received. `None` before the first answer.
    version: Cell<Option<u64>>,
    /// The highest version that was heard of since the last sync began.
    newest: Cell<u64>,
    sync_wanted: Cell<bool>,
    /// The server has lost updates, as after a restored backup.
    server_is_behind: Cell<bool>,
}

impl Exchange {
    pub fn new(server: Server, binding: Rc<Binding>) -> Self {
        let (version, newest, server_is_behind) = Default::default();
        Self { server, binding, version, newest, sync_wanted: Cell::new(true), server_is_behind }
    }

    pub fn hear(&self, version: u64, update: Option<Vec<u8>>) {
        self.newest.set(self.newest.get().max(version));
        if let Some(update) = update.filter(|_| self.version.get().is_some_and(|have| have + 1 == version)) {
            self.receive(version, update);
        } else if self.needs_sync() {
            self.binding.alarm.ring();
        }
    }

    pub fn resync(&self) {
        self.sync_wanted.set(true);
        self.binding.alarm.ring();
    }

    pub async fn run(self: Rc<Self>) {
        let page = &self.binding.page;
        loop {
            let outcome = self.step().await;
            let has_more = self.needs_sync() || !self.binding.unsent.borrow().is_empty();
            match &outcome {
                Ok(()) => page.status(if has_more { "saving" } else { "saved" }),
                Err(Failure::Passing) => page.status("offline"),
                Err(Failure::Refused(problem)) => page.refused(problem),
                Err(Failure::OutOfStep) => self.server_is_behind.set(true),
            }
            TimeoutFuture::new(GATHER_MS).await;
            match outcome {
                Ok(()) | Err(Failure::OutOfStep) if has_more => {}
                Err(Failure::Passing) => drop(select(TimeoutFuture::new(RETRY_MS), self.binding.alarm.wait()).await),
                _ => self.binding.alarm.wait().await,
            }
        }
    }

    fn needs_sync(&self) -> bool {
        self.sync_wanted.get() || self.server_is_behind.get() || self.version.get() < Some(self.newest.get())
    }

    async fn step(&self) -> Result<(), Failure> {
        if self.needs_sync() {
            self.sync().await.inspect_err(|_| self.sync_wanted.set(true))?;
        }
        let Some(update) = self.binding.unsent.borrow_mut().offer() else { return Ok(()) };
        self.server.store(&update).await?;
        self.binding.change_unsent(|unsent| unsent.confirm());
        Ok(())
    }

    async fn sync(&self) -> Result<(), Failure> {
        self.sync_wanted.set(false);
        self.newest.set(0);
        let (had, state_vector) = (self.version.get(), self.binding.replica.borrow().state_vector());
        let synced = self.server.sync(&state_vector).await?;
        self.receive(synced.version, synced.update);
        // Edits that were stored while the event stream was down never raised the version here.
        let is_ahead = had > Some(synced.version) || self.binding.replica.borrow().is_ahead_of(&synced.state_vector);
        if self.server_is_behind.take() || is_ahead {
            let missing = self.binding.replica.borrow().since(&synced.state_vector);
            self.binding.change_unsent(|unsent| {
                *unsent = Default::default();
                unsent.add(missing);
            });
        }
        Ok(())
    }

    fn receive(&self, version: u64, update: Vec<u8>) {
        self.version.set(Some(version));
        self.binding.receive(version, update);
    }
}
