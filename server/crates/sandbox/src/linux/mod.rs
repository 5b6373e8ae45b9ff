//! `helper` runs inside the sandbox. The rest runs in the server, and trusts nothing that the helper says once a
//! command has run.

mod bridge;
mod call;
mod files;
mod helper;
mod layout;
mod output;
mod process;
mod run;
mod watch;
mod wire;

use std::sync::Arc;

pub use helper::inside;
use tokio::sync::Mutex;

use self::bridge::Bridge;
use self::process::Process;
use self::watch::Watch;
use crate::{Error, Limits, Options};

/// Dropping it kills everything in it and frees its space.
pub struct Sandbox(Arc<Parts>);

struct Parts {
    process: Process,
    watch: Watch,
    bridge: Option<Bridge>,
    limits: Limits,
    /// Commands take turns, so that every process in the sandbox belongs to the current one.
    turn: Arc<Mutex<()>>,
}

impl Sandbox {
    pub async fn start(options: &Options) -> Result<Self, Error> {
        let (process, handles) = Process::start(options).await?;
        let watch = Watch::new(handles.proc, handles.disk, options.limits);
        let bridge = options.proxy_socket.clone().map(|proxy| Bridge::new(handles.listener, proxy)).transpose()?;
        Ok(Self(Arc::new(Parts { process, watch, bridge, limits: options.limits, turn: Arc::default() })))
    }

    pub fn is_alive(&self) -> bool {
        self.0.process.is_alive()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // A command's task may still hold the parts.
        self.0.process.kill();
    }
}
