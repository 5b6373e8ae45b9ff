//! The searchable pieces of files and tool results. They go when their message does.

use std::ops::RangeInclusive;

use crate::clock;
use crate::db::{args, for_rows, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;

const PASSAGE_BYTES: usize = 2000;

pub struct Source<'a> {
    pub conversation: Id,
    pub position: i64,
    /// Missing for a tool's result.
    pub file: Option<Id>,
    pub name: &'a str,
    /// How many passages, from the first, can be found by meaning as well as by word.
    pub embedded: usize,
}

/// Cuts at line ends where it can. Each piece comes with the byte at which it starts.
pub fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &text[start..];
        let most = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        let line_end =
            most.rfind('\n').or(most.rfind(' ')).filter(|at| *at > PASSAGE_BYTES / 2 && most.len() < rest.len());
        let piece = line_end.map_or(most, |at| &most[..=at]);
        start += piece.len();
        (!piece.is_empty()).then_some((start - piece.len(), piece))
    })
}

pub async fn add(
    edit: &mut Edit,
    Source { conversation, position, file, name, embedded }: Source<'_>,
    text: &str,
) -> Result<()> {
    const INSERT: &str =
        "INSERT INTO passages (conversation, id, position, file, name, start, created_at, text) {rows}";
    let mut rows = Vec::new();
    for (index, (start, piece)) in pieces(text).enumerate() {
        let id = edit.next_seq(conversation);
        edit.record(conversation, if index < embedded { Change::Passage } else { Change::Words }, id);
        rows.push(args![conversation, id, position, file, name, start as i64, clock::now(), piece]);
    }
    for_rows(INSERT, rows).run(&mut edit.tx).await?;
    Ok(())
}

/// Gives a fork the passages of its tool results. Its files are indexed afresh.
pub async fn copy_results(edit: &mut Edit, origin: Id, fork: Id, through: i64) -> Result<()> {
    const OWN: &str = "SELECT id, start FROM passages WHERE conversation = $1 AND position <= $2 AND file IS NULL";
    const COPY: &str = "INSERT INTO passages (conversation, id, position, name, start, created_at, text)
        SELECT v.column3, v.column4, p.position, p.name, p.start, p.created_at, p.text FROM ({rows}) v CROSS JOIN passages p
        WHERE p.conversation = v.column1 AND p.id = v.column2";
    let mut rows = Vec::new();
    for (original, start) in sql!(OWN, origin, through).all::<(i64, i64)>(&mut edit.tx).await? {
        let id = edit.next_seq(fork);
        edit.record(fork, if start == 0 { Change::Passage } else { Change::Words }, id);
        rows.push(args![origin, original, fork, id]);
    }
    for_rows(COPY, rows).run(&mut edit.tx).await?;
    Ok(())
}

/// With `file`, only that one's.
pub async fn erase(edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>, file: Option<Id>) -> Result<()> {
    const TEXT: &str = "DELETE FROM passages WHERE conversation = $1 AND position BETWEEN $2 AND $3
        AND ($4 = 0 OR file = $4) RETURNING id";
    let erased = sql!(TEXT, conversation, *positions.start(), *positions.end(), file.unwrap_or(Id(0)));
    for id in erased.all(&mut edit.tx).await? {
        edit.record(conversation, Change::Words, id);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn pieces_end_at_lines_and_lose_nothing() {
        let text = "一行文字\n".repeat(400) + &"长".repeat(1500);
        let pieces: Vec<_> = super::pieces(&text).collect();
        assert!(pieces[0].1.ends_with('\n') && pieces.iter().all(|(start, piece)| text[*start..].starts_with(piece)));
        assert_eq!(pieces.into_iter().map(|(_, piece)| piece).collect::<String>(), text);
    }
}
