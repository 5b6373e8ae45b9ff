//! Clocks, the server's CPU and memory (from Linux's /proc), and the lines that report them.

use std::fmt::Display;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crate::support::server::Server;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

pub fn report(what: impl Display, figure: impl Display) {
    println!("  {:<66} {figure}", what.to_string());
}

pub fn ms(duration: Duration) -> String {
    format!("{:.1} ms", duration.as_secs_f64() * 1e3)
}

pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| ms(times[(times.len() * percent).div_ceil(100) - 1]);
    format!("p50 {}, p99 {} (of {})", at(50), at(99), times.len())
}

pub async fn timed<T>(work: impl Future<Output = T>) -> Duration {
    let started = Instant::now();
    work.await;
    started.elapsed()
}

pub async fn repeated<T>(times: usize, mut work: impl AsyncFnMut(usize) -> T) -> String {
    let mut taken = Vec::new();
    for round in 0..times {
        taken.push(timed(work(round)).await);
    }
    spread(taken)
}

/// A word that says when it was sent.
pub fn stamp() -> String {
    format!("{} ", EPOCH.elapsed().as_micros())
}

/// How long ago each stamp in `text` was made.
pub fn delays(text: &str) -> impl Iterator<Item = Duration> {
    text.split_whitespace().map(|stamp| EPOCH.elapsed() - Duration::from_micros(stamp.parse().unwrap()))
}

fn proc_file(server: &Server, name: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{name}", server.pid().as_raw_nonzero())).unwrap()
}

/// User and system time, in steps of 10 ms.
pub fn cpu(server: &Server) -> Duration {
    let stat = proc_file(server, "stat");
    let ticks = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
    Duration::from_millis(10 * ticks.map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
}

pub fn micros_each(total: Duration, count: usize) -> String {
    format!("{:.1} µs", total.as_secs_f64() * 1e6 / count as f64)
}

/// `field` is `VmRSS` for now, or `VmHWM` for the peak.
pub fn mebibytes(server: &Server, field: &str) -> u64 {
    let status = proc_file(server, "status");
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() / 1024
}
