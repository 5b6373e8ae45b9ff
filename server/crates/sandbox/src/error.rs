#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The sandbox can't start: {cause}. {remedy}")]
    Unavailable { cause: String, remedy: &'static str },
    #[error("The sandbox stopped, and its files are gone. Try again to get a new one.")]
    Stopped,
    #[error("The sandbox held more than {most} files, so it was stopped and its files are gone. Make fewer files.")]
    TooManyFiles { most: u64 },
    #[error("The sandbox's disk is full. Delete files in it, or raise its disk limit.")]
    DiskFull,
    #[error("The command is longer than 1 MiB. Split it into shorter commands.")]
    CommandTooLong,
    #[error("The command holds a NUL character, which a shell can't take. Write it as an escape.")]
    NulInCommand,
    #[error("That is not a path inside the working folder. Give a relative path of up to 2,048 bytes, without `..`.")]
    BadPath,
    #[error("The working folder has no regular file at that path. Check the name; links are not followed.")]
    NoSuchFile,
    #[error("The file has {size} bytes, and the limit is {most}. Compress it or split it.")]
    FileTooLarge { size: u64, most: u64 },
    /// The text comes from inside the sandbox, and is not to be trusted.
    #[error("The sandbox could not do that: {0}.")]
    Refused(String),
    /// A fault on the server's side, such as in the reader or writer that was passed in.
    #[error("Data could not be passed to or from the sandbox: {0}.")]
    Io(#[from] std::io::Error),
}
