//! The low-priority thread that holds the model and makes one reply at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::files::ModelFiles;
use super::generate::{Model, Reply};
use crate::history::History;
use crate::{Failure, Piece};

const IDLE_BEFORE_UNLOADING: Duration = Duration::from_secs(5 * 60);
/// Beyond this, memory speed is the limit.
const MOST_THREADS: usize = 4;

/// Its thread starts with the first job and ends when this is dropped.
#[derive(Default)]
pub struct Worker {
    jobs: OnceLock<Sender<Job>>,
}

struct Job {
    files: ModelFiles,
    history: History,
    temperature: Option<f64>,
    reply: Reply,
}

impl Worker {
    /// The receiver closes without an ending if the work panics or the thread can't run.
    pub fn submit(
        &self,
        files: ModelFiles,
        history: History,
        temperature: Option<f64>,
    ) -> UnboundedReceiver<Result<Piece, Failure>> {
        let jobs = self.jobs.get_or_init(|| {
            let (jobs, queue) = channel();
            if let Err(error) = thread::Builder::new().name("starter".into()).spawn(|| serve(queue)) {
                tracing::error!(%error, "could not start the starter model's thread");
            }
            jobs
        });
        let (reply, pieces) = unbounded_channel();
        let _ = jobs.send(Job { files, history, temperature, reply });
        pieces
    }
}

/// Leaves a core to the server.
pub fn thread_count() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get() - 1).clamp(1, MOST_THREADS)
}

fn serve(queue: Receiver<Job>) {
    // Outside a pool of our own, candle would compute on rayon's global one: every core, at normal priority.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(thread_count())
        .thread_name(|index| format!("starter-{index}"))
        .start_handler(|_| lower_priority());
    let pool = match pool.build() {
        Ok(pool) => pool,
        Err(error) => return tracing::error!(%error, "could not start the starter model's threads"),
    };

    let mut loaded = None;
    loop {
        match queue.recv_timeout(IDLE_BEFORE_UNLOADING) {
            Ok(job) if job.reply.is_closed() => {}
            Ok(job) => {
                let model = loaded.take();
                loaded = catch_unwind(AssertUnwindSafe(|| pool.install(|| run(job, model)))).unwrap_or_default();
            }
            Err(RecvTimeoutError::Timeout) => loaded = None,
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// Returns the model for the next job.
fn run(job: Job, loaded: Option<Model>) -> Option<Model> {
    let fail = |failure| _ = job.reply.send(Err(failure));
    let model = loaded.filter(|model| model.files == job.files);
    let mut model = model.map_or_else(|| Model::load(job.files), Ok).map_err(fail).ok()?;
    model.answer(&job.history, job.temperature, &job.reply).unwrap_or_else(fail);
    Some(model)
}

#[cfg(target_os = "linux")]
fn lower_priority() {
    // Not the lowest, at which a busy machine would never finish a reply.
    const NICENESS: i32 = 10;
    // This fails only if the process is nicer than that already.
    let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), NICENESS);
}

/// Elsewhere niceness belongs to the whole process.
#[cfg(not(target_os = "linux"))]
fn lower_priority() {}
