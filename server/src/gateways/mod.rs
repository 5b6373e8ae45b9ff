//! Gateways: one pipeline between conversations and the chats of Slack, Feishu and Telegram.
//!
//! In: `inbox` stores an event, and `intake` posts it. Out: `follow` reads the feed, `copies` says what the service
//! should show, and `outbox` makes it so. `holder` runs both, on the one node that holds the gateway.

mod chats;
mod commands;
mod copies;
mod enclosures;
mod follow;
mod gateway;
mod holder;
mod inbox;
mod intake;
mod linking;
mod outbox;
mod people;
mod policy;
mod requests;
mod routes;
mod settings;
mod webhook;
mod words;

use std::collections::HashMap;
use std::sync::Arc;

use cothread_services::Service;
use gateway::Gateway;
pub use gateway::names_agent;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::Db;
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::state_with_site;
use crate::turns::Turns;

#[derive(Clone)]
pub struct Gateways {
    turns: Turns,
    /// Each gateway's client, with the sealed settings that it was made from.
    services: Arc<Mutex<HashMap<Id, (String, Service)>>>,
    holders: TaskTracker,
    stopping: CancellationToken,
}
state_with_site!(Gateways, |gateways| gateways.turns.hub.site);

/// What one step of the pipeline works with. The gateway is read for each, so a change of policy holds at once.
struct Bridge {
    turns: Turns,
    gateway: Gateway,
    service: Service,
}

impl Bridge {
    fn db(&self) -> &Db {
        &self.turns.hub.site.db
    }
}

pub fn routes(gateways: Gateways) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(routes::list_gateways, routes::create_gateway))
        .routes(routes!(routes::change_gateway, routes::delete_gateway))
        .routes(routes!(routes::test_gateway))
        .routes(routes!(webhook::take_event))
        .routes(routes!(linking::list_links))
        .routes(routes!(linking::make_code, linking::change_link, linking::remove_link))
        .with_state(gateways)
}

impl Gateways {
    pub fn start(turns: Turns) -> Self {
        let (services, holders, stopping) = Default::default();
        let gateways = Self { turns, services, holders, stopping };
        tokio::spawn(gateways.clone().claim_free_ones());
        gateways
    }

    /// Lets the calls under way finish, and hands the leases back.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        self.holders.close();
        self.holders.wait().await;
    }

    fn db(&self) -> &Db {
        &self.turns.hub.site.db
    }

    async fn bridge(&self, id: Id) -> Result<Bridge> {
        let gateway = Gateway::find(self.db(), id).await?;
        let known = self.services.lock().get(&id).filter(|(sealed, _)| *sealed == gateway.sealed).cloned();
        let service = match known {
            Some((_, service)) => service,
            None => {
                let detail = "Its secrets were stored under another secret key. Enter them again.";
                let settings = self.turns.hub.site.vault.unseal_json(&gateway.sealed);
                let service = settings::service(&settings.ok_or_else(|| Problem::conflict("key_needed", detail))?)?;
                self.services.lock().insert(id, (gateway.sealed.clone(), service.clone()));
                service
            }
        };
        Ok(Bridge { turns: self.turns.clone(), gateway, service })
    }
}
