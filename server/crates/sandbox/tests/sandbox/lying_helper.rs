//! A helper that starts properly and then misbehaves, as one taken over by a command might.

use std::os::unix::fs::PermissionsExt;

use cothread_sandbox::{Error, NewFile};

use super::*;

/// `behaviour` is Python, with the request's socket in `call` and its pipe in `fds[1]`.
async fn lying(behaviour: &str) -> Sandbox {
    let script = format!(
        "#!/usr/bin/env python3
import json, os, socket, time
control, listener = socket.socket(fileno=0), socket.socket()
socket.send_fds(control, [b'0'], [os.open('/proc', 0), os.open('/sandbox', 0), listener.fileno()])
fds = socket.recv_fds(control, 1, 2)[1]
call = socket.socket(fileno=fds[0])
call.recv(1000)
def answer(value): call.sendall(json.dumps(dict(Ok=value)).encode() + b'\\n')
{behaviour}
time.sleep(1000)"
    );
    let folder = tempfile::tempdir().unwrap();
    let helper = folder.path().join("helper");
    // Written by another process: a fork in a parallel test could hold it open, and then it could not be run.
    assert!(
        Command::new("sh")
            .args(["-c", r#"printf %s "$1" > "$0""#])
            .arg(&helper)
            .arg(script)
            .status()
            .unwrap()
            .success()
    );
    std::fs::set_permissions(&helper, std::fs::Permissions::from_mode(0o755)).unwrap();
    Sandbox::start(&Options { helper, ..options() }).await.unwrap()
}

#[tokio::test]
async fn death_nonsense_or_an_endless_answer_ends_the_sandbox() {
    for behaviour in ["os._exit(1)", "answer('nonsense')", "while True: call.sendall(b' ' * 65536)"] {
        let sandbox = lying(behaviour).await;
        assert!(matches!(sandbox.run("true", LONG).await, Err(Error::Stopped)), "{behaviour}");
        assert!(!sandbox.is_alive());
    }
}

#[tokio::test]
async fn silence_hangs_nothing() {
    let sandboxes = [lying("").await, lying("").await, lying("").await, lying("").await];
    tokio::time::pause();
    assert!(matches!(sandboxes[0].run("true", LONG).await, Err(Error::Stopped)));
    assert!(matches!(sandboxes[1].put("a", tokio::io::repeat(1)).await, Err(Error::Stopped)));
    assert!(matches!(sandboxes[2].get("a", Vec::new(), MIB).await, Err(Error::Stopped)));
    assert!(matches!(sandboxes[3].new_files().await, Err(Error::Stopped)));
}

#[tokio::test]
async fn a_file_is_no_longer_than_was_said() {
    let sandbox = lying("answer(3)\nwhile True: os.write(fds[1], b'x' * 65536)").await;
    let mut content = Vec::new();
    assert_eq!(sandbox.get("a", &mut content, MIB).await.unwrap(), 3);
    assert_eq!(content, b"xxx");
}

#[tokio::test]
async fn listed_paths_stay_inside_and_are_few() {
    let sandbox = lying("answer([dict(path=it, size=1) for it in ['../a', '/a', ''] + ['a'] * 1000])").await;
    assert_eq!(sandbox.new_files().await.unwrap(), vec![NewFile { path: "a".into(), size: 1 }; 100]);
}
