//! Runs one command, and leaves no process behind.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Resource, Rlimit, Signal, WaitOptions, getrlimit, prlimit, wait};

use crate::{End, WORKING_FOLDER};

/// The command comes through a pipe, since an argument holds only 128 KiB and a file would need room on the disk.
/// If the machine runs out of memory, the kernel is to kill it before the server.
const READ_AND_RUN: &str = r#"echo 1000 >/proc/self/oom_score_adj; eval "$(command -p cat)" </dev/null"#;
const MOST_OPEN_FILES: u64 = 1024;

/// Ends early if the server closes its half of `socket`.
pub fn run(command: &str, processes: u32, output: File, mut socket: &UnixStream) -> io::Result<End> {
    let name = if fs::exists("/bin/bash")? { "bash" } else { "sh" };
    let mut shell = Command::new(format!("/bin/{name}"))
        .arg0(name)
        .args(["-c", READ_AND_RUN])
        .current_dir(WORKING_FOLDER)
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(output.try_clone()?)
        .stderr(output)
        .spawn()?;
    let end = std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, move || {
            let _ = socket.read_exact(&mut [0]);
            kill_all();
        })?;
        let end = see_through(&mut shell, command, processes);
        socket.shutdown(Shutdown::Read)?;
        end
    });
    kill_all();
    while retry_on_intr(|| wait(WaitOptions::empty())).is_ok() {}
    end
}

fn see_through(shell: &mut Child, command: &str, processes: u32) -> io::Result<End> {
    let id = Pid::from_child(shell);
    // In time, since the shell is still waiting for the command.
    limit(id, processes)?;
    if let Some(mut stdin) = shell.stdin.take() {
        let _ = stdin.write_all(command.as_bytes());
    }
    // Orphans are reaped on the way, or they would count against the process limit.
    loop {
        if let Some((ended, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
            && ended == id
        {
            let killed = || End::Killed(status.terminating_signal().unwrap_or_default());
            return Ok(status.exit_status().map_or_else(killed, End::Exited));
        }
    }
}

fn limit(shell: Pid, processes: u32) -> io::Result<()> {
    let limits = [
        (Resource::Nproc, processes.into()),
        (Resource::Nofile, MOST_OPEN_FILES),
        (Resource::Core, 0),
        (Resource::Nice, 0),
        (Resource::Rtprio, 0),
    ];
    for (resource, most) in limits {
        let most = Some(most.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
        prlimit(Some(shell), resource, Rlimit { current: most, maximum: most })?;
    }
    // The server comes first. This fails only if its own priority is lower still.
    let _ = rustix::process::setpriority_process(Some(shell), 10);
    Ok(())
}

/// This is `kill(-1)`: every other process of the sandbox, in one step that a fork can't outrun.
fn kill_all() {
    let _ = rustix::process::kill_process_group(Pid::INIT, Signal::KILL);
}
