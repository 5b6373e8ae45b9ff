//! The files of an archive and of the archives directly inside it, as one list.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use super::entry::{self, Entry};
use super::limits::Totals;
use super::names::{self, Kind};
use crate::Content;
use crate::error::Cause;
use crate::span::Span;
use crate::spool::Spool;

const MAX_TABLE_BYTES: u64 = 8 << 20;

pub struct Listed {
    pub name: String,
    pub entry: Entry,
    pub kind: Kind,
    pub attached: Cell<bool>,
}

#[derive(Default)]
pub struct Directory {
    /// By name, so that numbered parts come in order.
    pub files: Vec<Listed>,
    /// Inner archives that could not be opened.
    pub problems: Vec<(String, Cause)>,
    by_chatgpt_id: HashMap<String, usize>,
    original_names: HashMap<String, String>,
}

impl Directory {
    pub fn open(archive: Span, spool: &mut Spool) -> Result<Self, Cause> {
        let (mut directory, mut totals) = (Self::default(), Totals::default());
        let outer = classify(archive, "", &mut totals)?;
        for file in outer {
            if file.kind != Kind::Zip {
                directory.files.push(file);
                continue;
            }
            let unpacked = file.entry.unpack(|bytes| spool.append(bytes)).map_err(Cause::from);
            match unpacked.and_then(|inner| classify(inner, &format!("{}/", file.name), &mut totals)) {
                Ok(inner) => directory.files.extend(inner),
                Err(cause) => directory.problems.push((file.name, cause.of_one_entry()?)),
            }
        }
        directory.files.sort_by(|one, other| one.name.cmp(&other.name));
        for (index, file) in directory.files.iter().enumerate().filter(|(_, file)| file.kind == Kind::Other) {
            if let Some(id) = names::chatgpt_file_id(names::split(&file.name).1) {
                directory.by_chatgpt_id.entry(id.to_owned()).or_insert(index);
            }
        }
        for table in directory.files.iter().filter(|file| names::split(&file.name).1 == names::ASSET_NAMES) {
            // Without it the files only have duller names.
            directory.original_names.extend(read_names(&table.entry).unwrap_or_default());
        }
        Ok(directory)
    }

    pub fn at_path(&self, path: &str) -> Option<Content> {
        self.attach(self.files.binary_search_by(|file| file.name.as_str().cmp(path)).ok()?)
    }

    /// The file's name, without a folder, and its bytes.
    pub fn with_chatgpt_id(&self, id: &str) -> Option<(&str, Content)> {
        let index = *self.by_chatgpt_id.get(id)?;
        let stored = names::split(&self.files[index].name).1;
        Some((self.original_names.get(stored).map_or(stored, |name| names::split(name).1), self.attach(index)?))
    }

    fn attach(&self, index: usize) -> Option<Content> {
        let file = Some(&self.files[index]).filter(|file| file.entry.obstacle().is_none())?;
        file.attached.set(true);
        Some(Content::packed(file.entry.clone()))
    }
}

fn read_names(table: &Entry) -> io::Result<HashMap<String, String>> {
    table.unpack(|bytes| Ok(serde_json::from_reader(BufReader::new(bytes.take(MAX_TABLE_BYTES)))?))
}

fn classify(archive: Span, prefix: &str, totals: &mut Totals) -> Result<Vec<Listed>, Cause> {
    let entries = entry::list(archive)?;
    let own_folders = names::own_folders(entries.iter().map(|(name, _)| name.as_str()));
    let files = entries.into_iter().map(|(name, entry)| {
        let kind = names::kind(&name, &own_folders);
        totals.add(&entry, matches!(kind, Kind::Json | Kind::Zip))?;
        Ok(Listed { name: format!("{prefix}{name}"), entry, kind, attached: Cell::new(false) })
    });
    files.collect()
}
