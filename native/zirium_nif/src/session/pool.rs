//! The worker threads.
//!
//! `size` of them compute at once. One that waits long for a callback gives up its place, and so do
//! all that hold up the queue, so no context's work can starve another's.

use super::poll::poll;
use crossbeam_channel::{Receiver, Sender, unbounded};
use once_cell::sync::Lazy;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};
use std::{io, thread};
use zirium_mlir::limits;

type Task = Box<dyn FnOnce() + Send>;

/// How long the queue may stand still before the tasks that are running give up their places.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Counts {
    size: usize,
    threads: usize,
    /// Queued or running.
    tasks: usize,
    stepped_aside: usize,
    /// How many tasks have ever begun.
    begun: u64,
    /// What `begun` was when the queue last stood still, and how many of those tasks still run.
    begun_at_standstill: u64,
    overdue: usize,
}

static QUEUE: Lazy<(Sender<Task>, Receiver<Task>)> = Lazy::new(unbounded);
static COUNTS: Lazy<Mutex<Counts>> = Lazy::new(Mutex::default);
static BACKLOG: Condvar = Condvar::new();

/// Starts the first worker. The others start when there is work for them.
pub fn start(size: usize) -> Result<(), String> {
    let mut counts = COUNTS.lock();
    counts.size = size.max(1);
    if counts.threads == 0 {
        let failed = |error| format!("Zirium cannot start a worker thread: {error}");
        counts.add_thread().map_err(failed)?;
        let builder = thread::Builder::new().name("zirium_foreman".into());
        builder.spawn(watch_backlog).map_err(failed)?;
    }
    Ok(())
}

pub fn spawn(task: impl FnOnce() + Send + 'static) {
    COUNTS.lock().tasks += 1;
    // The receiver is a static too, so the channel never closes.
    _ = QUEUE.0.send(Box::new(task));
    COUNTS.lock().grow();
}

/// Frees the calling worker's place in the pool until dropped.
pub struct SteppedAside(());

pub fn step_aside() -> SteppedAside {
    let mut counts = COUNTS.lock();
    counts.stepped_aside += 1;
    counts.grow();
    SteppedAside(())
}

impl Drop for SteppedAside {
    fn drop(&mut self) {
        COUNTS.lock().stepped_aside -= 1;
    }
}

/// Replaces a worker whose task will never end.
pub fn write_off_worker() {
    let mut counts = COUNTS.lock();
    counts.threads -= 1;
    counts.tasks -= 1;
    counts.overdue = counts.overdue.min(counts.threads);
    counts.grow();
}

/// For when the process exits. If no task is queued or running, none ever starts again.
pub fn close_if_idle() -> bool {
    let counts = COUNTS.lock();
    let idle = counts.tasks == 0;
    std::mem::forget(counts);
    idle
}

/// The threads, and the tasks that are queued or running.
pub fn census() -> (usize, usize) {
    let counts = COUNTS.lock();
    (counts.threads, counts.tasks)
}

impl Counts {
    fn allowed(&self) -> usize {
        self.size + self.stepped_aside + self.overdue
    }

    /// When the system refuses a thread, the work waits for one that exists.
    fn grow(&mut self) {
        while self.threads < self.tasks.min(self.allowed()) && self.add_thread().is_ok() {}
        if self.tasks > self.threads {
            BACKLOG.notify_one();
        }
    }

    fn add_thread(&mut self) -> io::Result<()> {
        let builder = thread::Builder::new().name("zirium_worker".into());
        builder.stack_size(limits::get().stack_bytes).spawn(work)?;
        self.threads += 1;
        Ok(())
    }
}

fn watch_backlog() {
    let mut counts = COUNTS.lock();
    loop {
        BACKLOG.wait_while(&mut counts, |it| it.tasks <= it.threads);
        let begun = counts.begun;
        MutexGuard::unlocked(&mut counts, || thread::sleep(PATIENCE));
        if counts.begun == begun && counts.tasks > counts.threads {
            (counts.begun_at_standstill, counts.overdue) = (begun, counts.threads);
            counts.grow();
        }
    }
}

fn work() {
    loop {
        // Being awake for a caller's next job takes a call of compiled code from 55 µs to 11.
        poll(Instant::now(), || !QUEUE.1.is_empty());
        let Ok(task) = QUEUE.1.recv() else { return };
        let number = {
            let mut counts = COUNTS.lock();
            counts.begun += 1;
            counts.begun
        };
        // Jobs report their own panics; this keeps the counts true if the reporting fails.
        _ = catch_unwind(AssertUnwindSafe(task));
        let mut counts = COUNTS.lock();
        counts.tasks -= 1;
        if number <= counts.begun_at_standstill {
            counts.overdue = counts.overdue.saturating_sub(1);
        }
        if counts.threads > counts.allowed() {
            counts.threads -= 1;
            return;
        }
    }
}
