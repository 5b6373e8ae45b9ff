use cothread_search::{Entry, Kind, Mode, Query, Scope};

use crate::{Fixture, everything, highlighted, key, keys, query, snippet};

#[test]
fn chinese_is_found_by_character_word_and_latin_name() {
    let text = "明天先补数再跑ETL任务";
    let fixture = Fixture::of(&[text, "数据库今天很慢"]);
    for (query, marked) in
        [("补数", &["补数"][..]), ("补", &["补"]), ("补数 任务", &["补数", "任务"]), ("ETL", &["ETL"])]
    {
        assert_eq!(fixture.find(query), [0], "{query}");
        assert_eq!(highlighted(&snippet(text, query, None)), marked);
    }
}

#[test]
fn spellings_of_one_word_find_each_other() {
    let texts = ["Отчёт", "cafe\u{301}", "ＡＰＩ", "deploying", "before\0after", "shipped 🎉", "ประชุมพรุ่งนี้"];
    let fixture = Fixture::of(&texts);
    for (number, query) in ["отчёт", "café", "api", "Deployed?", "after\0before", "🎉", "พรุ่งนี้"].into_iter().enumerate()
    {
        assert_eq!(fixture.find(query), [number as i64], "{query}");
        assert!(!snippet(texts[number], query, None).highlights.is_empty(), "{query}");
    }
}

#[test]
fn an_identifier_is_found_whole_or_by_its_parts() {
    let fixture =
        Fixture::of(&["err: conn 42", "we saw `ERR_CONN_42` in the log again", "ERR_CONN_43", "42", "INC-4821"]);
    assert_eq!(fixture.find("ERR_CONN_42"), [1]);
    assert_eq!(fixture.find("ERR_CONN_4").len(), 2);
    assert_eq!(fixture.find("conn").len(), 3);
    assert_eq!(Fixture::of(&["errors.E2BIG", "E2BIGGER"]).find("\"E2BIG\""), [0]);
    assert_eq!(fixture.find("inc-48"), [4]);
    assert!(fixture.find("ERR_CONN_44").is_empty());
}

#[test]
fn a_quoted_phrase_needs_its_very_words_in_order() {
    let texts = ["To be, or NOT to be", "not to be or", "the job is running", "run the job", "先补数再跑ETL", "数再补"];
    let fixture = Fixture::of(&texts);
    for (query, number, marked) in [
        ("\"be or not\"", 0, &["be, or NOT"][..]),
        ("\"run\"", 3, &["run"]),
        ("job “is running”", 2, &["job", "is running"]),
        ("“补数再跑etl”", 4, &["补数再跑ETL"]),
    ] {
        assert_eq!(fixture.find(query), [number as i64], "{query}");
        assert_eq!(highlighted(&snippet(texts[number], query, None)), marked);
    }
    assert!(fixture.find("job \"job run\"").is_empty());
    for loose in ["\"job run", "where is the \"job run\"?", "\"\" job"] {
        assert_eq!(fixture.find(loose).len(), 2, "{loose}");
    }
}

#[test]
fn a_person_or_a_month_in_the_query_favours_their_messages() {
    let mut fixture = Fixture::new();
    let entries =
        [("Ada", 70, "Bo chose the venue"), ("Bo", 40, "Ada chose the venue"), ("Cy", 100, "we chose the venue")];
    for (conversation, (author, day, text)) in (0..).zip(entries) {
        let entry = Entry { key: key(conversation, 1), kind: Kind::Human, author, text, created_at: day * 86_400_000 };
        fixture.writer.put(entry).unwrap();
    }
    fixture.commit();
    let first = ["venue", "Ada venue", "Bo venue", "venue in March", "2月 venue"].map(|query| fixture.find(query)[0]);
    assert_eq!(first, [2, 0, 1, 0, 1]);
}

#[test]
fn long_tokens_are_kept() {
    let (digest, blob, sentence) =
        ("9f".repeat(32), "q7".repeat(50_000), "这是一个没有任何标点符号的很长很长的中文句子");
    let fixture = Fixture::of(&[&digest, &blob, sentence]);
    assert_eq!([fixture.find(&digest), fixture.find(&blob), fixture.find(sentence)], [[0], [1], [2]]);
}

#[test]
fn only_the_word_being_typed_is_a_prefix() {
    let fixture = Fixture::of(&["the job is running", "a plan", "a planet", "string theory", "string cheese"]);
    for typed in ["ru", "run", "runn", "runni", "runnin", "running"] {
        assert_eq!(fixture.find(typed), [0], "{typed}");
    }
    assert_eq!(fixture.find("plan"), [1, 2]);
    assert_eq!(fixture.find("plan "), [1]);
    assert_eq!(fixture.find("string the"), [3, 4]);
}

