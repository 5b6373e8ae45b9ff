//! Loads the ONNX Runtime library, once for the process.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use ort::environment::Environment;

use crate::{Error, Result};

pub(super) fn environment() -> Result<Environment> {
    static LOADED: Mutex<Option<Environment>> = Mutex::new(None);
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(environment) = &*loaded {
        return Ok(environment.clone());
    }
    let path = match std::env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty()) {
        Some(path) => path.into(),
        None => built_in_library()?,
    };
    let builder = ort::init_from(path).map_err(|error| Error::Runtime(error.to_string()))?;
    let environment = builder.with_telemetry(false).build().map_err(|error| Error::Runtime(error.to_string()))?;
    // Otherwise the tokenizer inside fastembed hands its work to a pool of threads.
    tokenizers::parallelism::set_parallelism(false);
    Ok(loaded.insert(environment).clone())
}

#[cfg(embedded_runtime)]
fn built_in_library() -> Result<PathBuf> {
    static COMPRESSED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/onnxruntime.gz"));
    let path = cothread_hub::derived_dir().join(env!("COTHREAD_RUNTIME_FILE"));
    super::write_once(&path, |file| {
        std::io::copy(&mut flate2::bufread::GzDecoder::new(COMPRESSED), file)?;
        Ok(())
    })?;
    Ok(path)
}

#[cfg(not(embedded_runtime))]
fn built_in_library() -> Result<PathBuf> {
    Ok(env!("COTHREAD_RUNTIME_PATH").into())
}
