//! A summary that needs no model: the most telling sentences of a range of messages, in bounded time and room.

use std::ops::{Range, RangeInclusive};

use cothread_app::wire::Mark;
use cothread_llm::estimate_tokens;

use super::lines::{self, Line, Piece, columns};
use crate::cues;
use crate::db::{Arg, On, sql};
use crate::id::Id;
use crate::input::one_line;
use crate::problem::Result;

/// A gist comes from this much of a message's start.
pub const START_CHARS: usize = 1200;
const GIST_STARTS_WITHIN: usize = 800;
const GIST_BYTES: usize = 200;
const CANDIDATES: i64 = 64;
const MARKED: i64 = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Decision,
    Correction,
    Other,
}

pub struct Gist {
    pub line: Line,
    pub piece: Piece,
    pub kind: Kind,
}

/// The trusted lines of a range, by rising position. Of a longer range than `most`: its start, its end, an even
/// sample, and the newest that are marked.
pub async fn sample(
    mut on: On<'_>,
    conversation: Id,
    range: RangeInclusive<i64>,
    most: i64,
    chars: usize,
) -> Result<Vec<Line>> {
    let (first, last) = range.into_inner();
    let (mut runs, mut found) = (vec![(first, last)], Vec::<Line>::new());
    if last - first >= most {
        let (start, end) = (first + most / 8, last - most / 4);
        // A power of two, so that the sample stays much the same as the range grows.
        let stride = ((end - start) as usize * 3 / most as usize + 1).next_power_of_two();
        runs = (start..end).step_by(stride).map(|at| (at, at + 1)).collect();
        runs.extend([(first, start - 1), (end + 1, last)]);
        let marked = format!(
            "SELECT {} FROM messages m WHERE m.conversation = $1 AND m.mark = $2 AND m.position BETWEEN $3 AND $4
             ORDER BY m.position DESC LIMIT {MARKED}",
            columns(Some(chars))
        );
        for mark in [Mark::Decision, Mark::Verified] {
            let newest = sql!(marked.clone(), conversation, Arg::name_of(Some(mark)), first, last);
            found.extend(newest.all::<Line>(on.again()).await?);
        }
    }
    found.extend(lines::in_runs(conversation, runs, Some(chars)).all::<Line>(on).await?);
    found.retain(Line::is_trusted);
    found.sort_by_key(|line| line.position);
    found.dedup_by_key(|line| line.position);
    Ok(found)
}

/// The gists of a range that fit in `tokens`, by rising position.
pub async fn of(on: On<'_>, conversation: Id, range: RangeInclusive<i64>, tokens: usize) -> Result<Vec<Gist>> {
    let lines = sample(on, conversation, range, CANDIDATES, START_CHARS).await?;
    Ok(best(lines.into_iter().map(Gist::of).collect(), tokens))
}

pub fn best(mut gists: Vec<Gist>, mut tokens: usize) -> Vec<Gist> {
    let opening = gists.first().map(|gist| gist.line.position);
    let worth = |gist: &Gist| {
        let standing = match (gist.line.mark, gist.kind) {
            (Some(_), _) => 5,
            _ if Some(gist.line.position) == opening => 4,
            (None, Kind::Decision | Kind::Correction) => 3,
            // "Thanks" and "go on" say nothing.
            _ if gist.text().len() <= 24 => 0,
            // What people ask says more in a line than the start of an answer.
            _ => 1 + usize::from(!gist.line.is_reply()),
        };
        // Among equals, a fixed shuffle spreads the choice over the range.
        (standing, (gist.line.position as u32).wrapping_mul(0x9e37_79b9))
    };
    gists.sort_by_cached_key(|gist| std::cmp::Reverse(worth(gist)));
    gists.retain(|gist| {
        let left = tokens.checked_sub(estimate_tokens(&listed(&gist.line, gist.piece)));
        left.map(|left| tokens = left).is_some()
    });
    gists.sort_by_key(|gist| gist.line.position);
    gists
}

impl Gist {
    pub fn of(line: Line) -> Self {
        let text = &line.content[..line.content.floor_char_boundary(START_CHARS)];
        let mut sentences = cues::sentences(text);
        sentences.retain(|sentence| sentence.start < GIST_STARTS_WITHIN);
        // A model says "let's go with" about anything.
        let cued = |cue: fn(&str) -> bool| sentences.iter().position(|at| !line.is_reply() && cue(&text[at.clone()]));
        let (kind, cue) = match (cued(cues::corrects), cued(cues::decides)) {
            (_, decision) if line.mark == Some(Mark::Decision) => (Kind::Decision, decision),
            (Some(correction), _) => (Kind::Correction, Some(correction)),
            (None, Some(decision)) => (Kind::Decision, Some(decision)),
            (None, None) => (Kind::Other, None),
        };
        // "Sure!" and "Hi all," lead up to the point.
        let telling = cue.or_else(|| sentences.iter().position(|sentence| sentence.len() > 24)).unwrap_or(0);
        let span = sentences.get(telling).map_or(0..text.len(), |first| {
            let on_its_line = |next: &&Range<usize>| !text[first.start..next.start].contains('\n');
            let fitting = sentences[telling..].iter().take_while(on_its_line);
            first.start..fitting.filter(|next| next.end - first.start <= GIST_BYTES).last().unwrap_or(first).end
        });
        let piece = line.piece(span.start..text.floor_char_boundary(span.end.min(span.start + GIST_BYTES)));
        Self { line, piece, kind }
    }

    pub fn text(&self) -> &str {
        self.line.text(self.piece)
    }
}

/// One entry of an extract.
pub fn listed(line: &Line, piece: Piece) -> String {
    let text = line.text(piece);
    let is_cut = line.content.get(piece.2..).is_some_and(|rest| !rest.is_empty() && !rest.starts_with('\n'))
        && !text.ends_with(['.', '!', '?', '。', '！', '？']);
    let text = one_line(&text.replace("**", "").replace("```", ""));
    format!("\n- #{} {}: {text}{}", line.position, line.speaker(), if is_cut { "…" } else { "" })
}
