//! This node's sandboxes: one for each conversation, until it has been idle.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cothread_sandbox::{Limits, Options, Sandbox};
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::net::UnixListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::task::AbortOnDropHandle;

use super::{Outcome, failure};
use crate::id::Id;
use crate::network::Network;
use crate::problem::Problem;

const IDLE: Duration = Duration::from_secs(5 * 60);
/// Their disks are held in memory.
const MOST: usize = 16;

type Probed = Result<Vec<&'static str>, String>;

#[derive(Clone)]
pub struct Sandboxes(Arc<Shared>);

struct Shared {
    options: Options,
    probed: tokio::sync::Mutex<Option<Probed>>,
    open: Mutex<HashMap<Id, Arc<Open>>>,
    places: Arc<Semaphore>,
}

pub(super) struct Open {
    pub sandbox: Sandbox,
    /// The attachments that it holds, by name.
    pub files: Mutex<HashMap<String, Id>>,
    allowed_addresses: Vec<String>,
    used: Mutex<Instant>,
    _held: (AbortOnDropHandle<()>, TempDir, OwnedSemaphorePermit),
}

impl Open {
    pub fn touch(&self) {
        *self.used.lock() = Instant::now();
    }
}

fn is_unused(open: &Arc<Open>) -> bool {
    Arc::strong_count(open) == 1
}

impl Sandboxes {
    pub fn start(data_dir: &Path) -> Self {
        let hidden = data_dir.canonicalize().into_iter().collect();
        let options = Options { helper: crate::own_program(), proxy_socket: None, hidden, limits: Limits::default() };
        let places = Arc::new(Semaphore::new(MOST));
        let sandboxes =
            Self(Arc::new(Shared { options, probed: Default::default(), open: Default::default(), places }));
        let keeper = sandboxes.clone();
        tokio::spawn(async move {
            keeper.work().await;
            loop {
                tokio::time::sleep(Duration::from_secs(5)).await;
                keeper.0.open.lock().retain(|_, open| !is_unused(open) || open.used.lock().elapsed() < IDLE);
            }
        });
        sandboxes
    }

    /// The programs that a sandbox has, or why none can start. With `afresh`, it is tried again.
    pub async fn probe(&self, afresh: bool) -> Probed {
        let mut probed = self.0.probed.lock().await;
        match probed.clone().filter(|_| !afresh) {
            Some(known) => known,
            None => {
                probed.insert(cothread_sandbox::probe(&self.0.options).await.map_err(|error| error.to_string())).clone()
            }
        }
    }

    pub async fn work(&self) -> bool {
        self.probe(false).await.is_ok()
    }

    pub fn release(&self, conversation: Id) {
        self.0.open.lock().remove(&conversation);
    }

    /// One that holds a file that is no longer `attached`, or was made for other network settings, is replaced.
    pub(super) async fn open(
        &self,
        conversation: Id,
        network: &Network,
        attached: &[(Id, String)],
    ) -> Outcome<Arc<Open>> {
        let is_good = |open: &Arc<Open>| {
            let is_attached = |held: &Id| attached.iter().any(|(file, _)| file == held);
            open.sandbox.is_alive()
                && open.allowed_addresses == network.0.allowed_addresses
                && open.files.lock().values().all(is_attached)
        };
        let known = self.0.open.lock().remove(&conversation).filter(is_good);
        let open = match known {
            Some(open) => open,
            None => Arc::new(self.make(network).await?),
        };
        open.touch();
        self.0.open.lock().insert(conversation, open.clone());
        Ok(open)
    }

    async fn make(&self, network: &Network) -> Outcome<Open> {
        let place = self.place().await;
        // A socket's path must be short, and the data folder's may not be.
        let folder = tempfile::tempdir().map_err(Problem::from)?;
        let (socket, guard) = (folder.path().join("proxy"), network.guard(&[])?);
        let listener = UnixListener::bind(&socket).map_err(Problem::from)?;
        let proxy = AbortOnDropHandle::new(tokio::spawn(async move { guard.proxy(listener).await }));
        let sandbox =
            Sandbox::start(&Options { proxy_socket: Some(socket), ..self.0.options.clone() }).await.map_err(failure)?;
        let allowed_addresses = network.0.allowed_addresses.clone();
        Ok(Open {
            sandbox,
            files: Mutex::default(),
            allowed_addresses,
            used: Mutex::new(Instant::now()),
            _held: (proxy, folder, place),
        })
    }

    /// When all are taken, the one that has been unused longest gives way.
    async fn place(&self) -> OwnedSemaphorePermit {
        loop {
            if let Ok(place) = self.0.places.clone().try_acquire_owned() {
                return place;
            }
            let unused = self
                .0
                .open
                .lock()
                .iter()
                .filter(|(_, open)| is_unused(open))
                .map(|(id, open)| (*open.used.lock(), *id))
                .min();
            match unused {
                Some((_, conversation)) => self.release(conversation),
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
    }
}
