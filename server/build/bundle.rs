//! Compiles `app` to WebAssembly and generates its JavaScript glue.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::Asset;
use crate::toolchain::{self, TARGET};

pub fn build(workspace: &Path, out: &Path, release: bool) -> Result<Vec<Asset>> {
    // One folder beside `debug` and `release`, so that check, clippy and test share the work.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("browser");
    let profile = if release { "browser" } else { "browser-dev" };
    let status = Command::new(env::var("CARGO")?)
        .current_dir(workspace)
        .args(["rustc", "--locked", "--package", "cothread-app", "--lib", "--crate-type", "cdylib"])
        .args(["--features", "hydrate", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .env("RUSTC", toolchain::rustc()?)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .status()?;
    ensure!(status.success(), "the browser bundle did not compile");

    let glue = out.join("glue");
    Bindgen::new()
        .input_path(target_dir.join(TARGET).join(profile).join("cothread_app.wasm"))
        .out_name("app")
        .web(true)?
        .remove_producers_section(true)
        .generate(&glue)?;
    ["app.js", "app_bg.wasm"].into_iter().map(|name| Ok((name.to_owned(), fs::read(glue.join(name))?))).collect()
}
