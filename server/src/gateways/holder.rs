//! One node holds each gateway, under a lease. It keeps the connection, and works through the inbox and the outbox.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::GatewayStatus;
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::gateway::note_error;
use super::{Gateways, follow, inbox, outbox};
use crate::clock;
use crate::db::sql;
use crate::id::Id;
use crate::problem::{Result, contained};

const LIFE: Duration = Duration::from_secs(6);
const RENEWAL: Duration = Duration::from_secs(2);
const CLAIM_POLL: Duration = Duration::from_millis(500);
const WORK_POLL: Duration = Duration::from_millis(200);
const SWEEP: Duration = Duration::from_secs(60);
/// For the calls that are under way when the lease ends, so that what was sent is also recorded.
const GRACE: Duration = Duration::from_secs(3);
const AFTER_ERROR: Duration = Duration::from_secs(1);
const MOST_LANES: usize = 64;

/// A channel's events, or its deliveries. Each lane works in order, and lanes don't wait for each other.
#[derive(Clone, Eq, Hash, PartialEq)]
enum Lane {
    In(String),
    Out(String),
}

pub struct Holder {
    pub gateways: Gateways,
    pub id: Id,
    lease: Id,
    sealed: String,
    sure_until: Mutex<Instant>,
    pub ended: CancellationToken,
}

impl Gateways {
    pub(super) async fn claim_free_ones(self) {
        let (held, mut swept) = (Arc::default(), Instant::now());
        while !self.stopping.is_cancelled() {
            let _ = contained(self.claim(&held)).await;
            if swept.elapsed() > SWEEP {
                swept = Instant::now();
                let _ = contained(inbox::forget_old(self.db())).await;
            }
            sleep(CLAIM_POLL).await;
        }
    }

    async fn claim(&self, held: &Arc<Mutex<HashSet<Id>>>) -> Result<()> {
        const FREE: &str = "SELECT id, sealed FROM gateways WHERE NOT paused AND held_until < $1";
        const CLAIM: &str =
            "UPDATE gateways SET lease = $2, held_until = $3, status = $5 WHERE id = $1 AND held_until < $4";
        for (id, sealed) in sql!(FREE, clock::now()).all::<(Id, String)>(self.db()).await? {
            let (lease, sure_until) = (Id::random(), Mutex::new(Instant::now() + LIFE));
            let claim = sql!(CLAIM, id, lease, clock::after(LIFE), clock::now(), GatewayStatus::Connecting);
            if held.lock().contains(&id) || claim.run(self.db()).await? == 0 {
                continue;
            }
            held.lock().insert(id);
            let (held, ended) = (held.clone(), self.stopping.child_token());
            let holder = Arc::new(Holder { gateways: self.clone(), id, lease, sealed, sure_until, ended });
            self.holders.spawn(async move {
                let _ = contained(holder.hold()).await;
                held.lock().remove(&id);
            });
        }
        Ok(())
    }
}

impl Holder {
    /// Check before each call to the service: a node that was frozen may have lost the lease without knowing.
    pub fn is_sure(&self) -> bool {
        !self.ended.is_cancelled() && Instant::now() < *self.sure_until.lock()
    }

    async fn hold(self: Arc<Self>) -> Result<()> {
        const RELEASE: &str = "UPDATE gateways SET held_until = 0 WHERE id = $1 AND lease = $2";
        let mut lanes = JoinSet::new();
        tokio::select! {
            () = self.ended.cancelled() => {}
            _ = self.keep_lease() => {}
            _ = self.connect_and_work(&mut lanes) => {}
        }
        self.ended.cancel();
        let _ = timeout(GRACE, lanes.join_all()).await;
        sql!(RELEASE, self.id, self.lease).run(self.gateways.db()).await?;
        Ok(())
    }

    /// Ends when the lease is lost, or the gateway is paused, removed or given other secrets.
    async fn keep_lease(&self) -> Result<()> {
        const RENEW: &str =
            "UPDATE gateways SET held_until = $4 WHERE id = $1 AND lease = $2 AND sealed = $3 AND NOT paused";
        loop {
            sleep(RENEWAL).await;
            let until = Instant::now() + LIFE;
            if sql!(RENEW, self.id, self.lease, &self.sealed, clock::after(LIFE)).run(self.gateways.db()).await? == 0 {
                return Ok(());
            }
            *self.sure_until.lock() = until;
        }
    }

    async fn connect_and_work(self: &Arc<Self>, lanes: &mut JoinSet<Lane>) -> Result<()> {
        const FAIL: &str = "UPDATE gateways SET status = $2 WHERE id = $1";
        let bridge = match self.gateways.bridge(self.id).await {
            Ok(bridge) => bridge,
            Err(problem) if problem.status.is_server_error() => return Err(problem),
            Err(problem) => {
                sql!(FAIL, self.id, GatewayStatus::Failing).run(self.gateways.db()).await?;
                note_error(self.gateways.db(), self.id, &problem.to_string()).await?;
                return std::future::pending().await;
            }
        };
        let work = async {
            let mut busy = HashSet::new();
            loop {
                let _ = contained(self.start_lanes(lanes, &mut busy)).await;
                sleep(WORK_POLL).await;
            }
        };
        tokio::select! {
            never = bridge.service.receive(bridge.gateway.cursor.clone(), &bridge) => match never {},
            never = work => never,
        }
    }

    async fn start_lanes(self: &Arc<Self>, lanes: &mut JoinSet<Lane>, busy: &mut HashSet<Lane>) -> Result<()> {
        while let Some(done) = lanes.try_join_next() {
            busy.remove(&done?);
        }
        let db = self.gateways.db();
        follow::catch_up(db, self.id).await?;
        let incoming = inbox::waiting_channels(db, self.id).await?.into_iter().map(Lane::In);
        for lane in incoming.chain(outbox::waiting_channels(db, self.id).await?.into_iter().map(Lane::Out)) {
            if busy.len() < MOST_LANES && busy.insert(lane.clone()) {
                lanes.spawn(self.clone().run(lane));
            }
        }
        Ok(())
    }

    async fn run(self: Arc<Self>, lane: Lane) -> Lane {
        let outcome = match &lane {
            Lane::In(channel) => contained(inbox::work_through(&self, channel)).await,
            Lane::Out(channel) => contained(outbox::work_through(&self, channel)).await,
        };
        if outcome.is_err() {
            sleep(AFTER_ERROR).await;
        }
        lane
    }
}
