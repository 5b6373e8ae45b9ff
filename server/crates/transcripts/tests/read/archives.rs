use std::io::ErrorKind;
use std::ops::ControlFlow;

use crate::samples::{self, lines};
use crate::{assert_refused, bytes_of, import, line, read, zip};

/// Where a field is in an entry of the central directory.
const FLAGS: usize = 8;
const CHECKSUM: usize = 16;
const SIZE: usize = 24;

fn with_field(mut archive: Vec<u8>, entry: usize, field: usize, value: &[u8]) -> Vec<u8> {
    let starts = archive.windows(4).enumerate().filter(|(_, bytes)| bytes == b"PK\x01\x02");
    let at = starts.map(|(at, _)| at).nth(entry).unwrap() + field;
    archive[at..at + value.len()].copy_from_slice(value);
    archive
}

#[track_caller]
fn assert_too_large(archive: &[u8], expected: &str) {
    assert_refused(archive, expected);
    assert!(read(archive, |_, _| unreachable!()).unwrap_err().is_too_large());
}

fn chatgpt_download() -> Vec<u8> {
    let first = samples::chatgpt().to_string();
    let second =
        r#"[{"id": "c2", "mapping": {"a": {"message": {"author": {"role": "user"}, "content": {"parts": ["Hi"]}}}}}]"#;
    zip(&[
        ("export/file-cup-upload.png", b"cup"),
        ("export/conversations-001.json", second.as_bytes()),
        ("export/conversations-000.json", first.as_bytes()),
        ("export/file-0123456789abcdefghij-old.json", line("Uploaded", "x").trim().as_bytes()),
        ("export/user-1/file_drawn.dat", b"drawn"),
        ("export/conversation_asset_file_names.json", br#"{"file_drawn.dat": "drawn.webp"}"#),
        ("export/user.json", b"{}"),
        ("export/chat.html", b"<html>"),
        ("__MACOSX/export/._conversations-000.json", b"\0\x05"),
    ])
}

#[test]
fn chatgpt_comes_with_its_files_even_from_a_zip_in_the_zip() {
    for archive in [chatgpt_download(), zip(&[("Conversations.zip", &chatgpt_download())])] {
        let found = import(archive);
        let uploaded = line("Uploaded", "x");
        assert_eq!(
            found.outlines(),
            [
                &format!(
                    "User: Draw it\n\n*[File not imported: menu.pdf]* | cup.png=cup | old.json={}",
                    uploaded.trim()
                ),
                "ChatGPT: Here | draw(a cup)@0= | drawn.webp=drawn",
                "User: Hi"
            ]
        );
        let [report] = &found.reports()[..] else { panic!("{:?}", found.skipped) };
        assert!(report.contains("export/conversations-000.json, conversation 1: Imported without 1 attached file"));
    }
}

#[test]
fn formats_may_be_mixed_and_what_is_not_imported_is_named() {
    let (session, claude) = (lines(&samples::codex()[4..]), samples::claude_ai().to_string());
    let archive = zip(&[
        ("../../a.jsonl", session.as_bytes()),
        ("broken.json", b"[{\"mapping\": {}},]"),
        ("conversations.json", claude.as_bytes()),
        ("projects.json", b"[{\"name\": \"Tea\"}]"),
        ("users.json", b"[{}]"),
        ("z.zip", b"no zip"),
    ]);
    let found = import(&archive);
    assert_eq!(found.parts.iter().map(|part| &part.key[..6]).collect::<Vec<_>>(), ["codex:", "claude"]);
    let reports = found.reports();
    assert!(reports[0].starts_with("z.zip: The zip archive is damaged"), "{reports:?}");
    assert!(reports[1].starts_with("broken.json: The file is not valid JSON at line 1, column 17"), "{reports:?}");
    assert!(reports[4].ends_with("nor attached to an imported message: projects.json."), "{reports:?}");

    let mut progress = Vec::new();
    let outcome = read(&archive, |_, bytes| {
        progress.push(bytes);
        ControlFlow::Continue(())
    });
    outcome.unwrap();
    assert!(progress.is_sorted());
    assert_eq!((progress[0], progress[progress.len() - 1]), (0, archive.len() as u64));
}

#[test]
fn an_archive_with_nothing_to_read_is_refused() {
    let good = zip(&[("a.jsonl", line("A", "x").as_bytes())]);
    assert_refused(zip(&[]), "has no .json or .jsonl file");
    assert_refused(zip(&[("notes.txt", b"x"), ("package.json", b"{}")]), "has no .json or .jsonl file");
    assert_refused(zip(&[("conversations.json", b"[{")]), "in conversations.json. The file ends at line 1");
    assert_refused(&good[..good.len() - 30], "was cut off");
    assert_refused(with_field(good.clone(), 0, CHECKSUM, &[0; 4]), "in a.jsonl. It is damaged");
    assert_refused(with_field(good, 0, FLAGS, &[1]), "protected by a password");
}

#[test]
fn an_archive_past_a_limit_is_refused_from_its_directory() {
    let small = zip(&["a.json", "b", "c", "d", "e", "f"].map(|name| (name, &b"[]"[..])));
    assert_too_large(&with_field(small.clone(), 0, SIZE, &(300_u32 << 20).to_le_bytes()), "200 times");
    let huge = (1..6).fold(small, |archive, entry| with_field(archive, entry, SIZE, &(4000_u32 << 20).to_le_bytes()));
    assert_too_large(&huge, "16 GiB");
}

#[test]
fn a_directory_that_understates_a_size_is_found_out() {
    let archive = zip(&[("a.jsonl", line("A", "x").as_bytes()), ("b.json", &vec![b' '; 1 << 20])]);
    assert_too_large(&with_field(archive, 1, SIZE, &100_u32.to_le_bytes()), "more than its stated size");
}

#[test]
fn an_attachment_is_unpacked_only_when_asked_for_and_from_any_thread() {
    let cup = |archive| import(archive).messages()[0].attachments[0].content.clone();
    let good = cup(chatgpt_download());
    assert_eq!(std::thread::spawn(move || bytes_of(&good)).join().unwrap(), b"cup");
    for (field, value) in [(CHECKSUM, 0), (SIZE, 2), (SIZE, 4)] {
        let damaged = cup(with_field(chatgpt_download(), 0, field, &u32::to_le_bytes(value)));
        let mut written = Vec::new();
        assert_eq!(damaged.write_to(&mut written).unwrap_err().kind(), ErrorKind::InvalidData);
        assert!(written.len() as u64 <= damaged.size());
    }
}

#[test]
fn an_attachment_over_the_limit_is_counted() {
    let found = import(with_field(chatgpt_download(), 0, SIZE, &(201_u32 << 20).to_le_bytes()));
    assert_eq!(found.messages()[0].attachments.len(), 1);
    assert!(found.reports()[0].ends_with("1 file larger than the limit of 200 MiB."), "{:?}", found.skipped);
}
