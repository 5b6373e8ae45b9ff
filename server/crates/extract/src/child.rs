//! The child's side: the file is standard input, the result standard output, and the report a line on standard error.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::os::fd::AsFd;
use std::panic::{self, AssertUnwindSafe};

use rustix::process::{Resource, Rlimit, getrlimit, setpriority_process, setrlimit};
use serde::Serialize;

use crate::archive::Budget;
use crate::limits::{MAX_CPU_SECONDS, MAX_MEMORY_BYTES, MAX_TEXT_BYTES};
use crate::output::Output;
use crate::source::{SharedFile, Source};
use crate::{Error, Extracted, kinds, picture};

pub const TEXT_FLAG: &str = "--as-text-extractor";
pub const PICTURE_FLAG: &str = "--as-picture-extractor";
const NICENESS: i32 = 10;

/// Call this first in `main`. It returns at once, unless this process was started as an extractor.
pub fn inside() {
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next().as_ref().and_then(|flag| flag.to_str()) {
        Some(TEXT_FLAG) => {
            let extension = arguments.next().unwrap_or_default();
            serve(|source, output| write_text(source, &extension.to_string_lossy(), output))
        }
        Some(PICTURE_FLAG) => {
            serve(|source, mut output| output.write_all(&picture::for_model(source)?).map_err(Error::system))
        }
        _ => {}
    }
}

/// A library that panics on a file has met something that it did not expect there.
pub fn catching_panics<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Error::Damaged))
}

fn serve<Report: Serialize>(job: impl FnOnce(&mut dyn Source, File) -> Result<Report, Error>) -> ! {
    panic::set_hook(Box::new(|_| {}));
    close_inherited();
    let report = catching_panics(|| {
        let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        confine().map_err(Error::system)?;
        job(&mut BufReader::new(SharedFile::new(input)), output)
    });
    let sent = serde_json::to_string(&report).is_ok_and(|line| writeln!(io::stderr(), "\n{line}").is_ok());
    std::process::exit(i32::from(!sent))
}

/// The server's own descriptors close by themselves, but not those that it was started with.
#[allow(unsafe_code)]
fn close_inherited() {
    let entries = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: `main` has only begun, so nothing owns these. The listing's own is closed already, and just fails.
        unsafe { libc::close(descriptor) };
    }
}

fn confine() -> io::Result<()> {
    // Both are courtesies: one is refused to a process that is nicer already, and only Linux has the other.
    let _ = setpriority_process(None, NICENESS);
    let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    lower(Resource::Core, 0, 0)?;
    // The first limit sends a signal that tells the cause. It also ends a child whose server has died.
    lower(Resource::Cpu, MAX_CPU_SECONDS, MAX_CPU_SECONDS + 5)?;
    #[cfg(target_os = "linux")]
    lower(Resource::Data, MAX_MEMORY_BYTES, MAX_MEMORY_BYTES)?;
    // No further file or socket can be opened.
    lower(Resource::Nofile, 0, 0)
}

fn lower(resource: Resource, current: u64, maximum: u64) -> io::Result<()> {
    let allowed = getrlimit(resource).maximum.unwrap_or(u64::MAX);
    Ok(setrlimit(resource, Rlimit { current: Some(current.min(allowed)), maximum: Some(maximum.min(allowed)) })?)
}

fn write_text(source: &mut dyn Source, extension: &str, text: File) -> Result<Extracted, Error> {
    let mut out = Output::new(text, MAX_TEXT_BYTES);
    let (kind, about) = kinds::read(source, extension, 0, &mut Budget::default(), &mut out)?;
    out.finish()?;
    Ok(Extracted { kind, about, text_bytes: out.bytes(), cut: out.is_cut() })
}
