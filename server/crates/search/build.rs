//! Embeds ONNX Runtime, so that a binary needs nothing installed beside it.
//!
//! Microsoft's Python wheel holds a self-contained build of the library, and pip finds it through whatever mirror or
//! proxy the machine is set up for.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

/// The last release without a telemetry uploader on Linux and macOS. Later ones report their start before the API can
/// turn that off, unless `ORT_DISABLE_TELEMETRY=1` is in the environment.
const VERSION: &str = "1.28.0";

const EXTRACT_AND_COMPRESS: &str = "
import gzip, sys, zipfile
wheel, member, output = sys.argv[1:]
with open(output, 'wb') as file:
    file.write(gzip.compress(zipfile.ZipFile(wheel).read(member), 6))
";

struct Wheel {
    platform: &'static str,
    sha256: &'static str,
    file: String,
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=ORT_DYLIB_PATH");
    println!("cargo::rustc-check-cfg=cfg(embedded_runtime)");
    if let Some(path) = env::var("ORT_DYLIB_PATH").ok().filter(|path| !path.is_empty()) {
        println!("cargo::rustc-env=COTHREAD_RUNTIME_PATH={path}");
        return ExitCode::SUCCESS;
    }
    match embed() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!(
                "Could not get ONNX Runtime {VERSION}, which search by meaning needs: {cause}\n\
                 Install Python 3 with pip (on Debian or Ubuntu: apt install python3-pip), or set ORT_DYLIB_PATH to \
                 the absolute path of an ONNX Runtime library of version 1.24 or later."
            );
            ExitCode::FAILURE
        }
    }
}

fn embed() -> Result<(), Box<dyn std::error::Error>> {
    let wheel = wheel_for_target()?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let name = format!("onnxruntime-{VERSION}-{}", wheel.platform);
    let cache = user_cache().filter(|cache| fs::create_dir_all(cache).is_ok()).unwrap_or_else(|| out_dir.clone());
    let archive = cache.join(format!("{name}.gz"));
    if !archive.is_file() {
        let scratch = cache.join(format!("{name}.{}.partial", std::process::id()));
        fs::create_dir_all(&scratch)?;
        let downloaded = download(&wheel, &scratch).and_then(|file| Ok(fs::rename(file, &archive)?));
        fs::remove_dir_all(&scratch)?;
        downloaded?;
    }
    // A copy, so that emptying the cache can't break a build that Cargo believes is prepared.
    fs::copy(archive, out_dir.join("onnxruntime.gz"))?;
    println!("cargo::rustc-cfg=embedded_runtime");
    println!("cargo::rustc-env=COTHREAD_RUNTIME_FILE={name}/{}", wheel.file);
    Ok(())
}

fn wheel_for_target() -> Result<Wheel, String> {
    let [os, arch, abi] = ["OS", "ARCH", "ENV"].map(|part| env::var(format!("CARGO_CFG_TARGET_{part}")));
    let (platform, sha256, file) = match (os.as_deref(), arch.as_deref(), abi.as_deref()) {
        (Ok("linux"), Ok("x86_64"), Ok("gnu")) => (
            "manylinux_2_28_x86_64",
            "0a83bdb70d143cede762b677789bf2a7acca54b3fb82565601d5c30695aa933c",
            format!("libonnxruntime.so.{VERSION}"),
        ),
        (Ok("linux"), Ok("aarch64"), Ok("gnu")) => (
            "manylinux_2_28_aarch64",
            "4e81a23df16e7acb9d51b06d30cc098e49315ef9180f97bc2221d167b4b04d9c",
            format!("libonnxruntime.so.{VERSION}"),
        ),
        (Ok("macos"), Ok("aarch64"), _) => (
            "macosx_14_0_arm64",
            "26ff0fdd06efb6c155bae95387a09db1a2be89c7a03e4d0bffd5a171cc2826da",
            format!("libonnxruntime.{VERSION}.dylib"),
        ),
        (Ok("windows"), Ok("x86_64"), _) => {
            ("win_amd64", "c35064f9b3c43c81c5d5d282091401d0f1ff22796d93ccade4ea2ece5e137ab8", "onnxruntime.dll".into())
        }
        _ => return Err("there is no wheel for this target, so only ORT_DYLIB_PATH will do.".into()),
    };
    Ok(Wheel { platform, sha256, file })
}

fn user_cache() -> Option<PathBuf> {
    let configured = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("cothread"))
}

/// Returns the compressed library.
fn download(wheel: &Wheel, scratch: &Path) -> Result<PathBuf, Box<dyn std::error::Error>> {
    let requirements = scratch.join("requirements.txt");
    fs::write(&requirements, format!("onnxruntime=={VERSION} --hash=sha256:{}\n", wheel.sha256))?;
    let wheels = scratch.join("wheels");
    // The library is the same for every Python; naming one picks the wheel whose hash is pinned.
    run(python()
        .args(["-m", "pip", "download", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:"])
        .args(["--implementation", "cp", "--python-version", "3.12", "--abi", "cp312", "--platform", wheel.platform])
        .args(["--require-hashes", "--requirement"])
        .arg(requirements)
        .arg("--dest")
        .arg(&wheels))?;

    let file = fs::read_dir(wheels)?.next().ok_or("pip saved no wheel.")??.path();
    let archive = scratch.join("library.gz");
    let member = format!("onnxruntime/capi/{}", wheel.file);
    run(python().args(["-c", EXTRACT_AND_COMPRESS]).arg(file).arg(member).arg(&archive))?;
    Ok(archive)
}

fn python() -> Command {
    Command::new(if cfg!(windows) { "python" } else { "python3" })
}

fn run(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| format!("Python did not start: {error}."))?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()) }
}
