//! The bytes of a file, which are read only when they are asked for.

use std::fmt;
use std::io::{self, Read, Write};

use crate::archive::Entry;
use crate::span::Span;

/// It can be read from any thread, during or after the reading of the export.
#[derive(Clone)]
pub struct Content(Place);

#[derive(Clone)]
enum Place {
    Memory(Vec<u8>),
    Disk(Span),
    Packed(Entry),
}

impl Content {
    pub fn size(&self) -> u64 {
        match &self.0 {
            Place::Memory(bytes) => bytes.len() as u64,
            Place::Disk(span) => span.size(),
            Place::Packed(entry) => entry.size,
        }
    }

    /// Writes at most `size` bytes. A damaged entry of an archive gives `InvalidData`.
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        self.read(|bytes| io::copy(bytes, out).map(drop))
    }

    /// Lends out the bytes from their start.
    pub(crate) fn read<T, E: From<io::Error>>(&self, with: impl FnOnce(&mut dyn Read) -> Result<T, E>) -> Result<T, E> {
        match &self.0 {
            Place::Memory(bytes) => with(&mut bytes.as_slice()),
            Place::Disk(span) => with(&mut span.clone()),
            Place::Packed(entry) => entry.unpack(with),
        }
    }

    pub(crate) fn on_disk(span: Span) -> Self {
        Self(Place::Disk(span))
    }

    pub(crate) fn packed(entry: Entry) -> Self {
        Self(Place::Packed(entry))
    }

    pub(crate) fn bytes_in_memory(&self) -> usize {
        if let Place::Memory(bytes) = &self.0 { bytes.len() } else { 0 }
    }

    fn to_vec(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_to(&mut bytes).ok().map(|()| bytes)
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Place::Memory(bytes))
    }
}

impl Default for Content {
    fn default() -> Self {
        Vec::new().into()
    }
}

/// Compares the bytes, wherever they are kept.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.size() == other.size() && self.to_vec() == other.to_vec()
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Content({} bytes)", self.size())
    }
}
