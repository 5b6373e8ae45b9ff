//! What a sandbox sees: bubblewrap's arguments and the environment.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::{Error, Options, WORKING_FOLDER};

/// The one writable file system.
pub const DISK: &str = "/sandbox";
pub const HOME: &str = "/sandbox/home";
pub const TEMPORARY: &str = "/sandbox/tmp";
pub const PROXY_ADDRESS: &str = "127.0.0.1:3128";

/// The helper writes these to the disk, and `/etc` links to them.
pub const MADE_UP_FOLDER: &str = "/sandbox/etc";
pub const MADE_UP_FILES: [(&str, &str); 5] = [
    ("passwd", "sandbox:x:1000:1000::/sandbox/home:/bin/sh\n"),
    ("group", "sandbox:x:1000:\n"),
    ("hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"),
    ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"),
    // Matplotlib reads only the first face of a collection, and that one has the Chinese characters too.
    (CHINESE_CHARTS, "font.family: DejaVu Sans, Noto Sans CJK JP\n"),
];
const CHINESE_CHARTS: &str = "matplotlibrc-cjk";
const CHINESE_FONT: &str = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";

/// Shown read-only, where the host has them. Not `/opt`, where applications keep their settings and data.
const SHOWN: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/matplotlibrc",
    "/etc/mime.types",
    "/etc/os-release",
    // Each distribution's certificates, without the private keys that lie beside them.
    "/etc/ca-certificates/extracted",
    "/etc/pki/ca-trust/extracted",
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
];

/// Settings among the programs, such as an `npmrc` with a token.
const ALWAYS_HIDDEN: [&str; 2] = ["/usr/etc", "/usr/local/etc"];

pub fn arguments(options: &Options) -> Result<Vec<OsString>, Error> {
    // To tmpfs, a size of 0 means no limit.
    let size = options.limits.disk_bytes.max(1);
    // `/dev/full` reads as zeros too. Unlike `/dev/zero`, it can't be mapped to get memory that no process accounts for.
    let fixed = format!(
        "--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup-try --disable-userns
         --cap-drop ALL --uid 1000 --gid 1000 --hostname sandbox --new-session --die-with-parent --as-pid-1
         --proc /proc --size {size} --tmpfs {DISK} --symlink {TEMPORARY} /tmp --symlink {TEMPORARY} /var/tmp
         --dev-bind /dev/null /dev/null --dev-bind /dev/full /dev/full --dev-bind /dev/full /dev/zero
         --dev-bind /dev/random /dev/random --dev-bind /dev/urandom /dev/urandom --symlink {TEMPORARY} /dev/shm
         --symlink /proc/self/fd /dev/fd --symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout --symlink fd/2 /dev/stderr"
    );
    let mut arguments: Vec<OsString> = fixed.split_whitespace().map(OsString::from).collect();
    for path in SHOWN {
        arguments.extend(match fs::read_link(path) {
            Ok(target) => ["--symlink".into(), target.into(), path.into()],
            Err(_) => ["--ro-bind-try".into(), path.into(), path.into()],
        });
    }
    for (name, _) in MADE_UP_FILES {
        arguments.extend([
            "--symlink".into(),
            format!("{MADE_UP_FOLDER}/{name}").into(),
            format!("/etc/{name}").into(),
        ]);
    }
    for path in to_cover(&options.hidden)? {
        if path.is_dir() {
            arguments.extend(["--tmpfs".into(), path.clone().into(), "--remount-ro".into(), path.into()]);
        } else {
            arguments.extend(["--ro-bind".into(), "/dev/null".into(), path.into()]);
        }
    }
    arguments.extend(["--remount-ro", "/", "--chdir", "/"].map(OsString::from));
    Ok(arguments)
}

/// The real paths that would be in sight, none inside another.
fn to_cover(hidden: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let is_shown = |path: &Path| SHOWN.iter().any(|shown| path.starts_with(shown));
    let mut paths = Vec::new();
    for path in ALWAYS_HIDDEN.iter().map(Path::new).filter(|path| path.exists()).chain(hidden.iter().map(|p| &**p)) {
        let path = std::path::absolute(path)?;
        let Some(real) = path.ancestors().find_map(|part| part.canonicalize().ok()).filter(|real| is_shown(real))
        else {
            continue;
        };
        if !path.exists() {
            return Err(Error::Unavailable {
                cause: format!("{} can't be hidden from it, because it does not exist yet", path.display()),
                remedy: "Create it, or move it away from the system's programs.",
            });
        }
        // Bubblewrap may be unable to enter a private folder, so that is covered whole.
        let is_private = |folder: &&Path| is_shown(folder) && folder.metadata().is_ok_and(|it| it.mode() & 1 == 0);
        paths.push(real.ancestors().filter(is_private).last().unwrap_or(&real).to_owned());
    }
    paths.sort();
    paths.dedup_by(|inner, outer| inner.starts_with(outer));
    Ok(paths)
}

pub fn environment(options: &Options) -> Vec<(&'static str, String)> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut variables = vec![
        ("HOME", HOME.into()),
        ("USER", "sandbox".into()),
        ("LANG", "C.UTF-8".into()),
        ("PATH", format!("{HOME}/.local/bin:/usr/local/bin:/usr/bin:/bin")),
        ("MPLBACKEND", "Agg".into()),
        // Numerical libraries start a thread for each core, which on a large machine passes the process limit.
        ("OMP_NUM_THREADS", cores.min(4).to_string()),
        ("PYTHONUNBUFFERED", "1".into()),
        // Finding the system's folders read-only, pip installs under HOME.
        ("PIP_BREAK_SYSTEM_PACKAGES", "1".into()),
        ("PIP_DISABLE_PIP_VERSION_CHECK", "1".into()),
        ("PIP_NO_CACHE_DIR", "1".into()),
        ("NPM_CONFIG_PREFIX", format!("{HOME}/.local")),
        ("NPM_CONFIG_AUDIT", "false".into()),
        ("NPM_CONFIG_FUND", "false".into()),
        ("NPM_CONFIG_UPDATE_NOTIFIER", "false".into()),
        ("NODE_PATH", format!("{WORKING_FOLDER}/node_modules:{HOME}/.local/lib/node_modules")),
    ];
    // Matplotlib warns at length about a font that is missing.
    if Path::new(CHINESE_FONT).exists() {
        variables.push(("MATPLOTLIBRC", format!("/etc/{CHINESE_CHARTS}")));
    }
    if options.proxy_socket.is_some() {
        let proxy = format!("http://{PROXY_ADDRESS}");
        variables.extend(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, proxy.clone())));
        variables.extend(["no_proxy", "NO_PROXY"].map(|name| (name, "localhost,127.0.0.1,::1".into())));
        variables.push(("NODE_USE_ENV_PROXY", "1".into()));
    }
    variables
}

/// Looks on this process's `PATH`.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_absolute() && path.is_file())
}
