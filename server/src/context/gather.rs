//! Chooses what a question's context holds, so that it fits and every earlier message is either folded or present.

use cothread_app::wire::{AuthorType, Layer};
use cothread_llm::estimate_tokens;

use super::folding::{Fold, Settings};
use super::lines::{self, Line, Piece};
use super::room::{cost, fair_share, fitting};
use super::snapshot::{Context, Snapshot};
use super::steps::{self, PAST_RESULT_TOKENS, tokens_of};
use super::unfolded::Unfolded;
use super::wording::{CORRECTIONS, EXTRACT, SUMMARY, WRONG_MARK, instructions, labelled};
use super::{Contexts, extract, learnt, pins};
use crate::agents::Agent;
use crate::cues;
use crate::id::Id;
use crate::models::Model;
use crate::problem::Result;
use crate::viewer::outside::{self, Readers};

const LEARNT_TOKENS: usize = 2000;
const DOCUMENT_TOKENS: usize = 1500;
const FILE_TOKENS: usize = 32_000;
const PAST_CALL_TOKENS: usize = 32_000;
const EXTRACT_TOKENS: usize = 900;
const RECALLED: usize = 5;
const RECALL_TOKENS: usize = 2000;
/// Some hits turn out to be replaced, wrong or present already.
const RECALL_CANDIDATES: usize = 12;
/// With less room than this for each, a layer's messages would say nothing.
const LEAST_PIECE_TOKENS: usize = 24;

#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub conversation: Id,
    /// It may be the position after the last, for what the next context will start from.
    pub question: i64,
    pub agent: &'a Agent,
    /// The asker, if nobody else can read the conversation.
    pub private_to: Option<Id>,
    /// False saves looking for any.
    pub has_files: bool,
}

impl Contexts {
    pub async fn gather(&self, asking: Asking<'_>, model: &Model, budget: usize) -> Result<Context> {
        let mut context = self.gather_text(asking, model, budget).await?;
        // A reply's calls and their results are kept or dropped together, in the room that the text leaves.
        let is_whole = |at: &i64| context.snapshot.cuts.iter().all(|cut| cut.0 != *at);
        let replies: Vec<i64> = context.recent().filter(|at| context.lines[at].used_tools).filter(is_whole).collect();
        let mut left =
            if replies.is_empty() { 0 } else { budget.saturating_sub(context.tokens()).min(PAST_CALL_TOKENS) };
        let conversation = asking.conversation;
        for reply in replies.into_iter().rev() {
            let calls = steps::load(&self.hub.site.db, Readers::AllOf(conversation), conversation, vec![reply]).await?;
            let tokens: usize = steps::replay(&calls, "", PAST_RESULT_TOKENS, usize::MAX).0.iter().map(tokens_of).sum();
            if (1..=left).contains(&tokens) {
                left -= tokens;
                context.snapshot.with_calls.push(reply);
                context.calls.insert(reply, calls);
            }
        }
        Ok(context)
    }

