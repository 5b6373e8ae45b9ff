//! Builds a conversation's document, and carries changes of its messages there. Each runs in the edit that causes it.

use std::ops::RangeInclusive;

use cothread_app::wire::WebhookEvent;

use super::choosing;
use super::weave::{Block, Section, Weave};
use super::withdrawing::Fate;
use super::wording::{CORRECTIONS, Wording};
use crate::context::folding::Settings;
use crate::db::{Tx, list_from, record, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;
use crate::search::pieces;
use crate::summaries::{self, whole};
use crate::together::{self, Document};
use crate::{announcements, clock};

/// For a document `d` and its conversation `c`.
pub(super) const OUTDATED: &str = "(c.last_position > d.through OR (SELECT 1 FROM changes WHERE conversation = c.id
    AND seq > d.built_seq AND kind IN ('text', 'state') LIMIT 1) IS NOT NULL)";
pub(super) const SET_DUE: &str = "UPDATE documents SET summary_due = $2 WHERE conversation = $1";

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// Someone asked for this document. Nothing else adds to one that is published.
    Asked,
    /// Someone archived the conversation.
    Archived,
    /// It fell idle, or is one of many. History that nobody has continued here costs no model call.
    Unattended,
}

record! {
    #[derive(Clone, Copy)]
    pub(super) struct State {
        pub through: i64,
        pub published: bool,
        pub by_model: bool,
        pub summary_due: Option<i64>,
        pub outdated: bool,
    }
}

impl State {
    pub(super) async fn of(tx: &mut Tx, id: Id) -> Result<Option<Self>> {
        let text = format!(
            "SELECT d.through, d.published, d.by_model, d.summary_due, {OUTDATED} FROM documents d CROSS JOIN conversations c
             WHERE d.conversation = $1 AND c.id = $1"
        );
        Ok(sql!(text, id).optional(tx).await?)
    }
}

pub async fn is_published(tx: &mut Tx, id: Id) -> Result<bool> {
    Ok(State::of(tx, id).await?.is_some_and(|state| state.published))
}

/// A document as it would be built today, with extracts for its summary.
struct Plan {
    summary: (Section, Vec<Block>),
    rest: Vec<(Section, Vec<Block>)>,
}

impl Plan {
    async fn of(tx: &mut Tx, id: Id, through: i64) -> Result<Self> {
        let extract = whole::extracted((&mut *tx).into(), id, through).await?;
        let corrections = Settings::of((&mut *tx).into(), id).await?.corrections;
        let exchanges = choosing::exchanges(tx, id, through).await?;
        let word = move || {
            let wording = Wording::new(id, &extract);
            let rest = [wording.corrections(&corrections)].into_iter().chain(wording.exchanges(&exchanges)).collect();
            Self { summary: wording.summary(&extract, through, false), rest }
        };
        Ok(tokio::task::spawn_blocking(word).await?)
    }

    fn apply(self, weave: &mut Weave, with_summary: bool) -> Result<()> {
        with_summary.then_some(self.summary).into_iter().chain(self.rest).try_for_each(|section| weave.rewrite(section))
    }
}

/// Whether its last message was written here, and not imported or copied.
pub async fn was_continued(tx: &mut Tx, id: Id) -> Result<bool> {
    const TEXT: &str = "SELECT m.import_key IS NULL AND m.position > COALESCE(c.forked_through, 0)
        FROM conversations c CROSS JOIN messages m WHERE c.id = $1 AND m.conversation = $1 AND m.position = c.last_position";
    Ok(sql!(TEXT, id).optional(tx).await? == Some(true))
}

/// Makes the document, or brings it up to date. It is whole at the commit, and the model's summary follows.
pub async fn build(edit: &mut Edit, id: Id, occasion: Occasion) -> Result<()> {
    const STORE: &str = "INSERT INTO documents (conversation, through, built_seq, updated_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT (conversation) DO UPDATE SET through = $2, built_seq = $3";
    let (before, through) = (State::of(&mut edit.tx, id).await?, edit.last_position(id));
    let is_unattended = occasion == Occasion::Unattended;
    if occasion != Occasion::Asked && (through == 0 || before.is_some_and(|before| before.published)) {
        return Ok(());
    }
    let may_ask = through > 0 && (!is_unattended || was_continued(&mut edit.tx, id).await?);
    let (changed, by_model, pending) =
        before.map_or((true, false, false), |it| (it.outdated, it.by_model, it.summary_due.is_some()));
    // A written summary stands until the next one comes.
    let with_summary = !by_model || changed && !may_ask;
    let plan = Plan::of(&mut edit.tx, id, through).await?;
    sql!(STORE, id, through, edit.next_seq(id) - 1, clock::now()).run(&mut edit.tx).await?;
    // An import must not flood a wiki.
    if before.is_none() && (may_ask || !is_unattended) {
        announcements::announce(&mut edit.tx, WebhookEvent::DocumentCreated, id, id).await?;
    }
    let work = move |weave: &mut Weave| {
        plan.apply(weave, with_summary).map(|()| (weave.has_edited_summary(), weave.summed_up_to()))
    };
    let (is_theirs, summed_up_to) = change(edit, id, work).await?;
    if may_ask && !is_theirs && (changed || summed_up_to < through && !pending) {
        // Someone who is waiting goes ahead of the rest.
        sql!(SET_DUE, id, if is_unattended { clock::now() } else { 0 }).run(&mut edit.tx).await?;
    }
    Ok(())
}

