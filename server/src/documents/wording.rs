//! Words a document's sections as blocks of Markdown, each with the messages that it was made from.

use cothread_app::markdown::closed;
use cothread_app::paths;
use cothread_app::wire::Mark;

use super::choosing::{Exchange, MOST_CHARS};
use super::weave::{Block, HEADING, PROSE, Section};
use crate::context::lines::Line;
use crate::cues;
use crate::exports::{escaped, quoted};
use crate::headline::headline;
use crate::id::Id;

/// What stands for people's corrections among the positions that a block cites.
pub const CORRECTIONS: i64 = 0;
/// For all questions and answers, in characters. The rest of a shared text's limit is left to people.
const ROOM: usize = 60_000;
const QUESTION_CHARS: usize = 1000;
const HEADING_BYTES: usize = 160;

pub struct Wording {
    conversation: String,
    chinese: bool,
}

impl Wording {
    /// In the language of `sample`.
    pub fn new(conversation: Id, sample: &str) -> Self {
        Self { conversation: conversation.to_string(), chinese: cues::is_chinese(sample) }
    }

    fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        if self.chinese { chinese } else { english }
    }

    fn link(&self, position: i64, name: &str) -> String {
        let label = format!("#{position} {}", escaped(name));
        format!("[{}]({})", label.trim_end(), paths::message(&self.conversation, position))
    }

    /// Nothing, if there are no `blocks`.
    fn headed(&self, section: Section, mut blocks: Vec<Block>) -> (Section, Vec<Block>) {
        let heading = match section {
            Section::Summary => self.say("Summary", "摘要"),
            Section::Corrections => self.say("Corrections", "更正"),
            Section::Settled => self.say("Verified answers and decisions", "已验证的回答与决定"),
            Section::Answers => self.say("Questions and answers", "问答"),
        };
        if !blocks.is_empty() {
            blocks
                .insert(0, Block { subject: HEADING, cites: Vec::new(), covers: 0, text: format!("## {heading}\n\n") });
        }
        (section, blocks)
    }

    /// A block for each line. The model may have drawn any of them from any message that it read.
    pub fn summary(&self, text: &str, through: i64, by_model: bool) -> (Section, Vec<Block>) {
        let mut blocks: Vec<Block> = Vec::new();
        for line in format!("{}\n\n", nested(text, usize::MAX)).split_inclusive('\n') {
            if line.trim().is_empty() {
                blocks.last_mut().into_iter().for_each(|last| last.text += line);
                continue;
            }
            let (mut text, mut cites, mut from) = (String::new(), Vec::new(), 0);
            // An extract cites once, and any further number is part of what it quotes.
            let citations = cues::citations(line).take(if by_model { usize::MAX } else { 1 });
            for (at, position) in citations.filter(|(_, position)| *position <= through) {
                text += &(line[from..at.start].to_owned() + &self.link(position, ""));
                cites.push(position);
                from = at.end;
            }
            blocks.push(Block {
                subject: PROSE,
                cites,
                covers: if by_model { through } else { 0 },
                text: text + &line[from..],
            });
        }
        self.headed(Section::Summary, blocks)
    }

    pub fn corrections(&self, text: &str) -> (Section, Vec<Block>) {
        let block =
            || Block { subject: PROSE, cites: vec![CORRECTIONS], covers: 0, text: nested(text, usize::MAX) + "\n\n" };
        self.headed(Section::Corrections, Vec::from_iter((!text.is_empty()).then(block)))
    }

    pub fn exchanges(&self, exchanges: &[Exchange]) -> [(Section, Vec<Block>); 2] {
        // Long answers share what the short ones leave.
        let length = |it: &Exchange| it.answer.content.chars().count();
        let frames = |it: &Exchange| 250 + it.question.as_ref().map_or(0, |it| it.content.len().min(QUESTION_CHARS));
        let fits = |each: &usize| exchanges.iter().map(|it| frames(it) + length(it).min(*each)).sum::<usize>() <= ROOM;
        let each = (1..12).rev().map(|twelfths| MOST_CHARS * twelfths / 12).find(fits).unwrap_or(MOST_CHARS / 24);
        [(Section::Settled, true), (Section::Answers, false)].map(|(section, marked)| {
            let own = exchanges.iter().filter(|it| it.mark().is_some() == marked);
            self.headed(section, own.map(|it| self.exchange(it, each)).collect())
        })
    }

    fn exchange(&self, exchange: &Exchange, chars: usize) -> Block {
        let Exchange { question, answer } = exchange;
        let opening = question.as_ref().unwrap_or(answer).content.trim();
        let is_short = opening.len() <= HEADING_BYTES && !opening.contains(['\n', '\r']);
        let mut paragraphs =
            vec![format!("### {}", if is_short { opening.to_owned() } else { escaped(&headline(opening)) })];
        if question.is_some() && !is_short {
            paragraphs.push(quoted(&nested(opening, QUESTION_CHARS.min(chars))));
        }
        if question.is_some() || !is_short {
            paragraphs.push(nested(&answer.content, chars));
        }
        let mark = exchange.mark().map(|mark| match mark {
            Mark::Decision => self.say("**Decision**", "**决定**").to_owned(),
            _ => self.say("**Verified**", "**已验证**").to_owned(),
        });
        let lines: Vec<&Line> = question.iter().chain([answer]).collect();
        let links = lines.iter().map(|line| self.link(line.position, &line.author));
        paragraphs.push(mark.into_iter().chain(links).collect::<Vec<_>>().join(" "));
        let cites = lines.iter().map(|line| line.position).collect();
        Block { subject: answer.position, cites, covers: 0, text: paragraphs.join("\n\n") + "\n\n" }
    }
}

/// The start of `text`, such that neither its headings nor an open block disturb the document around it.
fn nested(text: &str, chars: usize) -> String {
    // A text area turns every line ending into this one.
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    let end = text.char_indices().nth(chars).map_or(text.len(), |(end, _)| end);
    let lower = |(line, is_heading): (&str, bool)| match is_heading {
        true => format!("####{}", line.trim_start_matches('#')),
        false => line.to_owned(),
    };
    closed(&cues::lines(&text[..end]).map(lower).collect::<String>()) + if end < text.len() { "\n\n…" } else { "" }
}