    async fn gather_text(&self, asking: Asking<'_>, model: &Model, budget: usize) -> Result<Context> {
        let Asking { conversation, question, agent, private_to, has_files } = asking;
        let db = &self.hub.site.db;
        // Read first, so that a message edited while the rest is read counts as edited since.
        let settings = Settings::of(db.into(), conversation).await?;
        let fold = Fold::before(db, conversation, question).await?;
        let written_through = fold.as_ref().map_or(0, |fold| fold.through);
        let mut unfolded = Unfolded::load(db, conversation, written_through, question, &settings, model).await?;
        let snapshot = Snapshot {
            cursor: settings.cursor,
            model: model.name().to_owned(),
            temperature: model.temperature(),
            window: model.window(),
            folding: settings.folding,
            instructions: instructions(&agent.fields, settings.in_group),
            folded_through: unfolded.folded_through,
            question: unfolded
                .known
                .get(&question)
                .filter(|line| line.author_type != AuthorType::System)
                .map(|line| line.position),
            wrong: unfolded.known.values().filter(|line| line.is_wrong()).map(|line| line.position).collect(),
            fold: None,
            extract: Vec::new(),
            corrections: 0,
            pinned: Vec::new(),
            recent: Vec::new(),
            cuts: Vec::new(),
            recalled: Vec::new(),
            with_calls: Vec::new(),
            learnt: Vec::new(),
            files: Vec::new(),
            documents: Vec::new(),
        };
        let (lines, (summary, calls, learnt, files)) = (std::mem::take(&mut unfolded.known), Default::default());
        let mut context =
            Context { snapshot, settings, lines, summary, calls, learnt, files, documents: String::new() };

        // The question is always taken whole. Each layer gets a share of what it leaves, and recent messages the rest.
        let room = budget.saturating_sub(context.tokens());
        let share =
            |text: &str, heading: &str, tokens: usize| fitting(text, tokens.saturating_sub(cost(heading))).len();
        context.snapshot.corrections = share(&context.settings.corrections, CORRECTIONS, room / 8);
        if let Some(Fold { through, seq, text }) = fold {
            context.snapshot.fold =
                Some((through, seq, share(&text, SUMMARY, room / 4))).filter(|(.., bytes)| *bytes > 0);
            context.summary = Some(text);
        }
        if agent.fields.memory {
            context.learnt =
                learnt::choose(db, conversation, agent.id, private_to, LEARNT_TOKENS.min(room / 10)).await?;
            context.snapshot.learnt = context.learnt.iter().map(|(id, _)| *id).collect();
        }
        if let Some(asked) =
            context.snapshot.question.filter(|_| agent.fields.recall && agent.confinement.allows_recall())
        {
            let room = DOCUMENT_TOKENS.min(room / 8);
            context.snapshot.documents = self.choose_documents(asking, &context.lines[&asked].content, room).await?;
            context.documents = outside::quoted(db, Readers::AllOf(conversation), &context.snapshot.documents).await?;
        }
        if has_files {
            let asked = context.snapshot.question.map_or("", |position| &context.lines[&position].content);
            context.snapshot.files =
                self.choose_files(conversation, question, asked, FILE_TOKENS.min(room * 2 / 5)).await?;
            context.word_files(&self.hub.site, conversation).await?;
        }
        let left = budget.saturating_sub(context.tokens());
        if context.snapshot.folded_through == 0 && context.take_recent(&unfolded.recent, left, false) {
            return Ok(context);
        }

        let room = room.min(left * 3 / 2);
        let pinned = pins::before(db, conversation, question, None).await?;
        let pin_room = pinned.iter().map(|line| cost(&labelled(Layer::Pinned, line, line.whole()))).sum::<usize>();
        let pin_room = (pin_room + pinned.len() * 4).min(room / 4);
        let (extract_room, recall_room) = (EXTRACT_TOKENS.min(room / 8), RECALL_TOKENS.min(room / 6));
        context.take_recent(&unfolded.recent, left.saturating_sub(pin_room + extract_room + recall_room), true);
        let through = context.snapshot.folded_through.min(question - 1);
        context.snapshot.folded_through = through;

        if through > written_through {
            let tokens = extract_room.saturating_sub(cost(EXTRACT));
            for gist in extract::of(db.into(), conversation, written_through + 1..=through, tokens).await? {
                context.snapshot.extract.push(gist.piece);
                context.lines.entry(gist.line.position).or_insert(gist.line);
            }
        }
        let pinned = pinned.into_iter().filter(|line| !context.holds(line.position)).map(|line| (line, 0)).collect();
        context.snapshot.pinned = context.take_pieces(Layer::Pinned, pinned, pin_room);
        if agent.fields.recall {
            let recalled = self.recall(conversation, &context, &unfolded.recent).await?;
            context.snapshot.recalled = context.take_pieces(Layer::Recalled, recalled, recall_room);
        }
        Ok(context)
    }

