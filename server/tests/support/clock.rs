//! A wall clock that a test can move. libfaketime adds its offset to the server's; timers run as usual.

use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::server::{Server, Store};

pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = MINUTE.saturating_mul(60);
pub const DAY: Duration = HOUR.saturating_mul(24);

pub struct Clock {
    folder: TempDir,
    offset: SignedDuration,
}

impl Clock {
    /// Starts a server that reads this clock, which is at first the real one.
    pub async fn start(store: Store, changes: &[(&'static str, &str)]) -> (Server, Self) {
        let clock = Self { folder: tempfile::tempdir().unwrap(), offset: SignedDuration::ZERO };
        clock.write();
        let file = clock.file().display().to_string();
        let settings = [
            ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
            ("FAKETIME_TIMESTAMP_FILE", file.as_str()),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
            ("NO_FAKE_STAT", "1"),
        ];
        (Server::start_with(store, &[&settings, changes].concat()).await, clock)
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::now() + self.offset
    }

    pub fn advance(&mut self, by: Duration) {
        self.set(self.now() + by);
    }

    /// It runs on from there.
    pub fn set(&mut self, to: Timestamp) {
        self.offset = to.duration_since(Timestamp::now());
        self.write();
    }

    fn file(&self) -> PathBuf {
        self.folder.path().join("offset")
    }

    fn write(&self) {
        let next = self.folder.path().join("next");
        std::fs::write(&next, format!("{:+}", self.offset.as_secs_f64().ceil())).unwrap();
        std::fs::rename(next, self.file()).unwrap();
    }
}
