mod hide;
mod planted;
mod secrets;
mod transcripts;

use cothread_redact::{MARK, Masks};

fn masks(texts: &[&str]) -> Masks {
    Masks::new(&texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>()).unwrap()
}

/// With `¤` for each mark, to keep the tables readable.
fn hide(texts: &[&str], markdown: &str) -> String {
    masks(texts).hide(markdown).replace(MARK, "¤")
}
