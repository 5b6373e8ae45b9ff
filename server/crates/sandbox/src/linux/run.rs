//! Sees one command through to its end.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::Mode;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::{Receiver, pipe};
use tokio::sync::oneshot;

use super::call::Call;
use super::output::Output;
use super::watch::Watch;
use super::wire::Request;
use super::{Parts, Sandbox};
use crate::{End, Error, Ran};

const MOST_COMMAND_BYTES: usize = 1 << 20;
const MOST_PIPE_BYTES: u64 = 1 << 20;
const WATCH_EVERY: Duration = Duration::from_millis(20);

impl Sandbox {
    /// Runs a shell line in the working folder. Dropping the future kills the command and all that it started.
    /// Commands take turns, and `timeout` counts from this one's turn.
    pub async fn run(&self, command: &str, timeout: Duration) -> Result<Ran, Error> {
        if command.len() > MOST_COMMAND_BYTES {
            return Err(Error::CommandTooLong);
        }
        if command.contains('\0') {
            return Err(Error::NulInCommand);
        }
        let request = Request::Run { command: command.into(), processes: self.0.limits.processes };
        let parts = self.0.clone();
        let turn = parts.turn.clone().lock_owned().await;
        let (mut done, outcome) = oneshot::channel();
        // A task of its own keeps the limits in force, and the next command waiting, whatever the caller does.
        tokio::spawn(async move {
            let ran = supervise(&parts, &request, timeout, done.closed()).await;
            drop((done.send(ran), turn));
        });
        outcome.await.map_err(|_| Error::Stopped)?
    }
}

async fn supervise(
    parts: &Arc<Parts>,
    request: &Request,
    timeout: Duration,
    abandoned: impl Future<Output = ()>,
) -> Result<Ran, Error> {
    let (sender, mut receiver) = pipe()?;
    // Opening `/dev/stdout` opens the pipe anew, perhaps as another user than the server's.
    rustix::fs::fchmod(&sender, Mode::from_raw_mode(0o622)).map_err(io::Error::from)?;
    let mut call = Call::open(&parts.process, request, Some(sender.into_blocking_fd()?)).await?;
    let mut output = Output::default();
    let cut_short = tokio::select! {
        () = call.answering() => None,
        () = abandoned => None,
        () = tokio::time::sleep(timeout) => Some(End::TimedOut),
        excess = out_of_memory(parts) => Some(excess.inspect_err(|_| parts.process.kill())?),
        never = collect(&mut receiver, &mut output) => match never {},
        never = serve_proxy(parts) => match never {},
    };
    let _ = call.hang_up().await;
    if cut_short == Some(End::OutOfMemory) {
        // The helper does this too, but a command can slow the helper down.
        let _ = look(parts, Watch::kill_command).await;
    }
    let end = call.answer().await?;
    parts.watch.check_files().inspect_err(|_| parts.process.kill())?;
    if let Some(bridge) = &parts.bridge {
        bridge.refuse_waiting();
    }
    // Takes what is in the pipe, without waiting for it to close.
    let mut rest = Vec::new();
    let _ = File::from(receiver.into_nonblocking_fd()?).take(MOST_PIPE_BYTES).read_to_end(&mut rest);
    output.push(&rest);
    Ok(Ran { output: output.into_text(), end: cut_short.unwrap_or(end) })
}

enum Never {}

async fn collect(pipe: &mut Receiver, output: &mut Output) -> Never {
    let mut chunk = vec![0; 64 << 10];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        output.push(&chunk[..length]);
        // A flood must not use up the task's share of the runtime before the limits are looked at.
        tokio::task::yield_now().await;
    }
    std::future::pending().await
}

/// Without the bridge a command goes on, only with no way out.
async fn serve_proxy(parts: &Parts) -> Never {
    if let Some(bridge) = &parts.bridge {
        let _ = bridge.serve().await;
    }
    std::future::pending().await
}

async fn out_of_memory(parts: &Arc<Parts>) -> Result<End, Error> {
    let mut was_over = false;
    loop {
        tokio::time::sleep(if was_over { WATCH_EVERY / 4 } else { WATCH_EVERY }).await;
        parts.watch.check_files()?;
        let is_over = look(parts, Watch::is_over_memory).await?;
        // One reading is not enough: between `vfork` and `exec`, a process's memory shows twice.
        if was_over && is_over {
            return Ok(End::OutOfMemory);
        }
        was_over = is_over;
    }
}

async fn look<T: Send + 'static>(parts: &Arc<Parts>, at: fn(&Watch) -> io::Result<T>) -> io::Result<T> {
    let parts = parts.clone();
    tokio::task::spawn_blocking(move || at(&parts.watch)).await?
}
