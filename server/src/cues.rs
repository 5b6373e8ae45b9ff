//! What a message's wording gives away, in English and Chinese, with no model. People read what these find, so
//! they are stricter than the cues by which recall looks for a correction.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

fn pattern(source: &str) -> Regex {
    // Word boundaries are ASCII ones, which keeps the search on the fast engine in Chinese text.
    Regex::new(&format!("(?i){}", source.replace(r"\b", r"(?-u:\b)"))).expect("the pattern is valid")
}

static DECISION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(we('ve| have)? (decided|agreed|settled on|chose)|(let's|we'll|we will|we) (go with|stick with|settle on)",
        r"|we('re| are) going with|(it's|that's|it is) (decided|settled)|final decision|decision is (to|that|made|final))\b",
        r"|^(decision|decided|agreed|approved)[:.,!]",
        r"|(我们|咱们|最终|已经?)(决定|确定|选定|商定)|^(决定|结论)[:：]|就这么[定办]|(^|[，,]|那|我们|咱们)就(定[^义位]|按[^钮键]|选[^项])|就用.{1,30}吧|定下来了|拍板|敲定",
    ))
});
static CORRECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^correction[:,] |^(actually|no|wait|sorry), (it|that|the|we|they|make|use)\b|\b(that|this)('s| is| was) (wrong|incorrect|not (right|correct|true))\b",
        r"|\b(i was wrong|my mistake|scratch that|change of plans?|i misspoke)\b",
        r"|^(不对|错了|不是的?)[，,。！]|^更正|更正(一下|[:：为])|纠正一下|[说搞写记弄]错了|^(那就|还是)?改[成为]",
    ))
});
static CITATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"#[1-9][0-9]{0,8}\b"));

static MESSAGE_LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<space> ?)\[(?<label>#[0-9]+(\\.|[^\]\\\n])*)\]\(/c/[0-9a-f]+/m/[0-9]+\)"));

/// `text` with each link such as `[#12 Ada](/c/1f/m/12)` turned into its label, or dropped.
pub fn unlinked(text: &str, keep_labels: bool) -> String {
    MESSAGE_LINK.replace_all(text, if keep_labels { "${space}${label}" } else { "" }).into_owned()
}

/// Each line with its ending, and whether it is a Markdown heading outside any code block.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut in_code = false;
    text.split_inclusive('\n').map(move |line| {
        in_code ^= is_fence(line);
        (line, !in_code && line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
    })
}

/// A message without its code and its quotations.
pub fn own_words(text: &str) -> String {
    let unquoted: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with('>')).collect();
    unquoted.join("\n").split('`').step_by(2).collect::<Vec<_>>().join(" ")
}

pub fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

pub fn is_question(sentence: &str) -> bool {
    sentence.trim_end().ends_with(['?', '？', '吗'])
}

pub fn decides(sentence: &str) -> bool {
    !is_question(sentence) && DECISION.is_match(sentence)
}

pub fn corrects(sentence: &str) -> bool {
    !is_question(sentence) && CORRECTION.is_match(sentence)
}

/// Each `#12`: where it is, and its number.
pub fn citations(text: &str) -> impl Iterator<Item = (Range<usize>, i64)> {
    let in_word = |letter: char| letter.is_ascii_alphanumeric() || "_&/".contains(letter);
    let alone = CITATION.find_iter(text).filter(move |found| !text[..found.start()].ends_with(in_word));
    alone.filter_map(|found| Some((found.range(), found.as_str()[1..].parse().ok()?)))
}

/// Whether more of the text is Chinese than not. A character says about as much as three letters.
pub fn is_chinese(text: &str) -> bool {
    let count = |wanted: fn(&char) -> bool| text.chars().filter(wanted).count();
    count(|letter| ('\u{4e00}'..='\u{9fff}').contains(letter)) * 3 > count(char::is_ascii_alphabetic)
}

/// The byte ranges of the sentences outside code blocks, without the marks that start their lines.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut in_code, mut line_start) = (Vec::new(), false, 0);
    for line in text.split_inclusive('\n') {
        let offset = line_start;
        line_start += line.len();
        let is_fence = is_fence(line);
        in_code ^= is_fence;
        if in_code || is_fence {
            continue;
        }
        let marks = line.split_inclusive(' ').take_while(|word| word.chars().all(|mark| "#>-*+ \t".contains(mark)));
        let mut start: usize = marks.map(str::len).sum();
        for (at, letter) in line.char_indices() {
            let end = at + letter.len_utf8();
            let stops = ".!?".contains(letter)
                && line[end..].starts_with(' ')
                && line[..at].trim_end_matches(char::is_numeric).len() > start;
            if at >= start && (stops || "。！？".contains(letter) || end == line.len()) {
                let sentence = &line[start..end];
                if sentence.contains(char::is_alphanumeric) {
                    let from = offset + end - sentence.trim_start().len();
                    found.push(from..from + sentence.trim().len());
                }
                start = end;
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_leave_out_code_and_marks() {
        let text = "## Plan\n1. Use v1.2 now. 先补数。好吗？\n```sh\nrm it. all\n```\n- **Done**\n---\n";
        let found: Vec<&str> = sentences(text).into_iter().map(|range| &text[range]).collect();
        assert_eq!(found, ["Plan", "1. Use v1.2 now.", "先补数。", "好吗？", "**Done**"]);
    }

    #[test]
    fn decisions_and_corrections_are_statements() {
        assert!(
            ["Let's go with Postgres.", "Decision: ship it", "我们决定用三小时", "那就按这个来"]
                .into_iter()
                .all(decides)
        );
        assert!(
            ![
                "Have we decided yet?",
                "A decision tree",
                "The decision is still open.",
                "这个页面就按钮有问题。",
                "这取决于窗口",
                "我们决定了吗"
            ]
            .into_iter()
            .any(decides)
        );
        assert!(["Actually, it was three.", "That's wrong", "不对，是三小时", "我说错了"].into_iter().all(corrects));
        assert!(
            !["It actually works.", "No problem", "写得更正式一些。", "Actually, I love it", "这对不对？"]
                .into_iter()
                .any(corrects)
        );
    }

    #[test]
    fn a_citation_stands_alone() {
        assert_eq!(Vec::from_iter(citations("#1 见#20，a#3 #4b #0 &#5;").map(|(_, number)| number)), [1, 20]);
    }
}
