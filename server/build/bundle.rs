//! Compiles `app` and `editor` to WebAssembly and generates their JavaScript glue.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walrus::{FunctionKind, Module, ModuleConfig};
use wasm_bindgen_cli_support::Bindgen;

use crate::Asset;
use crate::toolchain::{self, TARGET};

pub fn build(workspace: &Path, out: &Path, release: bool) -> Result<Vec<Asset>> {
    let mut app = compile(workspace, out, release, "app", "hydrate")?;
    drop_lazy_hydration(&mut app);
    // Pages import the editor only when someone opens a shared text.
    let editor = compile(workspace, out, release, "editor", "")?;
    Ok([bind(out, "app", app)?, bind(out, "editor", editor)?].concat())
}

fn compile(workspace: &Path, out: &Path, release: bool, name: &str, features: &str) -> Result<Module> {
    // One folder beside `debug` and `release`, so that check, clippy and test share the work.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("browser");
    let profile = if release { "browser" } else { "browser-dev" };
    let status = Command::new(env::var("CARGO")?)
        .current_dir(workspace)
        .args(["rustc", "--locked", "--package", &format!("cothread-{name}"), "--lib", "--crate-type", "cdylib"])
        .args(["--features", features, "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .env("RUSTC", toolchain::rustc()?)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_BUILD_DIR")
        .status()?;
    ensure!(status.success(), "`{name}` did not compile for the browser");

    ModuleConfig::new()
        .generate_name_section(false)
        .generate_producers_section(false)
        .parse_file(target_dir.join(TARGET).join(profile).join(format!("cothread_{name}.wasm")))
}

fn bind(out: &Path, name: &str, module: Module) -> Result<Vec<Asset>> {
    let glue = out.join("glue");
    Bindgen::new().input_module(name, module).web(true)?.omit_default_module_path(false).generate(&glue)?;
    let files = [format!("{name}.js"), format!("{name}_bg.wasm")];
    files.into_iter().map(|file| Ok((file.clone(), fs::read(glue.join(file))?))).collect()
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
