use std::iter::successors;

use reqwest::StatusCode;

/// Messages name a host at most, since the rest of a URL may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "\"{0}\" can't be an allowed address. Write a host name, an address or a CIDR range, with or without a port, \
         such as wiki.example.com, 10.0.0.5:8080 or 10.0.0.0/8."
    )]
    BadEntry(String),
    #[error("{0}")]
    BadUrl(&'static str),
    #[error("{0} is a private or reserved address, so it was refused. An admin can add it to the allowed addresses.")]
    Refused(String),
    #[error("The name {0} could not be found. Check its spelling.")]
    UnknownHost(String),
    #[error("The connection failed: {0}. Check the address, or try again later.")]
    Connection(String),
    #[error("The server's HTTP_PROXY or HTTPS_PROXY is not an http:// address. An admin needs to correct it.")]
    BadUpstream,
    #[error("The site answered {0}. Check the address, or try another source.")]
    Status(StatusCode),
    #[error("The site redirected more than {0} times. Try another source.")]
    TooManyRedirects(usize),
    #[error("The answer is larger than the limit of {0} MB. Try a smaller page or file.")]
    TooLarge(usize),
    #[error("There was no complete answer within {0} seconds. Try again, or try another source.")]
    Timeout(u64),
    #[error("The page can't be read, because {0}. Try another source.")]
    Unreadable(&'static str),
    #[error("Chromium failed: {0}. Try fetching the page as text.")]
    Browser(String),
    #[error(
        "Chromium could not be started in a sandbox, so the page was not opened. An admin needs to check that \
         Chromium and bubblewrap are installed and that user namespaces are allowed. Chromium's launch ended with: {0}"
    )]
    Launch(String),
    #[error("{0}")]
    Search(String),
}

impl Error {
    /// The guard's own error where it is among the causes of `error`, and otherwise the innermost cause.
    pub fn behind(error: &(dyn std::error::Error + 'static)) -> Self {
        let cause = successors(Some(error), |error| error.source()).last().unwrap_or(error);
        cause.downcast_ref().cloned().unwrap_or_else(|| Self::Connection(cause.to_string()))
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::behind(&error.without_url())
    }
}

pub(crate) async fn within<T>(seconds: u64, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::time::timeout(std::time::Duration::from_secs(seconds), work).await.map_err(|_| Error::Timeout(seconds))?
}
