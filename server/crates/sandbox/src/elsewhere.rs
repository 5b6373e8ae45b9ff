//! Other systems have no bubblewrap, so there a sandbox never starts.

use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};

use crate::{Error, NewFile, Options, Ran};

pub fn inside() {}

pub enum Sandbox {}

impl Sandbox {
    pub async fn start(_: &Options) -> Result<Self, Error> {
        Err(Error::Unavailable { cause: "it needs Linux".into(), remedy: "Run the server on Linux to use it." })
    }

    pub fn is_alive(&self) -> bool {
        match *self {}
    }

    pub async fn put(&self, _: &str, _: impl AsyncRead + Unpin + Send) -> Result<(), Error> {
        match *self {}
    }

    pub async fn run(&self, _: &str, _: Duration) -> Result<Ran, Error> {
        match *self {}
    }

    pub async fn new_files(&self) -> Result<Vec<NewFile>, Error> {
        match *self {}
    }

    pub async fn get(&self, _: &str, _: impl AsyncWrite + Unpin + Send, _: u64) -> Result<u64, Error> {
        match *self {}
    }
}
