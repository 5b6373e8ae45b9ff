//! What an entry's name says about it.

use std::collections::HashSet;

/// ChatGPT's table of the names that its `.dat` files had.
pub const ASSET_NAMES: &str = "conversation_asset_file_names.json";

/// What ChatGPT and Claude.ai put beside their conversations, and what file managers leave behind.
const COMPANIONS: [&str; 19] = [
    "ads.json",
    "sectioned_conversations.json",
    "chat.html",
    ASSET_NAMES,
    "export_manifest.json",
    "group_chats.json",
    "library_files.json",
    "message_feedback.json",
    "model_comparisons.json",
    "shared_conversations.json",
    "shopping.json",
    "sora.json",
    "user.json",
    "user_settings.json",
    "users.json",
    "sessions-index.json",
    ".ds_store",
    "desktop.ini",
    "thumbs.db",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It may hold conversations.
    Json,
    Zip,
    Companion,
    /// It is imported only if a message lists it.
    Other,
}

/// The folders, with their final `/`, in which Cothread's own export has a conversation.
pub fn own_folders<'a>(names: impl Iterator<Item = &'a str>) -> HashSet<String> {
    names.map(split).filter(|(_, file)| *file == "conversation.json").map(|(folder, _)| folder.to_owned()).collect()
}

pub fn kind(name: &str, own_folders: &HashSet<String>) -> Kind {
    let (folder, file) = split(name);
    let lower = file.to_ascii_lowercase();
    let is_attached = folder.match_indices("files/").take(8).any(|(at, _)| own_folders.contains(&folder[..at]));
    if folder.split('/').any(|part| part == "__MACOSX") || file.starts_with("._") {
        Kind::Companion
    } else if is_attached || chatgpt_file_id(file).is_some() {
        Kind::Other
    } else if COMPANIONS.contains(&&*lower) || (file == "conversation.md" && own_folders.contains(folder)) {
        Kind::Companion
    } else {
        match lower.rsplit_once('.').map(|(_, extension)| extension) {
            Some("json" | "jsonl" | "ndjson") => Kind::Json,
            Some("zip") => Kind::Zip,
            _ => Kind::Other,
        }
    }
}

/// The folder with its final `/`, and the file's own name.
pub fn split(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('/').map_or(0, |at| at + 1))
}

/// ChatGPT starts the name of an uploaded or generated file with its id: `file-` or `file_`, then letters and digits.
pub fn chatgpt_file_id(file: &str) -> Option<&str> {
    let rest = file.strip_prefix("file-").or(file.strip_prefix("file_"))?;
    let length = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
    // A person's own `file_1.json` is no id.
    let is_id = length >= 16 || (length > 0 && !file.ends_with(".json") && !file.ends_with(".jsonl"));
    is_id.then(|| &file[.."file-".len() + length])
}
