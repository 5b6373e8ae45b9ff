//! Starts the server, and stops it cleanly.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use cothread_llm::{Dialect, Endpoint};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

use crate::cli::{Serve, Switch};
use crate::context::Contexts;
use crate::db::sql;
use crate::feed::Hub;
use crate::files::Files;
use crate::gateways::Gateways;
use crate::limits::Limits;
use crate::models::{DEFAULT_TEMPERATURE, Models, Remote};
use crate::search::Search;
use crate::secrets::Vault;
use crate::shares::Shares;
use crate::site::Site;
use crate::summaries::Summaries;
use crate::tools::Sandboxes;
use crate::turns::Turns;
use crate::{accounts, upkeep, web};

/// How long requests that are under way get to finish at a shutdown.
const GRACE: Duration = Duration::from_secs(3);

pub async fn serve(options: Serve) -> Result<()> {
    allow_many_connections();
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let listener = listen(options.listen)
        .with_context(|| format!("could not listen on {}; choose another address with --listen", options.listen))?;
    let data_dir = &options.store.data_dir;
    let site = Site {
        db: options.store.open().await?,
        limits: Arc::new(Limits::new(options.rate_limit == Switch::On)),
        vault: Arc::new(Vault::open(options.secret_key.as_deref(), data_dir)?),
        files: Files::open(data_dir)?,
        public_url: options.store.public_url.as_deref().map(Arc::from),
    };
    let fixed = options.model_url.zip(options.model).map(|(base_url, model)| Remote {
        endpoint: Endpoint {
            dialect: Dialect::OpenAiCompatible,
            base_url,
            key: options.model_key.filter(|key| !key.is_empty()),
        },
        model,
        window: options.model_window,
        temperature: Some(DEFAULT_TEMPERATURE),
    });
    let hub = Hub::start(site.clone());
    let search = Search::start(hub.clone(), data_dir, options.embedding.model()).await?;
    let models = Models::new(hub.clone(), fixed, options.starter_model);
    let contexts = Contexts { hub: hub.clone(), models: models.clone(), search };
    let turns = Turns::start(contexts.clone(), Sandboxes::start(data_dir));
    tokio::spawn(crate::readings::keep_indexing(hub.clone()));
    tokio::spawn(crate::learning::keep_learning(contexts.clone()));
    tokio::spawn(crate::todos::keep_finding(hub.clone(), contexts.search.clone()));
    tokio::spawn(crate::webhooks::keep_delivering(site.clone()));
    let summaries = Summaries::start(hub.clone(), models.clone());
    crate::archiving::start(hub.clone());
    crate::documents::start(hub.clone(), models.clone());
    let shares = Shares::new(hub.clone());
    let gateways = Gateways::start(turns.clone());
    let router = web::router(contexts, &turns, summaries, shares.clone(), gateways.clone());
    announce(&site, listener.local_addr()?).await?;

    upkeep::start(turns.clone(), shares.clone());

    let (stop, stopped) = oneshot::channel::<()>();
    // Events are small and must not wait for the previous one's acknowledgement.
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let serving = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>());
    let serving = tokio::spawn(serving.with_graceful_shutdown(async { drop(stopped.await) }).into_future());
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    drop(stop);
    hub.close();
    let _ = tokio::time::timeout(GRACE, serving).await;
    gateways.shut_down().await;
    turns.shut_down().await?;
    shares.count_uses().await?;
    Ok(site.db.fold_log().await?)
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // Every page reconnects at once after a restart.
    socket.listen(4096)
}

/// Each open page holds a socket, and the usual soft limit is only 1,024.
fn allow_many_connections() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    let _ = setrlimit(Resource::Nofile, limit);
}

async fn announce(site: &Site, mut listening: SocketAddr) -> Result<()> {
    println!("Cothread is listening on http://{listening}");
    if listening.ip().is_unspecified() {
        listening.set_ip([127, 0, 0, 1].into());
    }
    let base = site.public_url.as_deref().map_or_else(|| format!("http://{listening}"), str::to_owned);
    sql!("UPDATE workspace SET address = $1 WHERE COALESCE(address, '') <> $1", &base).run(&site.db).await?;
    if let Some(link) = accounts::setup_link(&site.db, &base).await? {
        println!("Open this one-time link to make the admin account:\n{link}");
    }
    Ok(())
}