/// Call last in an edit that changed these messages. A published document only loses text, and never gains any.
pub async fn follow(edit: &mut Edit, id: Id, positions: RangeInclusive<i64>, fate: Fate) -> Result<()> {
    const UNTITLE: &str =
        "UPDATE documents SET title = '', title_from = NULL WHERE conversation = $1 AND title_from BETWEEN $2 AND $3";
    const LEVEL: &str = "UPDATE documents SET built_seq = $2 WHERE conversation = $1";
    let Some(before) = State::of(&mut edit.tx, id).await? else { return Ok(()) };
    if fate == Fate::Withdrawn {
        sql!(UNTITLE, id, *positions.start(), *positions.end()).run(&mut edit.tx).await?;
    }
    let is_covered = *positions.start() <= before.through;
    let mut plan = None;
    if is_covered {
        plan = Some(Plan::of(&mut edit.tx, id, before.through).await?);
    }
    if is_covered && !before.published {
        sql!(LEVEL, id, edit.next_seq(id) - 1).run(&mut edit.tx).await?;
    }
    let work = move |weave: &mut Weave| {
        let standing: Vec<&Block> = plan.iter().flat_map(|plan| &plan.rest).flat_map(|(_, blocks)| blocks).collect();
        weave.withdraw(&positions, fate, &standing)?;
        let with_summary = fate == Fate::Wrong || !weave.has_written_summary();
        plan.filter(|_| !before.published).map_or(Ok(()), |plan| plan.apply(weave, with_summary))?;
        Ok(weave.has_written_summary() || weave.has_edited_summary())
    };
    let is_settled = change(edit, id, work).await?;
    if before.published && is_covered {
        sql!(SET_DUE, id, None::<i64>).run(&mut edit.tx).await?;
    } else if before.by_model && !is_settled {
        sql!(SET_DUE, id, summaries::after_a_pause(edit.site())).run(&mut edit.tx).await?;
    }
    Ok(())
}

pub async fn follow_corrections(edit: &mut Edit, id: Id) -> Result<()> {
    follow(edit, id, CORRECTIONS..=CORRECTIONS, Fate::Withdrawn).await
}

/// Has `work` change the text, stores that, and brings its pieces and its open pages level.
pub(super) async fn change<T: Send + 'static>(
    edit: &mut Edit,
    id: Id,
    work: impl FnOnce(&mut Weave) -> Result<T> + Send + 'static,
) -> Result<T> {
    const PARTS: &str = "SELECT parts FROM document_parts WHERE conversation = $1";
    const STORE: &str = "INSERT INTO document_parts (conversation, parts) VALUES ($1, $2)
        ON CONFLICT (conversation) DO UPDATE SET parts = $2";
    let tx = &mut edit.tx;
    let (state, parts) = (together::document_state(tx, id).await?, sql!(PARTS, id).optional::<String>(&mut *tx).await?);
    let weave = move || -> Result<_> {
        let mut weave = Weave { document: Document::load(&state)?, parts: list_from(parts.as_deref()) };
        let before = (weave.document.content(), parts);
        let outcome = work(&mut weave)?;
        let after = (weave.document.content(), Some(serde_json::to_string(&weave.parts)?));
        let state = (before != after).then(|| (weave.document.state(), weave.has_written_summary()));
        Ok((outcome, after, state))
    };
    let (outcome, (text, parts), state) = tokio::task::spawn_blocking(weave).await??;
    if let Some((state, by_model)) = state {
        together::store_document(tx, id, state).await?;
        sql!(STORE, id, parts).run(&mut *tx).await?;
        sql!("UPDATE documents SET by_model = $2 WHERE conversation = $1", id, by_model).run(&mut *tx).await?;
    }
    pieces::cut(tx, id, &text).await?;
    edit.record(id, Change::Memory, 0);
    Ok(outcome)
}

/// Erases all of a document but its shared text.
pub async fn erase(tx: &mut Tx, id: Id) -> Result<()> {
    for table in ["documents", "document_parts"] {
        sql!(format!("DELETE FROM {table} WHERE conversation = $1"), id).run(&mut *tx).await?;
    }
    pieces::cut(tx, id, "").await
}
