//! The bytes being read: the attached file, or an entry of an archive.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// Keeps a position of its own, since a descriptor's is shared with the server and with other children.
pub struct SharedFile {
    file: File,
    position: u64,
}

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self { file, position: 0 }
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read_at(buffer, self.position)?;
        self.position += read as u64;
        Ok(read)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.file.metadata()?.len().checked_add_signed(step),
        };
        self.position = position.filter(|&at| i64::try_from(at).is_ok()).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub fn first_bytes(reader: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn all_bytes(source: &mut dyn Source) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; source.seek(SeekFrom::End(0))? as usize];
    source.rewind()?;
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
