//! Compiles `app` to WebAssembly and generates its JavaScript glue.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walrus::{FunctionKind, Module, ModuleConfig};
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

    let mut module = ModuleConfig::new()
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse_file(target_dir.join(TARGET).join(profile).join("cothread_app.wasm"))?;
    drop_lazy_hydration(&mut module);
    let glue = out.join("glue");
    Bindgen::new().input_module("app", module).web(true)?.generate(&glue)?;
    ["app.js", "app_bg.wasm"].into_iter().map(|name| Ok((name.to_owned(), fs::read(glue.join(name))?))).collect()
}

/// Leptos compiles each view's hydration twice. The second copy is an eighth of the bundle and is called only by
/// `hydrate_lazy`, which the pages don't use, but the linker can't tell.
fn drop_lazy_hydration(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = format!("{:#}", rustc_demangle::demangle(function.name.as_deref().unwrap_or_default()));
        let is_lazy =
            ["::hydrate_async::{{closure}}", "::hydrate_async::{closure#0}"].iter().any(|end| name.ends_with(end));
        // The compiler may have merged a small function with an equal one that is in use.
        if let (true, FunctionKind::Local(code)) = (is_lazy, &mut function.kind)
            && code.size() > 100
        {
            let mut body = code.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
}
