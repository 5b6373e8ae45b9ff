//! Fan-out: one task for each watched audience serialises every event once, and its readers share the bytes.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::Instant;

use super::events::Batch;
use super::live::Sent;
use super::{Hub, LiveReply};
use crate::problem::{Result, contained};
use crate::viewer::Audience;

#[derive(Clone)]
pub enum Frame {
    Changes(Batch),
    /// Events that are not in the feed.
    Passing(Bytes),
    /// Check access again, and catch up from the feed.
    Rejoin,
}

pub struct Topic {
    pub audience: Audience,
    state: Mutex<State>,
    urgent: Notify,
    more_text: Notify,
}

struct State {
    cursor: i64,
    sent: Sent,
    readers: Vec<mpsc::Sender<Frame>>,
    feed_changed: bool,
    settling: Vec<oneshot::Sender<()>>,
    passing: Vec<u8>,
}

impl State {
    /// A reader whose mailbox is full is dropped. It notices once it has drained it, and catches up from the feed.
    fn send(&mut self, frame: &Frame) {
        self.readers.retain(|reader| reader.try_send(frame.clone()).is_ok());
    }
}

impl Topic {
    pub fn start(hub: &Hub, audience: Audience, cursor: i64) -> Arc<Self> {
        let (sent, readers, settling, passing) = Default::default();
        let state = State { cursor, sent, readers, feed_changed: true, settling, passing };
        let topic =
            Arc::new(Self { audience, state: Mutex::new(state), urgent: Notify::new(), more_text: Notify::new() });
        tokio::spawn(topic.clone().pump(hub.clone()));
        topic
    }

    /// Returns where the reader's frames will start: the cursor, and the reply's text up to that point.
    pub fn join(&self, reader: mpsc::Sender<Frame>, live: Option<&LiveReply>) -> (i64, Bytes) {
        let mut state = self.state.lock();
        state.readers.push(reader);
        (state.cursor, live.map(|live| live.events_between(Sent::default(), state.sent)).unwrap_or_default())
    }

    pub fn feed_changed(&self) {
        self.state.lock().feed_changed = true;
        self.urgent.notify_one();
    }

    pub fn text_grew(&self) {
        self.more_text.notify_one();
    }

    /// Queued behind the feed, so that it can't reach someone whose access ended before it.
    pub fn pass(&self, event: &[u8]) {
        self.state.lock().passing.extend_from_slice(event);
        self.urgent.notify_one();
    }

    /// Resolves once everything so far has been handed to the readers.
    pub fn settle(&self) -> oneshot::Receiver<()> {
        let (done, settled) = oneshot::channel();
        self.state.lock().settling.push(done);
        self.urgent.notify_one();
        settled
    }

    /// Forgets readers that have gone, and wakes the task if it has fallen behind `last_seq` or should end.
    pub fn check(&self, last_seq: i64) {
        let mut state = self.state.lock();
        state.readers.retain(|reader| !reader.is_closed());
        if state.cursor < last_seq || state.readers.is_empty() {
            state.feed_changed = true;
            self.urgent.notify_one();
        }
    }

    /// Lets anyone who waits go on, and returns true, if no reader is left.
    pub fn end_if_unread(&self) -> bool {
        let mut state = self.state.lock();
        if state.readers.is_empty() {
            state.settling.clear();
        }
        state.readers.is_empty()
    }

    async fn pump(self: Arc<Self>, hub: Hub) {
        let mut merge_until = Instant::now();
        loop {
            let settling = std::mem::take(&mut self.state.lock().settling);
            let passing = std::mem::take(&mut self.state.lock().passing);
            // Taken before the feed is read: a reply goes live after its first change, which so reaches readers first.
            let live = hub.live_for(self.audience);
            if contained(self.publish_feed(&hub)).await.is_err() {
                self.state.lock().readers.clear();
            }
            if !passing.is_empty() {
                self.state.lock().send(&Frame::Passing(passing.into()));
            }
            if let Some(live) = live
                && (!settling.is_empty() || Instant::now() >= merge_until)
                && let Some(readers) = self.publish_text(&live)
            {
                merge_until = Instant::now() + merge_window(readers);
            }
            drop(settling);
            if hub.retire(&self) {
                return;
            }
            let text_is_due = async {
                if Instant::now() < merge_until {
                    tokio::time::sleep_until(merge_until).await;
                }
                self.more_text.notified().await;
            };
            tokio::select! {
                biased;
                () = self.urgent.notified() => {}
                () = text_is_due => {}
            }
        }
    }

    async fn publish_feed(&self, hub: &Hub) -> Result<()> {
        let mut more = std::mem::take(&mut self.state.lock().feed_changed);
        while more {
            let cursor = self.state.lock().cursor;
            let batch = Batch::read(&hub.site, self.audience, cursor, i64::MAX).await?;
            more = batch.may_have_more;
            let mut state = self.state.lock();
            state.cursor = batch.through;
            if batch.access_changed {
                state.readers.clear();
            } else if !batch.bytes.is_empty() {
                state.send(&Frame::Changes(batch));
            }
        }
        Ok(())
    }

    /// Returns the number of readers, if there was anything to send.
    fn publish_text(&self, live: &LiveReply) -> Option<usize> {
        let mut state = self.state.lock();
        let so_far = live.so_far();
        let bytes = live.events_between(state.sent, so_far);
        state.sent = so_far;
        (!bytes.is_empty()).then(|| {
            state.send(&Frame::Passing(bytes));
            state.readers.len()
        })
    }
}

/// Each write to a socket costs the same however much it carries, so a crowd gets fewer, fuller ones.
fn merge_window(readers: usize) -> Duration {
    Duration::from_millis(30 + (readers as u64 / 25).min(40))
}
