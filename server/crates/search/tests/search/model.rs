//! Tests with the default model, which is downloaded on first use.

use std::sync::LazyLock;

use cothread_search::{Embedder, Hit, Mode, Query, QueryVector};

use crate::{Fixture, everything, highlighted, key, query, snippet};

pub static EMBEDDER: LazyLock<Embedder> = LazyLock::new(|| load(Embedder::DEFAULT_MODEL.into()).unwrap());

const UNRELATED: [&str; 6] = [
    "中午一起吃饭吗",
    "新版首页的设计稿已经上传",
    "会议改到周五下午三点",
    "Thanks!",
    "The invoice is due in March.",
    "My cat sleeps all day.",
];

fn load(source: String) -> cothread_search::Result<Embedder> {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(runtime.spawn(async move { Embedder::load(&source, |_| {}).await })).unwrap()
}

pub fn vectors_of(text: &str) -> Vec<u8> {
    EMBEDDER.messages(&[("Ana", text)]).unwrap().remove(0).unwrap()
}

/// Searches `text`, which is conversation 0, among the unrelated messages.
fn search_among_unrelated(text: &str, mode: Mode, asked: &str) -> Vec<Hit> {
    let texts = [&[text][..], &UNRELATED].concat();
    let fixture = Fixture::of(&texts);
    for (conversation, text) in (0..).zip(texts) {
        fixture.index.put_vectors(key(conversation, 1), &vectors_of(text)).unwrap();
    }
    let (synonyms, scope) = (&EMBEDDER.synonyms(asked), everything());
    fixture.index.search(&Query { synonyms, mode, ..query(asked, &scope) }, || EMBEDDER.query(asked).ok()).unwrap()
}

#[test]
fn the_converted_model_agrees_with_the_plain_one() {
    // In thousandths, from the unquantised weights.
    let plain = include_str!("plain_model_vector.txt").split_whitespace().map(|value| value.parse().unwrap());
    let plain = QueryVector::new(&plain.collect::<Vec<f32>>());
    let ours = EMBEDDER.query("Ana: 补数跑批异常, so the nightly ETL job must run again.").unwrap();
    let cosine: f32 = ours.values().iter().zip(plain.values()).map(|(a, b)| a * b).sum();
    assert!(cosine > 0.985, "{cosine}");
}

#[test]
fn a_paraphrase_is_found_first() {
    for mode in [Mode::Semantic, Mode::Hybrid] {
        assert_eq!(search_among_unrelated("补数跑批异常", mode, "数据回填失败")[0].key, key(0, 1));
    }
}

#[test]
fn nonsense_finds_nothing() {
    assert_eq!(search_among_unrelated("", Mode::Hybrid, "zxqv7k"), []);
}

#[test]
fn a_passage_deep_in_a_long_answer_is_found_and_shown() {
    let filler = "The function returns a sorted list of integers and takes linear time. ".repeat(25);
    let passage = "Penguins huddle together in Antarctica to stay warm through the winter storms. ".repeat(8);
    let text = format!("{filler}\n\n{passage}\n\n{filler}");
    let hit = &search_among_unrelated(&text, Mode::Hybrid, "企鹅如何在南极御寒")[0];
    assert_eq!(hit.key, key(0, 1));
    assert!(snippet(&text, "企鹅如何在南极御寒", hit.piece.clone()).text.contains("Penguins"));
}

#[test]
fn a_word_in_the_other_language_is_marked() {
    for (text, asked, marked) in
        [("他们在学校门口等你", "the school", "学校"), ("Meet me at the school gate", "学校", "school")]
    {
        assert_eq!(highlighted(&cothread_search::snippet(text, asked, &EMBEDDER.synonyms(asked), None)), [marked]);
    }
}

#[test]
fn a_folder_without_weights_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    for file in ["config.json", "tokenizer.json"] {
        std::fs::write(folder.path().join(file), "{}").unwrap();
    }
    let error = load(folder.path().to_str().unwrap().into()).err().unwrap().to_string();
    assert!(error.contains("model.safetensors") && error.contains("model.onnx"), "{error}");
}
