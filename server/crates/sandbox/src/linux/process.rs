//! Starts and ends bubblewrap.

use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Signal, pidfd_send_signal};
use tokio::sync::oneshot;

use super::{layout, wire};
use crate::{Error, Options};

const LONGEST_START: Duration = Duration::from_secs(20);

pub struct Process {
    control: UnixStream,
    /// The helper, which is process 1 inside. When it dies, the kernel kills all the others.
    init: OwnedFd,
    alive: Arc<AtomicBool>,
}

/// What the helper hands over before any command has run.
pub struct Handles {
    /// The sandbox's own `/proc`.
    pub proc: OwnedFd,
    /// Goes when the sandbox ends, which frees the space.
    pub disk: Weak<OwnedFd>,
    pub listener: OwnedFd,
}

impl Process {
    pub async fn start(options: &Options) -> Result<(Self, Handles), Error> {
        let options = options.clone();
        let (started, outcome) = oneshot::channel();
        // Bubblewrap dies with the thread that started it, and the runtime's threads come and go.
        std::thread::Builder::new().name("sandbox".into()).spawn(move || match launch(&options) {
            Ok((mut child, disk, process, handles)) => {
                let alive = process.alive.clone();
                drop(started.send(Ok((process, handles))));
                let _ = child.wait();
                alive.store(false, Ordering::Relaxed);
                drop(disk);
            }
            Err(error) => drop(started.send(Err(error))),
        })?;
        outcome.await.map_err(|_| Error::Stopped)?
    }

    pub fn is_alive(&self) -> bool {
        self.alive.load(Ordering::Relaxed)
    }

    pub fn send(&self, fds: &[BorrowedFd]) -> io::Result<()> {
        wire::send_fds(&self.control, fds)
    }

    pub fn kill(&self) {
        self.alive.store(false, Ordering::Relaxed);
        let _ = self.control.shutdown(Shutdown::Both);
        let _ = pidfd_send_signal(&self.init, Signal::KILL);
    }

    /// Ends a sandbox whose helper has died, stalled or talked nonsense.
    pub fn give_up(&self) -> Error {
        self.kill();
        Error::Stopped
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(options: &Options) -> Result<(Child, Arc<OwnedFd>, Process, Handles), Error> {
    let (control, theirs) = UnixStream::pair()?;
    control.set_read_timeout(Some(LONGEST_START))?;
    let child = spawn(options, theirs)?;
    let Ok(Ok([proc, disk, listener])) = wire::receive_fds(&control).map(<[OwnedFd; 3]>::try_from) else {
        return Err(explain(child));
    };
    control.set_nonblocking(true)?;
    let init = rustix::fs::openat(&proc, "1", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
    let process = Process { control, init: init.map_err(io::Error::from)?, alive: Arc::new(true.into()) };
    let disk = Arc::new(disk);
    let handles = Handles { proc, disk: Arc::downgrade(&disk), listener };
    Ok((child, disk, process, handles))
}

fn spawn(options: &Options, control: UnixStream) -> Result<Child, Error> {
    let bwrap = required("bwrap", "Install bubblewrap, on Debian or Ubuntu with `apt install bubblewrap`.")?;
    let helper = File::open(&options.helper).map_err(|error| Error::Unavailable {
        cause: format!("{} can't be read: {error}", options.helper.display()),
        remedy: "Check that the file is there, and restart the server.",
    })?;
    let mut command = Command::new(&bwrap);
    if rustix::process::geteuid().is_root() {
        // Even without capabilities, root is exempt from the process limit and owns the system's files.
        // `Command::uid` would fork the server, which takes longer the more memory it holds.
        command =
            Command::new(required("setpriv", "Install util-linux, or run the server as another user than root.")?);
        command.args(["--reuid=65534", "--regid=65534", "--clear-groups"]).arg(bwrap);
    }
    // The helper is run from an open file, as standard output, since its folder may be private.
    command.args(layout::arguments(options)?).args(["/proc/self/fd/1", wire::HELPER_ARGUMENT]);
    command.stdin(OwnedFd::from(control)).stdout(helper).stderr(Stdio::piped());
    command.env_clear().envs(layout::environment(options)).current_dir("/").process_group(0);
    // Bubblewrap refuses to inherit any, such as the one for low ports. This affects only the current thread.
    let _ = rustix::thread::clear_ambient_capability_set();
    command.spawn().map_err(|error| Error::Unavailable {
        cause: format!("{} could not be run: {error}", command.get_program().display()),
        remedy: "Check its permissions, and the server's limit on processes.",
    })
}

fn required(program: &str, remedy: &'static str) -> Result<PathBuf, Error> {
    let missing = || Error::Unavailable { cause: format!("{program} is not on the server's PATH"), remedy };
    layout::find_program(program).ok_or_else(missing)
}

fn explain(mut child: Child) -> Error {
    let _ = child.kill();
    let _ = child.wait();
    let mut said = Vec::new();
    if let Some(stderr) = child.stderr.take()
        && rustix::io::ioctl_fionbio(&stderr, true).is_ok()
    {
        let _ = stderr.take(1000).read_to_end(&mut said);
    }
    let said = String::from_utf8_lossy(&said);
    let cause = match said.trim().trim_end_matches('.') {
        "" => "it did not report that it was ready",
        said => said,
    };
    let mentions = |words: &[&str]| words.iter().any(|word| cause.contains(word));
    let remedy = if mentions(&["setpriv"]) {
        "Let user 65534 run bwrap and let root switch to that user, or run the server as another user than root."
    } else if mentions(&["Unknown option", "setuid"]) {
        "Install bubblewrap 0.8 or later, without the setuid bit."
    } else if mentions(&["execvp", "shared libraries"]) {
        "Let every user run the server's executable (chmod 755), and keep any libraries that it needs under /usr."
    } else if mentions(&["namespace", "uid map", "loopback", "mount", "Operation not permitted"]) {
        "Allow unprivileged user namespaces, in the system's settings and in any container around the server. \
         docs/sandbox.md says how."
    } else {
        "It needs Linux 5.14 or later and bubblewrap 0.8 or later; see docs/sandbox.md."
    };
    Error::Unavailable { cause: cause.into(), remedy }
}
