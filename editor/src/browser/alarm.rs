//! Wakes the one task that waits. A ring while it is busy is kept for its next wait.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

use futures::task::AtomicWaker;

#[derive(Default)]
pub struct Alarm {
    rung: Cell<bool>,
    waiting: AtomicWaker,
}

impl Alarm {
    pub fn ring(&self) {
        self.rung.set(true);
        self.waiting.wake();
    }

    pub fn wait(&self) -> impl Future<Output = ()> + Unpin {
        poll_fn(|context| {
            self.waiting.register(context.waker());
            if self.rung.take() { Poll::Ready(()) } else { Poll::Pending }
        })
    }
}
