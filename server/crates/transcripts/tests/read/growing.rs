//! A transcript is read again each time it grows, and only the last message of one reading may differ in the next.

use std::ops::ControlFlow;

use cothread_transcripts::MAX_TOOL_BYTES;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::samples::{claude_reply, claude_user, codex_item, codex_said, lines};
use crate::{Import, import, read};

enum Step {
    Ask,
    Command,
    Think,
    Say,
    Call(usize),
    Answer(usize),
    /// The model is asked again.
    Next,
}

/// Results come in any order, before or after further text, and now and then never.
fn steps(random: &mut StdRng) -> Vec<Step> {
    let mut steps = vec![Step::Ask];
    for _ in 0..8 {
        let mut waiting = Vec::new();
        for _ in 0..random.random_range(1..6) {
            let id = steps.len();
            steps.push(match random.random_range(0..5) {
                0 => Step::Think,
                1 | 2 => Step::Say,
                _ => {
                    waiting.push(id);
                    Step::Call(id)
                }
            });
        }
        waiting.shuffle(random);
        steps.extend(waiting.into_iter().filter(|_| random.random_ratio(9, 10)).map(Step::Answer));
        steps.push(match random.random_range(0..6) {
            0 => Step::Ask,
            1 => Step::Command,
            _ => Step::Next,
        });
    }
    steps.push(Step::Ask);
    steps
}

fn claude_code(steps: &[Step], output: &str) -> Vec<Value> {
    let mut response = 0;
    let records = steps.iter().enumerate().map(|(n, step)| {
        response += usize::from(matches!(step, Step::Ask | Step::Command | Step::Next));
        let (uuid, parent) = (n.to_string(), n.checked_sub(1).map(|n| n.to_string()));
        let user = |content| claude_user(&uuid, parent.as_deref(), content);
        let reply = |block| claude_reply(&uuid, parent.as_ref().unwrap(), &response.to_string(), block);
        match step {
            Step::Ask => user(json!(format!("Question {n}"))),
            Step::Command => user(json!("<command-name>/review</command-name>")),
            Step::Think => reply(json!({"type": "thinking", "thinking": format!("Thought {n}")})),
            Step::Say => reply(json!({"type": "text", "text": format!("Réponse {n}")})),
            Step::Call(id) => reply(json!({"type": "tool_use", "id": id, "name": "Read", "input": {}})),
            Step::Answer(id) => user(json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
            Step::Next => json!({"type": "progress", "uuid": uuid, "parentUuid": parent}),
        }
    });
    records.collect()
}

fn codex(steps: &[Step], output: &str) -> Vec<Value> {
    let records = steps.iter().enumerate().map(|(n, step)| match step {
        Step::Ask => codex_said("user", &format!("Question {n}")),
        Step::Command => json!({"type": "event_msg", "payload": {"type": "task_complete"}}),
        Step::Think => codex_item(json!({"type": "reasoning", "summary": [{"text": format!("Thought {n}")}]})),
        Step::Say => codex_said("assistant", &format!("Réponse {n}")),
        Step::Call(id) => codex_item(json!({"type": "function_call", "call_id": id, "name": "shell"})),
        Step::Answer(id) => codex_item(json!({"type": "function_call_output", "call_id": id, "output": output})),
        Step::Next => json!({"type": "event_msg", "payload": {"type": "token_count"}}),
    });
    [json!({"type": "session_meta", "payload": {"id": "s1"}})].into_iter().chain(records).collect()
}

/// Returns the last reading.
fn assert_only_grows(records: &[Value], counts: impl IntoIterator<Item = usize>) -> Import {
    let readings = counts.into_iter().map(|count| (count, import(lines(&records[..count]))));
    let last = readings.reduce(|(_, before), (count, after)| {
        let (was, is) = (before.messages(), after.messages());
        assert_eq!(before.parts[0].key, after.parts[0].key);
        assert!(is.len() >= was.len(), "line {count}");
        for (was, is) in was.iter().zip(&is) {
            let kept =
                was.tools.iter().zip(&is.tools).filter(|(was, is)| was.output.is_none() || was.output == is.output);
            assert_eq!((&was.key, was.tools.len()), (&is.key, kept.count()), "line {count}");
            assert!(is.text.starts_with(&was.text) && is.reasoning.starts_with(&was.reasoning), "line {count}");
        }
        (count, after)
    });
    last.unwrap().1
}

#[test]
fn messages_only_gain_and_nothing_is_lost() {
    for seed in 0..30 {
        let steps = steps(&mut StdRng::seed_from_u64(seed));
        for records in [claude_code(&steps, "done"), codex(&steps, "done")] {
            let whole = assert_only_grows(&records, 2..=records.len()).outlines().concat();
            let count = |wanted: fn(&Step) -> bool| steps.iter().filter(|step| wanted(step)).count();
            assert_eq!(whole.matches("Réponse").count(), count(|step| matches!(step, Step::Say)), "seed {seed}");
            assert_eq!(whole.matches("Thought").count(), count(|step| matches!(step, Step::Think)), "seed {seed}");
            assert_eq!(whole.matches("=done").count(), count(|step| matches!(step, Step::Answer(_))), "seed {seed}");
        }
    }
}

#[test]
fn that_holds_when_the_calls_need_several_messages() {
    let many = (0..205).map(Step::Call).chain((0..205).rev().map(Step::Answer));
    let steps: Vec<_> = [Step::Ask, Step::Say].into_iter().chain(many).chain([Step::Think, Step::Ask]).collect();
    let records = claude_code(&steps, "done");
    let whole = assert_only_grows(&records, (200..215).chain(408..=records.len()));
    assert_eq!(whole.messages().iter().map(|message| message.tools.len()).collect::<Vec<_>>(), [0, 200, 5, 0]);

    let large = (0..10).map(Step::Call).chain((0..10).rev().map(Step::Answer));
    let steps: Vec<_> = [Step::Ask].into_iter().chain(large).collect();
    let records = claude_code(&steps, &"x".repeat(MAX_TOOL_BYTES));
    let whole = assert_only_grows(&records, records.len() - 1..=records.len());
    assert_eq!(whole.messages().iter().map(|message| message.tools.len()).collect::<Vec<_>>(), [0, 10]);
}

#[test]
fn a_call_with_no_result_holds_nothing_back() {
    let found = import(lines(&codex(&[Step::Ask, Step::Say, Step::Call(1), Step::Say], "")));
    assert_eq!((found.texts(), found.reports()), (vec!["Question 0", "Réponse 1", "Réponse 3"], vec![]));
}

#[test]
fn a_half_written_line_is_not_there_yet() {
    let steps = [Step::Ask, Step::Say];
    for records in [claude_code(&steps, ""), codex(&steps, "")] {
        let (file, before) = (lines(&records), lines(&records[..records.len() - 1]));
        for length in 0..file.len() - 1 {
            let written = &file.as_bytes()[..length];
            if length < before.len() - 1 {
                assert!(read(written, |_, _| ControlFlow::Continue(())).unwrap_err().is_empty(), "{length}");
            } else {
                assert_eq!(import(written), import(&before), "{length}");
            }
        }
    }
}
