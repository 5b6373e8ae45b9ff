use crate::{highlighted, snippet};

#[test]
fn markdown_is_taken_out() {
    let text = "# Plan\n\n- **Restart** the [worker](https://example.com)\n\n```sh\nkill $pid\n```\n\n**结论：**先补数\n\n2**10";
    let snippet = snippet(text, "restarting work", None);
    assert_eq!(snippet.text, "Plan Restart the worker kill $pid 结论：先补数 2**10");
    assert_eq!(highlighted(&snippet), ["Restart", "worker"]);
}

#[test]
fn the_passage_with_most_of_the_query_is_shown() {
    let filler = "Nothing to see in this sentence. ".repeat(300);
    let snippet = snippet(&format!("A pool. {filler}The connection pool ran dry. {filler}"), "connection pool", None);
    assert_eq!(highlighted(&snippet), ["connection", "pool"]);
    assert!(snippet.text.starts_with('…') && snippet.text.ends_with('…'));
    assert!((160..=202).contains(&snippet.text.chars().count()));
}

#[test]
fn without_shared_words_the_piece_is_shown() {
    let filler = "**无关的内容**。\n\n".repeat(200);
    let text = format!("{filler}补数跑批异常。{filler}");
    let snippet = snippet(&text, "backfill", Some(filler.len()..filler.len() + 90));
    assert!(snippet.text.starts_with("…补数跑批异常"), "{}", snippet.text);
    assert!(snippet.highlights.is_empty());
}

#[test]
fn any_piece_gives_a_valid_snippet() {
    for text in [String::new(), "短".into(), "é 数据 `a`&amp;*\n\n".repeat(40), format!("{} 数据", "长".repeat(199))]
    {
        for start in 0..text.len() + 5 {
            for query in ["数据", "zebra"] {
                let snippet = snippet(&text, query, Some(start..start + 4));
                assert_eq!(snippet.text.is_empty(), text.is_empty());
                assert_eq!(highlighted(&snippet).contains(&query), text.contains(query));
            }
        }
    }
}
