//! Why a command failed, as far as its exit code tells.

pub const EXIT_CODES: &str = "Exit codes: 0 done, 1 failed, 2 wrong usage, 3 the token is missing or lacks the right, \
    4 no such conversation, 5 the server can't be reached or is busy.";

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{detail}")]
    Refused { status: u16, detail: String },
    #[error("{server} can't be reached: {cause}. Check --server, and that it is running.")]
    Unreachable { server: String, cause: String },
}

impl Failure {
    /// Whether the same request may work a moment later.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Refused { status: 408 | 429 | 502..=504, .. })
    }
}

pub fn exit_code(error: &anyhow::Error) -> i32 {
    // As with `cothread tail | head`, whose reader has all that it wants.
    if error.downcast_ref().is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return 0;
    }
    match error.downcast_ref() {
        Some(Failure::Usage(_)) => 2,
        Some(Failure::Refused { status: 401 | 403, .. }) => 3,
        Some(Failure::Refused { status: 404, .. }) => 4,
        Some(failure) if failure.is_passing() => 5,
        _ => 1,
    }
}
