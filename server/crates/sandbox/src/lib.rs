//! Runs untrusted commands in bubblewrap. `docs/sandbox.md` says what is isolated and how.

#[cfg(not(target_os = "linux"))]
mod elsewhere;
mod error;
#[cfg(target_os = "linux")]
mod linux;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[cfg(not(target_os = "linux"))]
pub use elsewhere::{Sandbox, inside};
pub use error::Error;
#[cfg(target_os = "linux")]
pub use linux::{Sandbox, inside};

/// Where commands start, as they see it.
pub const WORKING_FOLDER: &str = "/sandbox/work";
/// [`Sandbox::new_files`] reports this many at most, the newest.
pub const MOST_NEW_FILES: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For all of a command's processes together.
    pub memory_bytes: u64,
    /// Threads count too.
    pub processes: u32,
    /// For all files together. They are kept in memory, on top of `memory_bytes`.
    pub disk_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 1 << 30, processes: 256, disk_bytes: 1 << 30 }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// A program that calls [`inside`]. `/proc/self/exe` still works once an upgrade has replaced the file.
    pub helper: PathBuf,
    /// An HTTP proxy, which is the only way out. Only this process connects to it.
    pub proxy_socket: Option<PathBuf>,
    /// Files and folders to keep out of sight even if they lie among the system's programs.
    pub hidden: Vec<PathBuf>,
    pub limits: Limits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ran {
    /// Standard output and error, interleaved. Past 1 MiB it is the start and the end, with a note between them.
    pub output: String,
    pub end: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    TimedOut,
    OutOfMemory,
    /// The shell died of this signal. If one of its programs does, the shell exits with 128 plus the signal.
    Killed(i32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NewFile {
    /// Relative to the working folder.
    pub path: String,
    pub size: u64,
}

/// Starts a sandbox to see that it works, and returns which of `python3`, `node`, `pip` and `npm` it has.
pub async fn probe(options: &Options) -> Result<Vec<&'static str>, Error> {
    const PROGRAMS: [&str; 4] = ["python3", "node", "pip", "npm"];
    let names = PROGRAMS.join(" ");
    let command = format!(r#"for name in {names}; do test -x "$(command -v $name)" && echo $name; done; true"#);
    let ran = Sandbox::start(options).await?.run(&command, Duration::from_secs(20)).await?;
    if ran.end != End::Exited(0) {
        return Err(Error::Unavailable {
            cause: format!("a trial command ended as {:?}", ran.end),
            remedy: "Raise the sandbox's limits.",
        });
    }
    Ok(PROGRAMS.into_iter().filter(|name| ran.output.lines().any(|line| line == *name)).collect())
}
