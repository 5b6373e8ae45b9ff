use std::fs;
use std::path::Path;

use cothread_llm::{Ending, FailureKind, Prompt, Starter, estimate_tokens};
use futures::StreamExt;
use tempfile::TempDir;

use crate::toy_model::{END, END_MARKER, POSITIONS, write_scrambled, write_scripted};
use crate::{Reply, Step, asking, call, calling, result, showing, with_tools};

fn starter_at(folder: &Path) -> Starter {
    Starter::new(folder.to_str().unwrap().into())
}

fn saying(text: &str) -> Vec<usize> {
    text.bytes().map(usize::from).chain([END]).collect()
}

async fn ask(starter: &Starter, question: &str) -> Reply {
    Reply::read(starter.stream(Prompt { temperature: Some(0.0), ..asking(question) })).await
}

#[tokio::test]
async fn characters_made_of_several_tokens_arrive_whole_for_every_caller() {
    let folder = TempDir::new().unwrap();
    write_scripted(folder.path(), &saying("é中🙂!"));
    let starter = starter_at(folder.path());

    let mut abandoned = starter.stream(asking("Hi"));
    abandoned.next().await.unwrap().unwrap();
    drop(abandoned);
    for reply in futures::future::join_all(["a", "b", "c"].map(|question| ask(&starter, question))).await {
        assert_eq!(reply, Reply::ended("", "é中🙂!", Ending::Complete));
    }
}

#[tokio::test]
async fn usage_is_exact_and_calls_and_images_are_read_as_text() {
    let folder = TempDir::new().unwrap();
    write_scripted(folder.path(), &saying("ok"));
    let starter = starter_at(folder.path());
    let step = |prompt| Step::read(starter.stream(Prompt { temperature: Some(0.0), ..prompt }));

    // A token is a byte, and the template adds three.
    assert_eq!(step(asking("Hi")).await.usage, Some((5, 2)));
    let mut inputs = Vec::new();
    for found in ["1", "1234"] {
        let step = step(with_tools(&[showing(""), calling(&[call("a", "{}")]), result("a", found)])).await;
        assert_eq!((&*step.message.content, step.outcome), ("ok", Ok(Ending::Complete)));
        inputs.push(step.usage.unwrap().0);
    }
    assert_eq!(inputs[1], inputs[0] + 3);
}

#[tokio::test]
async fn a_loop_is_cut_off() {
    let folder = TempDir::new().unwrap();
    write_scripted(folder.path(), &b"hah".map(usize::from));
    assert_eq!(ask(&starter_at(folder.path()), "Hi").await, Reply::ended("", &"ha".repeat(24), Ending::Length));
}

#[tokio::test]
async fn the_window_bounds_prompt_and_reply_and_markers_are_plain_text() {
    let folder = TempDir::new().unwrap();
    write_scripted(folder.path(), &saying("abcdef"));
    let starter = starter_at(folder.path());

    // The template adds three tokens.
    assert_eq!(ask(&starter, &"x".repeat(POSITIONS - 5)).await, Reply::ended("", "ab", Ending::Length));
    // Read as markers, the second would be only a hundred tokens.
    for question in ["x".repeat(POSITIONS - 2), END_MARKER.repeat(100), "x".repeat(1 << 20)] {
        let failure = ask(&starter, &question).await.outcome.unwrap_err();
        assert_eq!(failure.kind, FailureKind::Overflow { window: Some(POSITIONS as u32) });
    }
}

#[tokio::test]
async fn an_earlier_prompt_never_changes_a_reply() {
    for model_type in ["llama", "qwen2", "qwen3"] {
        let folder = TempDir::new().unwrap();
        write_scrambled(folder.path(), model_type);
        let start = "The same long start. ".repeat(17);
        let (first, second) = (format!("{start}One ending."), format!("{start}Another one!"));

        let used = starter_at(folder.path());
        let earlier = ask(&used, &first).await;
        let fresh = ask(&starter_at(folder.path()), &second).await;
        assert!(fresh.outcome.is_ok() && fresh != earlier, "{model_type}: {fresh:?}");
        assert_eq!(ask(&used, &second).await, fresh, "{model_type}");
        assert_eq!(ask(&used, &second).await, fresh, "{model_type}");
    }
}

#[tokio::test]
async fn a_missing_or_unfit_model_says_why_and_is_tried_again() {
    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("model");
    let starter = starter_at(&folder);
    let fails_with = async |expected: &str| {
        let failure = ask(&starter, "Hi").await.outcome.unwrap_err();
        assert!(failure.kind == FailureKind::Lasting && failure.message.contains(expected), "{failure}");
    };

    fails_with("add a provider").await;
    for (file, content, expected) in [
        ("config.json", r#"{"model_type": "gpt2"}"#, "it is a gpt2 model"),
        ("tokenizer_config.json", "{}", "no chat template"),
        ("part-1.safetensors", "cut", "can't be used"),
    ] {
        write_scripted(&folder, &saying("ok"));
        fs::write(folder.join(file), content).unwrap();
        fails_with(expected).await;
    }
    write_scripted(&folder, &saying("ok"));
    assert_eq!(ask(&starter, "Hi").await.text, "ok");
}

#[tokio::test]
async fn the_default_model_answers() {
    let reply = ask(&Starter::new(Starter::DEFAULT_MODEL.into()), "What is the capital of France?").await;
    assert!(reply.text.contains("Paris") && reply.outcome == Ok(Ending::Complete), "{reply:?}");
}

#[tokio::test]
async fn estimates_are_high_but_not_wasteful() {
    let folder = cothread_hub::fetch(Starter::DEFAULT_MODEL, &["tokenizer.json"], &[], |_| ()).await.unwrap();
    let tokenizer = tokenizers::Tokenizer::from_file(folder.join("tokenizer.json")).unwrap();
    for text in [
        "We moved the nightly import to 03:00, since it clashed with the backup. Could you check tomorrow's totals?",
        "fn total(rows: &[Row]) -> u64 {\n    rows.iter().filter(|row| row.paid).map(|row| row.cents).sum()\n}\n",
    ] {
        let actual = tokenizer.encode_fast(text, false).unwrap().len();
        assert!((actual..actual * 3 / 2).contains(&estimate_tokens(text)), "{actual}, {}", estimate_tokens(text));
    }
    assert!(estimate_tokens("明天先补数再跑任务") > "明天先补数再跑任务".chars().count());
}
