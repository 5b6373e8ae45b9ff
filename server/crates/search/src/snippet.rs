//! Picks the passage of a message to show for a query.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::words::{QueryTerms, Role, Synonyms, is_filler, tokenize};

/// In characters.
const LENGTH: usize = 200;
const LEAD_IN: usize = 40;
/// How far an end moves to avoid cutting a word, in bytes.
const WORD_REACH: usize = 16;
/// A synonym that is worth less is too loose to mark.
const CLOSE_SYNONYM: f32 = 0.65;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    /// One line without Markdown. Like any user's text, it must be escaped for display.
    pub text: String,
    /// Bytes in `text`, in order and apart.
    pub highlights: Vec<Range<usize>>,
}

struct Mark {
    range: Range<usize>,
    /// Which word or phrase of the query it stands for.
    term: usize,
    weight: usize,
}

/// Shows the passage with most of the query's words, else with their close synonyms, else the start of `piece`.
pub fn snippet(text: &str, query: &str, synonyms: &Synonyms, piece: Option<Range<usize>>) -> Snippet {
    let plain = Plain::new(text);
    // The text may have been edited since it was embedded.
    let piece = piece.filter(|piece| piece.start < piece.end && piece.end <= text.len());
    let piece = piece.map(|piece| plain.offset_of(piece.start)..plain.offset_of(piece.end)).unwrap_or_default();
    let text = plain.text.trim_end();
    let query = QueryTerms::new(query);
    let mut marks = marks(text, &query);
    if marks.is_empty() {
        marks = synonym_marks(text, synonyms);
    }

    let wanted = match best_mark(text, &marks, &piece) {
        Some(mark) => step_back(text, mark.range.start, LEAD_IN),
        None => piece.start,
    };
    let start = wanted.min(step_back(text, text.len(), LENGTH));
    let end = text[start..].char_indices().nth(LENGTH).map_or(text.len(), |(length, _)| start + length);
    cut(text, start..end, &marks)
}

/// Where, in the Markdown itself, the line or the stretch with most of the query's words or their synonyms starts.
pub fn passage_start(text: &str, query: &str, synonyms: &Synonyms) -> usize {
    let query = QueryTerms::of_prose(query);
    let mut marks = marks(text, &query);
    marks.retain(|mark| !is_filler(&text[mark.range.clone()].to_lowercase()));
    if marks.is_empty() {
        marks = synonym_marks(text, synonyms);
    }
    let Some(mark) = best_mark(text, &marks, &(0..0)) else { return 0 };
    let earliest = step_back(text, mark.range.start, LENGTH);
    text[earliest..mark.range.start].find('\n').map_or(earliest, |line_end| earliest + line_end + 1)
}

/// The text as it is read, on one line.
#[derive(Default)]
struct Plain {
    text: String,
    /// Offsets in the Markdown, with the offsets in `text` where they ended up.
    anchors: Vec<(usize, usize)>,
}

impl Plain {
    fn new(markdown: &str) -> Self {
        let mut plain = Self::default();
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut in_code = false;
        for (event, source) in Parser::new_ext(markdown, options).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                    in_code = !in_code;
                    plain.push(" ");
                }
                // CommonMark leaves the stars of `**结论：**先补数` as text, one at a time; the page shows bold.
                Event::Text(text) if !in_code && &*text == "*" && is_cjk_bold_mark(markdown, source.start) => {}
                Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    plain.anchors.push((source.start, plain.text.len()));
                    plain.push(&text);
                }
                Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. })
                | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
                _ => plain.push(" "),
            }
        }
        plain
    }

    fn push(&mut self, text: &str) {
        for character in text.chars() {
            if !character.is_whitespace() && !character.is_control() {
                self.text.push(character);
            } else if !self.text.is_empty() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
        }
    }

    fn offset_of(&self, source: usize) -> usize {
        let after = self.anchors.partition_point(|(anchor, _)| *anchor <= source);
        let limit = self.anchors.get(after).map_or(self.text.len(), |(_, offset)| *offset);
        let (anchor, offset) = self.anchors[..after].last().copied().unwrap_or((source, 0));
        self.text.floor_char_boundary((offset + source.saturating_sub(anchor)).min(limit))
    }
}

/// Whether the star at `at` is one of a pair that touches text outside ASCII, unlike those in `2**10`.
fn is_cjk_bold_mark(markdown: &str, at: usize) -> bool {
    let bytes = markdown.as_bytes();
    [at.saturating_sub(1), at].into_iter().any(|start| {
        let around = [start.checked_sub(1), Some(start + 2)].into_iter().flatten().filter_map(|at| bytes.get(at));
        bytes[start..].starts_with(b"**") && around.into_iter().any(|byte| !byte.is_ascii())
    })
}

