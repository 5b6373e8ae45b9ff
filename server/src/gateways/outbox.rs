//! Brings a channel in line with its deliveries, one call at a time. Streaming, edits, deletions and starting again
//! after a crash are all the same step: compare what was sent with what is wanted, and mend the first difference.

use std::time::Duration;

use cothread_services::{Error, Place, Sent, Upload};
use serde::{Deserialize, Serialize};

use super::Bridge;
use super::copies::{Content, Slot, Wanted};
use super::gateway::note_error;
use super::holder::Holder;
use crate::clock;
use crate::db::{Db, Tx, list_from, record, sql, stored_list};
use crate::id::Id;
use crate::problem::Result;
use crate::secrets::hash_token;

/// A reply that ends within this many milliseconds goes out whole, in one call.
const HEAD_START: i64 = 700;
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);
/// About a day.
const MAX_ATTEMPTS: i64 = 300;

record! {
    pub struct Delivery {
        id: i64,
        pub channel: String,
        thread: String,
        pub direct: bool,
        pub conversation: Option<Id>,
        pub position: Option<i64>,
        pub notice: Option<Id>,
        pub note: Option<String>,
        pieces: Option<String>,
        calls: i64,
        attempts: i64,
        version: i64,
        due: i64,
    }
}

/// One message or file on the service.
#[derive(Deserialize, Serialize)]
struct Piece {
    slot: Slot,
    digest: String,
    /// `None` if the service refused it.
    sent: Option<Sent>,
}

enum Step {
    NoCall,
    Called,
    PutOff,
}

pub async fn add_note(
    tx: &mut Tx,
    gateway: Id,
    (channel, thread): (&str, &str),
    direct: bool,
    note: &str,
) -> Result<()> {
    const TEXT: &str =
        "INSERT INTO deliveries (gateway, channel, thread, direct, note, due) VALUES ($1, $2, $3, $4, $5, $6)";
    sql!(TEXT, gateway, channel, thread, direct, note, clock::now()).run(tx).await?;
    Ok(())
}

pub async fn waiting_channels(db: &Db, gateway: Id) -> Result<Vec<String>> {
    const TEXT: &str = "SELECT DISTINCT channel FROM deliveries WHERE gateway = $1 AND due IS NOT NULL AND due <= $2";
    Ok(sql!(TEXT, gateway, clock::now()).all(db).await?)
}

/// Makes one call at most for each of the channel's threads, so that a long answer in one doesn't hold up the others.
pub async fn work_through(holder: &Holder, channel: &str) -> Result<()> {
    const DUE: &str = "SELECT id, channel, thread, direct, conversation, position, notice, note, pieces, calls, attempts, version, due
        FROM deliveries WHERE gateway = $1 AND channel = $2 AND due IS NOT NULL ORDER BY id LIMIT 50";
    let (bridge, mut served) = (holder.gateways.bridge(holder.id).await?, Vec::new());
    for delivery in sql!(DUE, holder.id, channel).all::<Delivery>(bridge.db()).await? {
        // One that backs off holds those behind it.
        if delivery.due > clock::now() {
            break;
        }
        if served.contains(&delivery.thread) {
            continue;
        }
        let wanted = bridge.wanted(&delivery).await?;
        if !holder.is_sure() {
            break;
        }
        match bridge.mend(&delivery, wanted).await? {
            Step::NoCall => continue,
            Step::Called => served.push(delivery.thread),
            Step::PutOff => break,
        }
        holder.ended.run_until_cancelled(tokio::time::sleep(bridge.service.pace(delivery.direct))).await;
    }
    Ok(())
}

fn digest(content: &Content) -> Result<String> {
    Ok(hash_token(&serde_json::to_string(content)?)[..16].to_owned())
}

