//! What holds for a file in any format.

use std::ops::ControlFlow;

use cothread_transcripts::MAX_RECORD_BYTES;

use crate::{assert_refused, import, line, read};

#[test]
fn a_file_that_is_no_export_is_refused_with_what_to_do() {
    for empty in ["", " \r\n", "\u{FEFF}", "[]"] {
        assert_refused(empty, "is empty");
    }
    for unknown in ["Dear diary", "a,b\n1,2\n", r#"[{"name": "x"}]"#, "[1, 2]", "<html></html>"] {
        assert_refused(unknown, "format is not recognised");
    }
    assert_refused(b"PK\x03\x04\x14\x00\xff", "damaged, or was cut off");
    assert_refused(
        [line("A", "ok").as_bytes(), b"{\"text\": \"caf\xe9\"}"].concat(),
        "UTF-8 text at line 2, column 14",
    );
}

#[test]
fn broken_json_is_refused_at_its_place_before_anything_is_yielded() {
    let good = line("A", "ok");
    let good = good.trim();
    assert_refused(format!("[\r\n{good},\r\n  {{\"é\": 1,}}\r\n]"), "line 3, column 11: a stray comma");
    assert_refused(format!("[{good}\n,\n]"), "line 2, column 1: a stray comma");
    assert_refused(format!("[{good},\n,{good}]"), "line 2, column 1: a stray comma");
    assert_refused(format!("[{good}\n{good}]"), "line 2, column 1: expected `,` or `]`");
    assert_refused("{\n  \"mapping\": {},\n}", "line 3, column 1: a stray comma");
    assert_refused(r#"{"mapping": {},}"#, "line 1, column 16: a stray comma");
}

#[test]
fn a_download_cut_off_anywhere_is_refused() {
    let object = r#"{"title": "é \"]} \ud83d\ude00", "mapping": {"a": {"children": []}}}"#;
    for file in [format!("[{object}, {object}]"), object.to_owned()] {
        for length in 1..file.len() {
            assert_refused(&file.as_bytes()[..length], "cut off");
        }
    }
}

#[test]
fn half_an_emoji_becomes_a_replacement_character() {
    let file = r#"{"conversation": "A", "author": "B", "text": "\ud83d \ud83d\ude00 \ude00 \\ud83d \ud83d"}"#;
    assert_eq!(import(file).texts(), ["\u{FFFD} 😀 \u{FFFD} \\ud83d \u{FFFD}"]);
}

#[test]
fn a_record_over_a_limit_is_skipped_and_the_rest_is_read() {
    let deep = format!("{{\"a\": {}{}}}\n", "[".repeat(100_000), "]".repeat(100_000));
    let large = format!("{{\"a\": \"{}\"}}\n", "x".repeat(MAX_RECORD_BYTES));
    let import = import([deep, large, line("A", "kept")].concat());
    assert_eq!(import.texts(), ["kept"]);
    assert_eq!(
        import.reports(),
        [
            "line 1: \"conversation\" is missing or empty. Each message needs \"conversation\", \"author\" and \"text\".",
            "line 2: It is larger than the limit of 64 MiB for one conversation or line."
        ]
    );
}

#[test]
fn items_come_before_the_end_of_the_file_and_reading_can_be_stopped() {
    let file = format!("[{}]", vec![r#"{"mapping": {}}"#; 20_000].join(","));
    let mut progress = Vec::new();
    let outcome = read(&file, |_, bytes| {
        progress.push(bytes);
        if progress.len() == 10_000 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    outcome.unwrap();
    assert_eq!(progress.len(), 10_000);
    assert!(progress.is_sorted() && progress[0] < progress[9_999] && progress[9_999] < file.len() as u64);
}

#[test]
fn a_failing_disk_is_not_blamed_on_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut write_only = std::fs::File::create(folder.path().join("export")).unwrap();
    std::io::Write::write_all(&mut write_only, b"[]").unwrap();
    assert!(
        cothread_transcripts::read(write_only, folder.path(), |_, _| ControlFlow::Continue(())).unwrap_err().is_io()
    );
}
