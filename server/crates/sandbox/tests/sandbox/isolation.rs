use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use cothread_sandbox::Error;

use super::*;

#[tokio::test]
async fn sees_and_writes_only_its_own() {
    let canary = tempfile::NamedTempFile::new().unwrap();
    let (sandbox, other) = (start().await, start().await);
    output(&other, "touch theirs /tmp/theirs").await;
    let check = format!("test ! -e {} && find /sandbox -name theirs && ls /", canary.path().display());
    let allowed = ["bin", "dev", "etc", "lib", "lib32", "lib64", "proc", "sandbox", "sbin", "tmp", "usr", "var"];
    let listing = output(&sandbox, &check).await;
    assert!(listing.lines().all(|name| allowed.contains(&name)), "{listing}");
    let writable = "for it in / /etc /dev /var /usr /usr/local/etc /etc/ssl/certs; do test -w $it && echo $it; done; :";
    assert_eq!(output(&sandbox, writable).await, "");
    assert_eq!(output(&sandbox, "whoami; uname -n; cut -d: -f1 /etc/passwd").await, "sandbox\n".repeat(3));
    let certificates = "python3 -c 'import ssl; print(ssl.create_default_context().cert_store_stats()[\"x509\"] > 0)'";
    assert_eq!(output(&sandbox, certificates).await, "True\n");
}

#[tokio::test]
async fn has_no_privileges() {
    let sandbox = start().await;
    let status = output(&sandbox, "grep -E '^(Cap(Prm|Eff|Amb)|NoNewPrivs)' /proc/self/status | cut -f2").await;
    assert_eq!(status, "0000000000000000\n".repeat(3) + "1\n");
    let ran = run(&sandbox, "unshare --user true").await;
    assert!(ran.end == End::Exited(1) && ran.output.contains("unshare failed"), "{ran:?}");
}

#[tokio::test]
async fn a_command_cannot_signal_or_inspect_the_helper() {
    let sandbox = start().await;
    let ran = run(&sandbox, "for it in STOP TERM SEGV SEGV KILL; do kill -$it 1; done; ls /proc/1/fd/0").await;
    assert!(ran.output.contains("Permission denied"), "{ran:?}");
    assert_eq!(output(&sandbox, "echo next").await, "next\n");
}

#[test]
fn inherits_nothing() {
    assert_passes(as_server("isolation::server_with_things_to_inherit").env("SANDBOX_CANARY", "canary"));
}

#[tokio::test]
#[ignore = "run by `inherits_nothing`"]
async fn server_with_things_to_inherit() {
    let _left_open = rustix::io::dup(tempfile::tempfile().unwrap()).unwrap();
    let sandbox = start().await;
    let seen = output(&sandbox, "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; :").await;
    assert!(seen.contains("HOME=/sandbox/home") && !seen.contains("canary") && !seen.contains("--ignored"), "{seen}");
    // The fourth is the folder being listed.
    assert_eq!(output(&sandbox, "ls /proc/self/fd").await, "0\n1\n2\n3\n");
}

#[tokio::test]
async fn hides_paths_among_the_programs() {
    let links = tempfile::tempdir().unwrap();
    symlink("/usr/share", links.path().join("data")).unwrap();
    let hidden = vec!["/usr/share/doc".into(), links.path().join("data"), "/usr/bin/yes".into(), "/no/such".into()];
    let sandbox = Sandbox::start(&Options { hidden, ..options() }).await.unwrap();
    assert_eq!(output(&sandbox, "ls -A /usr/share; test ! -w /usr/share -a ! -s /usr/bin/yes").await, "");

    let hidden = vec!["/usr/share/made-later/data".into()];
    assert!(matches!(Sandbox::start(&Options { hidden, ..options() }).await, Err(Error::Unavailable { .. })));
}

#[tokio::test]
async fn hides_a_data_folder_inside_a_private_one() {
    let private = tempfile::tempdir_in(if is_root() { "/usr/local" } else { "/tmp" }).unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o700)).unwrap();
    let data = private.path().join("data");
    fs::create_dir(&data).unwrap();
    fs::write(data.join("canary"), "canary").unwrap();
    let sandbox = Sandbox::start(&Options { hidden: vec![data.clone()], ..options() }).await.unwrap();
    assert_eq!(run(&sandbox, &format!("test -e {}/canary", data.display())).await.end, End::Exited(1));
}
