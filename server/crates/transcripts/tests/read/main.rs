mod archives;
mod chatgpt;
mod files;
mod formats;
mod growing;
mod invariants;
mod limits;
mod mutations;
mod native;
mod plain;
mod samples;

use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use cothread_transcripts::{Content, Error, Item, Message, Part, Skipped};
use serde_json::json;

#[derive(Debug, Default, PartialEq)]
struct Import {
    parts: Vec<Part>,
    skipped: Vec<Skipped>,
}

impl Import {
    fn messages(&self) -> Vec<&Message> {
        self.parts.iter().flat_map(|part| &part.messages).collect()
    }

    fn texts(&self) -> Vec<&str> {
        self.parts.iter().flat_map(|part| &part.messages).map(|message| message.text.as_str()).collect()
    }

    fn keys(&self) -> Vec<&str> {
        self.parts.iter().flat_map(|part| &part.messages).map(|message| message.key.as_str()).collect()
    }

    /// Each message on a line: `author (model): text | thought reasoning | tool(input)@at=output | file=content`.
    fn outlines(&self) -> Vec<String> {
        let outline = |message: &Message| {
            let model = message.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
            let mut pieces = vec![format!("{}{model}: {}", message.author, message.text)];
            pieces.extend((!message.reasoning.is_empty()).then(|| format!("thought {}", message.reasoning)));
            for call in &message.tools {
                let (output, failed) =
                    (call.output.as_deref().unwrap_or("?"), if call.failed { ", failed" } else { "" });
                pieces.push(format!("{}({})@{}={output}{failed}", call.name, call.input, call.at));
            }
            for file in &message.attachments {
                pieces.push(format!("{}={}", file.name, String::from_utf8_lossy(&bytes_of(&file.content))));
            }
            pieces.join(" | ")
        };
        self.messages().into_iter().map(outline).collect()
    }

    fn reports(&self) -> Vec<String> {
        self.skipped.iter().map(|skipped| format!("{}: {}", skipped.place, skipped.reason)).collect()
    }
}

fn read(bytes: impl AsRef<[u8]>, each: impl FnMut(Item, u64) -> ControlFlow<()>) -> Result<(), Error> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    cothread_transcripts::read(file, &std::env::temp_dir(), each)
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn bytes_of(content: &Content) -> Vec<u8> {
    let mut bytes = Vec::new();
    content.write_to(&mut bytes).unwrap();
    bytes
}

fn import(file: impl AsRef<[u8]>) -> Import {
    let mut import = Import::default();
    let outcome = read(file, |item, _| {
        match item {
            Item::Part(part) => import.parts.push(part),
            Item::Skipped(skipped) => import.skipped.push(skipped),
        }
        ControlFlow::Continue(())
    });
    outcome.unwrap();
    invariants::check(&import.parts);
    import
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, expected: &str) {
    let error = read(file, |item, _| panic!("a refused file yielded {item:?}")).unwrap_err();
    assert!(!error.is_io());
    assert!(error.to_string().contains(expected), "expected {expected:?} in: {error}");
}

fn line(conversation: &str, text: &str) -> String {
    json!({"conversation": conversation, "author": "Writer", "text": text}).to_string() + "\n"
}
