//! The server's side: starts a child for each file and waits for its report.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::Signal;
use serde::de::DeserializeOwned;
use tokio::process::Command;
use tokio::sync::Semaphore;

use crate::child::{PICTURE_FLAG, TEXT_FLAG};
use crate::limits::{MAX_CHILDREN, MAX_FILE_BYTES, MAX_TIME};
use crate::{Error, Extracted, image_type, kinds};

static CHILDREN: Semaphore = Semaphore::const_new(MAX_CHILDREN);

/// Replaces the contents of `text` with the text of `file`; an error leaves it empty. Neither file's position is
/// used or moved. `helper` is a program that calls [`inside`](crate::inside). Dropping the future kills the child.
pub async fn extract(helper: &Path, name: &str, file: &File, text: &File) -> Result<Extracted, Error> {
    extract_within(helper, name, file, text, MAX_TIME).await
}

/// [`extract`] with another limit on the child's time.
pub async fn extract_within(
    helper: &Path,
    name: &str,
    file: &File,
    text: &File,
    time: Duration,
) -> Result<Extracted, Error> {
    text.set_len(0).map_err(Error::system)?;
    let output = text.try_clone().map_err(Error::system)?;
    // Arguments are public on a machine, so the child is told the extension alone.
    let result = run(helper, &[TEXT_FLAG, &kinds::extension(name)], file, output.into(), time).await;
    if result.is_err() {
        text.set_len(0).map_err(Error::system)?;
    }
    result.map(|(extracted, _)| extracted)
}

/// The media type and bytes of an image, upright and small enough for any model that sees.
pub async fn picture_for_model(helper: &Path, file: &File) -> Result<(&'static str, Vec<u8>), Error> {
    let ((), bytes) = run(helper, &[PICTURE_FLAG], file, Stdio::piped(), MAX_TIME).await?;
    let (media_type, _) = image_type(&bytes).ok_or(Error::NotPicture)?;
    Ok((media_type, bytes))
}

async fn run<Report: DeserializeOwned>(
    helper: &Path,
    arguments: &[&str],
    file: &File,
    output: Stdio,
    time: Duration,
) -> Result<(Report, Vec<u8>), Error> {
    if file.metadata().map_err(Error::system)?.len() > MAX_FILE_BYTES {
        return Err(Error::TooLarge);
    }
    let _turn = CHILDREN.acquire().await.map_err(Error::system)?;
    let child = Command::new(helper)
        .args(arguments)
        .env_clear()
        .stdin(file.try_clone().map_err(Error::system)?)
        .stdout(output)
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(Error::system)?;
    let ended = tokio::time::timeout(time, child.wait_with_output()).await.map_err(|_| Error::TooSlow)?;
    let ended = ended.map_err(Error::system)?;
    let said = String::from_utf8_lossy(&ended.stderr);
    match ended.status.signal().and_then(Signal::from_named_raw) {
        None => match serde_json::from_str::<Result<Report, Error>>(said.lines().last().unwrap_or_default()) {
            Ok(report) => Ok((report?, ended.stdout)),
            Err(_) => Err(Error::system(format_args!("its reader gave no answer ({})", ended.status))),
        },
        Some(Signal::XCPU) => Err(Error::TooSlow),
        // The kernel kills when the machine runs short, and Rust aborts with these words at the child's own limit.
        Some(Signal::KILL) => Err(Error::OutOfMemory),
        Some(Signal::ABORT) if said.contains("memory allocation of") => Err(Error::OutOfMemory),
        Some(Signal::ABORT | Signal::SEGV | Signal::BUS) => Err(Error::Damaged),
        Some(_) => Err(Error::system(format_args!("its reader was stopped ({})", ended.status))),
    }
}
