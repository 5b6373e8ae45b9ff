//! The bytes of an attached file, which are read only if the message turns out to be new.

use std::io::{self, Write};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content(Vec<u8>);

impl Content {
    pub fn size(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.0)
    }

    pub(crate) fn bytes_in_memory(&self) -> usize {
        self.0.len()
    }
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}
