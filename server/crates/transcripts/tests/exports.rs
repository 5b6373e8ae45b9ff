//! Checks a folder of other products' exports against the `expected.json` in it:
//!
//! `COTHREAD_TEST_EXPORTS=folder cargo test -p cothread-transcripts --test exports -- --ignored`

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use cothread_transcripts::{Item, Part, Role, read};
use serde_json::{Map, Value, json};

/// Each conversation whole, with the number of messages that its report puts on other branches.
fn conversations(path: &Path) -> Vec<(Part, u64)> {
    let mut found: Vec<(Part, u64)> = Vec::new();
    let outcome = read(File::open(path).unwrap(), &std::env::temp_dir(), |item, _| {
        match (item, found.last_mut()) {
            (Item::Part(part), Some((last, _))) if last.key == part.key => last.messages.extend(part.messages),
            (Item::Part(part), _) => found.push((part, 0)),
            (Item::Skipped(skipped), Some((_, elsewhere))) => {
                if let Some((before, _)) = skipped.reason.split_once(" on other branches") {
                    *elsewhere += before.rsplit(' ').nth(1).unwrap().parse::<u64>().unwrap();
                }
            }
            (Item::Skipped(_), None) => {}
        }
        ControlFlow::Continue(())
    });
    outcome.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    found
}

#[test]
#[ignore = "needs a folder of exports in COTHREAD_TEST_EXPORTS"]
fn every_export_reads_as_expected() {
    let folder =
        PathBuf::from(std::env::var_os("COTHREAD_TEST_EXPORTS").expect("COTHREAD_TEST_EXPORTS names a folder"));
    let files: Map<String, Value> = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!files.is_empty());
    for (name, expected) in files {
        let found = conversations(&folder.join(&name));
        assert_eq!(found.len(), expected["conversations"], "{name}");
        for ((part, elsewhere), expected) in found.iter().zip(expected["items"].as_array().unwrap()) {
            let said: Vec<_> = part.messages.iter().filter(|message| !message.text.trim().is_empty()).collect();
            let count = |role| said.iter().filter(|message| message.role == role).count();
            assert_eq!(
                json!([part.title, count(Role::User), count(Role::Assistant), elsewhere]),
                json!([expected["title"], expected["user"], expected["assistant"], expected["off_branch"]]),
                "{name}"
            );
            for (message, start) in [(said[0], "first_starts"), (said[said.len() - 1], "last_starts")] {
                let start = expected[start].as_str().unwrap();
                assert!(message.text.trim_start().starts_with(start), "{name}: {start:?} in {:?}", message.text);
            }
        }
    }
}
