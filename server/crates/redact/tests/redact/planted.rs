//! Secrets respelt and split at random, checked by a naive reader of the source and of comrak's HTML.

use cothread_redact::MARK;
use rand::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::masks;

const SECRETS: &[&str] = &["hunter2zebra", "sk_live-9fq.x7", "Jürgen Weiß", "张三丰的秘方", "ann@corp.example"];
const SPANS: &[(&str, &str)] = &[
    ("**", "**"),
    ("*", "*"),
    ("~~", "~~"),
    ("`", "`"),
    ("[", "](https://x.test)"),
    ("[", "][r]"),
    ("", "<!-- c -->"),
];
const BLOCKS: &[(&str, &str)] = &[
    ("", ""),
    ("## ", ""),
    ("> quoted\n> ", "\n> more"),
    ("1. item\n\t- ", ""),
    ("- [x] done\r\n  ", ""),
    ("| a | b |\n|---|---|\n| x\\|y | ", " |"),
    ("[q]: /c/1\n", ""),
    ("```\n", "\n```"),
    ("<div>\n", ""),
    ("\u{feff}é &copy; www.x.test \\* ", "\n==="),
];
const NOISE: &[&str] = &[
    "*",
    "**",
    "_",
    "`",
    "```",
    "~~",
    "[",
    "]",
    "](",
    ")",
    "![",
    "<",
    ">",
    "$",
    "$$",
    "\\",
    "\\(",
    "\\)",
    "|",
    "\n",
    "\n\n",
    "\r",
    "\t",
    " ",
    "    ",
    "- ",
    "1. ",
    "# ",
    "&amp;",
    "\0",
    "é",
    "\n|-|-|\n",
    "[r]: ",
    "https://x.test/",
    "<b>",
    "a@b.co",
];

fn respell(c: char, rng: &mut StdRng) -> String {
    match rng.random_range(0..12) {
        0 => c.to_uppercase().collect(),
        1 => c.nfd().collect(),
        2 => format!("{c}\u{200b}"),
        3 => format!("&#{};", c as u32),
        4 if c.is_ascii_graphic() => char::from_u32(c as u32 + 0xfee0).unwrap().into(),
        5 if c.is_ascii_punctuation() => format!("\\{c}"),
        _ => c.into(),
    }
}

fn disguise(secret: &str, rng: &mut StdRng) -> String {
    let chars: Vec<String> = secret.chars().map(|c| respell(c, rng)).collect();
    let chunks = chars.chunks(rng.random_range(2..7));
    let wrap = |chunk: &[String]| {
        let (open, close) = if rng.random_bool(0.4) { *SPANS.choose(rng).unwrap() } else { ("", "") };
        format!("{open}{}{close}", chunk.concat())
    };
    chunks.map(wrap).collect()
}

fn page_text(markdown: &str) -> String {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.autolink, extension.cjk_friendly_emphasis, extension.strikethrough) = (true, true, true);
    (extension.table, extension.tasklist, extension.math_dollars, extension.math_latex) = (true, true, true, true);
    (extension.math_dollars_block, extension.math_latex_block, options.render.escape) = (true, true, true);
    comrak::markdown_to_html(markdown, &options).split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect()
}

fn hidden_in_full(secret: &str, text: &str) -> String {
    let plain = |text: &str| text.nfkc().collect::<String>().to_uppercase().replace('\u{200b}', "");
    let hidden = masks(&[secret]).hide(text);
    for seen in [&hidden, &page_text(&hidden)] {
        assert!(!plain(seen).contains(&plain(secret)), "{text:?} became {hidden:?}");
    }
    hidden
}

#[test]
fn a_disguised_secret_goes_and_its_neighbours_stay() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..1000 {
        let (secret, (open, close)) = (SECRETS.choose(rng).unwrap(), BLOCKS.choose(rng).unwrap());
        let text = format!("{open}before {} after{close}\n\n[r]: https://x.test", disguise(secret, rng));
        let hidden = hidden_in_full(secret, &text);
        assert!(hidden.starts_with(&format!("{open}before ")), "{text:?} became {hidden:?}");
        assert!(hidden.contains(&format!(" after{close}")), "{text:?} became {hidden:?}");
    }
}

#[test]
fn no_secret_survives_in_broken_markdown() {
    let rng = &mut StdRng::seed_from_u64(2);
    for _ in 0..1000 {
        let secret = SECRETS.choose(rng).unwrap();
        let piece =
            |_| if rng.random_bool(0.15) { disguise(secret, rng) } else { NOISE.choose(rng).unwrap().to_string() };
        let text = (0..20).map(piece).collect::<String>() + "\n\nend";
        assert_ne!(hidden_in_full(secret, &text), MARK, "{text:?}");
    }
}
