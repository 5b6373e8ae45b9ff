mod chatgpt;
mod files;
mod plain;

use std::io::Cursor;
use std::ops::ControlFlow;

use cothread_transcripts::{Item, Part, Skipped, read};
use serde_json::json;

#[derive(Debug, Default, PartialEq)]
struct Import {
    parts: Vec<Part>,
    skipped: Vec<Skipped>,
}

impl Import {
    fn texts(&self) -> Vec<&str> {
        self.parts.iter().flat_map(|part| &part.messages).map(|message| message.text.as_str()).collect()
    }

    fn keys(&self) -> Vec<&str> {
        self.parts.iter().flat_map(|part| &part.messages).map(|message| message.key.as_str()).collect()
    }

    fn reports(&self) -> Vec<String> {
        self.skipped.iter().map(|skipped| format!("{}: {}", skipped.place, skipped.reason)).collect()
    }
}

fn import(file: impl AsRef<[u8]>) -> Import {
    let mut import = Import::default();
    let outcome = read(Cursor::new(file.as_ref()), |item, _| {
        match item {
            Item::Part(part) => import.parts.push(part),
            Item::Skipped(skipped) => import.skipped.push(skipped),
        }
        ControlFlow::Continue(())
    });
    outcome.unwrap();
    import
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, expected: &str) {
    let error = read(Cursor::new(file.as_ref()), |item, _| panic!("a refused file yielded {item:?}")).unwrap_err();
    assert!(!error.is_io());
    assert!(error.to_string().contains(expected), "expected {expected:?} in: {error}");
}

fn line(conversation: &str, text: &str) -> String {
    json!({"conversation": conversation, "author": "Writer", "text": text}).to_string() + "\n"
}
