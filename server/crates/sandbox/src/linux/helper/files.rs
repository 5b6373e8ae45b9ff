//! The working folder, from inside.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

use crate::linux::layout::DISK;
use crate::{MOST_NEW_FILES, NewFile, WORKING_FOLDER};

const MOST_DEPTH: usize = 6;
const MOST_ENTRIES: usize = 20_000;

/// Ordered by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    modified: (i64, i64),
    inode: u64,
    size: u64,
}

impl From<Metadata> for Version {
    fn from(file: Metadata) -> Self {
        Self { modified: (file.mtime(), file.mtime_nsec()), inode: file.ino(), size: file.len() }
    }
}

/// The files that the server has put or has been told of.
fn known() -> MutexGuard<'static, BTreeMap<String, Version>> {
    static KNOWN: Mutex<BTreeMap<String, Version>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn put(path: &str, mut content: File, is_whole: impl FnOnce() -> bool) -> io::Result<()> {
    let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(DISK)?;
    io::copy(&mut content, file.as_file_mut())?;
    if !is_whole() {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    // File times are coarse, and a change within the same tick would go unnoticed.
    file.as_file().set_modified(SystemTime::now() - Duration::from_secs(1))?;
    let version = file.as_file().metadata()?.into();
    let target = Path::new(WORKING_FOLDER).join(path);
    target.parent().map(fs::create_dir_all).transpose()?;
    let mut known = known();
    file.persist(target)?;
    known.insert(path.into(), version);
    Ok(())
}

/// Opens a regular file, through no link and without waiting on a FIFO, and gives its size.
pub fn open(path: &str) -> Option<(File, u64)> {
    let path = Path::new(WORKING_FOLDER).join(path);
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS).ok()?);
    let size = file.metadata().ok().filter(Metadata::is_file)?.len();
    Some((file, size))
}

pub fn new() -> Vec<NewFile> {
    let mut known = known();
    let present = list();
    let is_new = |(path, version): &(&String, &Version)| known.get(*path) != Some(version);
    let mut new: Vec<_> = present.iter().filter(is_new).map(|(path, version)| (*version, path.clone())).collect();
    new.sort();
    // A file that the listing didn't reach stays known.
    known.retain(|path, _| present.contains_key(path) || Path::new(WORKING_FOLDER).join(path).exists());
    known.extend(present);
    let older = new.len().saturating_sub(MOST_NEW_FILES);
    new.into_iter().skip(older).map(|(version, path)| NewFile { path, size: version.size }).collect()
}

/// Goes level by level, so that one huge folder can't crowd out the files above it.
fn list() -> BTreeMap<String, Version> {
    let mut files = BTreeMap::new();
    let mut folders = VecDeque::from([(String::new(), 0)]);
    let mut entries_left = MOST_ENTRIES;
    while let Some((folder, depth)) = folders.pop_front() {
        let entries = fs::read_dir(Path::new(WORKING_FOLDER).join(&folder));
        for entry in entries.into_iter().flatten().flatten().take(entries_left) {
            entries_left -= 1;
            let (Ok(name), Ok(metadata)) = (entry.file_name().into_string(), entry.metadata()) else { continue };
            if metadata.is_file() {
                files.insert(format!("{folder}{name}"), metadata.into());
            } else if metadata.is_dir() && depth < MOST_DEPTH && !is_machinery(&name, &entry.path()) {
                folders.push_back((format!("{folder}{name}/"), depth + 1));
            }
        }
    }
    files
}

fn is_machinery(name: &str, folder: &Path) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "__pycache__") || folder.join("pyvenv.cfg").exists()
}
