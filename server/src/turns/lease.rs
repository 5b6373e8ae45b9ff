//! Renews this node's leases and checkpoints its replies, all in one transaction a second.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::queue::{self, Turn};
use super::{Answerer, Running, Turns};
use crate::clock;
use crate::context::Record;
use crate::db::{args, for_rows};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;

/// A dead worker's turn starts again after this long.
pub const LIFE: Duration = Duration::from_secs(5);
const RENEWAL: Duration = Duration::from_secs(1);

impl Turns {
    pub(super) async fn keep_leases(self) {
        while self.stopping.run_until_cancelled(tokio::time::sleep(RENEWAL)).await.is_some() {
            // A failure is logged where it happens. If it lasts, the leases run out and the turns start again.
            let _ = self.checkpoint().await;
        }
    }

    pub(super) async fn checkpoint(&self) -> Result<()> {
        self.renew(clock::after(LIFE), 0).await
    }

    /// Hands this node's turns back, at no cost in attempts, so that the next start takes them at once.
    pub async fn shut_down(&self) -> Result<()> {
        self.stopping.cancel();
        let handed_back = self.renew(0, 1).await;
        self.all_running().iter().for_each(|running| self.release(running));
        handed_back
    }

    async fn renew(&self, until: i64, refunded_attempts: i64) -> Result<()> {
        const RENEW: &str = "UPDATE turns SET due = v.column4, attempts = attempts - v.column5 FROM ({rows}) v
            WHERE conversation = v.column1 AND question = v.column2 AND lease = v.column3 RETURNING lease";
        let all = self.all_running();
        if all.is_empty() {
            return Ok(());
        }
        let mut edit = Edit::begin(&self.hub, all.iter().map(|running| running.conversation)).await?;
        let rows = all.iter().map(|turn| args![turn.conversation, turn.question, turn.lease, until, refunded_attempts]);
        let held: HashSet<Id> = for_rows(RENEW, rows).all(&mut edit.tx).await?.into_iter().collect();
        let (kept, lost): (Vec<_>, Vec<_>) = all.iter().partition(|running| held.contains(&running.lease));
        lost.into_iter().for_each(|running| self.release(running));
        let has_news = |running: &&Arc<Running>| {
            let (text, unsaved) = (running.reply.text.lock(), running.unsaved.lock());
            unsaved.snapshot.is_some() || text.content.len() + text.reasoning.len() > unsaved.saved_bytes
        };
        let changed: Vec<&Arc<Running>> = kept.into_iter().filter(has_news).collect();
        let saved = save(&mut edit, &changed).await?;
        edit.commit().await?;
        for (running, (bytes, snapshot)) in changed.into_iter().zip(saved) {
            let mut unsaved = running.unsaved.lock();
            unsaved.saved_bytes = bytes;
            unsaved.snapshot.take_if(|current| Some(&*current) == snapshot.as_ref());
        }
        Ok(())
    }

    /// Holds a turn's conversation, unless the turn has ended or is another worker's.
    pub(super) async fn hold(&self, running: &Running) -> Result<Option<(Edit, Turn)>> {
        // Done before the conversation is held, so that readers don't keep other writers waiting.
        self.hub.settle(running.conversation).await;
        let mut edit = Edit::of(&self.hub, running.conversation).await?;
        let turn: Option<Turn> = queue::heads([running.conversation]).optional(&mut edit.tx).await?;
        Ok(turn.filter(|turn| turn.lease == Some(running.lease)).map(|turn| (edit, turn)))
    }

    fn all_running(&self) -> Vec<Arc<Running>> {
        self.running.lock().values().cloned().collect()
    }
}

/// Writes the text, the context snapshot and the usage of turns whose leases hold. Returns, for each, its size and its snapshot.
pub(super) async fn save(edit: &mut Edit, turns: &[&Arc<Running>]) -> Result<Vec<(usize, Option<Record>)>> {
    const TEXT: &str = "UPDATE messages SET content = v.column3, reasoning = v.column4,
        context = COALESCE(v.column5, context) FROM ({rows}) v WHERE conversation = v.column1 AND position = v.column2";
    const SNAPSHOT: &str = "INSERT INTO snapshots (conversation, reply, snapshot) {rows}
        ON CONFLICT (conversation, reply) DO UPDATE SET snapshot = excluded.snapshot";
    const USAGE: &str =
        "INSERT INTO usage (conversation, position, user_id, by_guest, agent, model, input, output, at) {rows}
        ON CONFLICT (conversation, position) DO UPDATE
        SET user_id = excluded.user_id, by_guest = excluded.by_guest, input = excluded.input, output = excluded.output";
    let (mut texts, mut snapshots, mut usages, mut saved) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for turn in turns {
        let (tokens, Answerer { agent, model, .. }) = (turn.tokens(), &*turn.answerer);
        if tokens.total() > 0 {
            let (reply, name, now) = (turn.reply.position, &agent.fields.name, clock::now());
            usages.push(args![
                turn.conversation,
                reply,
                turn.asker,
                turn.by_guest,
                name,
                model.name(),
                tokens.input,
                tokens.output,
                now
            ]);
        }
        let (text, snapshot) = (turn.reply.text.lock().clone(), turn.unsaved.lock().snapshot.clone());
        snapshots.extend(snapshot.iter().map(|record| args![turn.conversation, turn.reply.position, &record.snapshot]));
        let usage = snapshot.as_ref().map(|record| record.usage.clone());
        saved.push((text.content.len() + text.reasoning.len(), snapshot));
        texts.push(args![turn.conversation, turn.reply.position, text.content, text.reasoning, usage]);
    }
    for_rows(TEXT, texts).run(&mut edit.tx).await?;
    for_rows(SNAPSHOT, snapshots).run(&mut edit.tx).await?;
    for_rows(USAGE, usages).run(&mut edit.tx).await?;
    Ok(saved)
}
