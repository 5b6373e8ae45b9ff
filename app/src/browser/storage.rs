//! What this browser keeps for its user between visits. Storage may be full or forbidden, so nothing depends on it.

use leptos::prelude::window;
use web_sys::Storage;

use crate::boot::my_id;

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

fn own(key: &str) -> String {
    format!("cothread:{}:{key}", my_id())
}

pub fn get(key: &str) -> Option<String> {
    storage()?.get_item(&own(key)).ok()?
}

/// An empty value removes the key.
pub fn set(key: &str, value: &str) {
    let Some(storage) = storage() else { return };
    // An older value must not outlive a newer one that didn't fit.
    if value.is_empty() || storage.set_item(&own(key), value).is_err() {
        let _ = storage.remove_item(&own(key));
    }
}

/// The user's keys that start with `prefix`, sorted.
pub fn keys(prefix: &str) -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    let (all, mine) = (0..storage.length().unwrap_or(0), own(""));
    let names = all.filter_map(|index| Some(storage.key(index).ok()??.strip_prefix(&mine)?.to_owned()));
    let mut keys: Vec<String> = names.filter(|key| key.starts_with(prefix)).collect();
    keys.sort_unstable();
    keys
}

/// For signing out on a shared computer.
pub fn clear() {
    keys("").iter().for_each(|key| set(key, ""));
}
