//! Reads skills out of a zip, or one out of a bare `SKILL.md`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use serde::Deserialize;

use crate::input;
use crate::problem::{Problem, Result};

const MAX_FILES: usize = 1000;
const MAX_UNPACKED_BYTES: u64 = 32 << 20;
const MAIN: &str = "SKILL.md";

pub struct Folder {
    pub name: String,
    pub description: String,
    pub instructions: String,
    pub files: Vec<(String, Vec<u8>)>,
}

#[derive(Deserialize)]
struct FrontMatter {
    name: String,
    description: String,
}

fn bad(detail: String) -> Problem {
    Problem::invalid("bad_file", detail)
}

pub fn read(bytes: &[u8]) -> Result<Vec<Folder>> {
    if !bytes.starts_with(b"PK") {
        return Ok(vec![parse(MAIN, bytes)?]);
    }
    let mut files = unpack(bytes)?;
    let is_main = |path: &&String| path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(MAIN));
    let mut mains: Vec<String> = files.keys().filter(is_main).cloned().collect();
    // The innermost folders take their files first.
    mains.sort_by_key(|path| std::cmp::Reverse(path.len()));
    let mut folders = Vec::new();
    for main in mains {
        let (folder, text) = (&main[..main.len() - MAIN.len()], files.remove(&main).unwrap_or_default());
        let own = files.extract_if(.., |path, _| path.starts_with(folder));
        let own = own.map(|(path, bytes)| (path[folder.len()..].to_owned(), bytes)).collect();
        folders.push(Folder { files: own, ..parse(&main, &text)? });
    }
    if folders.is_empty() {
        Err(bad(format!("The zip holds no {MAIN}. Zip the skill's whole folder.")))
    } else {
        Ok(folders)
    }
}

fn unpack(bytes: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let damaged = |error: &dyn std::fmt::Display| bad(format!("The zip can't be read: {error}."));
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    input::at_most("files in the zip", zip.len(), MAX_FILES)?;
    let (mut files, mut room) = (BTreeMap::new(), MAX_UNPACKED_BYTES);
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(|error| damaged(&error))?;
        let path =
            entry.enclosed_name().filter(|_| entry.is_file()).map(|path| path.to_string_lossy().replace('\\', "/"));
        let is_junk = |part: &str| part == "__MACOSX" || part == ".DS_Store" || part == ".git";
        let Some(path) = path.filter(|path| !path.split('/').any(is_junk)) else { continue };
        let mut content = Vec::new();
        entry.take(room + 1).read_to_end(&mut content).map_err(|error| damaged(&error))?;
        let too_large =
            || Problem::too_large(format!("The zip unpacks to more than {} MiB.", MAX_UNPACKED_BYTES >> 20));
        room = room.checked_sub(content.len() as u64).ok_or_else(too_large)?;
        files.insert(path, content);
    }
    Ok(files)
}

fn parse(path: &str, bytes: &[u8]) -> Result<Folder> {
    let text = str::from_utf8(bytes).map_err(|_| bad(format!("{path} is not UTF-8 text. Save it as UTF-8.")))?;
    let text = text.replace("\r\n", "\n");
    let mut lines = text.trim_start_matches('\u{feff}').trim_start().split(['\n', '\r']);
    let is_rule = |line: &str| line.trim_end() == "---";
    if !lines.next().is_some_and(is_rule) {
        return Err(bad(format!("{path} must start with `---`, a `name:` line, a `description:` line and `---`.")));
    }
    let head: Vec<&str> = lines.by_ref().take_while(|line| !is_rule(line)).collect();
    input::at_most("lines of front matter", head.len(), 200)?;
    let FrontMatter { name, description } =
        yaml_serde::from_str(&head.join("\n").replace('\u{a0}', " ")).map_err(|error| {
            bad(format!("The front matter of {path} can't be read: {error}. Put a value that holds a colon in quotes."))
        })?;
    Ok(Folder {
        name,
        description,
        instructions: lines.collect::<Vec<_>>().join("\n").trim().to_owned(),
        files: Vec::new(),
    })
}
