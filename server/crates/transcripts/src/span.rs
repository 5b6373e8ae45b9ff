//! A stretch of an open file. Each clone has its own position, so threads can share the file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Span {
    file: Arc<File>,
    start: u64,
    size: u64,
    position: u64,
}

impl Span {
    pub fn new(file: Arc<File>, start: u64, size: u64) -> Self {
        Self { file, start, size, position: 0 }
    }

    /// The file as long as it is now, so that every pass over a growing file sees the same bytes.
    pub fn whole(file: File) -> io::Result<Self> {
        let size = file.metadata()?.len();
        Ok(Self::new(Arc::new(file), 0, size))
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// This span and the one that follows it in the file.
    pub fn join(&self, next: &Self) -> Option<Self> {
        (self.start + self.size == next.start).then(|| Self::new(self.file.clone(), self.start, self.size + next.size))
    }
}

impl Read for Span {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self.size.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let (buffer, offset) = (&mut buffer[..wanted], self.start + self.position);
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, offset)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, offset)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Span {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
