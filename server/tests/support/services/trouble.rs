//! What goes wrong, on request. A write is a call that sends, edits or deletes.

use super::books::{Delivery, State};
use super::{Double, Said};

impl Double {
    /// Delivers it again, even if it was acknowledged. Slack and Feishu give it a new envelope or event id.
    pub fn repeat(&self, said: &Said) {
        self.change(|books| {
            let first = books.deliveries.iter().filter(|delivery| delivery.said == said.0 && !delivery.repeated);
            let again = first.map(|first| Delivery { state: State::Waiting, repeated: true, ..first.clone() });
            let again: Vec<_> = again.collect();
            books.deliveries.extend(again);
        });
    }

    /// What happens inside is delivered last first.
    pub fn reordered<T>(&self, happen: impl FnOnce() -> T) -> T {
        self.books.lock().held = Some(Vec::new());
        let result = happen();
        self.change(|books| {
            for (id, events) in books.held.take().unwrap().into_iter().rev() {
                books.queue(id, events);
            }
        });
        result
    }

    /// Cuts every socket and poll without a word. What wasn't acknowledged comes again.
    pub fn drop_connection(&self) {
        self.change(|books| books.era += 1);
    }

    /// Answers the next writes with 429. Their chat is refused until the wait is over.
    pub fn rate_limit(&self, writes: usize, seconds: u64) {
        self.books.lock().to_limit = (writes, seconds);
    }

    /// How many writes got a 429, on request or by going too fast.
    pub fn limited(&self) -> usize {
        self.books.lock().limited
    }

    /// How many writes came before a wait that they had been given was over.
    pub fn early(&self) -> usize {
        self.books.lock().early
    }

    /// Answers the next writes with 503.
    pub fn fail(&self, writes: usize) {
        self.books.lock().to_fail = writes;
    }

    /// Carries out the next writes, and answers with 502.
    pub fn lose_answers(&self, writes: usize) {
        self.books.lock().to_lose = writes;
    }

    /// Refuses every token and drops the connection, or takes tokens again.
    pub fn revoke(&self, revoked: bool) {
        self.books.lock().revoked = revoked;
        self.drop_connection();
    }

    /// Keeps the socket open but neither reads nor writes, as a broken network does.
    pub fn go_silent(&self) {
        self.change(|books| books.silent_era = Some(books.era));
    }

    /// Slack and Feishu: refuses each call whose path holds this, for lack of a permission.
    pub fn withhold(&self, path: &'static str) {
        self.books.lock().withheld.push(path);
    }

    /// Lets days pass. Telegram's and Feishu's messages are too old to delete, Feishu's access token runs out and its
    /// cards stop streaming.
    pub fn grow_old(&self) {
        self.change(|books| {
            books.old = books.shown.iter().map(|shown| shown.id.clone()).collect();
            books.access_token += 1;
            books.shown.iter_mut().for_each(|shown| shown.streaming = false);
        });
    }
}
