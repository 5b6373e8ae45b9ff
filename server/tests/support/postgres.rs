//! A PostgreSQL server of the tests' own, shared by one process's tests and gone when that process is.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use sqlx::{AssertSqlSafe, Connection, PgConnection};

/// `nobody`: PostgreSQL refuses to run as root.
const UNPRIVILEGED: u32 = 65534;

/// Runs until its standard input closes, which happens however the test process ends.
const SCRIPT: &str = r#"
    "$0/initdb" --no-sync -A trust -U test -E UTF8 --locale=C -D data >log 2>&1 &&
    "$0/pg_ctl" -w -D data -l log -o "-p $1 -c listen_addresses=127.0.0.1 -k $PWD -c max_connections=400" start >/dev/null ||
        { cat log >&2; exit 1; }
    echo ready
    cat >/dev/null
    "$0/pg_ctl" -D data -m immediate stop >/dev/null
    rm -rf "$PWD"
"#;

static SERVER: LazyLock<(u16, Child)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = Command::new("sh");
    command.args(["-c", SCRIPT]).arg(programs()).arg(port.to_string()).current_dir(&folder).process_group(0);
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(&folder, Some(UNPRIVILEGED), None).unwrap();
        command.uid(UNPRIVILEGED).gid(UNPRIVILEGED);
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0; 6]).expect("PostgreSQL did not start");
    (port, child)
});

fn programs() -> PathBuf {
    let debian =
        std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|dir| dir.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = debian.chain(std::env::split_paths(&path)).find(|dir| dir.join("initdb").exists());
    found.expect("PostgreSQL's server programs are not installed; ./dev test installs them")
}

/// The URL of a new, empty database.
pub async fn new_database() -> String {
    let (base, name) = (format!("postgres://test@127.0.0.1:{}", SERVER.0), format!("test_{:x}", rand::random::<u64>()));
    let mut admin = PgConnection::connect(&format!("{base}/postgres")).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut admin).await.unwrap();
    format!("{base}/{name}")
}
