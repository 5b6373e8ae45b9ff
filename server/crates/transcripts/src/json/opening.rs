//! What the first lines of a file say about how it is laid out.

use std::cell::Cell;
use std::io::Read;

use super::scanner::decode;
use crate::Content;
use crate::error::Cause;

const HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Layout {
    /// Bytes of text above the JSON: a title, a comment, a code fence.
    pub(super) heading: usize,
    /// Each line stands alone, so a broken one spoils only itself.
    pub(super) by_line: bool,
}

pub struct Opening {
    heading: usize,
    /// False for an array or a pretty-printed object, where nothing after a syntax error can be trusted.
    pub may_be_lines: bool,
}

impl Opening {
    pub fn of(file: &Content) -> Result<Self, Cause> {
        let mut head = Vec::new();
        file.read(|bytes| decode(bytes, &Cell::new(0)).take(HEAD_BYTES).read_to_end(&mut head))?;
        let mut heading = 0;
        let mut lines = head.split_inclusive(|byte| matches!(byte, b'\n' | b'\r'));
        while let Some(line) = lines.next() {
            if opens_array(line) {
                return Ok(Self { heading, may_be_lines: false });
            }
            // A line with a key in it is a damaged record to report, not a title to pass over.
            if line.trim_ascii().starts_with(b"{") || line.windows(2).any(|pair| pair == b"\":") {
                let next_line = lines.map(<[u8]>::trim_ascii).find(|line| !line.is_empty());
                let continues = !line.trim_ascii().ends_with(b"}") && next_line.is_some_and(|l| l.starts_with(b"\""));
                return Ok(Self { heading, may_be_lines: !continues });
            }
            heading += line.len();
        }
        Ok(Self { heading: 0, may_be_lines: true })
    }

    pub fn values(&self) -> Layout {
        Layout { heading: self.heading, by_line: false }
    }

    pub fn lines(&self) -> Layout {
        Layout { heading: self.heading, by_line: true }
    }
}

/// Tells an array from a title in brackets.
fn opens_array(line: &[u8]) -> bool {
    let Some(inside) = line.trim_ascii().strip_prefix(b"[") else { return false };
    matches!(inside.trim_ascii().first(), None | Some(b'{' | b'[' | b']' | b'"' | b',')) || inside.contains(&b'"')
}
