//! Builds the browser bundle and the style sheet, and lists them for the binary to embed.

mod bundle;
mod toolchain;

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// A file to serve: its name and its bytes.
type Asset = (String, Vec<u8>);

fn main() -> Result<()> {
    // Read at run time, or a target folder copied from another checkout would go on building that one's pages.
    let server = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = server.parent().context("the server has no parent folder")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    for input in ["app/src", "app/Cargo.toml", "editor/src", "editor/Cargo.toml", "style", "public", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace.join(input).display());
    }

    let mut assets = bundle::build(workspace, &out, release)?;
    let styles = files_in(&workspace.join("style"))?.into_iter().flat_map(|(_, bytes)| bytes);
    assets.push(("style.css".into(), styles.collect()));
    assets.extend(files_in(&workspace.join("public"))?);

    let mut digest = Sha256::new();
    let mut table = String::from("&[");
    for (name, bytes) in &assets {
        digest.update(bytes);
        let path = out.join(name).display().to_string();
        fs::write(&path, bytes)?;
        let mut encodings = String::new();
        if release {
            for (encoding, packed) in [("br", brotli(bytes)?), ("gzip", gzip(bytes)?)] {
                let path = format!("{path}.{encoding}");
                fs::write(&path, packed)?;
                write!(encodings, "({encoding:?}, include_bytes!({path:?})),")?;
            }
        }
        write!(table, "Asset {{ name: {name:?}, bytes: include_bytes!({path:?}), encodings: &[{encodings}] }},")?;
    }
    fs::write(out.join("assets.rs"), table + "]")?;
    println!("cargo::rustc-env=COTHREAD_ASSETS=/assets/{}", hex::encode(&digest.finalize()[..6]));
    Ok(())
}

fn files_in(folder: &Path) -> Result<Vec<Asset>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            files.push((name, fs::read(entry.path())?));
        }
    }
    files.sort();
    Ok(files)
}

fn brotli(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = brotli::CompressorWriter::new(Vec::new(), 1 << 16, 11, 22);
    writer.write_all(bytes)?;
    Ok(writer.into_inner())
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut writer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    writer.write_all(bytes)?;
    Ok(writer.finish()?)
}
