//! Stores each event before its service is told that it arrived, and hands it on once.

use std::time::Duration;

use cothread_app::wire::GatewayStatus;
use cothread_services::{Event, Inbox, Message, Status};
use futures::FutureExt;
use futures::future::BoxFuture;

use super::Bridge;
use super::gateway::note_error;
use super::holder::Holder;
use crate::clock::{self, DAY};
use crate::db::{Db, On, Tx, record, sql};
use crate::id::Id;
use crate::problem::{Problem, Result, contained};

/// Events can overtake each other, so a channel waits this long for those that were sent earlier.
const SETTLING: i64 = 250;
/// An album is taken to be whole when no more of it has come for this long.
const ALBUM_SETTLING: i64 = 1000;
/// Longer than any service goes on repeating an event.
const KEPT: Duration = DAY.saturating_mul(7);
const MOST_PARKED: i64 = 50;
const MAX_ATTEMPTS: i64 = 5;

record! {
    /// An event that waits to be handled, and the place that it belongs to.
    pub struct Arrival {
        id: i64,
        pub channel: String,
        pub thread: String,
        pub replayed: bool,
        sealed: String,
    }
}

impl Inbox for Bridge {
    fn store(&self, event: Event, cursor: Option<String>) -> BoxFuture<'_, std::result::Result<(), String>> {
        self.keep(event, cursor).map(|kept| kept.map_err(|problem| problem.to_string())).boxed()
    }

    fn report(&self, status: Status) -> BoxFuture<'_, ()> {
        self.show(status).map(drop).boxed()
    }
}

impl Bridge {
    async fn keep(&self, event: Event, cursor: Option<String>) -> Result<()> {
        const INSERT: &str =
            "INSERT INTO gateway_events (gateway, event_key, channel, thread, message, said_at, received_at, sealed)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING";
        const CURSOR: &str = "UPDATE gateways SET cursor = $2 WHERE id = $1 AND sealed = $3";
        let (channel, thread, message, said_at) = match &event {
            Event::Message(message) if message.sender.is_bot => return Ok(()),
            // A direct chat is one conversation, whatever threads it has.
            Event::Message(it) => {
                (&it.place.chat, it.place.thread.as_deref().filter(|_| !it.direct), &*it.id, it.order)
            }
            Event::Press(press) => (&press.chat, None, "", 0),
            Event::Moved { to, .. } => (to, None, "", 0),
        };
        let (gateway, sealed) = (self.gateway.id, self.turns.hub.site.vault.seal_json(&event)?);
        let mut tx = self.db().write().await?;
        sql!(INSERT, gateway, event.key(), channel, thread.unwrap_or_default(), message, said_at, clock::now(), sealed)
            .run(&mut tx)
            .await?;
        if cursor.is_some() {
            sql!(CURSOR, gateway, cursor, &self.gateway.sealed).run(&mut tx).await?;
        }
        Ok(tx.commit().await?)
    }

    async fn show(&self, status: Status) -> Result<()> {
        const SET: &str = "UPDATE gateways SET status = $3, bot = COALESCE($4, bot) WHERE id = $1 AND sealed = $2";
        let (status, bot) = match status {
            Status::Connected(bot) => (GatewayStatus::Connected, Some(bot.name)),
            Status::Failed(error) => {
                note_error(self.db(), self.gateway.id, &error.to_string()).await?;
                (GatewayStatus::Failing, None)
            }
        };
        sql!(SET, self.gateway.id, &self.gateway.sealed, status, bot).run(self.db()).await?;
        Ok(())
    }

    /// Makes one message of an album's parts, and leaves that to be handled next.
    async fn take_album(&self, arrival: &Arrival, mut whole: Message) -> Result<()> {
        const WAITING: &str = "SELECT id, channel, thread, replayed, sealed, received_at FROM gateway_events
            WHERE gateway = $1 AND channel = $2 AND state = 'new' ORDER BY said_at, id LIMIT 100";
        let (vault, album, mut others) = (&self.turns.hub.site.vault, whole.album.take(), Vec::new());
        let waiting: Vec<(Arrival, i64)> = sql!(WAITING, self.gateway.id, &arrival.channel).all(self.db()).await?;
        for (other, received_at) in waiting {
            let Some(Event::Message(part)) = vault.unseal_json(&other.sealed) else { continue };
            if part.album != album || part.sender.id != whole.sender.id {
                continue;
            }
            if received_at > clock::now() - ALBUM_SETTLING {
                tokio::time::sleep(Duration::from_millis(SETTLING as u64)).await;
                return Ok(());
            }
            if other.id != arrival.id {
                whole.text = format!("{}\n\n{}", whole.text, part.text).trim().to_owned();
                whole.mentions_bot |= part.mentions_bot;
                whole.files.extend(part.files);
                others.push(other);
            }
        }
        let sealed = vault.seal_json(&Event::Message(whole))?;
        let mut tx = self.db().write().await?;
        for other in others {
            other.finish((&mut tx).into()).await?;
        }
        arrival.replace(&mut tx, sealed).await?;
        Ok(tx.commit().await?)
    }

