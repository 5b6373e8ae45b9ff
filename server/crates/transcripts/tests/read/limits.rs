use cothread_transcripts::{MAX_MESSAGE_BYTES, MAX_TOOL_BYTES};
use serde_json::json;

use crate::import;

#[test]
fn what_is_too_long_is_cut_with_a_note_and_counted() {
    let (long, longer) = ("茶".repeat(MAX_TOOL_BYTES / 3 + 1), "茶".repeat(MAX_MESSAGE_BYTES / 3 + 1));
    let found = import(
        json!({"messages": [
            {"role": "assistant", "content": longer, "reasoning": longer, "tool_calls": [{"id": 1, "arguments": long}]},
            {"role": "tool", "tool_call_id": 1, "content": long},
        ]})
        .to_string(),
    );
    let (message, call) = (found.messages()[0], &found.messages()[0].tools[0]);
    assert!([&message.text, &message.reasoning].iter().all(|text| text.ends_with("limit of 2 MiB.]")));
    assert!([&call.input, call.output.as_ref().unwrap()].iter().all(|text| text.ends_with("limit of 1 MiB.]")));
    assert_eq!(
        found.reports(),
        ["conversation 1: Imported without the end of 1 text longer than the limit of 2 MiB, the end of 1 passage of \
          reasoning longer than the limit of 2 MiB, the end of 2 tool inputs and results longer than the limit of 1 MiB."]
    );
}

#[test]
fn calls_past_the_limit_go_on_further_messages_and_files_are_counted() {
    let images = vec![json!({"type": "image_url", "image_url": "data:image/png;base64,cG5n"}); 52];
    let calls = vec![json!({"name": "look"}); 401];
    let turns =
        json!([{"role": "user", "content": images}, {"role": "assistant", "content": "Wait", "tool_calls": calls}]);
    let found = import(json!({"messages": turns}).to_string());
    let sizes: Vec<_> = found.messages().iter().map(|m| (&*m.text, m.attachments.len(), m.tools.len())).collect();
    assert_eq!(sizes, [("", 50, 0), ("Wait", 0, 200), ("", 0, 200), ("", 0, 1)]);
    assert_eq!(found.reports(), ["conversation 1: Imported without 2 files past the limit of 50 on a message."]);
}

#[test]
fn a_conversation_with_too_many_messages_to_hold_is_skipped() {
    let found = import(format!("{{\"chat_messages\": [{}0]}}", "0,".repeat(200_000)));
    assert_eq!(found.reports(), ["conversation 1: It has more messages than the limit of 200000 for this format."]);
}
