//! Rate limits, counted in this node's memory.

use std::hash::Hash;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::id::Id;
use crate::problem::{Problem, Result};

const STREAMS_PER_USER: usize = 1000;
const LARGE_IMPORTS: usize = 2;
const GUESSING: &str = "There have been too many password attempts.";

pub struct Limits {
    enforced: bool,
    large_imports: Semaphore,
    writes: DefaultKeyedRateLimiter<Id>,
    guesses_by_pair: DefaultKeyedRateLimiter<(String, IpAddr)>,
    guesses_by_name: DefaultKeyedRateLimiter<String>,
    guesses_by_address: DefaultKeyedRateLimiter<IpAddr>,
    link_guesses_by_pair: DefaultKeyedRateLimiter<(Id, IpAddr)>,
    link_guesses: DefaultKeyedRateLimiter<Id>,
    guests: DefaultKeyedRateLimiter<Id>,
}

impl Limits {
    pub fn new(enforced: bool) -> Self {
        Self {
            enforced,
            large_imports: Semaphore::new(LARGE_IMPORTS),
            writes: limiter(5000, Duration::from_millis(10)),
            guesses_by_pair: limiter(8, Duration::from_secs(30)),
            // Looser than the pair, so that one guesser can't lock a colleague out.
            guesses_by_name: limiter(40, Duration::from_secs(10)),
            guesses_by_address: limiter(200, Duration::from_secs(1)),
            // A whole office may open one link from one address.
            link_guesses_by_pair: limiter(20, Duration::from_secs(5)),
            link_guesses: limiter(200, Duration::from_secs(2)),
            guests: limiter(1000, Duration::from_secs(10)),
        }
    }

    pub fn are_on(&self) -> bool {
        self.enforced
    }

    /// They take turns, so that the server's memory doesn't follow the number of importers.
    pub async fn large_import(&self) -> SemaphorePermit<'_> {
        self.large_imports.acquire().await.expect("it is never closed")
    }

    pub fn is_importing(&self) -> bool {
        self.large_imports.available_permits() < LARGE_IMPORTS
    }

    pub fn write(&self, user: Id) -> Result<()> {
        self.check(&self.writes, &user, "You are making changes faster than 100 a second.")
    }

    pub fn password_attempt(&self, folded_name: &str, address: IpAddr) -> Result<()> {
        self.check(&self.guesses_by_address, &address, GUESSING)?;
        self.check(&self.guesses_by_pair, &(folded_name.to_owned(), address), GUESSING)?;
        self.check(&self.guesses_by_name, &folded_name.to_owned(), GUESSING)
    }

    pub fn link_password_attempt(&self, share: Id, address: IpAddr) -> Result<()> {
        self.check(&self.link_guesses_by_pair, &(share, address), GUESSING)?;
        self.check(&self.link_guesses, &share, GUESSING)
    }

    pub fn another_guest(&self, share: Id) -> Result<()> {
        self.check(&self.guests, &share, "Too many guests have joined by this link.")
    }

    pub fn another_stream(&self, open: usize) -> Result<()> {
        if self.enforced && open >= STREAMS_PER_USER {
            let cause = format!("You have {STREAMS_PER_USER} event streams open, which is the limit.");
            return Err(Problem::slow_down(&cause, Duration::from_secs(15)));
        }
        Ok(())
    }

    fn check<K: Hash + Eq + Clone>(&self, limiter: &DefaultKeyedRateLimiter<K>, key: &K, cause: &str) -> Result<()> {
        if !self.enforced {
            return Ok(());
        }
        // Keys come from callers, so those that have cooled off are dropped now and then.
        if rand::random_ratio(1, 1000) {
            limiter.retain_recent();
        }
        limiter.check_key(key).map_err(|wait| Problem::slow_down(cause, wait.wait_time_from(limiter.clock().now())))
    }
}

fn limiter<K: Hash + Eq + Clone>(burst: u32, one_more_every: Duration) -> DefaultKeyedRateLimiter<K> {
    let quota = Quota::with_period(one_more_every).zip(NonZeroU32::new(burst));
    let (quota, burst) = quota.expect("limits are above zero");
    DefaultKeyedRateLimiter::keyed(quota.allow_burst(burst))
}