    async fn handle(&self, arrival: &Arrival) -> Result<()> {
        match self.turns.hub.site.vault.unseal_json(&arrival.sealed) {
            Some(Event::Message(message)) if message.album.is_some() => self.take_album(arrival, message).await,
            Some(Event::Message(message)) => self.take(arrival, message).await,
            Some(Event::Press(press)) => self.take_press(arrival, press).await,
            Some(Event::Moved { from, to, .. }) => self.move_channel(arrival, &from, &to).await,
            None => arrival.finish(self.db().into()).await,
        }
    }
}

pub async fn waiting_channels(db: &Db, gateway: Id) -> Result<Vec<String>> {
    const TEXT: &str =
        "SELECT DISTINCT channel FROM gateway_events WHERE gateway = $1 AND state = 'new' AND received_at + 0 <= $2";
    Ok(sql!(TEXT, gateway, clock::now() - SETTLING).all(db).await?)
}

pub async fn work_through(holder: &Holder, channel: &str) -> Result<()> {
    const NEXT: &str = "SELECT id, channel, thread, replayed, sealed, received_at FROM gateway_events
        WHERE gateway = $1 AND channel = $2 AND state = 'new' ORDER BY said_at, id LIMIT 1";
    const FAILED: &str = "UPDATE gateway_events SET attempts = attempts + 1 WHERE id = $1 RETURNING attempts";
    let db = holder.gateways.db();
    while holder.is_sure()
        && let Some((arrival, received_at)) = sql!(NEXT, holder.id, channel).optional::<(Arrival, i64)>(db).await?
        && received_at <= clock::now() - SETTLING
    {
        let bridge = holder.gateways.bridge(holder.id).await?;
        let Err(problem) = contained(bridge.handle(&arrival)).await else { continue };
        let mut tx = db.write().await?;
        // One bad event must not hold its channel for ever.
        let is_hopeless = sql!(FAILED, arrival.id).one::<i64>(&mut tx).await? >= MAX_ATTEMPTS;
        if is_hopeless {
            arrival.finish((&mut tx).into()).await?;
        }
        tx.commit().await?;
        if is_hopeless {
            note_error(db, holder.id, &format!("A message from {channel} was dropped. {problem}")).await?;
        }
        return Err(problem);
    }
    Ok(())
}

pub async fn forget_old(db: &Db) -> Result<()> {
    const OLD: &str = "FROM gateway_events WHERE received_at < $1 AND state || '' <> 'new'";
    let before = clock::now() - KEPT.as_millis() as i64;
    if sql!(format!("SELECT id {OLD} LIMIT 1"), before).optional::<i64>(db).await?.is_some() {
        sql!(format!("DELETE {OLD}"), before).run(db).await?;
    }
    Ok(())
}

impl Arrival {
    /// Call in the transaction that acts on it. It fails if another node has, so that nothing is done twice.
    pub async fn finish(&self, on: On<'_>) -> Result<()> {
        const TEXT: &str = "UPDATE gateway_events SET state = 'done', sealed = NULL WHERE id = $1 AND state = 'new'";
        let taken = || Problem::conflict("handled", "Another node has handled this event.");
        (sql!(TEXT, self.id).run(on).await? > 0).then_some(()).ok_or_else(taken)
    }

    /// Leaves it to be handled again, as another event.
    pub async fn replace(&self, tx: &mut Tx, sealed: String) -> Result<()> {
        sql!("UPDATE gateway_events SET sealed = $2 WHERE id = $1 AND state = 'new'", self.id, sealed).run(tx).await?;
        Ok(())
    }

    /// Keeps talk until the bot is addressed in its place.
    pub async fn park(&self, db: &Db, gateway: Id) -> Result<()> {
        const PARK: &str = "UPDATE gateway_events SET state = 'parked' WHERE id = $1 AND state = 'new'";
        let mut tx = db.write().await?;
        sql!(PARK, self.id).run(&mut tx).await?;
        self.drop_parked(&mut tx, gateway, MOST_PARKED).await?;
        Ok(tx.commit().await?)
    }

    /// Forgets all but the newest `kept` of the talk in its place.
    pub async fn drop_parked(&self, tx: &mut Tx, gateway: Id, kept: i64) -> Result<()> {
        const TEXT: &str = "UPDATE gateway_events SET state = 'done', sealed = NULL WHERE id IN (SELECT id FROM gateway_events
            WHERE gateway = $1 AND channel = $2 AND thread = $3 AND state = 'parked' ORDER BY said_at DESC LIMIT 1000 OFFSET $4)";
        sql!(TEXT, gateway, &self.channel, &self.thread, kept).run(tx).await?;
        Ok(())
    }

    /// Moves it to `thread`, behind the talk of its own place and the message that the thread hangs from.
    pub async fn bring_parked(&self, tx: &mut Tx, gateway: Id, thread: &str) -> Result<()> {
        const BRING: &str = "UPDATE gateway_events SET state = 'new', replayed = TRUE, thread = $4
            WHERE gateway = $1 AND channel = $2 AND state = 'parked' AND (thread = $3 OR thread = '' AND message = $4)";
        sql!(BRING, gateway, &self.channel, &self.thread, thread).run(&mut *tx).await?;
        sql!("UPDATE gateway_events SET thread = $2 WHERE id = $1", self.id, thread).run(tx).await?;
        Ok(())
    }
}
