//! One nameless scratch file, for bytes that are too many to hold in memory.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use crate::span::Span;

pub struct Spool<'a> {
    folder: &'a Path,
    file: Option<Arc<File>>,
    size: u64,
}

impl<'a> Spool<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, file: None, size: 0 }
    }

    pub fn append(&mut self, mut bytes: impl Read) -> io::Result<Span> {
        let file = match &self.file {
            Some(file) => file.clone(),
            None => self.file.insert(Arc::new(tempfile::tempfile_in(self.folder)?)).clone(),
        };
        let start = self.size;
        let mut end = io::BufWriter::with_capacity(256 << 10, End { file: &file, size: &mut self.size });
        let size = io::copy(&mut bytes, &mut end)?;
        end.flush()?;
        Ok(Span::new(file.clone(), start, size))
    }
}

/// Writes by offset, because on Windows a reader on another thread moves the file's cursor.
struct End<'a> {
    file: &'a File,
    size: &'a mut u64,
}

impl Write for End<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::write_at(self.file, bytes, *self.size)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_write(self.file, bytes, *self.size)?;
        *self.size += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
