use std::collections::HashSet;

use cothread_transcripts::{MAX_MESSAGE_BYTES, Role};
use serde_json::{Value, json};

use crate::{assert_refused, import, line};

const CLEAN: &str = r#"{"conversation": "2024", "author": "Café", "text": " Lunch?\r\n"}
{"conversation": "2024", "author": "Bot", "text": "Soup.", "role": "assistant", "time": "2024-01-31T09:30:00Z"}
"#;
const HALF_PAST_NINE: i64 = 1_706_693_400_000;

fn timed(text: &str, time: impl Into<Value>) -> String {
    json!({"conversation": "A", "author": "Writer", "text": text, "time": time.into()}).to_string() + "\n"
}

#[test]
fn reads_every_field_and_keeps_text_exactly() {
    let import = import(CLEAN);
    let [part] = &import.parts[..] else { panic!("{import:?}") };
    assert_eq!(part.title.as_deref(), Some("2024"));
    let messages: Vec<_> = part.messages.iter().map(|m| (m.role, &*m.author, &*m.text, m.time)).collect();
    assert_eq!(
        messages,
        [(Role::User, "Café", " Lunch?\r\n", None), (Role::Assistant, "Bot", "Soup.", Some(HALF_PAST_NINE))]
    );
    assert!(import.skipped.is_empty());
}

#[test]
fn keys_stay_what_earlier_releases_stored() {
    let import = import(CLEAN);
    assert_eq!(import.parts[0].key, "plain:b491335a749930223611732de34b76d9");
    assert_eq!(import.keys(), ["b491335a749930223611732de34b76d9", "a253211843b012832678606b3588251f"]);
}

