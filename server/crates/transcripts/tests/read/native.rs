use cothread_transcripts::{Annotation, Attachment, Details, Message, Part, Quote, Role, State, ToolCall, write};

use crate::{assert_refused, bytes_of, import, zip};

fn said(key: &str, text: &str) -> Message {
    Message { key: key.into(), author: "Writer".into(), text: text.into(), ..Message::default() }
}

fn with_file(file: &str, bytes: &[u8]) -> Message {
    let attachment = Attachment { name: "notes".into(), file: file.into(), content: bytes.to_vec().into() };
    Message { attachments: vec![attachment], ..said("m1", "See this") }
}

fn export(id: &str, records: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::new();
    write::begin(&mut out, id, Some("Tea"), &Details::default());
    records(&mut out);
    write::end(&mut out);
    out
}

#[test]
fn reads_back_what_was_written() {
    let bytes: Vec<u8> = (0..2_000_000_u32).map(|n| (n % 251) as u8).collect();
    let details = Details { time: Some(1_706_693_400_102), tags: vec!["tea".into()], ..Details::default() };
    let quote = Some(Quote { of: "m1".into(), text: "this".into() });
    let answer = Message {
        role: Role::Assistant,
        reply_to: Some("m1".into()),
        tools: vec![ToolCall { name: "look".into(), output: Some("ok".into()), at: 2, ..ToolCall::default() }],
        state: Some(Box::new(State { pinned: true, quote, ..State::default() })),
        ..said("m2", "Seen")
    };
    let note = Annotation { key: "a1".into(), message: "m2".into(), text: "Right".into(), ..Annotation::default() };
    let mut out = Vec::new();
    write::begin(&mut out, "c1", Some("Tea"), &details);
    write::file(&mut out, "f1", &bytes);
    write::message(&mut out, &with_file("f1", b""));
    write::message(&mut out, &answer);
    write::annotation(&mut out, &note);
    write::end(&mut out);
    let import = import([out, export("c2", |_| {})].concat());
    let first = Part {
        key: "cothread:c1".into(),
        title: Some("Tea".into()),
        details: Some(details.into()),
        messages: vec![with_file("f1", &bytes), answer],
        annotations: vec![note],
    };
    assert_eq!(import.parts[0], first);
    assert_eq!((&*import.parts[1].key, import.parts[1].messages.len()), ("cothread:c2", 0));
    assert!(import.skipped.is_empty());
}

#[test]
fn a_file_may_be_empty_or_written_again_for_another_message() {
    let file = export("c1", |out| {
        for (id, bytes) in [("f1", &b"leaf"[..]), ("f1", b"leaf"), ("f2", b"")] {
            write::file(out, id, bytes);
            write::message(out, &with_file(id, b""));
        }
    });
    let read: Vec<_> = import(file).messages().iter().map(|m| bytes_of(&m.attachments[0].content)).collect();
    assert_eq!(read, [&b"leaf"[..], b"leaf", b""]);
}

#[test]
fn a_newer_version_is_refused_wherever_it_is() {
    let ours = String::from_utf8(export("c1", |_| {})).unwrap();
    let newer = ours.replace("\"cothread\":1", "\"cothread\":2");
    assert_refused(&newer, "Upgrade Cothread");
    assert_refused(ours + &newer, "Upgrade Cothread");
}

#[test]
fn a_malformed_record_is_named_and_the_rest_is_read() {
    let import = import(export("c1", |out| {
        out.extend(
            b",\n{\"type\": \"message\", \"id\": \"m0\"},\n{\"type\": \"file\", \"id\": \"f1\", \"data\": \"!\"}",
        );
        write::file(out, "f1", b"the rest");
        write::message(out, &with_file("f1", b""));
    }));
    assert_eq!(import.messages(), [&said("m1", "See this")]);
    assert_eq!(
        import.reports(),
        [
            "line 3: The message is malformed: missing field `role`.",
            "line 4: The file's \"data\" is not base64.",
            "conversation 1: Imported without 1 attached file that the export does not hold."
        ]
    );
}

#[test]
fn a_long_conversation_comes_in_parts_with_its_details_first() {
    let import = import(export("c1", |out| (0..2500).for_each(|n| write::message(out, &said(&n.to_string(), "x")))));
    let parts: Vec<_> = import.parts.iter().map(|part| (part.messages.len(), part.details.is_some())).collect();
    assert_eq!(parts, [(1000, true), (1000, false), (500, false)]);
}

#[test]
fn files_in_an_archive_are_attached_and_never_read_as_conversations() {
    let other = export("c2", |out| write::message(out, &said("m1", "Not a conversation here")));
    let listing = export("c1", |out| write::message(out, &with_file("files/conversation.json", b"")));
    let import = import(zip(&[
        ("Tea/conversation.json", &listing),
        ("Tea/conversation.md", b"# Tea"),
        ("Tea/files/conversation.json", &other),
    ]));
    assert_eq!(import.messages(), [&with_file("files/conversation.json", &other)]);
    assert!(import.skipped.is_empty());
}
