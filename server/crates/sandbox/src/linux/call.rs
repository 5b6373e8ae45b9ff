//! One request to the helper, bounded in time and in the size of its answer.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take};
use tokio::net::UnixStream;
use tokio::time::{Instant, timeout};

use super::process::Process;
use super::wire::{self, Refusal, Request};
use crate::Error;

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_ANSWER_BYTES: u64 = 2 << 20;

pub struct Call<'a> {
    socket: BufReader<Take<UnixStream>>,
    pub patience: Patience<'a>,
}

/// The time left for waiting on the helper. It is one sum for a request, so that a trickle doesn't renew it.
pub struct Patience<'a> {
    process: &'a Process,
    left: Duration,
}

impl Patience<'_> {
    pub async fn wait<T>(&mut self, step: impl Future<Output = T>) -> Result<T, Error> {
        let began = Instant::now();
        let outcome = timeout(self.left, step).await.map_err(|_| self.process.give_up())?;
        self.left = self.left.checked_sub(began.elapsed()).ok_or_else(|| self.process.give_up())?;
        Ok(outcome)
    }
}

impl<'a> Call<'a> {
    pub async fn open(process: &'a Process, request: &Request, pipe: Option<OwnedFd>) -> Result<Self, Error> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        let fds: Vec<_> = [Some(theirs.as_fd()), pipe.as_ref().map(AsFd::as_fd)].into_iter().flatten().collect();
        process.send(&fds).map_err(|_| process.give_up())?;
        drop((theirs, pipe));
        ours.set_nonblocking(true)?;
        let socket = BufReader::new(UnixStream::from_std(ours)?.take(MOST_ANSWER_BYTES));
        let mut call = Self { socket, patience: Patience { process, left: PATIENCE } };
        call.say(request).await?;
        Ok(call)
    }

    /// If the helper has stopped listening, its answer will tell why.
    pub async fn say(&mut self, message: &(impl Serialize + Sync)) -> Result<(), Error> {
        let line = wire::line(message);
        self.patience.wait(self.socket.get_mut().get_mut().write_all(&line)).await.map(drop)
    }

    pub async fn hang_up(&mut self) -> io::Result<()> {
        self.socket.get_mut().get_mut().shutdown().await
    }

    /// Waits for as long as it takes for the answer to begin, and is safe to cancel.
    pub async fn answering(&mut self) {
        let _ = self.socket.fill_buf().await;
    }

    pub async fn answer<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        let mut line = Vec::new();
        let _ = self.patience.wait(self.socket.read_until(b'\n', &mut line)).await?;
        let answer: Result<T, Refusal> = serde_json::from_slice(&line).map_err(|_| self.patience.process.give_up())?;
        answer.map_err(|refusal| match refusal {
            Refusal::NoSuchFile => Error::NoSuchFile,
            Refusal::DiskFull => Error::DiskFull,
            Refusal::Other(text) => Error::Refused(text.chars().take(300).collect()),
        })
    }
}
