//! Starts Chromium confined, and ends it.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;

use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::json;
use tempfile::TempDir;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::devtools::DevTools;
use crate::Error;

const PROGRAMS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // The browser's own requests go to a proxy that doesn't exist. Only the tab is given the guard's.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    // UDP would go round the proxy. Chrome and its headless shell each read one of these two spellings.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-features=MediaRouter,WebRtcHideLocalIpsWithMdns,AutofillServerCommunication,OptimizationHints,Translate,\
     HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,HttpsFirstModeIncognito",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-extensions",
    "--disable-sync",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--js-flags=--max-old-space-size=512",
    "--hide-scrollbars",
    "--mute-audio",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
];

const BUBBLEWRAP_FLAGS: &str = "--unshare-all --share-net --unshare-user --uid 65534 --gid 65534 --cap-drop ALL \
                                --die-with-parent --new-session --proc /proc --dev /dev --dir /tmp";
/// All that Chromium sees of the machine under bubblewrap, besides its own program and profile.
const SYSTEM_PATHS: &str = "/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/chromium.d /etc/fonts \
                            /etc/ld.so.cache /var/cache/fontconfig /sys/devices/system/cpu";

/// Chromium wants its pipe on descriptors 3 and 4, where `Command` can't put it.
const MOVE_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;

static BROWSERS: Semaphore = Semaphore::const_new(2);

pub(super) type Turn = Arc<SemaphorePermit<'static>>;

pub(super) async fn wait_for_turn() -> Turn {
    Arc::new(BROWSERS.acquire().await.expect("the semaphore is never closed"))
}

/// The first Chromium or Chrome on `PATH`.
pub fn find_chromium() -> Option<PathBuf> {
    PROGRAMS.into_iter().find_map(find_program)
}

fn find_program(name: &str) -> Option<PathBuf> {
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(runs)
}

#[derive(Clone, Copy)]
enum Confinement<'a> {
    Both { bwrap: &'a Path },
    OwnSandbox,
    Bubblewrap { bwrap: &'a Path },
}

pub(super) struct Browser {
    pub devtools: DevTools,
    running: Option<(Child, TempDir, Turn)>,
    runtime: Handle,
}

impl Browser {
    /// Uses the strongest confinement under which Chromium starts. It refuses to if its own sandbox can't work.
    pub async fn launch(chromium: &Path, turn: Turn) -> Result<Self, Error> {
        let unable = |error: io::Error| Error::Launch(error.to_string());
        let chromium = std::path::absolute(chromium).map_err(unable)?;
        let bwrap = find_program("bwrap");
        let choices = [
            bwrap.as_deref().map(|bwrap| Confinement::Both { bwrap }),
            (!geteuid().is_root()).then_some(Confinement::OwnSandbox),
            bwrap.as_deref().map(|bwrap| Confinement::Bubblewrap { bwrap }),
        ];
        let mut complaint = String::from("bubblewrap was not found, and root can't do without it");
        for confinement in choices.into_iter().flatten() {
            let home =
                tempfile::Builder::new().prefix("chromium-").permissions(PermissionsExt::from_mode(0o700)).tempdir();
            let home = home.map_err(unable)?;
            let log = home.path().join("log");
            let mut command = command(&chromium, home.path(), confinement).map_err(unable)?;
            command.stderr(File::create(&log).map_err(unable)?);
            let mut browser = Self::start(command, home, turn.clone()).map_err(unable)?;
            if browser.devtools.call("Browser.getVersion", json!({})).await.is_ok() {
                return Ok(browser);
            }
            let log = tokio::fs::read_to_string(log).await.unwrap_or_default();
            let line = log.lines().find(|line| line.contains("FATAL")).or(log.lines().last());
            complaint = line.unwrap_or("no message").into();
        }
        Err(Error::Launch(complaint))
    }

    fn start(mut command: Command, home: TempDir, turn: Turn) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let devtools = DevTools::new(ours.try_into()?);
        let theirs = OwnedFd::from(theirs);
        let child = command.stdin(theirs.try_clone()?).stdout(theirs).process_group(0).spawn()?;
        Ok(Self { devtools, running: Some((child, home, turn)), runtime: Handle::current() })
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let Some((mut child, home, turn)) = self.running.take() else { return };
        // The child has not been waited for, so its id can't have passed to another process.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        self.runtime.spawn_blocking(move || {
            let _ = child.wait();
            drop((home, turn));
        });
    }
}

fn command(chromium: &Path, home: &Path, confinement: Confinement) -> io::Result<Command> {
    let (mut command, program) = match confinement {
        Confinement::OwnSandbox => (Command::new("/bin/sh"), chromium.to_owned()),
        Confinement::Both { bwrap } | Confinement::Bubblewrap { bwrap } => {
            let program = chromium.canonicalize()?;
            (bubblewrap(bwrap, &program, home), program)
        }
    };
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", home).env("TMPDIR", home).current_dir(home);
    command.args(["-c", MOVE_PIPE]).arg(program).args(FLAGS);
    command.arg(format!("--user-data-dir={}", home.join("profile").display()));
    if let Confinement::Bubblewrap { .. } = confinement {
        command.arg("--no-sandbox");
    }
    Ok(command)
}

/// A command that runs a shell under bubblewrap, as a user other than root so that Chromium's own sandbox can start.
fn bubblewrap(bwrap: &Path, program: &Path, home: &Path) -> Command {
    let mut command = Command::new(bwrap);
    command.args(BUBBLEWRAP_FLAGS.split_whitespace());
    // A browser unpacked elsewhere needs its folder, which its resources mark as being its own.
    let folder = program.parent().filter(|folder| folder.join("icudtl.dat").exists());
    for path in SYSTEM_PATHS.split_whitespace().map(Path::new).chain([folder.unwrap_or(program)]) {
        command.arg("--ro-bind-try").args([path, path]);
    }
    // In memory and private to the browser, so nothing is left of it when the browser ends.
    command.arg("--tmpfs").arg(home).arg("/bin/sh");
    command
}
