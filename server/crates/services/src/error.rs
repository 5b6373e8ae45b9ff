use std::time::Duration;

/// Why a call failed, by what to do about it. No text holds a secret.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum Error {
    /// Nothing was done. Call again after this long.
    #[error("The service asks for a pause of {} s.", .0.as_secs())]
    RateLimited(Duration),
    /// The network or the service failed. The call may have been carried out, and may work later.
    #[error("{0}")]
    Passing(String),
    /// The same call would fail again.
    #[error("{0}")]
    Lasting(String),
    /// It fails until an admin mends the token or its permissions.
    #[error("{0} Check the bot's secrets and permissions.")]
    Denied(String),
}

impl Error {
    pub(crate) fn hiding(self, secret: &str) -> Self {
        match self {
            Self::RateLimited(_) => self,
            Self::Passing(why) => Self::Passing(why.replace(secret, "[secret]")),
            Self::Lasting(why) => Self::Lasting(why.replace(secret, "[secret]")),
            Self::Denied(why) => Self::Denied(why.replace(secret, "[secret]")),
        }
    }

    /// A pause of a second to an hour, whatever the service says.
    pub(crate) fn pause(seconds: Option<u64>) -> Self {
        Self::RateLimited(Duration::from_secs(seconds.unwrap_or(1).clamp(1, 3600)))
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
