//! What holds for whatever is yielded, from any file.

use std::collections::{HashMap, HashSet};

use cothread_transcripts::{MAX_ATTACHMENTS, MAX_CALLS, MAX_MESSAGE_BYTES, MAX_TOOL_BYTES, Part, Role};

pub fn check(parts: &[Part]) {
    let mut questions = HashMap::new();
    for part in parts {
        assert!(part.messages.len() + part.annotations.len() <= 1000);
        // Cothread's own format says what the keys are, and what each message answers.
        let is_own = part.key.starts_with("cothread:");
        let mut keys = HashSet::new();
        for key in part.messages.iter().map(|message| &message.key).chain([&part.key]) {
            assert!(key.is_ascii() && (1..=80).contains(&key.len()), "{key:?}");
            assert!(keys.insert(key) || is_own, "{key:?} is repeated");
        }
        for message in &part.messages {
            assert!(message.text.len().max(message.reasoning.len()) <= MAX_MESSAGE_BYTES);
            assert!(message.tools.len() <= MAX_CALLS && message.attachments.len() <= MAX_ATTACHMENTS);
            let is_blank = message.text.trim().is_empty() && message.reasoning.is_empty();
            assert!(is_own || !is_blank || !message.tools.is_empty() || !message.attachments.is_empty());
            for call in &message.tools {
                assert!(message.text.is_char_boundary(call.at));
                assert!(call.input.len().max(call.output.as_ref().map_or(0, String::len)) <= MAX_TOOL_BYTES);
            }
            for file in &message.attachments {
                let mut bytes = Vec::new();
                let is_whole = file.content.write_to(&mut bytes).is_ok();
                let unwritten = file.content.size().checked_sub(bytes.len() as u64).unwrap();
                assert!(unwritten == 0 || !is_whole);
            }
            if message.role == Role::User {
                questions.insert(&part.key, &message.key);
            } else if !is_own && message.reply_to.is_some() {
                assert_eq!(message.reply_to.as_ref(), questions.get(&part.key).copied());
            }
        }
    }
}