#[test]
fn filler_words_match_only_when_they_are_all_there_is() {
    let fixture = Fixture::of(&["what is it", "ask IT"]);
    assert!(fixture.find("what is the zebra?").is_empty());
    assert_eq!(fixture.find("what is"), [0]);
    assert!(fixture.find("zebra for IT").contains(&1));
}

#[test]
fn any_text_is_a_valid_query() {
    let fixture = Fixture::of(&["walrus"]);
    for query in ["", " ", "\0", "\"(", "text:*", "_-._", "\u{301}"] {
        assert!(fixture.find(query).is_empty(), "{query:?}");
    }
    let many_words: String = (0..5000).map(|number| format!(" w{number}")).collect();
    assert_eq!(fixture.find(&format!("-walrus AND ({many_words}")), [0]);
    for (limit, found) in [(0, 0), (usize::MAX, 1)] {
        let hits =
            fixture.index.search(&Query { mode: Mode::Hybrid, limit, ..query("walrus", &everything()) }, || None);
        assert_eq!(hits.unwrap().len(), found);
    }
}

#[test]
fn a_neighbour_follows_its_match_and_never_in_keyword_mode() {
    let mut fixture = Fixture::new();
    for (position, text) in (1..).zip(["hello", "which port does staging use?", "8443", "thanks"]) {
        fixture.put(key(1, position), text);
    }
    fixture.commit();
    assert_eq!(keys(&fixture.search(Mode::Keyword, "staging port", None, &everything())), [key(1, 2)]);
    let hits = fixture.search(Mode::Hybrid, "staging port", None, &everything());
    assert_eq!(keys(&hits), [key(1, 2), key(1, 3), key(1, 1)]);
    assert_eq!(hits.iter().map(|hit| hit.via_neighbour).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn recency_breaks_ties_and_nothing_more() {
    let mut fixture = Fixture::new();
    for conversation in 1..=500 {
        let created_at = (conversation * 7 % 500) * 86_400_000;
        fixture
            .writer
            .put(Entry {
                key: key(conversation, 1),
                kind: Kind::Human,
                author: "Ana",
                text: "release notes",
                created_at,
            })
            .unwrap();
    }
    fixture.put(key(0, 1), "release the release");
    fixture.commit();
    // 357 and 214 were given the last two days.
    assert_eq!(fixture.find("release")[..3], [0, 357, 214]);
}

#[test]
fn a_weak_match_scores_low_even_when_it_is_the_best() {
    let fixture = Fixture::of(&["we all need a timeout", "lunch at noon", "the build is green"]);
    let best = |query| fixture.search(Mode::Keyword, query, None, &everything())[0].score;
    assert!(best("timeout") > 0.9 && best("kubernetes ingress timeout") < 0.4);
}

#[test]
fn messages_out_of_scope_change_neither_hits_nor_scores() {
    let mut fixture = Fixture::of(&["a walrus", "a seal", "a walrus and a seal"]);
    let scope: Scope = (0..3).collect();
    let alone = fixture.search(Mode::Hybrid, "walrus seal otter", None, &scope);
    (1..=200).for_each(|position| fixture.put(key(7, position), "walrus otter"));
    fixture.commit();
    assert_eq!(fixture.search(Mode::Hybrid, "walrus seal otter", None, &scope), alone);
}

#[test]
fn every_match_in_a_scattered_scope_is_found() {
    let mut fixture = Fixture::new();
    let conversation_of = |number: i64| if number % 700 < 3 { 1 } else { 2 + number % 5 };
    for number in 0..3000 {
        fixture.put(key(conversation_of(number), number), if number % 3 == 0 { "seal" } else { "walrus" });
    }
    fixture.commit();
    for conversations in [&[1][..], &[1, 4], &[1, 2, 3, 10, 11, 12, 13, 14, 15]] {
        let scope = conversations.iter().copied().collect();
        let query = Query { limit: 5000, ..query("walrus", &scope) };
        let mut found: Vec<_> =
            fixture.index.search(&query, || None).unwrap().iter().map(|hit| hit.key.position).collect();
        found.sort_unstable();
        let expected = (0..3000).filter(|number| number % 3 != 0 && scope.contains(conversation_of(*number)));
        assert_eq!(found, expected.collect::<Vec<_>>());
    }
}
