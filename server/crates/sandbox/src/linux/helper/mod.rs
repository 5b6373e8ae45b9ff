//! Process 1 of a sandbox. The kernel shields it from the commands' signals, and kills them all when it ends.

mod command;
mod confine;
mod files;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde::Serialize;

use super::layout::{DISK, HOME, MADE_UP_FILES, MADE_UP_FOLDER, PROXY_ADDRESS, TEMPORARY, find_program};
use super::wire::{self, Refusal, Request};
use crate::WORKING_FOLDER;

/// Call this first in `main`. It returns at once, unless this process was started as a sandbox's helper.
pub fn inside() {
    if std::env::args_os().nth(1).is_none_or(|argument| argument != wire::HELPER_ARGUMENT) {
        return;
    }
    if let Err(error) = serve() {
        eprintln!("{error}");
        std::process::exit(1);
    }
    std::process::exit(0);
}

fn serve() -> io::Result<()> {
    // Anywhere else, ending a command would kill all of the user's processes.
    if std::process::id() != 1 || !Path::new(DISK).is_dir() {
        return Err(io::Error::other("This option is only for the server's own use, inside a sandbox."));
    }
    confine::this_process()?;
    furnish()?;
    let control = io::stdin();
    let (proc, disk, listener) = (File::open("/proc")?, File::open(DISK)?, TcpListener::bind(PROXY_ADDRESS)?);
    wire::send_fds(&control, &[proc.as_fd(), disk.as_fd(), listener.as_fd()])?;
    drop((proc, disk, listener));
    loop {
        let mut fds = wire::receive_fds(&control)?.into_iter();
        let Some(socket) = fds.next() else { return Ok(()) };
        std::thread::Builder::new().spawn(move || handle(&socket.into(), fds.next()))?;
    }
}

fn furnish() -> io::Result<()> {
    fs::create_dir(MADE_UP_FOLDER)?;
    for (name, content) in MADE_UP_FILES {
        fs::write(Path::new(MADE_UP_FOLDER).join(name), content)?;
    }
    let programs = Path::new(HOME).join(".local/bin");
    fs::create_dir_all(&programs)?;
    for (short, name) in [("python", "python3"), ("pip", "pip3")] {
        if let (None, Some(program)) = (find_program(short), find_program(name)) {
            symlink(program, programs.join(short))?;
        }
    }
    Ok(())
}

/// Done for each request, since a command may have removed or locked them.
fn make_folders() {
    for folder in [DISK, WORKING_FOLDER, HOME, TEMPORARY] {
        let _ = fs::create_dir(folder);
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o755));
    }
}

fn handle(socket: &UnixStream, pipe: Option<OwnedFd>) -> io::Result<()> {
    let mut lines = BufReader::new(socket).lines();
    let request = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default())?;
    make_folders();
    match (request, pipe.map(File::from)) {
        (Request::Run { command, processes }, Some(output)) => {
            answer(socket, command::run(&command, processes, output, socket).map_err(Refusal::from))
        }
        (Request::Put { path }, Some(content)) => {
            let is_whole = || matches!(lines.next(), Some(Ok(_)));
            answer(socket, files::put(&path, content, is_whole).map_err(Refusal::from))
        }
        (Request::Get { path }, Some(mut into)) => match files::open(&path) {
            Some((mut file, size)) => {
                answer(socket, Ok(size))?;
                io::copy(&mut file, &mut into).map(drop)
            }
            None => answer::<()>(socket, Err(Refusal::NoSuchFile)),
        },
        (Request::NewFiles, _) => answer(socket, Ok(files::new())),
        (_, None) => Err(io::ErrorKind::InvalidInput.into()),
    }
}

fn answer<T: Serialize>(mut socket: &UnixStream, answer: Result<T, Refusal>) -> io::Result<()> {
    socket.write_all(&wire::line(&answer))
}
