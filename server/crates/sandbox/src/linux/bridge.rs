//! Joins a loopback port inside the sandbox to the proxy's socket. The server holds the listener, so the sandbox needs
//! no access to that socket.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use tokio::net::{TcpListener, UnixStream};
use tokio::task::JoinSet;

/// More wait their turn.
const MOST_CONNECTIONS: usize = 64;

pub struct Bridge {
    listener: std::net::TcpListener,
    proxy: PathBuf,
}

impl Bridge {
    pub fn new(listener: OwnedFd, proxy: PathBuf) -> io::Result<Self> {
        let listener = std::net::TcpListener::from(listener);
        listener.set_nonblocking(true)?;
        Ok(Self { listener, proxy })
    }

    /// Dropping the future closes every connection.
    pub async fn serve(&self) -> io::Result<()> {
        let listener = TcpListener::from_std(self.listener.try_clone()?)?;
        let mut connections = JoinSet::new();
        loop {
            if connections.len() == MOST_CONNECTIONS {
                connections.join_next().await;
            }
            let (mut inner, _) = listener.accept().await?;
            let proxy = self.proxy.clone();
            connections.spawn(async move {
                inner.set_nodelay(true)?;
                tokio::io::copy_bidirectional(&mut inner, &mut UnixStream::connect(proxy).await?).await
            });
        }
    }

    /// Keeps what a finished command had queued from going out during the next.
    pub fn refuse_waiting(&self) {
        self.listener.incoming().take(libc::SOMAXCONN as usize).map_while(Result::ok).for_each(drop);
    }
}
