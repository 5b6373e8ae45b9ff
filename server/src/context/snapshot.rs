//! The context snapshot. It holds references, so nothing that is deleted lives on in it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cothread_app::wire::{Folding, Layer, ReplyContext, Usage};
use cothread_llm::ChatMessage;
use serde::{Deserialize, Serialize};

use super::files::{self, Shown};
use super::folding::Settings;
use super::learnt;
use super::lines::{self, Line, Piece};
use super::steps::{self, Called, Part, tokens_of};
use crate::db::sql;
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::outside::{self, Readers, Reference};

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub cursor: i64,
    pub model: String,
    pub temperature: Option<f64>,
    pub window: u32,
    pub folding: Folding,
    pub instructions: String,
    pub folded_through: i64,
    /// The fold's `through` and `seq`, and how many of its bytes fitted.
    pub fold: Option<(i64, i64, usize)>,
    pub extract: Vec<Piece>,
    /// How many bytes of them fitted.
    pub corrections: usize,
    pub pinned: Vec<Piece>,
    /// Runs of neighbouring positions, first and last, in the order that they were read.
    pub recent: Vec<(i64, i64)>,
    /// The recent messages that only fitted in part.
    pub cuts: Vec<Piece>,
    pub recalled: Vec<Piece>,
    pub question: Option<i64>,
    /// Those that were marked wrong then.
    pub wrong: Vec<i64>,
    /// The recent replies whose tool calls fitted.
    pub with_calls: Vec<i64>,
    pub learnt: Vec<i64>,
    pub files: Vec<Shown>,
    pub documents: Vec<Reference>,
}

/// A snapshot, and the texts that it refers to as they are now.
pub struct Context {
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub lines: HashMap<i64, Line>,
    /// Missing once a message that it covers was edited or deleted.
    pub summary: Option<String>,
    /// By their reply's position.
    pub calls: HashMap<i64, Vec<Called>>,
    pub learnt: Vec<(i64, String)>,
    /// Missing where one was deleted.
    pub files: Vec<Option<ChatMessage>>,
    /// The passages of knowledge documents, each under its link.
    pub documents: String,
}

/// What is stored of a context, as JSON.
#[derive(Clone, PartialEq)]
pub struct Record {
    pub snapshot: String,
    pub usage: String,
}

fn positions(pieces: &[Piece]) -> Vec<i64> {
    pieces.iter().map(|piece| piece.0).collect()
}

impl Context {
    /// What came from other conversations is left out unless `reader` can read it there.
    pub async fn load(site: &Site, conversation: Id, reply: i64, reader: Id) -> Result<Option<Self>> {
        const FOLD: &str = "SELECT text FROM folds WHERE conversation = $1 AND through = $2 AND seq = $3";
        let db = &site.db;
        let stored = sql!("SELECT snapshot FROM snapshots WHERE conversation = $1 AND reply = $2", conversation, reply);
        let Some(stored) = stored.optional::<String>(db).await? else { return Ok(None) };
        let snapshot: Snapshot = serde_json::from_str(&stored)?;
        let singles =
            [&snapshot.extract, &snapshot.pinned, &snapshot.recalled].into_iter().flatten().map(|piece| piece.0);
        let runs: Vec<_> = singles.chain(snapshot.question).map(|at| (at, at)).chain(snapshot.recent.clone()).collect();
        let mut lines: Vec<Line> = lines::in_runs(conversation, runs, None).all(db).await?;
        let answered: Vec<i64> = lines.iter().flat_map(Line::borrows_from).collect();
        lines.extend(lines::at(conversation, answered).all::<Line>(db).await?);
        let summary = match snapshot.fold {
            Some((through, seq, _)) => sql!(FOLD, conversation, through, seq).optional(db).await?,
            None => None,
        };
        let (settings, lines) =
            (Settings::of(db.into(), conversation).await?, lines.into_iter().map(|line| (line.position, line)));
        let mut calls: HashMap<i64, Vec<Called>> = HashMap::new();
        for call in steps::load(db, Readers::One(reader), conversation, snapshot.with_calls.clone()).await? {
            calls.entry(call.position).or_default().push(call);
        }
        let learnt = learnt::load(db, reader, &snapshot.learnt).await?;
        let documents = outside::quoted(db, Readers::One(reader), &snapshot.documents).await?;
        let mut context =
            Self { snapshot, settings, lines: lines.collect(), summary, calls, learnt, files: Vec::new(), documents };
        context.word_files(site, conversation).await?;
        Ok(Some(context))
    }

    pub(super) async fn word_files(&mut self, site: &Site, conversation: Id) -> Result<()> {
        for shown in &self.snapshot.files {
            self.files.push(files::worded(site, conversation, shown).await?);
        }
        Ok(())
    }

    pub(super) fn recent(&self) -> impl Iterator<Item = i64> {
        self.snapshot.recent.iter().flat_map(|&(first, last)| first..=last)
    }

    /// What to send, and what to store of it.
    pub fn for_a_turn(&self) -> Result<(Vec<ChatMessage>, Record)> {
        let messages: Vec<_> = self.parts().into_iter().map(|part| part.message).collect();
        let Snapshot { window, recalled, .. } = &self.snapshot;
        let tokens = messages.iter().map(tokens_of).sum::<usize>() as u32;
        let usage = Usage { tokens, window: *window, recalled: positions(recalled) };
        let record = Record { snapshot: serde_json::to_string(&self.snapshot)?, usage: serde_json::to_string(&usage)? };
        Ok((messages, record))
    }

    pub fn tokens(&self) -> usize {
        self.parts().iter().map(|part| tokens_of(&part.message)).sum()
    }

    /// Whether it holds more than the instructions and the question.
    pub fn can_shrink(&self) -> bool {
        self.parts().len() > 2
    }

    pub fn describe(self, reconstructed: bool) -> ReplyContext {
        let messages: Vec<_> = self.parts().into_iter().map(Part::describe).collect();
        let recent = self.recent().chain(self.snapshot.question).collect();
        let summing_up =
            messages.iter().filter(|part| matches!(part.layer, Layer::Summary | Layer::Extract | Layer::Corrections));
        let summary: Vec<&str> = summing_up.map(|part| part.content.as_str()).filter(|text| !text.is_empty()).collect();
        let Snapshot { model, temperature, window, folding, folded_through, pinned, recalled, .. } = self.snapshot;
        ReplyContext {
            summary: (!summary.is_empty()).then(|| summary.join("\n\n")),
            tokens: messages.iter().map(|part| part.tokens).sum(),
            pinned: positions(&pinned),
            recalled: positions(&recalled),
            reconstructed,
            model,
            temperature,
            folding,
            window,
            messages,
            recent,
            folded_through,
        }
    }
}

pub async fn forget_snapshots(edit: &mut Edit, conversation: Id, replies: &RangeInclusive<i64>) -> Result<()> {
    const DELETE: &str = "DELETE FROM snapshots WHERE conversation = $1 AND reply BETWEEN $2 AND $3";
    sql!(DELETE, conversation, *replies.start(), *replies.end()).run(&mut edit.tx).await?;
    Ok(())
}
