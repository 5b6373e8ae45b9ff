//! What the server and the helper say to each other.
//!
//! The control socket carries only file descriptors. The helper sends three when it is ready. For each request the
//! server sends a new socket, on which lines of JSON are exchanged, and a pipe if there is data. So a request that is
//! dropped halfway leaves nothing for the next one to trip over.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::{Deserialize, Serialize};

pub const HELPER_ARGUMENT: &str = "--inside-sandbox";
const FD_SPACE: usize = rustix::cmsg_space!(ScmRights(3));

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Output goes to the pipe, and the answer is an `End`. Closing the socket's sending half kills the command.
    Run { command: String, processes: u32 },
    /// The content comes from the pipe, and is kept only if a further line confirms that it is whole.
    Put { path: String },
    /// The answer is the size, and the content follows in the pipe.
    Get { path: String },
    /// The answer is a list of `NewFile`.
    NewFiles,
}

#[derive(Serialize, Deserialize)]
pub enum Refusal {
    NoSuchFile,
    DiskFull,
    Other(String),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull => Self::DiskFull,
            _ => Self::Other(error.to_string()),
        }
    }
}

pub fn line(message: &impl Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(message).expect("messages are plain data");
    line.push(b'\n');
    line
}

pub fn send_fds(socket: impl AsFd, fds: &[BorrowedFd]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); FD_SPACE];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    ancillary.push(SendAncillaryMessage::ScmRights(fds));
    rustix::net::sendmsg(socket, &[IoSlice::new(&[0])], &mut ancillary, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Returns none once the other side has gone.
pub fn receive_fds(socket: impl AsFd) -> io::Result<Vec<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); FD_SPACE];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(&socket, &mut [IoSliceMut::new(&mut [0])], &mut ancillary, RecvFlags::CMSG_CLOEXEC)
    })?;
    Ok(match ancillary.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(fds)) => fds.collect(),
        _ => Vec::new(),
    })
}
