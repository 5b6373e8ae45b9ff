//! The one way that text is written: UTF-8 with `\n` line ends and no NUL, up to a limit.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::Error;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Output {
    file: File,
    buffer: Vec<u8>,
    flushed: u64,
    limit: u64,
    /// The last piece ended in CR, so a leading LF in the next is the same line end.
    after_return: bool,
    line_open: bool,
    lines: u64,
    cut: bool,
}

impl Output {
    pub fn new(file: File, limit: u64) -> Self {
        Self {
            file,
            buffer: Vec::new(),
            flushed: 0,
            limit,
            after_return: false,
            line_open: false,
            lines: 0,
            cut: false,
        }
    }

    pub fn set_limit(&mut self, limit: u64) {
        self.limit = limit;
    }

    pub fn bytes(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
    }

    pub fn ended_lines(&self) -> u64 {
        self.lines
    }

    pub fn lines(&self) -> u64 {
        self.lines + u64::from(self.line_open)
    }

    pub fn is_cut(&self) -> bool {
        self.cut
    }

    pub fn push(&mut self, text: &str) -> Result<(), Error> {
        if self.cut || text.is_empty() {
            return Ok(());
        }
        let rest = if self.after_return { text.strip_prefix('\n').unwrap_or(text) } else { text };
        self.after_return = text.ends_with('\r');
        if memchr::memchr2(b'\r', 0, rest.as_bytes()).is_some() {
            self.append(&rest.replace("\r\n", "\n").replace('\r', "\n").replace('\0', " "))
        } else {
            self.append(rest)
        }
    }

    pub fn line(&mut self, text: &str) -> Result<(), Error> {
        self.push(text)?;
        self.push("\n")
    }

    pub fn end_line(&mut self) -> Result<(), Error> {
        self.after_return = false;
        if self.line_open { self.push("\n") } else { Ok(()) }
    }

    /// A line with an empty one before it.
    pub fn heading(&mut self, text: &str) -> Result<(), Error> {
        self.end_line()?;
        if self.bytes() > 0 {
            self.push("\n")?;
        }
        self.line(text)
    }

    /// Takes back all that follows the first `bytes`, which end a line.
    pub fn keep(&mut self, bytes: u64) {
        self.flushed = self.flushed.min(bytes);
        self.buffer.truncate((bytes - self.flushed) as usize);
        (self.after_return, self.line_open) = (false, false);
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        self.flush()?;
        self.file.set_len(self.flushed).map_err(Error::system)
    }

    fn append(&mut self, text: &str) -> Result<(), Error> {
        let fitting = &text[..text.floor_char_boundary((self.limit - self.bytes()) as usize)];
        self.cut = fitting.len() < text.len();
        self.lines += memchr::memchr_iter(b'\n', fitting.as_bytes()).count() as u64;
        if !fitting.is_empty() {
            self.line_open = !fitting.ends_with('\n');
        }
        self.buffer.extend_from_slice(fitting.as_bytes());
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.file.write_all_at(&self.buffer, self.flushed).map_err(Error::system)?;
        self.flushed += self.buffer.len() as u64;
        self.buffer.clear();
        Ok(())
    }
}
