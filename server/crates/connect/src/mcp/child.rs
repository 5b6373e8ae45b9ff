//! An MCP server that runs as a program.

use std::process::Stdio;
use std::time::Duration;

use rmcp::RoleClient;
use rmcp::transport::async_rw::AsyncRwTransport;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use url::Url;

use crate::Error;
use crate::http::MAX_ANSWER_BYTES;
use crate::secrets::Secrets;

/// Far more than is shown, so that a secret is whole when it is looked for.
const KEPT_LOG_BYTES: usize = 64 << 10;
const SHOWN_LOG_BYTES: usize = 600;
const LOG_TIME: Duration = Duration::from_secs(1);
const MIN_SECRET_BYTES: usize = 6;
const SECRET_WORDS: [&str; 7] = ["TOKEN", "KEY", "SECRET", "PASS", "AUTH", "CREDENTIAL", "COOKIE"];

type Pipes = AsyncRwTransport<RoleClient, ChildStdout, ChildStdin>;

pub struct Child {
    /// Never waited for, so that its id is still its group's when that is killed.
    process: tokio::process::Child,
    log: JoinHandle<Vec<u8>>,
}

impl Child {
    pub fn spawn(command: &[String], environment: &[(String, String)]) -> Result<(Self, Pipes), Error> {
        let (program, arguments) =
            command.split_first().ok_or_else(|| Error::new("The command is empty. Name the program to run."))?;
        let inherited = ["PATH", "HOME"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut process = Command::new(program)
            .args(arguments)
            .env_clear()
            .envs(inherited)
            .envs(environment.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| Error::new(format!("`{program}` could not be started: {error}. Check the command.")))?;
        let (Some(input), Some(output), Some(log)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let pipes = AsyncRwTransport::new_client(output, input).with_max_line_length(MAX_ANSWER_BYTES);
        Ok((Self { process, log: tokio::spawn(tail(log)) }, pipes))
    }

    /// Ends the program, and adds the end of its log to the error.
    pub async fn explain(mut self, error: Error, secrets: &Secrets) -> Error {
        self.kill();
        let log = tokio::time::timeout(LOG_TIME, &mut self.log).await.ok().and_then(Result::ok).unwrap_or_default();
        let log = secrets.hide(&String::from_utf8_lossy(&log));
        match log[log.ceil_char_boundary(log.len().saturating_sub(SHOWN_LOG_BYTES))..].trim() {
            "" => error,
            end => Error::new(format!("{error} Its log ends: {end}")),
        }
    }

    fn kill(&self) {
        if let Some(group) = self.process.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // It fails only if all of them have ended.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        self.log.abort();
    }
}

async fn tail(mut log: ChildStderr) -> Vec<u8> {
    let mut kept = Vec::new();
    while log.read_buf(&mut kept).await.is_ok_and(|count| count > 0) {
        kept.drain(..kept.len().saturating_sub(KEPT_LOG_BYTES));
    }
    kept
}

/// The values that are named like secrets, and passwords in URLs. Hiding all would garble paths and plain words.
pub fn secrets(environment: &[(String, String)]) -> Result<Secrets, Error> {
    let secret = |(name, value): &(String, String)| {
        let name = name.to_ascii_uppercase();
        if SECRET_WORDS.iter().any(|word| name.contains(word)) || name.ends_with("_PAT") {
            return Some(value.trim_start_matches("Bearer ").to_owned());
        }
        Url::parse(value).ok()?.password().map(str::to_owned)
    };
    let found: Vec<_> = environment.iter().filter_map(secret).filter(|value| value.len() >= MIN_SECRET_BYTES).collect();
    Secrets::new(found.iter().map(String::as_str))
}
