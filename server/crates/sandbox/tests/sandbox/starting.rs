use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;

use cothread_sandbox::probe;

use super::*;

#[tokio::test]
async fn probe_lists_the_programs() {
    assert_eq!(probe(&options()).await.unwrap(), ["python3", "node", "pip", "npm"]);
    let hidden = ["/usr/bin/npm", "/usr/local/bin/npm"].iter().flat_map(std::fs::canonicalize).collect();
    assert_eq!(probe(&Options { hidden, ..options() }).await.unwrap(), ["python3", "node", "pip"]);
}

#[tokio::test]
async fn probe_says_that_the_helper_cannot_run() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = probe(&Options { helper: file.path().into(), ..options() }).await.unwrap_err().to_string();
    assert!(error.contains("chmod 755"), "{error}");
}

#[test]
fn probe_says_that_bubblewrap_is_missing() {
    let mut server = as_server("starting::server_that_cannot_isolate");
    assert_passes(server.env("PATH", "/nowhere").env("EXPECTED", "apt install bubblewrap"));
}

#[test]
fn probe_says_that_user_namespaces_are_off() {
    let server = as_server("starting::server_that_cannot_isolate");
    let mut confined = Command::new("bwrap");
    confined.args("--unshare-user --disable-userns --uid 1000 --dev-bind / /".split(' '));
    confined.arg(server.get_program()).args(server.get_args());
    assert_passes(confined.env("EXPECTED", "Allow unprivileged user namespaces"));
}

#[tokio::test]
#[ignore = "run by the tests of `probe`"]
async fn server_that_cannot_isolate() {
    let error = probe(&options()).await.unwrap_err().to_string();
    assert!(error.contains(&std::env::var("EXPECTED").unwrap()), "{error}");
}

#[tokio::test]
async fn outlives_the_thread_that_started_it() {
    let starter = std::thread::spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(start()));
    let sandbox = starter.join().unwrap();
    assert_eq!(output(&sandbox, "echo here").await, "here\n");
    assert!(sandbox.is_alive());
}

#[tokio::test]
async fn dropping_it_kills_everything() {
    let (sandbox, sleeper) = (start().await, Sleeper::new(3));
    let command = sleeper.command();
    let mut running = Box::pin(sandbox.run(&command, Duration::MAX));
    tokio::select! {
        ran = &mut running => panic!("{ran:?}"),
        () = until(|| sleeper.is_running()) => {}
    }
    // Forgotten, so that only the sandbox's own end can stop the command.
    std::mem::forget(running);
    drop(sandbox);
    until(|| !sleeper.is_running()).await;
}

#[tokio::test]
async fn dies_with_the_server() {
    let sleeper = Sleeper::new(4);
    let mut server = as_server("starting::server_that_runs_a_command");
    let mut server = server.env("COMMAND", sleeper.command()).stdout(Stdio::null()).spawn().unwrap();
    until(|| sleeper.is_running()).await;
    server.kill().unwrap();
    server.wait().unwrap();
    until(|| !sleeper.is_running()).await;
}

#[tokio::test]
#[ignore = "run by `dies_with_the_server`"]
async fn server_that_runs_a_command() {
    output(&start().await, &std::env::var("COMMAND").unwrap()).await;
}

/// Root's sandboxes are set up differently, so root runs all the tests again as someone else.
#[test]
fn everything_holds_for_an_unprivileged_server() {
    if !is_root() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o755)).unwrap();
    let (tests, helper) = (folder.path().join("tests"), folder.path().join("helper"));
    for (from, to) in [(std::env::current_exe().unwrap(), &tests), (options().helper, &helper)] {
        assert!(Command::new("install").arg(from).arg(to).status().unwrap().success());
    }
    let mut command = Command::new(tests);
    command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("SANDBOX_TEST_HELPER", helper);
    assert_passes(command.uid(54321).gid(54321).current_dir(&folder));
}

#[tokio::test]
#[ignore = "a measurement"]
async fn start_time() {
    let _as_large_as_a_server = std::hint::black_box(vec![1u8; 600 << 20]);
    let (mut starts, mut commands) = (Vec::new(), Vec::new());
    for _ in 0..100 {
        let began = Instant::now();
        let sandbox = start().await;
        let started = Instant::now();
        output(&sandbox, "true").await;
        starts.push(started - began);
        commands.push(started.elapsed());
    }
    for (name, mut times) in [("start", starts), ("first command", commands)] {
        times.sort();
        println!("{name}: median {:.1?}, 95th percentile {:.1?}, slowest {:.1?}", times[49], times[94], times[99]);
    }
}
