//! Seeded damage to a file of each format: reading may refuse it, but never panics or yields something invalid.

use std::ops::ControlFlow;

use cothread_transcripts::Item;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::samples::{self, lines};
use crate::{invariants, read, zip};

fn pointers(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().zip(0..).for_each(|(item, n)| pointers(item, format!("{path}/{n}"), found)),
        Value::Object(members) => members.iter().for_each(|(key, item)| pointers(item, format!("{path}/{key}"), found)),
        _ => {}
    }
    found.push(path);
}

/// Replaces one value with another from the same file, or with one of the wrong kind.
fn mutate(file: &mut Value, random: &mut StdRng) {
    let mut found = Vec::new();
    pointers(file, String::new(), &mut found);
    let odd = [json!(null), json!(""), json!(" é"), json!(-1.5), json!(true), json!([]), json!({}), json!([[null]])];
    let copied = file.pointer(found.choose(random).unwrap()).unwrap();
    let value = if random.random() { copied } else { odd.choose(random).unwrap() }.clone();
    *file.pointer_mut(found.choose(random).unwrap()).unwrap() = value;
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let plain = json!([{"conversation": "A", "author": "B", "text": "C", "role": "user", "time": "2024-01-31"}]);
    let documents = [samples::chatgpt, samples::claude_ai, samples::open_webui, samples::librechat, samples::sharegpt];
    let others = [samples::native(), samples::claude_code().into(), samples::codex().into(), plain];
    let mut random = StdRng::seed_from_u64(1);
    for sample in documents.map(|sample| sample()).into_iter().chain(others) {
        let mut yielded = 0;
        for round in 0..300 {
            let mut file = sample.clone();
            (0..=round % 3).for_each(|_| mutate(&mut file, &mut random));
            let mut bytes = file.as_array().map_or(file.to_string(), |records| lines(records)).into_bytes();
            if round % 10 == 0 {
                bytes = zip(&[("conversations.json", &bytes), ("file-cup.png", b"cup")]);
            }
            if round % 5 == 0 && !bytes.is_empty() {
                let at = random.random_range(0..bytes.len());
                bytes[at] = random.random();
            }
            let mut parts = Vec::new();
            let outcome = read(&bytes, |item, progress| {
                assert!(progress <= bytes.len() as u64);
                parts.extend(if let Item::Part(part) = item { Some(part) } else { None });
                ControlFlow::Continue(())
            });
            assert!(outcome.is_ok() || parts.is_empty() && !outcome.unwrap_err().is_io());
            invariants::check(&parts);
            yielded += parts.len();
        }
        assert!(yielded > 30, "the damage left too little to check in {sample}");
    }
}
