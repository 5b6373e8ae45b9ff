use crate::secrets::Secrets;

const MAX_MESSAGE_CHARS: usize = 1000;

/// What went wrong, in words for people. It holds no secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    unauthorised: bool,
    client_refused: bool,
    /// The `WWW-Authenticate` header of a 401.
    pub(crate) challenge: String,
}

impl Error {
    /// The service refused the token or the grant, and did nothing else.
    pub fn is_unauthorised(&self) -> bool {
        self.unauthorised
    }

    /// The authorisation server refused the client's id or secret, so a registration has to be made again.
    pub fn is_client_refused(&self) -> bool {
        self.client_refused
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), unauthorised: false, client_refused: false, challenge: String::new() }
    }

    pub(crate) fn unauthorised(message: impl Into<String>) -> Self {
        Self { unauthorised: true, ..Self::new(message) }
    }

    pub(crate) fn client_refused(message: impl Into<String>) -> Self {
        Self { client_refused: true, ..Self::unauthorised(message) }
    }

    pub(crate) fn token_refused(challenge: String) -> Self {
        Self { challenge, ..Self::unauthorised("The service asks for authorisation. Authorise the connection again.") }
    }

    pub(crate) fn too_large(max_bytes: usize) -> Self {
        Self::new(format!("The service's answer is larger than {} MiB. Ask for less.", max_bytes >> 20))
    }

    /// Hides before it cuts, so that no part of a secret is left at the cut.
    pub(crate) fn hiding(self, secrets: &Secrets) -> Self {
        let message = secrets.hide(&self.message).chars().take(MAX_MESSAGE_CHARS).collect();
        Self { message, challenge: secrets.hide(&self.challenge), ..self }
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        let failure = if error.is_connect() || error.is_builder() {
            "The service could not be reached"
        } else {
            "The service's answer was lost, though the request may have been carried out"
        };
        // A URL can hold a key, and the innermost cause is the one that says what happened.
        let error = error.without_url();
        let mut cause: &dyn std::error::Error = &error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        Self::new(format!("{failure}: {cause}"))
    }
}