/// Where the query's words and phrases are, in order.
fn marks(text: &str, query: &QueryTerms) -> Vec<Mark> {
    let terms = query.terms.iter().enumerate().filter(|(_, term)| term.role != Role::Character && !term.is_quoted);
    let terms: HashMap<&str, usize> = terms.map(|(number, term)| (term.stem.as_str(), number)).collect();
    let (mut marks, mut wording) = (Vec::new(), Vec::new());
    tokenize(text, |token| {
        if token.is_in_wording && !query.phrases.is_empty() {
            wording.push((token.spelling.to_owned(), token.range.clone()));
        }
        let completes = query.prefix.as_ref().filter(|(_, prefix)| token.spelling.starts_with(prefix));
        if let Some(&term) = terms.get(token.stem).or(completes.map(|(term, _)| term)) {
            marks.push(Mark {
                range: token.range,
                term,
                weight: if query.terms[term].role == Role::Word { 100 } else { 25 },
            });
        }
    });
    // The parts of a name say nothing more where the whole is there.
    for word in query.words.iter().filter(|word| !word.parts.is_empty()) {
        if marks.iter().any(|mark| mark.term == word.term) {
            marks.retain(|mark| !word.parts.contains(&mark.term) || query.terms[mark.term].role == Role::Word);
        }
    }
    for (term, phrase) in (query.terms.len()..).zip(&query.phrases) {
        let runs = wording.windows(phrase.len()).filter(|run| run.iter().map(|(spelling, _)| spelling).eq(phrase));
        marks.extend(runs.map(|run| Mark { range: run[0].1.start..run[run.len() - 1].1.end, term, weight: 1000 }));
    }
    marks.sort_by_key(|mark| mark.range.start);
    marks
}

fn synonym_marks(text: &str, synonyms: &Synonyms) -> Vec<Mark> {
    let mut terms: HashMap<&str, usize> = HashMap::default();
    for (term, group) in synonyms.0.iter().enumerate() {
        let close = group.others.iter().take_while(|synonym| synonym.worth >= CLOSE_SYNONYM);
        terms.extend(close.map(|synonym| (&*synonym.terms, term)));
    }
    let mut marks = Vec::new();
    if !terms.is_empty() {
        tokenize(text, |token| {
            marks.extend(terms.get(token.stem).map(|&term| Mark { range: token.range, term, weight: 100 }))
        });
    }
    marks.sort_by_key(|mark| mark.range.start);
    marks
}

/// The mark that starts the passage with the most different terms. Those that are rare in this message count most,
/// and the piece settles ties.
fn best_mark<'a>(text: &str, marks: &'a [Mark], piece: &Range<usize>) -> Option<&'a Mark> {
    let mut counts = vec![0; marks.iter().map(|mark| mark.term + 1).max()?];
    marks.iter().for_each(|mark| counts[mark.term] += 1);
    let weight = |mark: &Mark| mark.weight + mark.weight / counts[mark.term];
    let reach = (LENGTH - LEAD_IN - WORD_REACH) * text.len() / text.chars().count().max(1);

    let mut in_view = vec![0; counts.len()];
    let (mut ahead, mut score) = (marks.iter().peekable(), 0);
    let mut best = None;
    for mark in marks {
        while let Some(next) = ahead.next_if(|next| next.range.start <= mark.range.start + reach) {
            in_view[next.term] += 1;
            score += if in_view[next.term] == 1 { weight(next) } else { 0 };
        }
        let merit = (score, piece.contains(&mark.range.start));
        if best.is_none_or(|(best, _)| merit > best) {
            best = Some((merit, mark));
        }
        in_view[mark.term] -= 1;
        score -= if in_view[mark.term] == 0 { weight(mark) } else { 0 };
    }
    best.map(|(_, mark)| mark)
}

fn step_back(text: &str, from: usize, characters: usize) -> usize {
    text[..from].char_indices().nth_back(characters - 1).map_or(0, |(at, _)| at)
}

fn cut(text: &str, Range { mut start, mut end }: Range<usize>, marks: &[Mark]) -> Snippet {
    let is_space = |at: &usize| text.as_bytes().get(*at) == Some(&b' ');
    let mut snippet = Snippet::default();
    if start > 0 {
        start = (start - 1..start + WORD_REACH).find(is_space).map_or(start, |space| space + 1);
        snippet.text.push('…');
    }
    if end < text.len() {
        end = (end - WORD_REACH..=end).rfind(is_space).unwrap_or(end);
    }
    let lead = snippet.text.len();
    snippet.text.push_str(&text[start..end]);
    if end < text.len() {
        snippet.text.push('…');
    }
    for mark in marks.iter().filter(|mark| mark.range.end > start && mark.range.start < end) {
        let range = lead + mark.range.start.max(start) - start..lead + mark.range.end.min(end) - start;
        match snippet.highlights.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => snippet.highlights.push(range),
        }
    }
    snippet
}