impl Bridge {
    async fn mend(&self, delivery: &Delivery, wanted: Wanted) -> Result<Step> {
        let mut pieces: Vec<Piece> = list_from(delivery.pieces.as_deref());
        let (contents, growing) = match wanted {
            Wanted::AsItIs => return self.settle(delivery, pieces.is_empty()).await,
            Wanted::Growing(contents) => (contents, true),
            Wanted::Exactly(contents) => (contents, false),
        };
        if growing && pieces.is_empty() && clock::now() < delivery.due + HEAD_START {
            return Ok(Step::NoCall);
        }
        for (slot, content) in &contents {
            let (digest, at) = (digest(content)?, pieces.iter().position(|piece| piece.slot == *slot));
            if at.is_some_and(|at| pieces[at].digest == digest) {
                continue;
            }
            let before = at.and_then(|at| pieces.remove(at).sent);
            // The same for each attempt at this piece, and for no other call.
            let key = hash_token(&format!("{} {} {} {slot:?}", self.gateway.id, delivery.id, delivery.calls));
            let outcome = self.put(delivery, before.as_ref(), content, &key[..32]).await?;
            pieces.push(Piece { slot: slot.clone(), digest, sent: outcome.clone().ok().or(before) });
            return self.record(delivery, &pieces, outcome.err()).await;
        }
        if growing {
            return Ok(Step::NoCall);
        }
        let Some(at) = pieces.iter().position(|piece| contents.iter().all(|(slot, _)| *slot != piece.slot)) else {
            return self.settle(delivery, pieces.is_empty()).await;
        };
        let error = match pieces.remove(at).sent {
            Some(sent) => self.service.delete(&sent).await.err(),
            None => None,
        };
        self.record(delivery, &pieces, error).await
    }

    async fn put(
        &self,
        delivery: &Delivery,
        before: Option<&Sent>,
        content: &Content,
        key: &str,
    ) -> Result<cothread_services::Result<Sent>> {
        let thread = Some(delivery.thread.clone()).filter(|thread| !thread.is_empty());
        let place = Place { chat: delivery.channel.clone(), thread };
        Ok(match (content, before) {
            (Content::Message(message), Some(sent)) => self.service.edit(sent, message).await.map(|()| sent.clone()),
            (Content::Message(message), None) => self.service.send(&place, message, key).await,
            (Content::File(file), _) => {
                match self.turns.hub.site.files.range(file.id.parse()?, 0..file.size as u64).await {
                    Ok(bytes) => self.service.upload(&place, &Upload { name: file.name.clone(), bytes }, key).await,
                    Err(_) => Err(Error::Lasting("A file could not be read.".into())),
                }
            }
        })
    }

    /// Stores what a call did, or when to make it again. What the service refuses for good is passed over.
    async fn record(&self, delivery: &Delivery, pieces: &[Piece], error: Option<Error>) -> Result<Step> {
        const DONE: &str = "UPDATE deliveries SET pieces = $2, calls = calls + 1, attempts = $3 WHERE id = $1";
        const LATER: &str = "UPDATE deliveries SET due = $2, attempts = $3 WHERE id = $1";
        const PAUSE: &str =
            "UPDATE deliveries SET due = $3 WHERE gateway = $1 AND channel = $2 AND due IS NOT NULL AND due < $3";
        let (id, channel) = (delivery.id, &delivery.channel);
        if let Some(Error::RateLimited(wait)) = &error {
            sql!(PAUSE, self.gateway.id, channel, clock::after(*wait)).run(self.db()).await?;
            return Ok(Step::PutOff);
        }
        let (wait, attempts, failure) = match error {
            None => (None, 0, None),
            // However long the token takes to mend, this never uses up the attempts.
            Some(error @ Error::Denied(_)) => {
                let doublings = delivery.attempts.min(6);
                let failure = format!("Messages to {channel} are waiting. {error}");
                (Some(Duration::from_millis(500 << doublings)), doublings + 1, Some(failure))
            }
            Some(Error::Passing(cause)) if delivery.attempts < MAX_ATTEMPTS => {
                let wait = Duration::from_millis(500 << delivery.attempts.min(10)).min(LONGEST_BACKOFF);
                (
                    Some(wait),
                    delivery.attempts + 1,
                    Some(format!("A message to {channel} will be tried again. {cause}")),
                )
            }
            Some(error) => {
                let failure = format!("A message in {channel} could not be sent, changed or deleted. {error}");
                (None, delivery.attempts, Some(failure))
            }
        };
        let (statement, step) = match wait {
            Some(wait) => (sql!(LATER, id, clock::after(wait), attempts), Step::PutOff),
            None => (sql!(DONE, id, stored_list(pieces), attempts), Step::Called),
        };
        statement.run(self.db()).await?;
        if let Some(failure) = failure {
            note_error(self.db(), self.gateway.id, &failure).await?;
        }
        Ok(step)
    }

    /// Only a message's copy can change later, so only that keeps its row. One that has changed meanwhile stays due.
    async fn settle(&self, delivery: &Delivery, is_absent: bool) -> Result<Step> {
        let text = match is_absent || delivery.conversation.is_none() {
            true => "DELETE FROM deliveries WHERE id = $1 AND version = $2",
            false => "UPDATE deliveries SET due = NULL WHERE id = $1 AND version = $2",
        };
        sql!(text, delivery.id, delivery.version).run(self.db()).await?;
        Ok(Step::NoCall)
    }
}
