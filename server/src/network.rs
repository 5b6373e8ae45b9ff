//! What admins have set of the network that tools reach, and the guard that goes with it.

use std::sync::LazyLock;

use cothread_app::wire::NetworkFields;
use cothread_egress::{Guard, SearchEngine};
use quick_cache::sync::Cache;

use crate::db::sql;
use crate::problem::{Problem, Result};
use crate::site::Site;

/// By their exceptions. Each keeps its connections and certificates.
static GUARDS: LazyLock<Cache<Vec<String>, Guard>> = LazyLock::new(|| Cache::new(32));

#[derive(Default)]
pub struct Network(pub NetworkFields);

impl Network {
    /// Under another secret key it is as if nothing were set, which allows least.
    pub fn unsealed(site: &Site, sealed: Option<&str>) -> Self {
        Self(sealed.and_then(|sealed| site.vault.unseal_json(sealed)).unwrap_or_default())
    }

    pub async fn load(site: &Site) -> Result<Self> {
        let sealed: Option<String> = sql!("SELECT sealed_network FROM workspace").one(&site.db).await?;
        Ok(Self::unsealed(site, sealed.as_deref()))
    }

    pub async fn store(&self, site: &Site) -> Result<()> {
        self.guard(&[])?;
        sql!("UPDATE workspace SET sealed_network = $1", site.vault.seal_json(&self.0)?).run(&site.db).await?;
        Ok(())
    }

    /// `also` are further exceptions.
    pub fn guard(&self, also: &[String]) -> Result<Guard> {
        let allowed = [&self.0.allowed_addresses, also].concat();
        GUARDS.get_or_insert_with(&allowed, || {
            Guard::new(&allowed).map_err(|error| Problem::invalid("bad_request", error.to_string()))
        })
    }

    pub fn search_engine(&self) -> Option<SearchEngine> {
        let brave = || self.0.brave_key.clone().map(|key| SearchEngine::Brave { key, url: None });
        self.0.searxng_url.clone().map(|url| SearchEngine::Searxng { url }).or_else(brave)
    }
}
