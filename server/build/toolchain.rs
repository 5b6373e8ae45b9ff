//! Finds or installs a Rust compiler that can target WebAssembly.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

pub const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";

pub fn rustc() -> Result<PathBuf> {
    let own = PathBuf::from(env::var("RUSTC")?);
    let prefix = cache_dir()?.join(format!("cothread/rust-wasm-{CONDA_RUST}"));
    let conda = prefix.join("bin/rustc");
    if let Some(ready) = [&own, &conda].into_iter().find(|rustc| has_target(rustc)) {
        return Ok(ready.clone());
    }
    if succeeds(Command::new("rustup").args(["target", "add", TARGET])) && has_target(&own) {
        return Ok(own);
    }
    let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")];
    if succeeds(
        Command::new("micromamba").args(["create", "-y", "-c", "conda-forge", "-p"]).arg(&prefix).args(packages),
    ) {
        return Ok(conda);
    }
    bail!(
        "Cothread's pages need Rust's {TARGET} target. Install rustup and run `rustup target add {TARGET}`, \
         or install micromamba, then build again."
    )
}

fn cache_dir() -> Result<PathBuf> {
    let home = || Some(env::home_dir()?.join(".cache"));
    env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(home).context("neither XDG_CACHE_HOME nor HOME is set")
}

fn has_target(rustc: &Path) -> bool {
    let printed = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    printed.is_ok_and(|printed| Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
