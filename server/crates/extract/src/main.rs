//! `extract-file FILE` prints what is read of a file. The tests start it as their extractor.

use std::fs::File;
use std::io;
use std::process::ExitCode;

/// The server's allocator, whose way of reserving memory the limit has to allow for.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cothread_extract::inside();
    if let Err(error) = print_text() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[tokio::main(flavor = "current_thread")]
async fn print_text() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("Usage: extract-file FILE")?;
    let mut text = tempfile::tempfile()?;
    let found = cothread_extract::extract(&std::env::current_exe()?, &path, &File::open(&path)?, &text).await?;
    println!("{:?}: {}{}", found.kind, found.about, if found.cut { " (cut)" } else { "" });
    io::copy(&mut text, &mut io::stdout())?;
    Ok(())
}
