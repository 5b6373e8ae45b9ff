use serde_json::json;

use super::*;

fn message(position: i64, author_type: &str, reply_to: Option<i64>) -> Message {
    serde_json::from_value(json!({
        "id": "m", "position": position, "author_type": author_type, "author": {"name": "A"}, "content": "",
        "created_at": "", "reply_to": reply_to, "status": "sent", "ask": false, "deleted": false, "replaced": false,
        "attempt": 1,
    }))
    .unwrap()
}

fn page(items: Vec<Message>, last_position: i64) -> MessagePage {
    MessagePage { first_position: 1, annotations: Vec::new(), items, cursor: 10, last_position }
}

fn streaming(content: &str) -> Message {
    Message { status: Status::Streaming, content: content.into(), ..message(1, "agent", None) }
}

fn text(attempt: i64, offset: u64, text: &str) -> Event {
    Event::Text(Delta { position: 1, attempt, offset, text: text.into() })
}

fn drawn(transcript: &Transcript, peek: Option<i64>) -> Vec<(i64, bool)> {
    transcript.layout(peek).iter().map(|slot| (slot.position, slot.threaded)).collect()
}

#[test]
fn deltas_overlap_without_doubling_and_report_gaps() {
    let mut transcript = Transcript::new(page(vec![streaming("补数")], 1));
    assert_eq!(transcript.apply(None, text(1, 0, "补")), Applied::Nothing);
    assert_eq!(transcript.apply(None, text(1, 3, "数据")), Applied::Text(1));
    assert_eq!(transcript.apply(None, text(1, 10, "x")), Applied::Gap);
    transcript.apply(Some(11), Event::Message(Box::new(streaming("补"))));
    assert_eq!(transcript.get(1).unwrap().content, "补数据");
}

#[test]
fn a_higher_attempt_replaces_the_text_and_a_lower_one_is_ignored() {
    let mut transcript = Transcript::new(page(vec![streaming("first try")], 1));
    transcript.apply(None, text(2, 0, "again"));
    transcript.apply(None, text(1, 5, " late"));
    assert_eq!(transcript.get(1).unwrap().content, "again");
}

#[test]
fn a_page_in_flight_does_not_undo_a_deletion() {
    let mut transcript = Transcript::new(page(vec![message(3, "human", None)], 3));
    transcript.apply(Some(11), Event::Message(Box::new(Message { deleted: true, ..message(1, "human", None) })));
    assert_eq!(transcript.window(), 3..=3);
    transcript.extend(page(vec![message(1, "human", None), message(2, "human", None)], 3));
    assert_eq!(transcript.window(), 1..=3);
    assert!(transcript.get(1).unwrap().deleted);
}

#[test]
fn a_new_message_waits_outside_a_window_that_is_not_at_the_end() {
    let mut transcript = Transcript::new(page(vec![message(1, "human", None)], 2));
    transcript.apply(Some(11), Event::Message(Box::new(message(3, "human", None))));
    assert!(transcript.has_newer());
    transcript.extend(page(vec![message(2, "human", None)], 2));
    assert_eq!((transcript.window(), transcript.has_newer()), (1..=3, false));
}

#[test]
fn replies_and_threads_sit_under_what_they_answer() {
    let items = vec![
        message(1, "human", None),
        message(2, "human", None),
        Message { replaced: true, ..message(3, "agent", Some(1)) },
        message(4, "agent", Some(2)),
        message(5, "human", Some(3)),
        message(6, "agent", Some(5)),
        message(7, "agent", Some(1)),
    ];
    let transcript = Transcript::new(page(items, 7));
    assert_eq!(drawn(&transcript, None), [(1, false), (7, false), (5, true), (6, true), (2, false), (4, false)]);
    assert_eq!(drawn(&transcript, Some(3))[..3], [(1, false), (3, false), (5, true)]);
    assert_eq!(transcript.layout(None)[1].versions, [3, 7]);
}

#[test]
fn replies_to_a_question_that_is_not_loaded_keep_their_versions() {
    let items = vec![Message { replaced: true, ..message(8, "agent", Some(1)) }, message(9, "agent", Some(1))];
    let slots = Transcript::new(page(items, 9)).layout(None);
    assert_eq!(slots, [Slot { position: 9, threaded: false, detached: true, versions: vec![8, 9] }]);
}
