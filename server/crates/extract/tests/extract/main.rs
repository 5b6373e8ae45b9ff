//! Every test reads files that it builds, through a real child process.

mod archives;
mod build;
mod office;
mod pdf;
mod pictures;
mod process;
mod text;

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use cothread_extract::{Error, Extracted, extract};

/// Tests share the two places for children, except for the one that counts them.
static PLACES: tokio::sync::RwLock<()> = tokio::sync::RwLock::const_new(());

fn helper() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_extract-file"))
}

fn file(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

/// Also checks what holds for every file.
async fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<(Extracted, String), Error> {
    let _shared = PLACES.read().await;
    let mut output = tempfile::tempfile().unwrap();
    let result = extract(helper(), name, &file(bytes.as_ref()), &output).await;
    let mut text = String::new();
    output.read_to_string(&mut text).unwrap();
    assert_eq!(text.len() as u64, result.as_ref().map_or(0, |found| found.text_bytes));
    assert!(!text.contains('\r') && !text.contains('\0'));
    assert!(result.iter().all(|found| !found.about.contains(char::is_control)));
    result.map(|found| (found, text))
}

async fn about(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read(name, bytes).await.unwrap().0.about
}
