//! Measures a sandbox from outside, through its own `/proc`, for the limits that need cgroups to be the kernel's job.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::Weak;

use rustix::process::{Signal, pidfd_send_signal};

use crate::{Error, Limits};

/// About what the kernel buffers for a socket by default.
const SOCKET_BYTES: u64 = 256 << 10;
/// An empty file takes none of the disk's size, but does take the kernel's memory.
const DISK_BYTES_PER_FILE: u64 = 4 << 10;

pub struct Watch {
    proc: OwnedFd,
    disk: Weak<OwnedFd>,
    limits: Limits,
}

impl Watch {
    pub fn new(proc: OwnedFd, disk: Weak<OwnedFd>, limits: Limits) -> Self {
        Self { proc, disk, limits }
    }

    pub fn check_files(&self) -> Result<(), Error> {
        let disk = rustix::fs::fstatvfs(self.disk.upgrade().ok_or(Error::Stopped)?).map_err(io::Error::from)?;
        let most = self.limits.disk_bytes / DISK_BYTES_PER_FILE;
        if disk.f_files.saturating_sub(disk.f_ffree) > most { Err(Error::TooManyFiles { most }) } else { Ok(()) }
    }

    pub fn is_over_memory(&self) -> io::Result<bool> {
        let sockets = read(&self.root().join("1/net/sockstat"))?;
        let mut total = number(&sockets, "sockets: used").unwrap_or(0) * SOCKET_BYTES;
        let mut residents = Vec::new();
        for process in self.command_processes()? {
            if let Some((thread, status)) = living_thread(&process)? {
                let resident = bytes(&status, &["RssAnon:", "VmSwap:"]).unwrap_or(0);
                total += resident + bytes(&status, &["VmPTE:"]).unwrap_or(0);
                residents.push((thread, resident));
            }
        }
        // That sum counts the pages that forks share once for each. Exact shares are slow to get, so only now.
        for (thread, resident) in residents {
            if total <= self.limits.memory_bytes {
                break;
            }
            let share = read(&thread.join("smaps_rollup")).ok().and_then(|it| bytes(&it, &["Pss_Anon:", "SwapPss:"]));
            total = total - resident + share.unwrap_or(resident);
        }
        Ok(total > self.limits.memory_bytes)
    }

    pub fn kill_command(&self) -> io::Result<()> {
        for process in self.command_processes()?.iter().flat_map(File::open) {
            let _ = pidfd_send_signal(process, Signal::KILL);
        }
        Ok(())
    }

    fn root(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.proc.as_raw_fd()).into()
    }

    fn command_processes(&self) -> io::Result<Vec<PathBuf>> {
        let is_command = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().parse().is_ok_and(|id: u32| id > 1);
        Ok(fs::read_dir(self.root())?.flatten().filter(is_command).map(|entry| entry.path()).collect())
    }
}

/// A process whose first thread has ended shows its memory only under the others.
fn living_thread(process: &Path) -> io::Result<Option<(PathBuf, String)>> {
    for thread in unless_gone(fs::read_dir(process.join("task")))?.into_iter().flatten().flatten() {
        let status = read(&thread.path().join("status"))?;
        if number(&status, "RssAnon:").is_some() {
            return Ok(Some((thread.path(), status)));
        }
    }
    Ok(None)
}

/// Read as bytes, since a process can give itself a name that is not UTF-8.
fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&unless_gone(fs::read(path))?.unwrap_or_default()).into_owned())
}

fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn number(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

fn bytes(text: &str, labels: &[&str]) -> Option<u64> {
    labels.iter().map(|label| number(text, label).map(|kib| kib << 10)).sum()
}