    /// The folded messages that the question names or concerns, best first, each with where it starts to matter.
    async fn recall(&self, conversation: Id, context: &Context, recent: &[i64]) -> Result<Vec<(Line, usize)>> {
        let Some(question) = context.snapshot.question.map(|position| &context.lines[&position]) else {
            return Ok(Vec::new());
        };
        let through = context.snapshot.folded_through;
        let named = cues::citations(&question.content).map(|(_, position)| position);
        let named = question.borrows_from().chain(named);
        let named: Vec<i64> = named.filter(|position| *position <= through).take(RECALL_CANDIDATES).collect();
        let earlier =
            recent[recent.len().saturating_sub(2)..].iter().map(|at| fitting(&context.lines[at].content, 100));
        let earlier = earlier.collect::<Vec<_>>().join("\n");
        let hits =
            self.search.recall(conversation, &question.content, &earlier, through + 1, RECALL_CANDIDATES).await?;

        let wanted = [&named[..], &hits].concat();
        let mut found: Vec<Line> = lines::at(conversation, wanted.clone()).all(&self.hub.site.db).await?;
        found.sort_by_key(|line| line.position);
        found.dedup_by_key(|line| line.position);
        // What the question points at is wanted even if it was marked wrong.
        found.retain(|line| {
            (line.is_trusted() || line.usable && named.contains(&line.position)) && !context.holds(line.position)
        });
        found.sort_by_key(|line| wanted.iter().position(|position| *position == line.position));
        let mut recalled = Vec::new();
        for line in found.into_iter().take(RECALLED) {
            let start = self.search.passage_in(&line.content, &question.content).await?;
            recalled.push((line, start));
        }
        Ok(recalled)
    }
}

impl Context {
    fn holds(&self, position: i64) -> bool {
        let Snapshot { recent, pinned, .. } = &self.snapshot;
        recent.iter().any(|(first, last)| (first..=last).contains(&&position))
            || pinned.iter().any(|piece| piece.0 == position)
    }

    /// Takes the newest that fit, and counts the rest as folded. Returns whether all did. Unless `may_cut`, it then
    /// takes none.
    fn take_recent(&mut self, recent: &[i64], room: usize, may_cut: bool) -> bool {
        let (mut left, mut cuts, mut first) = (room, Vec::new(), recent.len());
        for line in recent.iter().rev().map(|position| &self.lines[position]) {
            let mut tokens = cost(&self.said(line, None));
            // One huge paste must not hide everything before it, so its start stands in for it.
            if tokens > left && may_cut && tokens >= room / 4 && left >= room / 8 {
                let cut = line.piece(0..fitting(&line.content, left / 2).len());
                tokens = cost(&self.said(line, Some(cut)));
                cuts.push(cut);
            }
            let Some(rest) = left.checked_sub(tokens) else { break };
            (left, first) = (rest, first - 1);
        }
        if first > 0 && !may_cut {
            return false;
        }
        let (folded, kept) = recent.split_at(first);
        self.snapshot.folded_through = folded.iter().copied().fold(self.snapshot.folded_through, i64::max);
        let runs = kept.chunk_by(|position, next| position + 1 == *next);
        self.snapshot.recent = runs.map(|run| (run[0], run[run.len() - 1])).collect();
        self.snapshot.cuts = cuts;
        first == 0
    }

    /// Fits messages, the most wanted first, into `room`. One that must be cut is read from the byte given with it.
    fn take_pieces(&mut self, layer: Layer, mut wanted: Vec<(Line, usize)>, room: usize) -> Vec<Piece> {
        let frame = |line: &Line| {
            cost(&labelled(layer, line, line.piece(0..0)))
                + 2
                + if line.is_wrong() { estimate_tokens(WRONG_MARK) } else { 0 }
        };
        let mut left = room;
        wanted.retain(|(line, _)| {
            let least = frame(line) + estimate_tokens(&line.content).min(LEAST_PIECE_TOKENS);
            left.checked_sub(least).map(|rest| left = rest).is_some()
        });
        let frames: usize = wanted.iter().map(|(line, _)| frame(line)).sum();
        let each = fair_share(wanted.iter().map(|(line, _)| estimate_tokens(&line.content)), room - frames);
        wanted.sort_by_key(|(line, _)| line.position);
        let take = |(line, start): (Line, usize)| {
            let start = if estimate_tokens(&line.content) > each { line.content.floor_char_boundary(start) } else { 0 };
            let piece = line.piece(start..start + fitting(&line.content[start..], each).len());
            self.snapshot.wrong.extend(line.is_wrong().then_some(line.position));
            self.lines.insert(line.position, line);
            piece
        };
        wanted.into_iter().map(take).collect()
    }
}