#[test]
fn a_file_as_people_save_or_type_it_reads_like_a_clean_one() {
    let objects: Vec<Value> = CLEAN.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let array = serde_json::to_string_pretty(&objects).unwrap();
    let variants = [
        format!("\u{FEFF}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        format!("[Draft] Lunch plans\n\n{CLEAN}"),
        format!("```jsonl\n{CLEAN}```\n"),
        CLEAN.replace("\"text\"", "\" Text \"").replace("\"assistant\"", "\" ASSISTANT \""),
        CLEAN.replace("\"2024\"", "2024"),
        CLEAN.replacen("\"2024\"", "2024.0", 1).replace("\"2024\"", "\" 2024 \""),
        CLEAN.replace("é", "e\u{301}"),
        CLEAN.replace("\"Café\"", r#""Café", "role": null, "time": "", "mood": [1]"#),
        format!("Lunch plans\n{array}"),
        serde_json::to_string(&objects).unwrap(),
        objects.iter().map(|object| format!("{object:#}\n")).collect(),
    ];
    for variant in variants {
        assert_eq!(import(&variant), import(CLEAN), "{variant}");
    }
    let utf16: Vec<u8> = format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(import(utf16), import(CLEAN));
}

#[test]
fn reads_each_unambiguous_spelling_of_a_time() {
    let read = |time: &Value| import(timed("x", time.clone())).parts[0].messages[0].time;
    let moments = json!([
        "2024-01-31T15:00:00+05:30",
        "2024-01-31 09:30:00",
        "2024-01-31 09:30:00 UTC",
        "2024-01-31 10:30:00 +0100",
        "2024/1/31 9:30",
        "31/01/2024 09:30",
        "1/31/2024, 9:30:00 AM",
        "31.01.2024T09:30:00Z",
        "Wed, 31 Jan 2024 09:30:00 GMT",
        "Wednesday, January 31st, 2024 at 9:30am",
        "2024年1月31日 09:30",
        "1706693400",
        1_706_693_400,
        1_706_693_400.000_4,
        HALF_PAST_NINE,
    ]);
    for time in moments.as_array().unwrap() {
        assert_eq!(read(time), Some(HALF_PAST_NINE), "{time}");
    }
    for date in json!(["2024-01-01", "01/01/2024", "1 Jan 2024", 20_240_101]).as_array().unwrap() {
        assert_eq!(read(date), Some(1_704_067_200_000), "{date}");
    }
}

#[test]
fn a_doubtful_time_is_never_guessed() {
    assert_eq!(
        import(line("A", "kept") + &timed("x", "01/02/2024")).reports(),
        ["line 2: The time \"01/02/2024\" could mean two dates. Write the date as 2024-02-01 or 2024-01-02."]
    );
    for time in ["yesterday", "01/02/03", "2024-02-30", "45322", "2024-01-31 09:30 CST", "NaN"] {
        assert_refused(timed("x", time), &format!("line 1. The time \"{time}\" cannot be read. Write it like"));
    }
}

#[test]
fn a_bad_line_is_skipped_with_its_place_and_cause() {
    let file = [
        "{\"conversation\": \"A\", \"text\": \"cut\n",
        &line("A", "first"),
        "stray words\n",
        "{\"conversation\": \"A\",, }\n",
        "{\"conversation\": \"A\", \"text\": \"no author\"}\n",
        "{\"conversation\": \"A\", \"author\": \"B\", \"text\": \"x\", \"role\": \"narrator\"}\n",
        &line("A", &"x".repeat(MAX_MESSAGE_BYTES + 1)),
        &line("A", "last"),
    ];
    let import = import(file.concat());
    assert_eq!(import.texts(), ["first", "last"]);
    let expected = [
        "line 1: It ends at column 35",
        "line 3: It is not a JSON object",
        "line 4: It is not valid JSON at column 22: a stray comma",
        "line 5: \"author\" is missing",
        "line 6: The role \"narrator\"",
        "line 7: The message is longer than the limit of 2 MiB",
    ];
    assert_eq!(import.skipped.len(), expected.len());
    for (report, start) in import.reports().iter().zip(expected) {
        assert!(report.starts_with(start), "{report}");
    }
    assert_eq!(import.skipped[3].title.as_deref(), Some("A"));
}

#[test]
fn keys_keep_equal_lines_and_add_only_what_is_new() {
    let original = line("A", "hi").repeat(2);
    let (first, grown) = (import(&original), import(original.clone() + &line("B", "hi") + &line("A", "hi")));
    assert_eq!(grown.parts[0].key, first.parts[0].key);
    assert_eq!(grown.keys()[..2], first.keys());
    assert_eq!(grown.keys().iter().collect::<HashSet<_>>().len(), 4);

    let diverged = import(line("A", "hi") + &line("A", "other") + &line("A", "hi"));
    assert!(diverged.keys()[1..].iter().all(|key| !grown.keys().contains(key)));
    assert_ne!(import(line("A", "other")).parts[0].key, first.parts[0].key);
}

#[test]
fn decomposed_accents_are_kept_and_change_no_key() {
    let decomposed = import(line("A", "cafe\u{301}"));
    assert_eq!(decomposed.texts(), ["cafe\u{301}"]);
    assert_eq!(decomposed.keys(), import(line("A", "café")).keys());
}

#[test]
fn correcting_a_time_adds_that_message_alone() {
    let file = |time| line("A", "one") + &timed("two", time) + &line("A", "three");
    let (before, after) = (import(file("01/02/2024")), import(file("2024-02-01")));
    assert_eq!(before.keys(), [after.keys()[0], after.keys()[2]]);
}

#[test]
fn interleaved_conversations_come_in_long_ordered_parts() {
    let file: String = (0..3000).map(|n| line(["A", "B"][n % 2], &(n / 2).to_string())).collect();
    let import = import(file);
    let sizes: Vec<_> = import.parts.iter().map(|part| (part.title.as_deref().unwrap(), part.messages.len())).collect();
    assert_eq!(sizes, [("A", 1000), ("A", 500), ("B", 1000), ("B", 500)]);
    assert_eq!(import.parts[0].key, import.parts[1].key);
    assert!(import.texts().iter().zip((0..1500).cycle()).all(|(text, n)| *text == n.to_string()));
}

#[test]
fn a_conversation_larger_than_the_buffer_keeps_one_key() {
    let import = import(line("A", &"x".repeat(MAX_MESSAGE_BYTES)).repeat(9));
    assert_eq!(import.parts.iter().map(|part| part.messages.len()).collect::<Vec<_>>(), [2, 2, 2, 2, 1]);
    assert!(import.parts.iter().all(|part| part.key == import.parts[0].key));
    assert_eq!(import.keys().iter().collect::<HashSet<_>>().len(), 9);
}
