use cothread_search::{Embedder, Entry, Kind, Question, Scope};

use crate::model::{EMBEDDER, vectors_of};
use crate::{Fixture, key};

const CHATTER: [&str; 12] = [
    "Hello everyone!",
    "Hi, good morning. How are you?",
    "The new landing page design is ready for review.",
    "Thanks, I will continue with the footer.",
    "Can someone look at the flaky login test?",
    "I reran it and the build is green.",
    "新版首页的设计稿已经上传",
    "好的，谢谢",
    "The invoice export now includes tax columns.",
    "Lunch is at noon today.",
    "Remember to update the changelog before merging.",
    "The mobile menu overlaps the logo on small screens.",
];

/// Fact `n` has the position `13 n + 13`, between runs of chatter.
const FACTS: [&str; 6] = [
    "We decided to store the audit logs in Frankfurt, because the regulator requires it.",
    "生产数据库每天凌晨三点自动备份",
    "The launch is on Friday the 12th.",
    "Priya is allergic to peanuts.",
    "Correction: we launch on Monday the 15th.",
    "Which port does staging use?",
];
const END: i64 = 200;

fn fact(number: i64) -> i64 {
    13 * number + 13
}

fn conversation() -> Fixture {
    let mut fixture = Fixture::new();
    let texts = FACTS.iter().flat_map(|fact| CHATTER.iter().chain([fact])).chain(&["8443"]);
    for (position, text) in (1..).zip(texts) {
        fixture.put(key(1, position), text);
        fixture.index.put_vectors(key(1, position), &vectors_of(text)).unwrap();
    }
    let text = "Summary: the audit logs are stored in Frankfurt.";
    fixture.writer.put(Entry { key: key(1, 100), kind: Kind::Summary, author: "", text, created_at: 0 }).unwrap();
    fixture.writer.put(Entry { key: key(1, -3), kind: Kind::Annotation, author: "", text, created_at: 0 }).unwrap();
    fixture.put(key(2, 101), FACTS[0]);
    fixture.commit();
    fixture
}

fn recall(fixture: &Fixture, embedder: Option<&Embedder>, text: &str, earlier: &str, before: i64) -> Vec<i64> {
    fixture
        .index
        .recall(&Question { text, earlier, scope: &Scope::from_iter([1]), before, limit: 5 }, embedder)
        .unwrap()
}

#[test]
fn a_fact_is_recalled_in_other_words_and_in_the_other_language() {
    let fixture = conversation();
    for (question, number) in [
        ("Which German city holds the audit trail?", 0),
        ("审计日志存放在哪里？", 0),
        ("When is the production database backed up?", 1),
        ("谁对花生过敏？", 3),
        ("Does anyone have a food allergy?", 3),
    ] {
        let recalled = recall(&fixture, Some(&EMBEDDER), question, "", END);
        assert!(recalled.contains(&fact(number)), "{question} {recalled:?}");
    }
}

#[test]
fn with_or_without_the_model() {
    let fixture = conversation();
    for embedder in [Some(&*EMBEDDER), None] {
        let recall = |text, earlier, before| recall(&fixture, embedder, text, earlier, before);
        let earlier = "Where are the audit logs stored?\nIn Frankfurt.";
        for idle in ["Hello!", "thanks", "continue", "好的，继续", "How far away is Jupiter?", "写一首关于秋天的诗"]
        {
            assert!(recall(idle, earlier, END).is_empty(), "{idle}");
        }
        for follow_up in ["and why was that?", "那是为什么？"] {
            assert_eq!(recall(follow_up, earlier, END)[0], fact(0), "{follow_up}");
        }
        let logs = recall("Where are the audit logs stored?", "", END);
        assert!(logs[0] == fact(0) && logs.iter().all(|position| (1..100).contains(position)), "{logs:?}");
        assert_eq!(recall("Is the launch on Friday?", earlier, END)[..2], [fact(4), fact(2)]);
        let before = recall("Is the launch on Friday?", "", fact(4));
        assert!(before[0] == fact(2) && before.iter().all(|position| *position < fact(4)), "{before:?}");
        assert!(recall("the staging port", "", END)[..2].contains(&(fact(5) + 1)), "an answer comes with its question");
    }
}
