//! Runs against the real bubblewrap, and needs `python3`, `pip`, `node` and `npm` under `/usr`.
#![cfg(target_os = "linux")]

mod commands;
mod files;
mod isolation;
mod limits;
mod lying_helper;
mod network;
mod starting;

use std::process::Command;
use std::time::Duration;

use cothread_sandbox::{End, Limits, Options, Ran, Sandbox};

const MIB: u64 = 1 << 20;
const LONG: Duration = Duration::from_secs(120);

fn options() -> Options {
    let helper = std::env::var_os("SANDBOX_TEST_HELPER").unwrap_or(env!("CARGO_BIN_EXE_sandbox-test-helper").into());
    let limits = Limits { memory_bytes: 200 * MIB, processes: 40, disk_bytes: 16 * MIB };
    Options { helper: helper.into(), proxy_socket: None, hidden: Vec::new(), limits }
}

async fn start() -> Sandbox {
    Sandbox::start(&options()).await.unwrap()
}

async fn run(sandbox: &Sandbox, command: &str) -> Ran {
    sandbox.run(command, LONG).await.unwrap()
}

/// The output of a command that must succeed.
async fn output(sandbox: &Sandbox, command: &str) -> String {
    let ran = run(sandbox, command).await;
    assert_eq!(ran.end, End::Exited(0), "{}", ran.output);
    ran.output
}

fn python(code: &str) -> String {
    format!("python3 - <<'END'\n{code}\nEND")
}

async fn until(condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(LONG, poll).await.expect("the condition never held");
}

/// A `sleep` that the host can recognise by its argument.
struct Sleeper(String);

impl Sleeper {
    fn new(number: u32) -> Self {
        Self(format!("{}.{number}", 1000 + std::process::id()))
    }

    fn command(&self) -> String {
        format!("setsid sleep {} & wait", self.0)
    }

    fn is_running(&self) -> bool {
        let wanted = format!("sleep\0{}\0", self.0);
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        processes.flat_map(|it| std::fs::read(it.path().join("cmdline"))).any(|line| line == wanted.as_bytes())
    }
}

/// Runs one of the ignored tests, which play the server in a process of their own.
fn as_server(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "--nocapture", test]);
    command
}

fn assert_passes(command: &mut Command) {
    let outcome = command.output().unwrap();
    let printed = String::from_utf8_lossy(&outcome.stdout) + String::from_utf8_lossy(&outcome.stderr);
    assert!(outcome.status.success() && !printed.contains("ok. 0 passed"), "{printed}");
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
