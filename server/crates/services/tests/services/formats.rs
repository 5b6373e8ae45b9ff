//! What people see, as the doubles read each service's markup.

use std::convert::identity;

use cothread_services::{Button, Link, Outgoing, escape};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::doubles::{Kind, Shown};
use crate::rig::Rig;

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "word", "word ", " ", "\n", "\n\n", "    ", "\t", "结论：", "先", "😀", "👩‍👩‍👧", "é", "\u{a0}", "1. ", "2) ", "- ", "+ ", "# ", "> ",
    "*", "**", "***", "_", "__", "~", "~~", "`", "``", "```", "\n```rust\n", "[", "]", "(", ")", "!", "\\", "|", "---", "===",
    "$", "$$", "\\(", "\\)", "&", "&amp;", "&#42;", "<", ">", "\"", "'", ":DONE:", ": ", ". ", "<b>", "</pre>", "<br>", "- [x] ",
    "<!channel>", "<!everyone|all>", "<@U1>", "@here", "<at id=all></at>", "<at user_id=\"all\">all</at>", "<font color='red'>",
    "https://example.org/a_(b)?c=d&e", "[link](https://example.org/x)", "![](https://example.org/i.png)", "[who](tg://user?id=1)",
    "\n| a | b |\n|---|---|\n| 1 | 2 |\n", "**bold**", "*slant*", "~~gone~~", "`code`", "**(x)**", "]: x",
];

fn jumble(random: &mut StdRng) -> String {
    let length = if random.random_ratio(1, 25) { 2500 } else { random.random_range(1..25) };
    (0..length).map(|_| *AWKWARD.choose(random).unwrap()).collect()
}

fn ink(text: &str) -> String {
    text.chars().filter(|sign| !sign.is_whitespace()).collect()
}

fn seen(shown: &[Shown]) -> String {
    shown.iter().map(|shown| ink(&shown.text)).collect()
}

async fn rigs() -> [Rig; 3] {
    [Rig::start(Kind::Slack).await, Rig::start(Kind::Telegram).await, Rig::start(Kind::Feishu).await]
}

/// `SEEDS=5000` tries more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(150, |count| count.parse().unwrap())
}

/// Slack's text is never markup, so it shows what the others must.
#[tokio::test]
async fn any_markdown_is_valid_and_reads_the_same_everywhere() {
    let [slack, others @ ..] = rigs().await;
    for seed in seeds() {
        let markdown = jumble(&mut StdRng::seed_from_u64(seed));
        let read =
            |shown: Vec<Shown>| (seen(&shown), ink(&shown.into_iter().flat_map(|one| one.bold).collect::<String>()));
        let expected = read(slack.show(&markdown, identity).await);
        for rig in &others {
            let found = read(rig.show(&markdown, identity).await);
            assert_eq!(found, expected, "{:?}, seed {seed}: {:?}", rig.double.kind, rig.service.split(&markdown));
        }
    }
}

#[tokio::test]
async fn escaped_text_arrives_as_it_is() {
    for rig in rigs().await {
        for seed in seeds() {
            let text = jumble(&mut StdRng::seed_from_u64(seed)) + ".";
            let shown = rig.show(&escape(&text), identity).await;
            assert_eq!(seen(&shown), ink(&text), "{:?}, seed {seed}", rig.double.kind);
            assert!(shown.iter().all(|shown| shown.bold.is_empty() && shown.code_blocks.is_empty()), "seed {seed}");
        }
    }
}

#[tokio::test]
async fn a_long_reply_is_cut_between_sentences_and_lines_of_code() {
    let code: Vec<_> = (0..900).map(|n| format!("    if a < {n} && b {{ \"`😀`\" }}{}", ["", "\n"][n % 2])).collect();
    let (code, prose) = (code.join("\n") + "\nend", "A sentence of some length ends here. ".repeat(600));
    for rig in rigs().await {
        let shown = rig.show(&format!("{prose}\n\n```rust\n{code}\n```\n\nThat is all."), identity).await;
        let blocks: Vec<_> = shown.iter().flat_map(|shown| shown.code_blocks.clone()).collect();
        assert!(blocks.len() > 1 && shown.len() < 25);
        assert_eq!(blocks.join("\n"), code);
        assert_eq!(seen(&shown), ink(&format!("{prose}{code}That is all.")));
        assert!(shown[0].text.ends_with("ends here.") && shown[1].text.starts_with("A sentence"));
    }
}

#[tokio::test]
async fn a_full_part_has_room_for_the_largest_trimmings() {
    for rig in rigs().await {
        for sign in ["😀", "\"", "&", "\\", "👩‍👩‍👧"] {
            let dress = |message| Outgoing {
                note: Some(sign.repeat(500)),
                link: Some(Link { label: sign.repeat(99), url: format!("https://example.org/?{}", "(".repeat(570)) }),
                buttons: vec![Button { label: sign.repeat(99), value: "\"".repeat(64) }; 9],
                ..message
            };
            let shown = rig.show(&escape(&sign.repeat(5000)), dress).await;
            assert!(shown.iter().all(|shown| shown.buttons.len() == 5 && shown.links.len() == 1));
            let lines: Vec<_> = shown.iter().map(|shown| shown.text.lines().next().unwrap()).collect();
            assert!(lines.concat() == sign.repeat(5000) && lines.iter().all(|line| line.ends_with(sign)));
        }
    }
}

#[tokio::test]
async fn each_kind_of_markdown_has_a_form() {
    let markdown = "# Plan\n**结论：**先看 [`docs`](https://example.org/d) ![chart](https://example.org/c.png) [x](javascript:1)\n\n\
        3. one\n   - [x] inner\n4. two\n\n> quoted\n\n| 名称 | n |\n|---|---|\n| [a](https://example.org) | 22 |\n\n---\n$x^2$ <!here>";
    let table = "名称                    | n\n------------------------+---\na (https://example.org) | 22";
    for rig in rigs().await {
        let [shown] = rig.show(markdown, identity).await.try_into().unwrap();
        let text = shown.text.replace('\u{a0}', " ").replace(table, "table");
        assert_eq!(
            text.lines().filter(|line| !line.is_empty()).collect::<Vec<_>>(),
            [
                "Plan",
                "结论：先看 docs chart x",
                "3. one",
                "    ☑ inner",
                "4. two",
                "quoted",
                "table",
                "———",
                "x^2 <!here>"
            ]
        );
        assert_eq!((shown.bold, shown.code_blocks), (vec!["Plan".into(), "结论：".into()], vec![table.into()]));
        assert_eq!(shown.links, ["https://example.org/d", "https://example.org/c.png"]);
    }
}

#[tokio::test]
async fn nothing_and_deep_nesting_still_give_a_message() {
    for rig in rigs().await {
        for blank in ["", " \n", "```\n\n```"] {
            assert_eq!(seen(&rig.show(blank, identity).await), "…");
        }
        assert_eq!(seen(&rig.show(&format!("{}deep", ">".repeat(20_000)), identity).await), "deep");
    }
}

#[tokio::test]
async fn earlier_parts_stay_as_a_reply_grows() {
    let reply: String = (0..1200).map(|n| format!("Point {n} is **made** here.\n\n")).collect();
    for rig in rigs().await {
        let whole = rig.service.split(&reply);
        for end in (1..reply.len()).step_by(4999) {
            let parts = rig.service.split(&reply[..end]);
            assert_eq!(parts[..parts.len() - 1], whole[..parts.len() - 1]);
        }
    }
}
