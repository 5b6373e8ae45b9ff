//! What the helper adds to bubblewrap's isolation before any command runs.

use std::collections::BTreeMap;
use std::io;

use rustix::process::{DumpableBehavior, Resource, Rlimit, getrlimit, set_dumpable_behavior, setrlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

const REFUSED_CALLS: &[libc::c_long] = &[
    // These hold memory that shows under no process.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_shmget,
    // Keyrings are inherited from the server.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // Large parts of the kernel that scripts do without.
    libc::SYS_bpf,
    libc::SYS_io_uring_setup,
    libc::SYS_perf_event_open,
    libc::SYS_syslog,
    libc::SYS_userfaultfd,
];

pub fn this_process() -> io::Result<()> {
    close_inherited_files()?;
    // Commands run as the same user, and could otherwise trace this process and take its descriptors.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    check_process_limit()?;
    filter_calls().map_err(|error| io::Error::other(format!("system calls can't be filtered: {error}")))
}

/// Bubblewrap passes on whatever the server, or what started it, had left open.
fn close_inherited_files() -> io::Result<()> {
    // SAFETY: `main` has only just begun, so nothing in this process owns a descriptor above 2.
    #[allow(unsafe_code)]
    let outcome = unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) };
    if outcome == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// The kernel exempts the host's root, under whatever number a container shows it.
fn check_process_limit() -> io::Result<()> {
    let before = getrlimit(Resource::Nproc);
    setrlimit(Resource::Nproc, Rlimit { current: Some(1), ..before })?;
    if std::thread::Builder::new().spawn(|| ()).is_ok() {
        return Err(io::Error::other("this system does not enforce a limit on processes for the server's user"));
    }
    Ok(setrlimit(Resource::Nproc, before)?)
}

fn filter_calls() -> Result<(), seccompiler::Error> {
    let rule = |argument, comparison, value| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
    };
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = REFUSED_CALLS.iter().map(|&call| (call as _, vec![])).collect();
    // Shared anonymous memory stays allocated, and unseen, while any one page of it is mapped.
    let shared = (libc::MAP_SHARED | libc::MAP_ANONYMOUS) as u64;
    rules.insert(libc::SYS_mmap as _, vec![rule(3, SeccompCmpOp::MaskedEq(shared), shared)?]);
    // A virtual machine's sockets to its host ignore network namespaces.
    rules.insert(libc::SYS_socket as _, vec![rule(0, SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?]);
    if cfg!(target_arch = "x86_64") {
        const X32_CALL: i64 = 0x4000_0000;
        rules.extend(rules.clone().into_iter().map(|(call, rules)| (call | X32_CALL, rules)));
    }
    // Told that a call doesn't exist, libraries fall back on files, which the disk limit covers.
    let refuse = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
