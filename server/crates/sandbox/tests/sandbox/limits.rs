//! Each excess is finite, so that a broken limit fails its test and spares the machine.

use cothread_sandbox::Error;

use super::*;

async fn assert_out_of_memory(command: &str) {
    let sandbox = start().await;
    let ran = run(&sandbox, &format!("echo kept > note; echo began\n{command}")).await;
    assert!(ran.end == End::OutOfMemory && ran.output.starts_with("began\n"), "{ran:?}");
    assert_eq!(output(&sandbox, "cat note").await, "kept\n");
}

#[tokio::test]
async fn memory_in_one_process() {
    assert_out_of_memory("node -e 'globalThis.held = Buffer.alloc(3e8, 1); setTimeout(() => {}, 6e4)'").await;
}

#[tokio::test]
async fn memory_over_many_processes() {
    let code = "import os, time\nfor _ in range(4): os.fork()\nheld = b'x' * (20 << 20)\ntime.sleep(60)";
    assert_out_of_memory(&python(code)).await;
}

#[tokio::test]
async fn memory_of_an_oddly_named_process_without_its_first_thread() {
    let code = "import ctypes, threading, time
libc = ctypes.CDLL(None)
libc.prctl(15, b'\\xff\\nRssAnon: 0')
def hold():
    held = b'x' * (300 << 20)
    time.sleep(60)
threading.Timer(0.1, hold).start()
libc.pthread_exit(0)";
    assert_out_of_memory(&python(code)).await;
}

#[tokio::test]
async fn sockets_count_as_memory() {
    let code = "import socket, time\nheld = [socket.socketpair() for _ in range(450)]\ntime.sleep(60)";
    assert_out_of_memory(&python(code)).await;
}

#[tokio::test]
async fn memory_that_forks_share_counts_once() {
    let code = "import os, time\nheld = b'x' * (80 << 20)\nos.fork(); os.fork()\ntime.sleep(0.5)";
    assert_eq!(run(&start().await, &python(code)).await.end, End::Exited(0));
}

#[tokio::test]
async fn memory_that_could_not_be_counted_is_refused() {
    let code = "import ctypes, mmap, os
zero = os.open('/dev/zero', os.O_RDWR)
for attempt in [lambda: os.memfd_create('x'), lambda: mmap.mmap(-1, 4096), lambda: mmap.mmap(zero, 4096)]:
    try: attempt()
    except OSError: print('refused')
print(ctypes.CDLL(None).shmget(0, 4096, 0o600), os.read(zero, 1))";
    assert_eq!(output(&start().await, &python(code)).await, "refused\nrefused\nrefused\n-1 b'\\x00'\n");
}

#[tokio::test]
async fn a_fork_loop_stops_at_the_limit_of_its_own_sandbox() {
    let (busy, sleeper) = (start().await, Sleeper::new(2));
    let fill = format!("for _ in {{1..30}}; do sleep 1000 & done; {}", sleeper.command());
    let code = "import os, time
made = 0
try:
    while made < 100:
        if os.fork() == 0: time.sleep(60); os._exit(0)
        made += 1
except BlockingIOError: pass
print(made)";
    let count = async {
        until(|| sleeper.is_running()).await;
        output(&start().await, &format!("ulimit -u 1000 2>/dev/null; {}", python(code))).await
    };
    tokio::select! {
        ran = run(&busy, &fill) => panic!("{ran:?}"),
        made = count => assert!((30..40).contains(&made.trim().parse::<u32>().unwrap()), "{made}"),
    }
}

#[tokio::test]
async fn processes_that_keep_forking_are_all_ended() {
    let sandbox = start().await;
    let command = "grow() { if (($1)); then grow $(($1 - 1)) & grow $(($1 - 1)) & fi; sleep 60; }; grow 7";
    assert_eq!(sandbox.run(command, Duration::from_millis(500)).await.unwrap().end, End::TimedOut);
    assert_eq!(output(&sandbox, "set -- /proc/[0-9]*; echo $#").await, "2\n");
}

#[tokio::test]
async fn every_writable_folder_shares_one_disk() {
    let sandbox = start().await;
    let ran = run(&sandbox, "for it in . ~ /tmp /dev/shm; do head -c 5M /dev/zero >> $it/big || exit; done").await;
    assert!(ran.end == End::Exited(1) && ran.output.contains("No space left"), "{ran:?}");
    assert!(matches!(sandbox.put("more", &[1; 10_000][..]).await, Err(Error::DiskFull)));
    output(&sandbox, "rm big && echo fits > small").await;
}

#[tokio::test]
async fn too_many_empty_files_end_the_sandbox() {
    let sandbox = start().await;
    assert!(matches!(sandbox.run("touch {1..5000}", LONG).await, Err(Error::TooManyFiles { most: 4096 })));
    assert!(!sandbox.is_alive());
    assert!(matches!(sandbox.run("true", LONG).await, Err(Error::Stopped)));
}
