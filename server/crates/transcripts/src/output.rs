//! Where readers send their items, and what they may draw on besides the file itself.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::Path;
use std::rc::Rc;

use crate::archive::{self, Directory, MAX_UNPACKED_BYTES};
use crate::error::Cause;
use crate::spool::Spool;
use crate::{Content, Item, Skipped};

pub struct Output<'a> {
    each: &'a mut dyn FnMut(Item, u64) -> ControlFlow<()>,
    pub spool: Spool<'a>,
    /// Empty unless the file is an archive.
    pub directory: Directory,
    /// The name of the entry that is being read.
    entry: Option<String>,
    /// How far into the file or entry the reading is.
    pub bytes_read: Rc<Cell<u64>>,
    bytes_before: u64,
    bytes_in_all: u64,
    size_on_disk: u64,
    attached_bytes: u64,
}

impl<'a> Output<'a> {
    pub fn new(each: &'a mut dyn FnMut(Item, u64) -> ControlFlow<()>, scratch: &'a Path) -> Self {
        Self {
            each,
            spool: Spool::new(scratch),
            directory: Directory::default(),
            entry: None,
            bytes_read: Rc::default(),
            bytes_before: 0,
            bytes_in_all: 0,
            size_on_disk: 0,
            attached_bytes: 0,
        }
    }

    /// Progress is the share read of `bytes_in_all`, given on the scale of the size on disk.
    pub fn measure(&mut self, bytes_in_all: u64, size_on_disk: u64) {
        (self.bytes_in_all, self.size_on_disk) = (bytes_in_all, size_on_disk);
    }

    pub fn enter(&mut self, entry: String) {
        self.entry = Some(entry);
    }

    pub fn leave(&mut self, entry_size: u64) {
        self.entry = None;
        self.bytes_before += entry_size;
        self.bytes_read.set(0);
    }

    pub fn emit(&mut self, item: Item) -> Result<(), Cause> {
        let done = u128::from(self.bytes_before + self.bytes_read.get());
        let progress = done * u128::from(self.size_on_disk) / u128::from(self.bytes_in_all.max(1));
        if (self.each)(item, progress as u64).is_break() { Err(Cause::Stopped) } else { Ok(()) }
    }

    pub fn skip(&mut self, title: Option<String>, place: String, reason: String) -> Result<(), Cause> {
        let place = match &self.entry {
            Some(entry) => format!("{entry}, {place}"),
            None => place,
        };
        self.emit(Item::Skipped(Skipped { title, place, reason }))
    }

    /// A file of the archive, by its path from the folder of the entry that is being read.
    pub fn file_beside(&self, path: &str) -> Option<Content> {
        let (folder, _) = archive::split(self.entry.as_ref()?);
        self.directory.at_path(&format!("{folder}{}", path.trim_start_matches("./")))
    }

    /// False once the import's attachments are past the limit, which one file listed many times could get around.
    pub fn has_room_for(&mut self, content: &Content) -> bool {
        let fits = content.size() <= MAX_UNPACKED_BYTES - self.attached_bytes;
        self.attached_bytes += if fits { content.size() } else { 0 };
        fits
    }
}
